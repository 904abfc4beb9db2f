"""The known ways to choose a wrong pattern for a number."""

import math
from collections.abc import Callable
from typing import Any

from floatbook.checks import Mistake, Sign, sections
from floatbook.checks.comparisons import layout
from floatbook.core import round_to
from floatgrade.references.families.patterns.cases import halves
from floatgrade.references.families.patterns.oracles import nearest, stored

Encoder = Callable[..., Any]


_EXACT = halves(6, 0.375, 13)
_INEXACT = halves(2049.5, 2048.5, 0.3, 2049, 2051)
_CARRIES = halves(2047.75, 4095.5, 0.99999)
_SMALL = halves(2**-15, 2**-22, 6 * 2**-24)


def _mode(mode: str) -> Encoder:
    return lambda *args: nearest(*args, mode=mode)


def _ties_inward(x: float, *widths: Any) -> int:
    return nearest(math.nextafter(x, 0), *widths)


def _on_carry(result: Callable[[int, int], int]) -> Encoder:
    """`result` gets the pattern below the power of two, and the size of a binade."""

    def encoded(x: float, e: int, m: int) -> int:
        below, right = nearest(x, e, m, mode="toward_zero"), nearest(x, e, m)
        return right if below >> m == right >> m else result(below, 2**m)

    return encoded


def _if_small(change: Callable[[float], float]) -> Encoder:
    return lambda x, e, m: nearest(change(x) if abs(x) < layout(e, m).smallest_normal else x, e, m)


def _half_gaps(x: float, e: int, m: int) -> int:
    """An exponent field of 0 taken at its word, so that the largest subnormals pass for normal."""
    size = abs(x) / layout(e, m).smallest_normal
    return nearest(x, e, m) if size >= 1 else nearest(2 * x, e, m) - (size >= 0.5) * 2**m


def _early_overflow(x: float, e: int, m: int) -> int:
    return nearest(x * math.inf if abs(x) > layout(e, m).max else x, e, m)


def _power_too_high(x: float, *widths: Any) -> list[Sign] | None:
    """Only a number so close under a power of two that its logarithm is rounded up fails."""
    misled = 0 < abs(x) < math.inf and math.floor(math.log2(abs(x))) == math.frexp(x)[1]
    return [Sign((x * 0.75, *widths))] if misled else None


def _raises_on_a_special(x: float, *widths: Any) -> list[Sign] | None:
    is_special = x == 0 or not math.isfinite(x)
    return [Sign((x, *widths), Exception()), Sign((1.5, *widths))] if is_special else None


def _spills(x: float, *widths: Any) -> list[Sign] | None:
    """Past the range the exponent field just goes on counting."""
    counts_on = Sign((70000.0, 5, 10), nearest(35000, 5, 10) + 2**10)
    return [counts_on] if layout(*widths).max < abs(x) < math.inf else None


MISTAKES = [
    Mistake(
        "value-not-pattern",
        "This is the rounded value. Return its pattern: the three fields in one whole number.",
        like=lambda x, *widths: stored(nearest(x, *widths), *widths),
        probes=_EXACT,
        section=sections.FIELDS,
    ),
    Mistake(
        "no-bias",
        "The power is stored as it is. The exponent field is the power plus the bias.",
        like=lambda x, e, m: nearest(x, e, m) - (layout(e, m).bias << m),
        probes=halves(6, 13, 1000),
        section=sections.FIELDS,
    ),
    *(
        Mistake(
            "exponent-off-by-one",
            f"The exponent field is one too {side}. Check the bias, 2^(exponent_bits − 1) − 1, and "
            "that the leading 1 is not stored. `math.frexp` gives the power plus 1.",
            like=imitation,
            probes=_EXACT,
            section=sections.FIELDS,
        )
        for side, imitation in [
            ("high", lambda x, e, m: nearest(x, e, m) + 2**m),
            ("low", lambda x, e, m: nearest(x, e, m) - 2**m),
        ]
    ),
    Mistake(
        "no-sign",
        "The sign bit is never set. It sits above both fields, and is 1 for a negative number.",
        like=lambda x, *widths: nearest(abs(x), *widths),
        probes=halves(-6, -0.375),
        section=sections.FIELDS,
    ),
    *(
        Mistake(name, message, like=imitation, probes=_INEXACT, section=section)
        for name, message, imitation, section in [
            (
                "truncates",
                "The bits that do not fit are cut off, as `int` does. Take the nearer neighbour.",
                _mode("toward_zero"),
                None,
            ),
            (
                "ties-away",
                "Every tie goes away from zero. Send it to the even mantissa, as `round` does.",
                _mode("nearest_away"),
                sections.TIES,
            ),
            (
                "ties-inward",
                "Every tie goes toward zero. Send it to the even mantissa, as `round` does.",
                _ties_inward,
                sections.TIES,
            ),
        ]
    ),
    Mistake(
        "rounds-twice",
        "A number just beside a tie is treated as the tie, as happens when it is first rounded to "
        "a wider format such as float32. Round once, from `x` itself.",
        like=lambda x, *widths: nearest(round_to(x, "float32"), *widths),
        probes=_INEXACT + halves(2049 + 2**-14, 2051 - 2**-14, 2049 + 2**-11),
    ),
    *(
        Mistake(
            "carry-lost",
            f"When the mantissa rounds up to 2^mantissa_bits, {what}. It should become 0 and add 1 "
            "to the exponent field.",
            like=_on_carry(result),
            probes=_CARRIES,
        )
        for what, result in [
            ("it wraps to 0 and the exponent stays", lambda below, size: below + 1 - size),
            ("it is held at all ones", lambda below, size: below),
            ("`|` merges its top bit into the exponent", lambda below, n: below + 1 - n | n),
        ]
    ),
    Mistake(
        "flushes-subnormals",
        "Everything below the smallest normal number becomes zero. Subnormals fill that stretch, "
        "with the same gap as the smallest normal numbers.",
        like=_if_small(lambda x: x * 0),
        probes=_SMALL + halves(2**-14),
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "subnormal-power",
        "Subnormals are counted in half gaps. Their power is 1 − bias, not −bias.",
        like=_half_gaps,
        probes=_SMALL[1:],
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "zero-sign",
        "A negative zero loses its sign. `x < 0` is false for -0.0, but `math.copysign(1, x)` is "
        "-1. A negative number that rounds to zero keeps its sign too.",
        like=lambda x, *widths: nearest(stored(nearest(x, *widths), *widths) + 0.0, *widths),
        probes=halves(-6, 0),
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "saturates",
        "A number past the range stops at the largest value. In a format with inf it becomes inf.",
        like=lambda *args: nearest(*args, saturate=True),
        probes=halves(70000, 1e6),
        section=sections.TOP_OF_RANGE,
    ),
    Mistake(
        "overflows-early",
        "Anything above the largest value becomes inf. Round first: a number less than half a gap "
        "above it still rounds down to it.",
        like=_early_overflow,
        probes=halves(65504, 65505, 65519),
        section=sections.TOP_OF_RANGE,
    ),
    Mistake(
        "overflow-spills",
        "Past the range the exponent field goes on counting, into the NaN patterns and beyond. "
        "Stop at the pattern of inf.",
        signs=_spills,
        section=sections.TOP_OF_RANGE,
    ),
    Mistake(
        "nan-as-inf",
        "NaN gets the pattern of inf. It needs a mantissa that is not 0.",
        like=lambda x, *widths: nearest(math.inf if math.isnan(x) else x, *widths),
        probes=halves(math.nan),
        section=sections.TOP_OF_RANGE,
    ),
    Mistake(
        "option-ignored",
        "`has_inf=False` changes nothing yet. In such a format the patterns go on up to the one "
        "below all ones, and anything larger stops there.",
        like=lambda *args: nearest(*args[:3]),
        probes=[(448.0, 4, 3, False), (300.0, 4, 3, False)],
        section=sections.FP8_FORMATS,
    ),
    Mistake(
        "log-rounds-up",
        "It fails just below a power of two, and is right further down. There `log2` rounds up "
        "to a whole number, which makes the power one too high. `math.frexp` is exact.",
        signs=_power_too_high,
    ),
    Mistake(
        "specials-unhandled",
        "Ordinary numbers work, but this one has no power of two to find. Deal with zero, inf and "
        "NaN before the arithmetic.",
        signs=_raises_on_a_special,
        section=sections.TOP_OF_RANGE,
    ),
]
