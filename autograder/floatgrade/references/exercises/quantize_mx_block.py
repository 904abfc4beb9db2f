"""quantize_mx_block(block): the 4-bit codes and the scale byte of one MXFP4 block."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Array, Dtypes, Exercise, Property, sections
from floatgrade.references.families.quantizers.mx_mistakes import MISTAKES
from floatgrade.references.families.quantizers.oracles import floats, mx_answer

Fill = Callable[[np.random.Generator], Any]

_MIDPOINTS = floats([0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5])
_LEVELS = floats([6, 4, 3, 2, 1.5, 1, 0.5, 0])
_BESIDE_TIES = np.r_[6, np.nextafter(_MIDPOINTS, 0), np.nextafter(_MIDPOINTS, 9)]


def _drawing(
    fill: Fill, count: int = 3, powers: tuple[int, int] = (-20, 20)
) -> Callable[[np.random.Generator, Dtypes], Iterator[Array]]:
    """Blocks of the filled-in sizes, shuffled, with any signs and times a power of two."""

    def draw(rng: np.random.Generator, _: Dtypes) -> Iterator[Array]:
        for power in rng.integers(*powers, count):
            sizes = rng.permutation(fill(rng))
            yield floats(sizes * rng.choice([-1, 1], len(sizes)) * 2.0**power)

    return draw


def _up_to(low: float, high: float) -> Fill:
    """A full block with a peak between the two, and no ties: its values are odd 512ths."""
    return lambda rng: (
        (np.r_[rng.uniform(low, high), rng.uniform(0, low, 31)] * 256 // 1 + 0.5) / 256
    )


def _with_nan(rng: np.random.Generator, dtypes: Dtypes) -> Iterator[Array]:
    for block in _drawing(_up_to(4.1, 5.9), 2)(rng, dtypes):
        block[rng.integers(32)] = np.nan
        yield block


EXERCISE = Exercise(
    "quantize_mx_block",
    reference=mx_answer,
    returns=("codes", "scale_byte"),
    section=sections.BLOCKS,
    mistakes=MISTAKES,
    properties=[
        Property(
            "scale",
            "The scale byte puts the block's peak between 4 and 8.",
            [
                floats(block)
                for block in (
                    *([5, 1], [40, -3], [1, -20], [0.3, 0.1], [7, 1], [-0.01], [3e38, 1]),
                    *([-5, 0], [0, 5], [5, -5], [5, 5], [*[1] * 31, 20], [20, *[1] * 31]),
                )
            ],
            generate=_drawing(_up_to(4.1, 7.9), 4, (-120, 125)),
            parts=["scale_byte"],
        ),
        Property(
            "codes",
            "Each value gets the code of the nearest E2M1 number, with its sign.",
            [
                *(floats([6, 1.5, 0.5, 3]), floats(np.r_[_LEVELS, -_LEVELS])),
                floats([5.5, 4.9, -2.6, 2.4, 1.3, -0.8, 0.3, 0.2, -0.1]),
                *(floats([44, -7, 13, 0.5]), floats([-0.01]), floats(_LEVELS * 2.0**125)),
                *(floats(_BESIDE_TIES), floats(_BESIDE_TIES * -(2.0**-100))),
            ],
            generate=_drawing(_up_to(4.1, 5.9)),
            parts=["codes"],
        ),
        Property(
            "ties",
            "A tie goes to the even code.",
            [floats(np.r_[6, _MIDPOINTS] * size) for size in (1, -1, 2**-9)],
            generate=_drawing(lambda rng: np.r_[6, _MIDPOINTS, rng.choice(_MIDPOINTS, 24)], 2),
            parts=["codes"],
            section=sections.TIES,
        ),
        Property(
            "clipping",
            "A scaled value past 6 is clipped to 6.",
            [floats([7.5, 1, -6.5]), floats([-7.999, 7, 7.999, 3]), floats([3.3e38, -1e38])],
            generate=_drawing(_up_to(7.1, 7.9), 2),
            section=sections.SCALE_ROUNDING,
        ),
        Property(
            "powers",
            "The scale changes exactly at a power of two.",
            [
                *(floats([2.0**power]) for power in (2, 3, 0, -29, -31, -59, 13, 15, 127, -124)),
                *(np.nextafter(floats([2.0**power]), 0) for power in (10, -20, 100, 0, -124)),
            ],
            generate=_drawing(lambda rng: [rng.choice([4, 8 - 2**-21]), 1], 6, (-100, 100)),
            parts=["scale_byte"],
            section=sections.SCALE_ROUNDING,
        ),
        Property(
            "tiny",
            "The scale byte stops at 0, for a block of zeros or of tiny values.",
            [
                *(floats([0, 0, 0]), floats([-0.0]), floats([1e-45, 0]), floats([1e-20, 3e-21])),
                *(floats(_LEVELS * 2.0**power) for power in (-126, -127, -128)),
                *(floats([2.0**-128, -(2.0**-131)]), floats([-1.01 * 2.0**-129])),
            ],
            generate=_drawing(_up_to(4.1, 5.9), 3, (-131, -125)),
        ),
        Property(
            "unchanged",
            "The block is left as it was.",
            [floats([48, -8, 12, 4]), floats([-7.5, 1]), floats([0, 0]), floats([1e-40])],
            unseen=_drawing(lambda _: [6, 1, 1.5, 0.5], 4, (3, 60)),
            reference=lambda block: mx_answer(block) if len(block) == 4 else ANYTHING,
            parts=["scale_byte"],
            pure=True,
        ),
        Property(
            "round_up",
            "With `round_up=True` the scale is the smallest that clips nothing.",
            [
                (floats(block), True)
                for block in (
                    *([7.5, 1, -3], [6, 1], [5, -1], [4, 1], [-6.0000005, 1], [0, 0], [1e-40]),
                    *([6 * 2.0**40, 1], [6.0000005 * 2.0**40, 1], [3.3e38, 1e38]),
                )
            ],
            generate=lambda rng, dtypes: [
                (block, True)
                for peaks in ((4.1, 5.9), (6.1, 7.9))
                for block in _drawing(_up_to(*peaks), 2)(rng, dtypes)
            ],
            stretch=True,
            section=sections.SCALE_ROUNDING,
        ),
        Property(
            "round_up_tiny",
            "With `round_up=True` the scale byte still stops at 0.",
            [
                (floats([peak, 1]) * np.float32(2.0**power), True)
                for power in (-126, -127, -128, -129, -135)
                for peak in (7, -6, 4.5)
            ],
            generate=lambda rng, dtypes: [
                (block, True)
                for power in (-127, -128, -130)
                for block in _drawing(_up_to(6.1, 7.9), 1, (power, power + 1))(rng, dtypes)
            ],
            stretch=True,
            section=sections.SCALE_ROUNDING,
        ),
        Property(
            "nan",
            "A NaN anywhere makes the scale byte 255.",
            [floats([1, np.nan, 3]), floats([np.nan]), floats([np.nan, 0]), floats([5, 1])],
            generate=_with_nan,
            stretch=True,
        ),
        Property(
            "nan_round_up",
            "A NaN makes the scale byte 255 whatever else is in the block, with `round_up` too.",
            [
                (floats(block), round_up)
                for block in ([7, np.nan], [-np.nan, 1], [0, np.nan], [3e38, np.nan, 1e-40], [5, 1])
                for round_up in (True, False)
            ],
            generate=lambda rng, dtypes: [(block, True) for block in _with_nan(rng, dtypes)],
            stretch=True,
        ),
    ],
)
