"""What quantize_int8 and quantize_mx_block should give."""

from typing import Any

import numpy as np

from floatbook.checks import Array, Expect
from floatbook.core import encode
from floatbook.quantization import quantize

# Float32 and float64 division may put a ratio this near a tie on different sides of it.
NEAR_TIE = 1e-3


def floats(values: Any) -> Array:
    return np.array(values, np.float32)


def by_channel(weights: Array, axis: int) -> Array:
    """One float32 row for each channel."""
    return floats(np.moveaxis(weights, axis, 0).reshape(weights.shape[axis], -1))


def in_steps(weights: Array, axis: int, scales: Array) -> Array:
    return np.swapaxes(np.swapaxes(weights.astype(np.float64), axis, -1) / scales, axis, -1)


def int8_answer(weights: Array, axis: int) -> tuple[Expect, Expect]:
    rows = by_channel(weights, axis)
    is_zero = ~rows.any(axis=1)
    scales = np.where(is_zero, 1, quantize(rows, "int8").scales[:, 0])
    ratios = in_steps(weights, axis, scales)
    codes = np.rint(ratios)
    other = np.rint(ratios + NEAR_TIE * np.sign(ratios - codes))
    right_scales = Expect(scales, scales * 1e-6, unjudged=is_zero)
    return Expect(codes.astype(np.int8), also=other), right_scales


def either_zero(codes: Array) -> Expect:
    return Expect(codes, also=np.where(codes % 8 == 0, codes ^ 8, codes))


def mx_answer(block: Array, round_up: bool = False) -> tuple[Expect, int]:
    packed = quantize(block, "mxfp4", scale_rounding="up" if round_up else "down")
    scale_byte = int(encode(packed.scales[0], "e8m0"))
    if np.isnan(block).any():
        return Expect(np.zeros(len(block), np.uint8), unjudged=True), scale_byte
    return either_zero(encode(packed.elements, "e2m1")), scale_byte
