"""decode_pattern(pattern, exponent_bits, mantissa_bits): the value of any IEEE-style pattern."""

from collections.abc import Callable
from typing import Any

import numpy as np

from floatbook.checks import Dtypes, Exercise, Expect, Property, sections
from floatbook.checks.comparisons import layout
from floatbook.core import Format
from floatgrade.references.families.patterns.cases import (
    FAMILIAR,
    Cases,
    Pick,
    any_layouts,
    drawn_layouts,
    drawn_normal,
    patterns,
    show_one,
)
from floatgrade.references.families.patterns.decoding_mistakes import MISTAKES
from floatgrade.references.families.patterns.oracles import stored


def _value(*args: Any) -> Expect:
    return Expect(stored(*args), signed_zeros=True)


def _signed(rng: np.random.Generator, formats: list[Format], pick: Pick) -> Cases:
    for index, fmt in enumerate(formats):
        yield pick(rng, fmt) + index % 2 * fmt.sign_mask, fmt.exponent_bits, fmt.mantissa_bits


def _familiar(pattern: Callable[[Format], int]) -> list[tuple[int, int, int]]:
    return [(pattern(fmt), fmt.exponent_bits, fmt.mantissa_bits) for fmt in FAMILIAR]


def _drawing(count: int, pick: Pick) -> Callable[[np.random.Generator, Dtypes], Cases]:
    return lambda rng, _: _signed(rng, any_layouts(rng, count), pick)


def _mantissa(rng: np.random.Generator, fmt: Format) -> int:
    return int(rng.integers(1, fmt.values_per_binade))


def _nan_by_one_bit(rng: np.random.Generator, fmt: Format) -> int:
    return fmt.max_code + 1 + (1 << int(rng.integers(fmt.mantissa_bits)))


def _near_the_top(rng: np.random.Generator, _: Dtypes) -> Cases:
    yield from _signed(rng, any_layouts(rng, 4), lambda _, fmt: fmt.max_code + 1)
    yield from _signed(rng, any_layouts(rng, 4), _nan_by_one_bit)


def _without_inf(rng: np.random.Generator, _: Dtypes) -> Cases:
    cases = _signed(rng, drawn_layouts(rng, 6), lambda _, fmt: fmt.max_code + _mantissa(rng, fmt))
    return ((*case, False) for case in cases)


EXERCISE = Exercise(
    "decode_pattern",
    reference=_value,
    section=sections.FIELDS,
    show_arguments=show_one,
    mistakes=MISTAKES,
    properties=[
        Property(
            "normal",
            "A normal float16 pattern gives its value.",
            patterns(
                *("0 10001 1000000000", "0 01111 0000000000", "0 01101 0000000001"),
                *("1 10010 1010000000", "0 00001 0000000000", "1 11110 1111111111"),
            ),
            generate=lambda rng, _: _signed(rng, [layout(5, 10)] * 4, drawn_normal),
        ),
        Property(
            "formats",
            "It works for any widths of the two fields.",
            patterns(
                *("0 10000001 1000000", "1 0110 101", "0 10 1", "1 01 0", "0 011 0001"),
                *("0 00011111 0000001", "0 11111110 " + "1" * 23, "1 00000001 " + "0" * 22 + "1"),
                *("0 01111111111 " + "0" * 51 + "1", "1 11111111110 " + "1" * 52),
                *("0 00000000001 " + "1" * 52, "0 00011111111 1", "1 10 " + "01" * 26),
                *(f"0 1{'0' * (width - 2)}1 101" for width in (3, 6, 7, 9, 10)),
            ),
            generate=_drawing(6, drawn_normal),
            section=sections.FORMATS,
        ),
        Property(
            "subnormal",
            "An exponent field of 0 gives a subnormal number.",
            patterns(
                *("0 00000 1000000000", "0 00000 0000000001", "1 00000 1111111111", "0 00 1"),
                *("1 00000000 0000011", "0 00000000000 " + "0" * 51 + "1"),
            )
            + _familiar(lambda fmt: 3),
            generate=_drawing(4, _mantissa),
            section=sections.SUBNORMALS,
        ),
        Property(
            "zeros",
            "Zero keeps its sign.",
            patterns("0 00000 0000000000", "1 00000 0000000000", "1 0000 000", "0 00 0"),
            generate=_drawing(4, lambda rng, fmt: 0),
            section=sections.SUBNORMALS,
        ),
        Property(
            "specials",
            "An exponent field of all ones gives inf or NaN.",
            patterns(
                *("0 11111 0000000000", "1 11111 0000000000", "0 11111 1000000000"),
                *("0 11111 0000000001", "1 11111 1111111111", "0 11111111 0000000"),
                *("0 1111 000", "0 1111 110", "1 11 1", "1 11111111111 " + "0" * 52),
                *("0 11111 0100000000", "0 11111111111 01" + "0" * 50),
            )
            + _familiar(lambda fmt: fmt.max_code + 1)
            + _familiar(lambda fmt: fmt.max_code + 2),
            generate=_near_the_top,
            section=sections.TOP_OF_RANGE,
        ),
        Property(
            "no_inf",
            "With `has_inf=False` the top exponent holds numbers, and one NaN for each sign.",
            [
                (*case, False)
                for case in patterns(
                    *("0 1111 110", "0 1111 000", "0 1111 111", "1 1111 111", "1 1111 011"),
                    *("0 1110 111", "1 0000 001", "0 11111 11", "0 111 0111"),
                )
            ],
            generate=_without_inf,
            stretch=True,
            section=sections.FP8_FORMATS,
        ),
    ],
)
