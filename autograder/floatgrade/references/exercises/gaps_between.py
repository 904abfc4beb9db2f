"""gaps_between(a, b, exponent_bits, mantissa_bits): how many steps apart two patterns are."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from floatbook.checks import Dtypes, Exercise, Mistake, Property, Sign, sections
from floatbook.checks.comparisons import layout
from floatbook.core import Format
from floatgrade.references.families.patterns.cases import (
    Cases,
    as_fields,
    drawn_layouts,
    drawn_normal,
    patterns,
    show_layout,
)
from floatgrade.references.families.patterns.oracles import stored

Pair = tuple[int, int, int, int]


def _place(pattern: int, e: int, m: int) -> int:
    negative, size = divmod(pattern, layout(e, m).sign_mask)
    return -size if negative else size


def _has_nan(a: int, b: int, e: int, m: int) -> bool:
    return math.isnan(stored(a, e, m)) or math.isnan(stored(b, e, m))


def _offset(a: int, b: int, e: int, m: int) -> int:
    return _place(b, e, m) - _place(a, e, m)


def gaps(a: int, b: int, e: int, m: int) -> int | float:
    return math.nan if _has_nan(a, b, e, m) else abs(_offset(a, b, e, m))


def _pairs(*texts: str) -> list[Pair]:
    """Each two patterns in turn, in both orders."""
    each = patterns(*texts)
    pairs = zip(each[::2], each[1::2], strict=True)
    return [(x[0], y[0], x[1], x[2]) for pair in pairs for x, y in (pair, pair[::-1])]


def _drawing(
    pick: Callable[[np.random.Generator, Format], int], *signs: tuple[int, int]
) -> Callable[[np.random.Generator, Dtypes], Cases]:
    def draw(rng: np.random.Generator, _: Dtypes) -> Cases:
        for (first, second), fmt in zip(signs, drawn_layouts(rng, len(signs)), strict=True):
            a, b = pick(rng, fmt), drawn_normal(rng, fmt)
            widths = fmt.exponent_bits, fmt.mantissa_bits
            yield a + first * fmt.sign_mask, b + second * fmt.sign_mask, *widths

    return draw


def _at_the_ends(rng: np.random.Generator, dtypes: Dtypes) -> Cases:
    signs = (0, 0), (0, 1), (1, 0), (1, 1)
    yield from _drawing(lambda _, fmt: fmt.max_code + 1, *signs)(rng, dtypes)
    yield from _drawing(lambda _, fmt: fmt.max_code + 2, *signs)(rng, dtypes)


def _wide(rng: np.random.Generator, _: Dtypes) -> Cases:
    for a in rng.integers(2**61, 2**62, 2).tolist():
        yield a, a + int(rng.integers(1, 200)), 11, 52
        yield a + 2**62 - 2**53, a + 2**63 + 2**62 - 2**54 + 1, 11, 52


def _show(a: int, b: int, *widths: Any) -> str:
    return f"a = {as_fields(a, *widths)}\nb = {as_fields(b, *widths)}\n{show_layout(*widths)}"


_SAME_SIGN = _pairs(
    *("0 01111 0000000000", "0 01111 0000000011", "0 01111 1111111111", "0 10001 0000000001"),
    *("1 00000 0000000101", "1 00010 0000000000", "0 101 01", "0 101 01"),
)
_ACROSS = _pairs(
    *("1 00000 0000000001", "0 00000 0000000010", "1 01111 0000000000", "0 01111 0000000000")
)
_ZEROS = _pairs("0 00000 0000000000", "1 00000 0000000000", "1 0000 000", "0 0000 011")
_NANS = _pairs("0 11111 0000000001", "0 01111 0000000000", "1 1111 111", "1 1111 111")
_WIDE = _pairs(
    *("0 01111111111 " + "0" * 52, "0 01111111111 " + "0" * 50 + "11"),
    *("0 11111111110 " + "1" * 52, "1 11111111110 " + "1" * 52),
)

EXERCISE = Exercise(
    "gaps_between",
    reference=gaps,
    section=sections.GAPS,
    show_arguments=_show,
    properties=[
        Property(
            "same_sign",
            "Two numbers of the same sign get their count, in either order.",
            _SAME_SIGN,
            generate=_drawing(drawn_normal, *[(0, 0), (1, 1)] * 3),
        ),
        Property(
            "across_zero",
            "The count runs through zero, where the two zeros are one value.",
            _ACROSS + _ZEROS,
            generate=_drawing(drawn_normal, *[(0, 1), (1, 0)] * 3),
            section=sections.SUBNORMALS,
        ),
        Property(
            "specials",
            "inf is one step past the largest value, and a NaN gives NaN.",
            _pairs("0 11110 1111111111", "0 11111 0000000000", "1 111 00", "0 111 00") + _NANS,
            generate=_at_the_ends,
            section=sections.TOP_OF_RANGE,
        ),
        Property(
            "wide",
            "The count is exact for formats as wide as float64.",
            _WIDE,
            generate=_wide,
            section=sections.FORMATS,
        ),
    ],
    mistakes=[
        Mistake(
            "signed-count",
            "The count is negative in one of the two orders. Take its `abs`.",
            signs=lambda a, b, e, m: (
                [Sign((a, b, e, m), -count), Sign((b, a, e, m))]
                if (count := gaps(a, b, e, m)) > 0
                else None
            ),
        ),
        Mistake(
            "patterns-subtracted",
            "The patterns are subtracted with their sign bits, which count as a huge distance. "
            "Take the sign bit off, and place a negative value that far below 0.",
            like=lambda a, b, *_: abs(a - b),
            probes=_ACROSS,
        ),
        Mistake(
            "signs-dropped",
            "The signs are ignored, so a number is no distance from its negative. Place a "
            "negative value as far below 0 as its size is above.",
            like=lambda a, b, e, m: abs(abs(_place(a, e, m)) - abs(_place(b, e, m))),
            probes=_ACROSS,
        ),
        Mistake(
            "two-zeros",
            "Crossing 0 costs an extra step. -0.0 and 0.0 are one value, so give both the place 0.",
            like=lambda a, b, e, m: gaps(a, b, e, m) + ((a ^ b) >> (e + m)),
            probes=_ACROSS + _ZEROS,
            section=sections.SUBNORMALS,
        ),
        Mistake(
            "nan-counted",
            "A NaN is counted as if it had a place past inf. Return `math.nan` if either is NaN.",
            like=lambda *args: abs(_offset(*args)),
            probes=[],
            section=sections.TOP_OF_RANGE,
        ),
        Mistake(
            "count-rounded",
            "Narrower formats work, but this count needs more than a float's 53 bits on the way, "
            "and can overflow an int64. Use Python's integers throughout.",
            signs=lambda a, b, e, m: (
                [Sign(_SAME_SIGN[2]), Sign(_ACROSS[2])] if e + m > 53 else None
            ),
            section=sections.FORMATS,
        ),
    ],
)
