"""quantized_linear(x_codes, x_scales, x_zeros, w_codes, w_scales): a layer run on INT8 codes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from floatbook.checks import Array, Dtypes, Exercise, Expect, Mistake, Property, Sign, sections
from floatgrade.references.families.quantizers.oracles import floats

Case = tuple[Array, Array, Array, Array, Array]


def outputs(
    x_codes: Array, x_scales: Array, x_zeros: Array, w_codes: Array, w_scales: Array
) -> Expect:
    """Reading the codes back in float64 is as good as whole numbers, so its error is allowed."""
    x, w = x_codes.astype(np.int64) - x_zeros[:, None], w_codes.astype(np.int64)
    scales = np.outer(x_scales.astype(np.float64), w_scales)
    value = x @ w.T * scales
    return Expect(value, 2.0**-21 * np.abs(value) + 2.0**-42 * (np.abs(x) @ np.abs(w).T) * scales)


def _case(x: Any, w: Any, x_scales: Any = 0.5, w_scales: Any = 0.25, zeros: Any = 0) -> Case:
    x, w = np.array(x, np.int8), np.array(w, np.int8)
    x_zeros = np.full(len(x), zeros, np.int8)
    return x, floats(np.full(len(x), x_scales)), x_zeros, w, floats(np.full(len(w), w_scales))


def _small(rng: np.random.Generator, rows: int, channels: int, *, zeros: bool = False) -> Case:
    """Every sum fits int8, and every scale is a power of two."""
    x, w = rng.integers(-4, 5, (rows, 3)), rng.integers(-4, 5, (channels, 3))
    x_scales, w_scales = (2.0 ** (rng.permutation(9)[:n] - 6) for n in (rows, channels))
    return _case(x, w, x_scales, w_scales, rng.choice([-3, -1, 2, 4], rows) * zeros)


def _full(rng: np.random.Generator, _: Dtypes) -> Iterator[Case]:
    x, w = rng.integers(-128, 128, (3, 9)), rng.integers(-127, 128, (2, 9))
    yield _case(x, w, zeros=rng.integers(-128, 128, 3))


def _cancelling(half: int, top: int = 127) -> Case:
    """The running sum climbs far past 2^24, and comes back to almost nothing."""
    x, w = np.full((1, 2 * half + 1), top), np.r_[np.full(half, 127), np.full(half, -127), 1]
    x[0, :half:3] -= 2
    x[0, -1 - len(x[0, :half:3]) : -1] -= 2
    return _case(x, [w], 0.1, 0.3, -128)


def _far_scales(rng: np.random.Generator, _: Dtypes) -> Iterator[Case]:
    for low, high in [(-21.5, -21), (37, -33), (-33, 37)]:
        x, w = rng.integers(100, 128, (2, 2, 16))
        yield _case(x, w, 10**low * rng.uniform(1, 2, 2), 10**high * rng.uniform(1, 2, 2))


def _given(change: Callable[..., Any]) -> Callable[..., Any]:
    """The right rule, on changed arguments."""
    return lambda *args: outputs(*change(*args)).value


def _summed_in(dtype: Any) -> Callable[..., Any]:
    def imitation(x: Array, x_scales: Array, zeros: Array, w: Array, w_scales: Array) -> Any:
        sums = (x.astype(dtype) - zeros[:, None]) @ w.astype(dtype).T
        return floats(sums * np.outer(x_scales, w_scales))

    return imitation


def _passes_with_plain_scales(x: Array, xs: Array, zeros: Array, w: Array, ws: Array) -> Any:
    far = np.abs(np.log10(np.r_[xs, ws])).max() > 15
    return [Sign(_case(x, w, np.frexp(xs)[0], np.frexp(ws)[0], zeros))] if far else None


_ONE = [_case([[1, 2, -3]], [[4, 0, 1]]), _case([[3]], [[-5]], 2, 8)]
_SCALED = [
    _case([[1, 2], [3, -1]], [[2, 1], [0, 4]], [1, 0.5], [0.25, 8]),
    _case([[1, 2, 0], [3, -1, 1]], [[2, 1, 1]] * 4, [2, 0.5], [1, 2, 4, 8]),
]
_SHIFTED = [
    _case([[1, 2, -3]], [[4, 0, 1]], zeros=2),
    _case([[1, 2], [3, -1]], [[2, 1], [0, 4]], zeros=[-3, 1]),
]
_FULL = [_case([[100, 100]], [[100, 127]]), _case([[127] * 3], [[127] * 3])]
_FULL += [_case([[127, -128]], [[1, 0]], zeros=zero) for zero in (-128, -100)]

EXERCISE = Exercise(
    "quantized_linear",
    reference=outputs,
    section=sections.INTEGERS,
    properties=[
        Property(
            "values",
            "One token and one channel give their sum of products, times both scales.",
            _ONE,
            generate=lambda rng, _: [_small(rng, 1, 1) for _ in range(3)],
        ),
        Property(
            "scales",
            "Each token and each channel has its own scale.",
            _SCALED,
            generate=lambda rng, _: [_small(rng, 4, 4), _small(rng, 2, 5)],
            section=sections.CHANNELS,
        ),
        Property(
            "zero_points",
            "Each token's zero point is taken off its codes.",
            _SHIFTED,
            generate=lambda rng, _: [_small(rng, rows, 3, zeros=True) for rows in (3, 5)],
        ),
        Property(
            "full_codes",
            "Codes and zero points of any size are safe.",
            [*_FULL, _case([[-128, 5]], [[-127, 1]], zeros=127)],
            generate=_full,
            section=sections.ACCUMULATOR,
        ),
        Property(
            "long",
            "A long sum stays exact, even where its terms cancel.",
            [_cancelling(32000), _case([[127] * 65536], [[-127] * 65536], zeros=-128)],
            unseen=lambda rng, _: [
                _cancelling(int(rng.integers(20000, 32000)), int(rng.integers(90, 128)))
            ],
            section=sections.CANCELLATION,
        ),
        Property(
            "range",
            "Tiny and huge scales are safe, if float32 holds the result.",
            [
                _case([[127] * 16], [[127] * 16], *scales)
                for scales in [(3e-22, 7e-22), (1e37, 1e-33), (1e-33, 1e37)]
            ],
            generate=_far_scales,
        ),
        Property(
            "dtype",
            "The result is float32, and the arguments are left as they were.",
            [*_ONE, _SHIFTED[0]],
            generate=lambda rng, _: [_small(rng, 1, 1, zeros=True) for _ in range(3)],
            reference=lambda *args: replace(outputs(*args), dtype=np.float32),
            pure=True,
        ),
    ],
    mistakes=[
        *(
            Mistake(name, message, like=_given(change), probes=probes)
            for name, message, change, probes in [
                (
                    "scale-missing",
                    "The tokens' scales are not used. Multiply each row by its token's scale.",
                    lambda x, xs, zeros, w, ws: (x, xs**0, zeros, w, ws),
                    _ONE,
                ),
                (
                    "scale-missing",
                    "The channels' scales are not used. Multiply each column by its own.",
                    lambda x, xs, zeros, w, ws: (x, xs, zeros, w, ws**0),
                    _ONE,
                ),
                (
                    "scales-divided",
                    "The sums are divided by the scales. A code times its scale is the value.",
                    lambda x, xs, zeros, w, ws: (x, 1 / xs, zeros, w, 1 / ws),
                    _ONE,
                ),
                (
                    "zero-point-ignored",
                    "The zero points change nothing yet. Subtract each token's from its codes.",
                    lambda x, xs, zeros, w, ws: (x, xs, 0 * zeros, w, ws),
                    _SHIFTED,
                ),
                (
                    "zero-point-added",
                    "The zero point is added. It is the code that stands for 0, so subtract it.",
                    lambda x, xs, zeros, w, ws: (x, xs, -zeros.astype(int), w, ws),
                    _SHIFTED,
                ),
                (
                    "lined-up-with-columns",
                    "The tokens' scales are lined up with the columns. There is one for each row: "
                    "write `x_scales[:, None]`.",
                    lambda x, xs, zeros, w, ws: (x, xs**0, zeros, w, ws * xs),
                    _SCALED,
                ),
                (
                    "lined-up-with-columns",
                    "The zero points are lined up with the columns. There is one for each row: "
                    "write `x_zeros[:, None]`.",
                    lambda x, xs, zeros, w, ws: (x.astype(int) - zeros, xs, 0 * zeros, w, ws),
                    _SHIFTED,
                ),
                (
                    "difference-wraps",
                    "The zero point is subtracted in int8, where 127 − (−128) wraps round to −1. "
                    "Convert the codes to int32 before you subtract.",
                    lambda x, xs, zeros, w, ws: (x - zeros[:, None], xs, 0 * zeros, w, ws),
                    _FULL,
                ),
            ]
        ),
        *(
            Mistake(
                "sum-wraps",
                f"The products are added up in {dtype}, and wrap round with no warning. Convert "
                "the codes to int32 before you subtract or multiply.",
                like=_summed_in(dtype),
                probes=_FULL[:2],
                section=sections.ACCUMULATOR,
            )
            for dtype in ("int8", "int16")
        ),
        Mistake(
            "scales-out-of-range",
            "The same codes pass with ordinary scales, so a product on the way leaves float32's "
            "range. Multiply by the scales in float64, and convert the result last.",
            signs=_passes_with_plain_scales,
        ),
        Mistake(
            "sum-rounded",
            "Short rows work, but this sum is rounded on the way: float32 holds whole numbers "
            "exactly only up to 2^24. Add up the codes' products in int32, and scale afterwards.",
            signs=lambda x, *_: [Sign(_cancelling(3))] if x.shape[1] > 1000 else None,
            section=sections.CANCELLATION,
        ),
    ],
)
