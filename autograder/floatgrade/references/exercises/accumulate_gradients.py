"""accumulate_gradients(gradients, counts, loss_scale): one batch's gradient, from its pieces."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from floatbook.checks import (
    ANYTHING,
    Array,
    Dtypes,
    Exercise,
    Expect,
    Mistake,
    Property,
    Sign,
    sections,
)

Case = tuple[Array, Array, float]


def batch_gradient(gradients: Array, counts: Array, loss_scale: float) -> tuple[Any, bool]:
    pieces, shares = gradients[counts > 0].astype(np.float64), counts[counts > 0] / counts.sum()
    if not np.isfinite(pieces).all():
        return ANYTHING, True
    value, size = (np.tensordot(shares, each, 1) / loss_scale for each in (pieces, np.abs(pieces)))
    # A float32 sum rounds once for each piece.
    return Expect(value, (len(counts) + 8) * 2.0**-23 * size), False


def _in_float32(*args: Any) -> tuple[Any, bool]:
    gradient, overflowed = batch_gradient(*args)
    return replace(gradient, dtype=np.float32), overflowed


def _case(gradients: Any, counts: Any, loss_scale: float = 1) -> Case:
    return np.array(gradients, np.float16), np.array(counts, np.int64), float(loss_scale)


def _easy(rng: np.random.Generator, shape: tuple[int, ...], *, equal: bool = False) -> Case:
    """Small whole numbers and powers of two, which even float16 arithmetic gets right."""
    counts = [4] * 4 if equal else rng.permutation([1, 2, 5, 8])
    return _case(rng.integers(-9, 10, (4, *shape)), counts, 2.0 ** rng.integers(1, 6))


def _extreme(rng: np.random.Generator, _: Dtypes) -> Iterator[Case]:
    for low, high, scale in [(14, 16, 2.0**-10), (-24, -14, 2.0**30), (-24, 16, 3000.0)]:
        gradients = rng.uniform(0.5, 0.99, (5, 4)) * 2.0 ** rng.integers(low, high + 1, (5, 4))
        yield _case(gradients, rng.integers(1, 10**6, 5), scale)


def _spoiled(rng: np.random.Generator, _: Dtypes) -> Iterator[Case]:
    for bad in (np.inf, -np.inf, np.nan, 3):
        gradients, counts, scale = _easy(rng, (2, 3), equal=True)
        gradients.flat[rng.integers(gradients.size)] = bad
        yield gradients, counts, scale


def _with_empty_pieces(rng: np.random.Generator, _: Dtypes) -> Iterator[Case]:
    for filling in (np.nan, np.inf):
        gradients, counts, scale = _easy(rng, (3,), equal=True)
        empty = rng.choice(4, 2, replace=False)
        gradients[empty], counts[empty] = filling, 0
        yield gradients, counts, scale


def _weighing(weights: Callable[[Array, float], Array]) -> Callable[..., tuple[Any, Any]]:
    """Add up the pieces, each times its entry of `weights(counts, loss_scale)`."""
    return lambda gradients, counts, scale: (
        np.tensordot(weights(counts, scale), gradients.astype(np.float64), 1),
        ANYTHING,
    )


def _passes_when_tame(gradients: Array, counts: Array, scale: float) -> list[Sign] | None:
    usable = np.isfinite(gradients).all() and counts.all() and len(counts) > 1
    tame = _case(np.arange(gradients[:2].size).reshape(gradients[:2].shape), [1, 3], 4)
    return [Sign(tame), Sign(_UNEQUAL[1])] if usable else None


def _passes_once_cleaned(gradients: Array, counts: Array, scale: float) -> list[Sign] | None:
    cleaned = gradients.copy()
    cleaned[counts == 0] = 0
    spoiled = counts.any() and not np.isfinite(gradients[counts == 0]).all()
    return [Sign((cleaned, counts, scale))] if spoiled else None


_EQUAL = [_case([[1, -2, 0], [3, 6, 1]], [8, 8], 4), _case([[8, 2]], [3], 2)]
_UNEQUAL = [_case([[4, 0, 8], [8, 4, -8]], [3, 1], 2), _case([[8], [16], [0]], [1, 5, 2], 8)]
_BROKEN = [_case([[1, 2], [bad, 4]], [4, 4], 2) for bad in (np.inf, -np.inf, np.nan)]

EXERCISE = Exercise(
    "accumulate_gradients",
    reference=batch_gradient,
    returns=("gradient", "overflowed"),
    section=sections.WHOLE_STEP,
    properties=[
        Property(
            "equal",
            "Pieces of equal size give their mean, with the loss scale divided out.",
            _EQUAL,
            generate=lambda rng, _: [_easy(rng, (6,), equal=True)],
            section=sections.LOSS_SCALING,
        ),
        Property(
            "weights",
            "Every token counts the same, whichever piece it is in.",
            _UNEQUAL,
            generate=lambda rng, _: [_easy(rng, (size,)) for size in (4, 6)],
        ),
        Property(
            "shapes",
            "The gradient may have any shape.",
            [_case(np.arange(8).reshape(shape), [3, 1], 2) for shape in [(2, 2, 2), (2, 1, 4, 1)]],
            generate=lambda rng, _: [_easy(rng, shape) for shape in [(2, 4), (2, 1, 3)]],
        ),
        Property(
            "range",
            "Nothing overflows, vanishes or is absorbed on the way.",
            [
                _case([[60000, 1], [60000, 2]], [1, 1], 1024),
                _case([[2**-24, 0.3], [2**-23, 0.1]], [3, 4], 65536),
                _case([[2048], [1]], [1, 1]),
                _case([[3], [5]], [10**6, 70001], 2**30),
                _case(np.full((3000, 2), 1.5), np.arange(1, 3001)),
            ],
            generate=_extreme,
            section=sections.ACCUMULATOR,
        ),
        Property(
            "overflow",
            "An inf or NaN in a piece that counts is reported, and nothing else is.",
            [
                *_BROKEN,
                _case([[np.inf], [-np.inf]], [1, 1]),
                _case([[65504]] * 2, [9, 9]),
                _EQUAL[0],
            ],
            generate=_spoiled,
            section=sections.DYNAMIC_SCALING,
        ),
        Property(
            "empty",
            "A piece with no tokens is left out, whatever it holds.",
            [
                *(_case([[2, 4], [bad, bad]], [5, 0], 2) for bad in (7, np.nan)),
                _case([[np.nan, 1]], [0]),
                _case([[np.nan], [6]], [0, 1]),
                _case([[np.nan], [np.inf]], [0, 1]),
            ],
            generate=_with_empty_pieces,
        ),
        Property(
            "dtype",
            "The gradient is float32, and the arguments are left as they were.",
            [*_EQUAL, _case([[2, 4], [7, 7]], [5, 0]), _case([[1, 2]], [0])],
            generate=lambda rng, _: [_easy(rng, (3,), equal=True)],
            reference=_in_float32,
            parts=["gradient"],
            pure=True,
        ),
    ],
    mistakes=[
        *(
            Mistake(name, message, like=_weighing(weights), probes=_EQUAL + _UNEQUAL)
            for name, message, weights in [
                (
                    "mean-of-means",
                    "Every piece counts the same, so a token in a short piece counts for more. "
                    "Weigh each piece by its share of all the tokens.",
                    lambda counts, scale: np.ones(len(counts)) / len(counts) / scale,
                ),
                (
                    "summed",
                    "The pieces are added up. Each is already a mean, so weigh it by its share of "
                    "all the tokens.",
                    lambda counts, scale: np.ones(len(counts)) / scale,
                ),
                (
                    "summed",
                    "The weighted pieces are added up, but not divided by the number of tokens.",
                    lambda counts, scale: counts / scale,
                ),
                (
                    "not-unscaled",
                    "The result still carries the loss scale. Divide by it once.",
                    lambda counts, scale: counts / counts.sum(),
                ),
            ]
        ),
        Mistake(
            "no-tokens",
            "Other batches work, but with no tokens at all the shares are 0 / 0. Return zeros, "
            "and no overflow.",
            signs=lambda _, counts, scale: None if counts.any() else [Sign(_EQUAL[0])],
        ),
        Mistake(
            "empty-piece-counts",
            "What an empty piece holds reaches the result. Multiplying by 0 does not remove inf or "
            "NaN: drop the pieces with a count of 0 before anything else.",
            signs=_passes_once_cleaned,
            section=sections.NAN_SPREADS,
        ),
        Mistake(
            "overflow-missed",
            "This piece holds an inf or NaN, and no overflow is reported. `np.isfinite` is false "
            "for inf, -inf and NaN alike.",
            signs=lambda *args: (
                [Sign(args, (ANYTHING, False))] if batch_gradient(*args)[1] else None
            ),
            section=sections.DYNAMIC_SCALING,
        ),
        Mistake(
            "float16-arithmetic",
            "Small whole numbers of this shape work, so a product or a sum here overflows, "
            "vanishes or is absorbed. Convert the gradients to float32 before anything else.",
            signs=_passes_when_tame,
            section=sections.ACCUMULATOR,
        ),
    ],
)
