"""The known ways to get an MXFP4 block wrong."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Array, Mistake, Sign, sections
from floatbook.core import decode, encode, round_to
from floatgrade.references.families.quantizers.oracles import either_zero, floats, mx_answer

Imitation = Callable[..., tuple[Any, Any]]
Signs = Callable[..., Iterable[Sign] | None]


_PEAKS = [floats(block) for block in ([5, 1], [44, -3], [7, 1], [3, -20], [0.3], [0.45], [5.8])]
_EDGES = [np.nextafter(floats([power]), 0) for power in (1, 2**10, 2**100)]
_VALUES = [floats([5.5, 4.9, -2.6, 2.4, 1.3, -0.8, 0.3]), floats([44, -7, 13, 27])]
_TIED = [floats([6, 0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5, 2.6, 2.4])]


@functools.lru_cache(maxsize=1024)
def _byte_for(peak: float, round_up: bool = False) -> int:
    return mx_answer(floats([peak]), round_up)[1]


def _byte(block: Array) -> int:
    return _byte_for(_peak(block))


def _with_codes(codes: Callable[[Array], Any]) -> Imitation:
    """`codes` gets the block divided by its right scale."""
    return lambda block: (codes(block / decode(_byte(block), "e8m0")), _byte(block))


def _rounding(mode: Any) -> Imitation:
    return _with_codes(lambda scaled: either_zero(encode(scaled, "e2m1", mode=mode)))


def _scale_follows(byte: Callable[[Array], int], *probes: Array) -> Signs:
    """A wrong scale spoils the codes too, so it is named whichever part the property judges."""

    def signs(block: Array, *options: bool) -> Iterable[Sign] | None:
        if options or not (np.isfinite(block).all() and block.any()) or byte(block) == _byte(block):
            return None
        return (Sign((each,), (ANYTHING, byte(each))) for each in (block, *_PEAKS, *probes))

    return signs


def _peak(block: Array) -> float:
    return float(np.abs(block).max())


def _byte_by_float32_log(block: Array) -> int:
    return _byte(block) + int(np.log2(peak := np.abs(block).max()) == np.frexp(peak)[1])


def _fails_only_if(kind: Callable[[Array], Any]) -> Signs:
    return lambda block, *options: [Sign((_VALUES[1], *options))] if kind(block) else None


def _marks_nan(block: Array, *options: bool) -> list[Sign] | None:
    return [Sign((block, *options), (ANYTHING, 255))] if np.isnan(block).any() else None


def _goes_negative(block: Array, *_: bool) -> list[Sign] | None:
    below_zero = Sign((floats([2.0**-130]),), (ANYTHING, -5))
    return [below_zero] if 0 < _peak(block) < 2.0**-125 else None


def _rounds_up_wrongly_at_the_bottom(block: Array, round_up: bool = False) -> list[Sign] | None:
    """The same block passes once it is far from the smallest scale."""
    is_tiny = round_up and 0 < _peak(block) < 2.0**-123
    return [Sign((np.ldexp(block, 100), True))] if is_tiny else None


_SCALE_MISTAKES = [
    Mistake(name, message, signs=_scale_follows(byte), section=section)
    for name, message, byte, section in [
        (
            "no-bias",
            "This is the shared exponent itself. The byte stores it plus 127.",
            lambda block: _byte(block) - 127,
            None,
        ),
        (
            "no-headroom",
            "The scale is the peak's own power of two, so the peak lands between 1 and 2 and the "
            "codes for 3, 4 and 6 go unused. Subtract 2, the power of E2M1's largest value.",
            lambda block: _byte(block) + 2,
            None,
        ),
        *(
            (
                "scale-off-by-one",
                f"The scale byte is one too {side}. Check the bias of 127, and that the peak lands "
                "between 4 and 8. `frexp` gives the power plus 1.",
                byte,
                None,
            )
            for side, byte in [("high", lambda b: _byte(b) + 1), ("low", lambda b: _byte(b) - 1)]
        ),
        (
            "signed-peak",
            "The scale comes from the largest value, not the largest magnitude. Take `abs` first.",
            lambda block: _byte(block.max(keepdims=True)),
            None,
        ),
        *(
            (
                "scale-rounding",
                f"The scale is {how}. The MX rule rounds the peak's power down, and subtracts 2.",
                byte,
                sections.SCALE_ROUNDING,
            )
            for how, byte in [
                ("rounded up, so that nothing is clipped", lambda b: _byte_for(_peak(b), True)),
                ("peak / 6, rounded down", lambda b: _byte(floats([_peak(b) / 1.5]))),
                ("from the nearest power", lambda b: _byte(floats([_peak(b) / 2**0.5])) + 1),
            ]
        ),
        (
            "power-toward-zero",
            "Below 1 the power is one too high. `int` takes -1.7 up to -1, and `floor` gives -2.",
            lambda block: _byte(block) + (_peak(block) < 1),
            sections.SCALE_ROUNDING,
        ),
    ]
]

MISTAKES = [
    *_SCALE_MISTAKES,
    Mistake(
        "values-for-codes",
        "These are the E2M1 values. Return their codes, from 0 to 15.",
        like=_with_codes(lambda scaled: round_to(scaled, "e2m1")),
        probes=_VALUES,
    ),
    Mistake(
        "no-sign",
        "The sign is lost. Add 8 to the code of a negative value.",
        like=_with_codes(lambda scaled: encode(np.abs(scaled), "e2m1")),
        probes=_VALUES,
    ),
    Mistake(
        "negative-codes",
        "A negative value gets a negative code. The sign is a bit of the code: add 8.",
        like=_with_codes(lambda scaled: np.sign(scaled) * encode(np.abs(scaled), "e2m1")),
        probes=_VALUES,
    ),
    Mistake(
        "truncates",
        "Every value takes the neighbour nearer to zero. Take the nearer of the two.",
        like=_rounding("toward_zero"),
        probes=_VALUES,
    ),
    Mistake(
        "ties-away",
        "Every tie goes away from zero. Send it to the even code.",
        like=_rounding("nearest_away"),
        probes=_TIED,
        section=sections.TIES,
    ),
    Mistake(
        "ties-inward",
        "Every tie goes toward zero, as with `argmin`, which takes the first of two equal "
        "distances. Send it to the even code.",
        like=_with_codes(lambda scaled: either_zero(encode(np.nextafter(scaled, 0), "e2m1"))),
        probes=_TIED,
        section=sections.TIES,
    ),
    Mistake(
        "log-rounds-up",
        "Just below a power of two the scale is one too high. There a float32 `log2` rounds up to "
        "a whole number. `np.frexp` is exact.",
        signs=_scale_follows(_byte_by_float32_log, *_EDGES),
        section=sections.SCALE_ROUNDING,
    ),
    Mistake(
        "option-ignored",
        "`round_up=True` changes nothing yet. If the scaled peak is above 6, double the scale.",
        like=lambda block, round_up: (ANYTHING, _byte(block)),
        probes=[(floats([7.5, 1]), True), (floats([-50, 1]), True)],
        section=sections.SCALE_ROUNDING,
    ),
    Mistake(
        "zero-block",
        "Other blocks work, but a peak of 0 has no power. Give it a scale byte and codes of 0.",
        signs=_fails_only_if(lambda block: not block.any()),
    ),
    Mistake(
        "no-lower-limit",
        "The scale byte goes below 0. Stop the exponent at -127 before you divide by the scale.",
        signs=_goes_negative,
    ),
    Mistake(
        "round-up-at-the-bottom",
        "`round_up` works, but not for a tiny block. Stop the exponent at -127 first. Then double "
        "the scale only if the peak, divided by that scale, is above 6.",
        signs=_rounds_up_wrongly_at_the_bottom,
        section=sections.SCALE_ROUNDING,
    ),
    Mistake(
        "nan-without-codes",
        "The scale byte is right. Return a code for each value too: any codes will do.",
        signs=_marks_nan,
    ),
    Mistake(
        "nan-unmarked",
        "Other blocks work, but a NaN is not marked. E2M1 has no code for it, so the scale byte "
        "255 has to say so. Look for a NaN before anything else.",
        signs=_fails_only_if(lambda block: np.isnan(block).any()),
    ),
]
