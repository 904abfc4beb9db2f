"""quantize_int8(weights, axis): symmetric INT8 codes, and one scale for each channel."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Array, Dtypes, Exercise, Expect, Property, sections
from floatbook.checks.comparisons import positive_scales
from floatgrade.references.families.quantizers.int8_mistakes import MISTAKES
from floatgrade.references.families.quantizers.oracles import floats, int8_answer

Cases = Iterator[tuple[Array, int]]

_ROW = floats([[1.27, -0.5, 0.104, 0.256]])
_MATRIX = floats([[1.27, -0.5, 0.104], [30, -254, 101.5]])
_CUBE = floats(np.arange(-9, 18).reshape(3, 3, 3) ** 3)
# Each of these fools some careless test for a channel of zeros.
_LOOK_EMPTY = [[-3, 0]], [[0, 3]], [[3, -3]], [[3, 3]]
_DEAD_ROW = floats([[0, 0, 0], [1.27, -0.5, 0]])


def _drawn(rng: np.random.Generator, shape: Any, axis: int, low: int = -2, high: int = 2) -> Array:
    """Weights whose channels have peaks from 10^low to 10^high."""
    weights = np.moveaxis(rng.uniform(-1, 1, shape), axis, -1)
    weights /= np.abs(weights).reshape(-1, shape[axis]).max(axis=0)
    weights *= 10 ** rng.uniform(low, high, shape[axis])
    return floats(np.moveaxis(weights, -1, axis))


def _one_row(rng: np.random.Generator, _: Dtypes) -> Cases:
    """Its peak is positive, so that these cases do not charge for a missing `abs` again."""
    yield np.abs(_drawn(rng, (1, 6), 0, 2, 4)), 0


def _matrices(rng: np.random.Generator, _: Dtypes) -> Cases:
    for shape in [(5, 5), (int(rng.integers(260, 300)), 3), (3, int(rng.integers(1030, 1100)))]:
        yield _drawn(rng, shape, 0), 0


def _any_axis(rng: np.random.Generator, _: Dtypes) -> Cases:
    for rank in (2, 3, 5):
        for axis in rng.choice(np.arange(-rank, rank), 2, replace=False).tolist():
            yield _drawn(rng, tuple(rng.integers(2, 5, rank)), axis), axis


def _with_dead_rows(rng: np.random.Generator, _: Dtypes) -> Cases:
    weights = _drawn(rng, (8, 6), 0)
    weights[rng.choice(8, 3, replace=False)] = 0
    yield weights, 0


def _of_every_kind(rng: np.random.Generator, _: Dtypes) -> Cases:
    for rank, axis in [(2, 1), (3, 0), (3, -2), (4, 3)]:
        weights = _drawn(rng, tuple(rng.integers(2, 6, rank)), axis, -30, 38)
        np.moveaxis(weights, axis, 0)[rng.integers(2)] = 0
        yield weights, axis


def _sixteen_bits(rng: np.random.Generator, dtypes: Dtypes) -> Cases:
    for dtype in dtypes:
        if dtype.itemsize == 2:
            yield _drawn(rng, (12, 40), 0, -6, 4).astype(dtype), 0


def _with_dtypes(weights: Array, axis: int) -> tuple[Expect, Expect]:
    codes, scales = int8_answer(weights, axis)
    return replace(codes, dtype=np.int8), replace(scales, dtype=np.float32)


def _roughly_with_dtypes(weights: Array, axis: int) -> tuple[Expect, Expect]:
    """Rounding and channels of zeros have their own properties."""
    codes, scales = _with_dtypes(weights, axis)
    codes = replace(codes, tolerance=1, unjudged=not weights.any())
    return codes, replace(scales, tolerance=scales.value / 50)


EXERCISE = Exercise(
    "quantize_int8",
    reference=int8_answer,
    returns=("codes", "scales"),
    section=sections.INTEGERS,
    mistakes=MISTAKES,
    properties=[
        Property(
            "values",
            "One channel gets the scale peak / 127, and each weight the nearest code.",
            [
                (floats(row), 0)
                for row in (
                    _ROW,
                    [[-254, 3.5, 100.5, -7.2]],
                    [[2, 3, 5]],
                    [[-3, -1]],
                    [[0.5]],
                    *_LOOK_EMPTY,
                )
            ],
            generate=lambda rng, _: [(_drawn(rng, (1, 400), 0), 0)],
        ),
        Property(
            "channels",
            "Each row of a matrix has its own scale.",
            [
                (_MATRIX, 0),
                (floats([[1, 3], [-50, 20]]), 0),
                (floats([[2], [-3]]), 0),
                (floats(np.eye(70) + 0.1), 0),
            ],
            generate=_matrices,
            section=sections.CHANNELS,
        ),
        Property(
            "axes",
            "The channels can lie along any axis, of an array of any rank.",
            [
                *[(_MATRIX, 1), (_MATRIX, -1), (_MATRIX, -2), (_ROW, 1)],
                *[(_CUBE, axis) for axis in (0, 1, 2, -1)],
                *[(_CUBE.reshape(3, 1, 9, 1), axis) for axis in (0, 1, 2)],
                *[(_CUBE.reshape(1, 3, 1, 1, 3, 3), axis) for axis in (1, -2)],
                (np.asfortranarray(_CUBE.reshape(1, 3, 3, 3)), 3),
            ],
            generate=_any_axis,
            section=sections.CHANNELS,
        ),
        Property(
            "range",
            "Tiny and huge channels are quantised as well as any.",
            [(floats(_ROW * size), 0) for size in (1e-6, 1e-12, 1e-30, 1e10, 7e37)],
            generate=lambda rng, _: [(_drawn(rng, (40, 12), 0, -30, 38), 0)],
        ),
        Property(
            "zeros",
            "A channel of zeros gets codes of 0 and a positive scale.",
            [(_DEAD_ROW, 0), (floats([[0, -0.0]]), 0), (floats([[0, 2], [0, -3]]), 1)],
            generate=_with_dead_rows,
            compare=positive_scales,
            section=sections.CHANNELS,
        ),
        Property(
            "dtype",
            "The codes are int8 and the scales float32.",
            [(_ROW, 0), (floats([[-254, 3.5]]), 0), (floats([[0, 0]]), 0)],
            unseen=_one_row,
            reference=_roughly_with_dtypes,
        ),
        Property(
            "unchanged",
            "The weights are left as they were.",
            [(floats([[254, -100, 8]]), 0), (_MATRIX, 0), (_CUBE, 1), (_DEAD_ROW, 0)],
            unseen=_one_row,
            reference=lambda w, axis: int8_answer(w, axis) if len(w) == 1 else ANYTHING,
            parts=["scales"],
            pure=True,
        ),
        Property(
            "together",
            "The whole contract holds at once.",
            [(_MATRIX, 1), (_DEAD_ROW.T, -1), (_DEAD_ROW[:, None] * np.float32(1e-20), 0)],
            generate=_of_every_kind,
            reference=_with_dtypes,
            compare=positive_scales,
            pure=True,
            section=sections.CHANNELS,
        ),
        Property(
            "halves",
            "Weights that arrive in 16 bits are quantised as accurately.",
            [(_ROW.astype(np.float16), 0), ((_ROW * 1e-6).astype(np.float16), 0)],
            generate=_sixteen_bits,
            stretch=True,
        ),
    ],
)
