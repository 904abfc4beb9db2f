"""next_up(pattern, exponent_bits, mantissa_bits): the pattern of the next larger value."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from floatbook.checks import Dtypes, Exercise, Mistake, Property, sections
from floatbook.checks.comparisons import same_pattern, show_pattern
from floatbook.core import Format
from floatgrade.references.families.patterns.cases import (
    Cases,
    any_layouts,
    drawn_normal,
    patterns,
    show_one,
)
from floatgrade.references.families.patterns.oracles import nearest, stored


def above(pattern: int, e: int, m: int) -> int:
    return nearest(math.nextafter(stored(pattern, e, m), math.inf), e, m, mode="up")


def _drawing(
    *picks: Callable[[np.random.Generator, Format], int],
) -> Callable[[np.random.Generator, Dtypes], Cases]:
    def draw(rng: np.random.Generator, _: Dtypes) -> Cases:
        for fmt in any_layouts(rng, 5):
            yield from ((pick(rng, fmt), fmt.exponent_bits, fmt.mantissa_bits) for pick in picks)

    return draw


def _where(applies: Callable[[float], bool], step: int) -> Callable[[int, int, int], int]:
    """Add `step` to the pattern of a value to which this `applies`."""
    return lambda *args: args[0] + step if applies(stored(*args)) else above(*args)


_NEGATIVE = patterns("1 10001 1000000001", "1 01111 0000000000", "1 00001 0000000000")
_property = partial(Property, compare=same_pattern)

EXERCISE = Exercise(
    "next_up",
    reference=above,
    section=sections.GAPS,
    show_arguments=show_one,
    show_result=show_pattern,
    properties=[
        _property(
            "finite",
            "A finite number of either sign gets its neighbour above.",
            [
                *patterns("0 01111 0000000000", "0 01111 1111111111", "0 00000 1111111111"),
                *_NEGATIVE,
                *patterns("1 10 1", "1 11111111110 " + "1" * 52, "0 01111111111 " + "0" * 52),
            ],
            generate=_drawing(drawn_normal, lambda rng, f: f.sign_mask + drawn_normal(rng, f)),
        ),
        _property(
            "zeros",
            "The negative number nearest 0 steps to -0.0, and both zeros step to the same value.",
            patterns("0 00000 0000000000", "1 00000 0000000000", "1 00000 0000000001", "1 00 0"),
            generate=_drawing(lambda _, fmt: fmt.sign_mask, lambda _, fmt: fmt.sign_mask + 1),
            section=sections.SUBNORMALS,
        ),
        _property(
            "ends",
            "The largest value steps to inf, inf and NaN stay, and -inf steps to a finite value.",
            patterns(
                *("0 11110 1111111111", "0 11111 0000000000", "1 11111 0000000000"),
                *("0 11111 1111111111", "1 11111 0000000001", "1 11111 1111111111", "0 11 1"),
            ),
            generate=_drawing(
                *(lambda _, fmt, past=past: fmt.max_code + past for past in (0, 1, 2)),
                *(lambda _, fmt, past=past: fmt.sign_mask + fmt.max_code + past for past in (1, 2)),
                lambda _, fmt: fmt.sign_mask - 1,
            ),
            section=sections.TOP_OF_RANGE,
        ),
    ],
    mistakes=[
        Mistake(
            "away-from-zero",
            "A negative number moves away from 0, which is down. Below the sign bit, a pattern "
            "counts the size of its value, so subtract 1 from a negative one.",
            like=_where(lambda value: value < 0, 1),
            probes=_NEGATIVE,
        ),
        *(
            Mistake(
                "negative-zero",
                "-0.0 takes a step of its own. It equals 0, so give it the same result as 0.",
                like=_where(lambda value: value == 0 and math.copysign(1, value) < 0, step),
                probes=patterns("1 0000 000"),
                section=sections.SUBNORMALS,
            )
            for step in (-1, 1)
        ),
        Mistake(
            "past-inf",
            "inf steps on into the NaN patterns. Nothing is above inf, so return it as it is.",
            like=_where(lambda value: value == math.inf, 1),
            probes=patterns("0 1111 000"),
            section=sections.TOP_OF_RANGE,
        ),
        Mistake(
            "stuck-at-minus-inf",
            "-inf stays where it is. There are values above it: treat it as any negative number.",
            like=_where(lambda value: value == -math.inf, 0),
            probes=patterns("1 1111 000"),
            section=sections.TOP_OF_RANGE,
        ),
        Mistake(
            "nan-moved",
            "A NaN turns into a number. Look for a NaN first, with either sign, and return it.",
            signs=lambda *args: [] if math.isnan(stored(*args)) else None,
            section=sections.TOP_OF_RANGE,
        ),
    ],
)
