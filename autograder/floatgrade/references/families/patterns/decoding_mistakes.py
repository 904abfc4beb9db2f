"""The known ways to misread a bit pattern."""

import math
from collections.abc import Callable
from typing import Any

from floatbook.checks import Mistake, Sign, sections
from floatbook.checks.comparisons import layout
from floatbook.core import Format, decode, round_to
from floatgrade.references.families.patterns.cases import patterns
from floatgrade.references.families.patterns.oracles import stored

Decoder = Callable[..., float]

_NORMAL = patterns("0 10001 1000000000", "0 01101 0000000001", "0 10010 1011000000")
_OTHER_WIDTHS = patterns("0 10000001 1000000", "0 0110 101", "0 101 0011")
_SUBNORMAL = patterns("0 00000 1000000000", "0 00000 0000000011", "0 0000 101")
_INF = patterns("0 11111 0000000000", "0 1111 000")
_NAN = patterns("0 11111 1000000000", "0 11111 0000000001", "0 1111 111")


def _read_as(**options: Any) -> Decoder:
    return lambda pattern, e, m, *_: float(decode(pattern, Format(e, m, **options)))


def _with_bias(bias: Callable[[int], int]) -> Decoder:
    return lambda pattern, e, m, *rest: (
        stored(pattern, e, m, *rest) * 2.0 ** (layout(e, m).bias - bias(e))
    )


def _with_fixed_bias(bias: int) -> Decoder:
    return _with_bias(lambda _: bias)


def _with_significand(lead: float, weight: Callable[[int], float]) -> Decoder:
    def misread(pattern: int, e: int, m: int) -> float:
        power = stored(pattern >> m << m, e, m)
        return lead * power + (stored(pattern, e, m) - power) * weight(2**m)

    return misread


def _of_subnormals(imitation: Decoder) -> Decoder:
    def misread(pattern: int, e: int, m: int) -> float:
        is_small = abs(value := stored(pattern, e, m)) < layout(e, m).smallest_normal
        return imitation(pattern, e, m) if is_small else value

    return misread


def _swapping(is_swapped: Callable[[float], bool], result: float) -> Decoder:
    return lambda *args: result if is_swapped(stored(*args)) else stored(*args)


def _only_negatives_fail(pattern: int, *widths: Any) -> list[Sign] | None:
    sign_bit = layout(*widths).sign_mask
    return [Sign((pattern - sign_bit, *widths))] if pattern >= sign_bit else None


MISTAKES = [
    Mistake(
        "no-bias",
        "The exponent field is used as the power. Subtract the bias first.",
        like=_with_bias(lambda e: 0),
        probes=_NORMAL,
    ),
    *(
        Mistake(
            "wrong-bias",
            f"Values come out {size} their size, as with a bias that is off by one. The bias is "
            "2^(exponent_bits − 1) − 1, which is 15 for five bits.",
            like=_with_bias(bias),
            probes=_NORMAL,
        )
        for size, bias in [
            ("at half", lambda e: 2 ** (e - 1)),
            ("at twice", lambda e: 2 ** (e - 1) - 2),
        ]
    ),
    *(
        Mistake(
            "fixed-bias",
            f"The bias is {bias} for every format. Work it out from `exponent_bits`.",
            like=_with_fixed_bias(bias),
            probes=_NORMAL + _OTHER_WIDTHS,
            section=sections.FORMATS,
        )
        for bias in (15, 127)
    ),
    Mistake(
        "no-leading-one",
        "The leading 1 of a normal number is missing. It is not stored, so you have to add it.",
        like=_with_significand(0, lambda steps: 1),
        probes=_NORMAL,
    ),
    *(
        Mistake(
            "mantissa-weight",
            f"The mantissa {how}. It counts in steps of 1 / 2^mantissa_bits.",
            like=_with_significand(1, weight),
            probes=_NORMAL,
        )
        for how, weight in [
            ("has no effect, as when `//` divides it", lambda steps: 0),
            ("is used as a whole number", lambda steps: steps),
            ("is divided by 2^mantissa_bits − 1", lambda steps: steps / (steps - 1)),
            ("counts for half of what it should", lambda steps: 0.5),
        ]
    ),
    Mistake(
        "no-sign",
        "The sign bit is ignored. It is the highest bit, and 1 means negative.",
        like=lambda *args: abs(stored(*args)),
        probes=patterns("1 10001 1000000000", "1 01101 0000000001"),
    ),
    *(
        Mistake(
            "subnormal-leading-one",
            "An exponent field of 0 still gets a leading 1. There the significand starts with 0, "
            "and the power is 1 − bias.",
            like=_of_subnormals(imitation),
            probes=_SUBNORMAL,
            section=sections.SUBNORMALS,
        )
        for imitation in (
            _read_as(subnormals=False),
            lambda *args: 2 * _read_as(subnormals=False)(*args),
        )
    ),
    Mistake(
        "subnormal-power",
        "Subnormals come out at half their size. Their power is 1 − bias, the same as for a "
        "field of 1, so that no hole opens below the smallest normal number.",
        like=_of_subnormals(lambda *args: stored(*args) / 2),
        probes=_SUBNORMAL,
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "flushes-subnormals",
        "An exponent field of 0 always gives 0. It is zero only if the mantissa is 0 too.",
        like=_of_subnormals(lambda *args: 0.0),
        probes=_SUBNORMAL,
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "zero-sign",
        "The negative zero comes back as +0. Check that the sign is applied to a float, since "
        "integers have one zero: `-1 * 0` is 0, and `-1 * 0.0` is -0.0.",
        like=lambda *args: stored(*args) + 0.0,
        probes=_NORMAL,
        section=sections.SUBNORMALS,
    ),
    Mistake(
        "no-specials",
        "An exponent field of all ones is read as a number. It is kept for inf and NaN.",
        like=_read_as(specials="none"),
        probes=_INF + _NAN,
        section=sections.TOP_OF_RANGE,
    ),
    *(
        Mistake(
            "inf-or-nan",
            f"The top exponent always gives {result}. It is inf if the mantissa is 0, else NaN.",
            like=_swapping(is_swapped, result),
            probes=_INF + _NAN,
            section=sections.TOP_OF_RANGE,
        )
        for is_swapped, result in [(math.isnan, math.inf), (math.isinf, math.nan)]
    ),
    Mistake(
        "float32-result",
        "The value is rounded to float32 on the way. A Python float holds every value exactly.",
        like=lambda *args: round_to(stored(*args), "float32"),
        probes=patterns("0 01111111111 " + "01" * 26, "0 10 " + "011" * 10),
        section=sections.FORMATS,
    ),
    Mistake(
        "option-ignored",
        "`has_inf=False` changes nothing yet. In such a format the top exponent is an ordinary "
        "one, except that a mantissa of all ones is NaN.",
        like=lambda *args: stored(*args[:3]),
        probes=[(*case, False) for case in patterns("0 1111 000", "0 1111 110")],
        section=sections.FP8_FORMATS,
    ),
    Mistake(
        "negative-only",
        "The same pattern with a sign bit of 0 is read correctly. Check that the sign is applied "
        "to every kind of value, and that it is masked out of the exponent field.",
        signs=_only_negatives_fail,
    ),
]
