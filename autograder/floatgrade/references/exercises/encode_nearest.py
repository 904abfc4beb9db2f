"""encode_nearest(x, exponent_bits, mantissa_bits): the pattern nearest to x, with ties to even."""

import math
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from floatbook.checks import Dtypes, Exercise, Property, sections
from floatbook.checks.comparisons import same_pattern, show_pattern
from floatbook.core import Format
from floatgrade.references.families.patterns.cases import (
    FAMILIAR,
    Cases,
    Pick,
    drawn_layouts,
    drawn_normal,
    halves,
    show_layout,
)
from floatgrade.references.families.patterns.encoding_mistakes import MISTAKES
from floatgrade.references.families.patterns.oracles import nearest, stored

_LARGEST = sys.float_info.max


def _past(pattern: int, share: float, fmt: Format) -> float:
    """The number that lies this share of a gap above a positive pattern's value."""
    widths = fmt.exponent_bits, fmt.mantissa_bits
    even = pattern & ~1  # it has the same gap, and a finite neighbour above
    return stored(pattern, *widths) + share * (stored(even + 1, *widths) - stored(even, *widths))


def _drawing(pick: Pick, *shares: float) -> Callable[[np.random.Generator, Dtypes], Cases]:
    def draw(rng: np.random.Generator, _: Dtypes) -> Cases:
        for share, fmt in zip(shares, drawn_layouts(rng, len(shares)), strict=True):
            x = _past(pick(rng, fmt), share, fmt) * int(rng.choice([-1, 1]))
            yield x, fmt.exponent_bits, fmt.mantissa_bits

    return draw


def _familiar(pattern: Callable[[Format], int], share: float) -> list[tuple[float, int, int]]:
    """The same place in each familiar format, with alternating signs."""
    return [
        ((-1) ** index * _past(pattern(fmt), share, fmt), fmt.exponent_bits, fmt.mantissa_bits)
        for index, fmt in enumerate(FAMILIAR)
    ]


def _inner(rng: np.random.Generator, fmt: Format) -> int:
    """A normal pattern whose neighbour above has the same exponent."""
    pattern = drawn_normal(rng, fmt)
    return pattern - ((pattern + 1) % fmt.values_per_binade == 0)


def _last_of_a_binade(rng: np.random.Generator, fmt: Format) -> int:
    return int(rng.integers(2, 2**fmt.exponent_bits - 1)) * fmt.values_per_binade - 1


def _without_inf(rng: np.random.Generator, _: Dtypes) -> Cases:
    for fmt in drawn_layouts(rng, 6):
        yield fmt.max * rng.uniform(0.9, 2.4), fmt.exponent_bits, fmt.mantissa_bits, False


def _wide(rng: np.random.Generator, _: Dtypes) -> Cases:
    for bits in (52, 51, 50, 45):
        yield math.ldexp(1 - int(rng.integers(1, 9)) / 2**53, int(rng.integers(40, 999))), 11, bits
        yield math.ldexp(rng.uniform(-1, 1), int(rng.integers(-1060, -1000))), 11, bits


_property = partial(Property, compare=same_pattern)

EXERCISE = Exercise(
    "encode_nearest",
    reference=nearest,
    section=sections.NEAREST,
    show_arguments=lambda x, *widths: f"x = {x}\n{show_layout(*widths)}",
    show_result=show_pattern,
    mistakes=MISTAKES,
    properties=[
        _property(
            "exact",
            "A normal number that the format holds gets its own pattern.",
            [
                *halves(6, 1, 0.375, -13, 2**-14, 65504),
                *[(6.0, 8, 7), (-3.0, 2, 1), (2.0**-29, 8, 23), (2.0**127, 8, 23)],
                *[(-2.5, width, 3 * width) for width in (3, 4, 6, 7)],
            ],
            generate=_drawing(drawn_normal, 0, 0, 0, 0),
            section=sections.FIELDS,
        ),
        _property(
            "nearest",
            "Any other number gets the nearer neighbour, however close the race.",
            [
                *halves(2049.5, 2048.5, 0.1, -0.3, -2050.5, 2049 + 2**-41, 2051 - 2**-41),
                *[(3.3, 8, 7), (0.1, 8, 23), (1.25 + 2**-52, 2, 1), (1e-30, 8, 10)],
            ],
            generate=_drawing(_inner, 0.2, 0.7, 0.45, 0.9, 0.5 + 2**-28, 0.5 - 2**-28),
        ),
        _property(
            "ties",
            "A tie goes to the even mantissa.",
            [
                *halves(2049, 2051, -2049, -2051),
                *[(0.5625, 5, 2), (0.6875, 5, 2), (1.25, 2, 1), (2.0**24 + 3, 8, 23)],
            ],
            generate=_drawing(_inner, *[0.5] * 6),
            section=sections.TIES,
        ),
        _property(
            "carry",
            "Rounding up from the last mantissa reaches the next power of two.",
            [
                *halves(2047.75, 4095.5, -0.99999, 2047.25, 1024 - 2**-43),
                *[(1.9, 2, 1), (1 - 2**-30, 8, 23), (2.0**100 - 2.0**47, 8, 7)],
            ],
            generate=_drawing(_last_of_a_binade, 0.6, 0.9, 0.5, 0.75),
        ),
        _property(
            "subnormal",
            "Small numbers round to a subnormal, to zero, or up to the smallest normal.",
            [
                *halves(2**-15, 2**-24, -3 * 2**-24, 1e-5, 4e-8, 1e-8, -1e-8, 2**-25, 3 * 2**-25),
                *halves(5 * 2**-25, 2**-25 + 2**-77, 2**-14 - 2**-26, 2**-15 + 2**-25 + 2**-40),
                *[(1e-40, 8, 7), (2.0**-149, 8, 23), (0.3, 2, 1), (5e-324, 8, 23), (-1e-300, 4, 3)],
                *_familiar(lambda fmt: fmt.values_per_binade - 1, 0.5),
            ],
            generate=_drawing(
                lambda rng, fmt: int(rng.integers(fmt.values_per_binade)), 0.3, 0.5, 0.8, 0.5
            ),
            section=sections.SUBNORMALS,
        ),
        _property(
            "overflow",
            "From half a gap past the largest value, the result is inf.",
            [
                *halves(70000, 65519, 65520, -65520, -65510, 65520 - 2**-37, 131072, -1e6, 1e300),
                *[(3.4e38, 8, 7), (3.4, 2, 1), (3.5, 2, 1), (300.0, 4, 3), (-_LARGEST, 8, 23)],
                *_familiar(lambda fmt: fmt.max_code, 0.5),
            ],
            generate=_drawing(lambda rng, fmt: fmt.max_code, 0.4, 0.5, 2.5, 2.0**30),
            section=sections.TOP_OF_RANGE,
        ),
        _property(
            "specials",
            "Both zeros, both infinities and NaN get their patterns.",
            [
                *halves(0.0, -0.0, math.inf, -math.inf, math.nan, -math.nan),
                *[(-0.0, 8, 7), (math.inf, 8, 23), (math.nan, 8, 23), (math.nan, 2, 1)],
            ],
            generate=lambda rng, _: [
                (x, fmt.exponent_bits, fmt.mantissa_bits)
                for x, fmt in zip((-0.0, -math.inf, math.nan), drawn_layouts(rng, 3), strict=True)
            ],
            section=sections.TOP_OF_RANGE,
        ),
        _property(
            "no_inf",
            "With `has_inf=False` the top exponent holds numbers, and overflow saturates.",
            [
                (float(x), 4, 3, False)
                for x in (448, 256, -300, 250, 470, 500, -1e9, math.inf, math.nan, 0.003)
            ],
            generate=_without_inf,
            stretch=True,
            section=sections.FP8_FORMATS,
        ),
        _property(
            "wide",
            "It is still exact for formats as wide as float64.",
            [
                *[(x, 11, 52) for x in (0.1, 1024 - 2**-43, -_LARGEST, 5e-324, 1e-310, 1 + 2**-52)],
                *[(_LARGEST, 11, 20), (1 + 3 * 2**-52, 9, 51), (1e-320, 11, 45)],
            ],
            generate=_wide,
            stretch=True,
            section=sections.FORMATS,
        ),
    ],
)
