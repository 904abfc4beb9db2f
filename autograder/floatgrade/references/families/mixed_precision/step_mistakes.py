"""The known ways to get a master-weight step wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Array, Expect, Mistake, Sign, compare, sections
from floatgrade.references.families.mixed_precision.cases import Step, case
from floatgrade.references.families.mixed_precision.oracles import half, near, norm, outcome


def _changing(change: Callable[..., Array], share: float = 2.0**-20) -> Callable[..., Step]:
    """A step that adds `change(gradients, rate, scale)` to the master."""
    return lambda master, gradients, *numbers: (
        near(master, change(gradients.astype(np.float64), *numbers), share),
        ANYTHING,
        ANYTHING,
    )


def _working(copy: Callable[..., Array]) -> Callable[..., Step]:
    return lambda *args: (outcome(*args)[0], Expect(copy(*args)), ANYTHING)


def _skipping(skips: Callable[[Array], Any], still: bool = True) -> Callable[..., Step]:
    """A step that reports `skips(gradients)` and, if `still`, then leaves the master alone."""

    def step(master: Array, gradients: Array, *_: float) -> Step:
        skipped = bool(skips(gradients))
        return Expect(master) if skipped and still else ANYTHING, ANYTHING, skipped

    return step


def _no_finer_than_float16(*args: Any) -> list[Sign] | None:
    """With no gradient at all, the master comes back rounded, and that would spoil this step."""
    new, still = outcome(*args)[0], case([0.1, -1.0001], [0, 0], 0.5, 1)
    if (half(args[0]) == args[0]).all() and compare(half(new.value), new) is None:
        return None
    return [Sign(still, (Expect(half(still[0])), ANYTHING, ANYTHING))]


def _skips_float32(master: Array, gradients: Array, *numbers: float) -> list[Sign] | None:
    """The working copy is the exact result's nearest float16, where that is not the master's."""
    exact = master - numbers[0] * gradients.astype(np.float64) / numbers[1]
    if np.array_equal(half(exact), half(np.float32(exact)), equal_nan=True) or len(numbers) > 2:
        return None
    args = master, gradients, *numbers
    return [Sign(args, (Expect(np.float32(exact)), Expect(half(exact)), ANYTHING))]


def _after_overflow(rest: Callable[[Array], Any]) -> Callable[..., Step]:
    """A step that goes ahead, with `rest(gradients)` for the gradients."""
    return _changing(lambda gradients, rate, scale: -rate * rest(gradients) / scale)


_PLAIN = [case([1, -2], [0.5, 3], 0.25, 1), case([0, 0.5], [3, -1], 0.125, 1)]
_SCALED = [case([1, -2], [512, 24], 0.25, 1024), case([0, 0.5], [3, -1], 0.125, 8)]
_TINY = [case([0, 0], [2**-20, 0.3], 0.25, 1024), case([0, 0], [1, 0.001], 1e-6, 32768)]
_CREEPING = [case([1.0004, 0.25], [-1, 1], 2e-4, 1), case([1.0003, 1.0009], [-1, 0], 3e-4, 1)]
_BROKEN = [case([1, 2, 3], [4, bad, 8], 0.25, 4) for bad in (np.inf, -np.inf, np.nan)]
_LARGE = [case([1, 2], [60000, 60000], 0.25, 1024), case([1, 2], [300, 1], 0.25, 1024)]
_LONG = [case([0, 0], [24, 32], 0.5, 8, 1), case([0, 0], [2, 1], 0.5, 8, 1)]

MISTAKES = [
    Mistake(
        "uphill",
        "The update is added. A gradient points uphill, so subtract it.",
        like=_changing(lambda g, rate, scale: rate * g / scale),
        probes=_PLAIN,
    ),
    Mistake(
        "no-learning-rate",
        "The learning rate is not used. Multiply the true gradient by it.",
        like=_changing(lambda g, rate, scale: -g / scale),
        probes=_PLAIN,
    ),
    *(
        Mistake(
            "not-unscaled",
            f"The gradients are {how}. They already carry the loss scale, so divide by it once.",
            like=_changing(change),
            probes=_SCALED,
            section=sections.LOSS_SCALING,
        )
        for how, change in [
            ("used as they come", lambda g, rate, scale: -rate * g),
            ("multiplied by the scale", lambda g, rate, scale: -rate * g * scale),
            ("divided by the scale twice", lambda g, rate, scale: -rate * g / scale**2),
        ]
    ),
    Mistake(
        "master-rounded",
        "The master comes back rounded to float16, so a small update is lost as if there were no "
        "master. Round only the working copy.",
        signs=_no_finer_than_float16,
        section=sections.MASTER_WEIGHTS,
    ),
    *(
        Mistake(
            "update-in-float16",
            "The update passes through float16, which rounds it and loses a tiny one altogether. "
            "A float16 array times a Python float stays float16: convert the gradients first.",
            like=_changing(change),
            probes=_TINY,
            section=sections.LOSS_SCALING,
        )
        for change in (
            lambda g, rate, scale: -rate * half(g / half(scale)),
            lambda g, rate, scale: -half(half(rate) * half(g / half(scale))),
            lambda g, rate, scale: -half(half(half(rate) * g) / half(scale)),
            lambda g, rate, scale: -half(half(rate) * g) / scale,
            lambda g, rate, scale: -half(half(rate / scale) * g),
            lambda g, rate, scale: -half(rate * g / scale),
            lambda g, rate, scale: -rate * half(g / scale),
        )
    ),
    Mistake(
        "working-from-float64",
        "The working copy is rounded from a result that is wider than the master. At a tie that "
        "gives another float16 than the master would, so a run resumed from the master differs. "
        "Round to float32 first, and make the copy from that.",
        signs=_skips_float32,
        section=sections.MASTER_WEIGHTS,
    ),
    Mistake(
        "stale-working-copy",
        "The working copy is made from the old master. Make it after the update.",
        like=_working(lambda master, *_: half(master)),
        probes=_PLAIN,
        section=sections.MASTER_WEIGHTS,
    ),
    *(
        Mistake(
            "working-not-rounded",
            f"{when} the working copy has the master's own values. Convert it to float16.",
            like=lambda *args: (outcome(*args)[0], outcome(*args)[0], ANYTHING),
            probes=probes,
            section=sections.MASTER_WEIGHTS,
        )
        for when, probes in [
            ("After an update", _CREEPING),
            ("After a skip", [case([1.0004, 0.1], [np.inf, 1], 0.25, 1)]),
        ]
    ),
    Mistake(
        "working-copy-updated",
        "The update is applied to the old working copy, where it is absorbed. Round the new "
        "master instead, which remembers the earlier updates.",
        like=_working(lambda w, g, rate, scale: half(half(w) - rate * np.float64(g) / scale)),
        probes=_CREEPING,
        section=sections.MASTER_WEIGHTS,
    ),
    Mistake(
        "partial-skip",
        "The bad gradients are left out and the others are applied. One inf or NaN spoils the "
        "whole backward pass, so skip the whole step.",
        like=_after_overflow(lambda g: np.where(np.isfinite(g), g, 0)),
        probes=_BROKEN,
        section=sections.DYNAMIC_SCALING,
    ),
    Mistake(
        "no-skip",
        "An inf or NaN gradient goes into the master, and no later step can undo that. Check the "
        "gradients first, and skip the step.",
        like=_after_overflow(lambda g: g),
        probes=_BROKEN,
        section=sections.DYNAMIC_SCALING,
    ),
    *(
        Mistake(
            "overflow-missed",
            f"{missed} does not make it skip. `np.isfinite` is false for inf, -inf and NaN alike.",
            like=_skipping(skips),
            probes=_BROKEN,
            section=sections.DYNAMIC_SCALING,
        )
        for missed, skips in [
            ("A NaN", lambda g: np.isinf(g).any()),
            ("An inf", lambda g: np.isnan(g).any()),
            ("A -inf", lambda g: not g.max() < np.inf),
        ]
    ),
    Mistake(
        "flag-reversed",
        "`skipped` is the wrong way round. It is true when the step is not taken.",
        like=_skipping(lambda g: np.isfinite(g).all(), still=False),
        probes=_PLAIN + _BROKEN,
        section=sections.DYNAMIC_SCALING,
    ),
    *(
        Mistake(
            "false-alarm",
            f"It skips a step whose gradients are all finite, when their {what} overflows float16. "
            "Test each gradient itself.",
            like=_skipping(skips),
            probes=_LARGE + _PLAIN + [case([1, 2], [60000, 1], 0.25, 1024)],
            section=sections.DYNAMIC_SCALING,
        )
        for what, skips in [
            ("sum", lambda g: not np.isfinite(g.sum())),
            ("sum of squares", lambda g: not np.isfinite((g * g).sum())),
        ]
    ),
    *(
        Mistake(
            name, message, like=_changing(change, 1e-4), probes=_LONG, section=sections.WHOLE_STEP
        )
        for name, message, change in [
            (
                "option-ignored",
                "`max_norm` changes nothing yet. Shrink true gradients whose norm passes it.",
                lambda g, rate, scale, limit: -rate * g / scale,
            ),
            (
                "clips-scaled-gradients",
                "The gradients are clipped while they still carry the loss scale, so the limit is "
                "that many times too tight. Unscale first.",
                lambda g, rate, scale, limit: -rate * g / max(1, norm(g) / limit) / scale,
            ),
            (
                "clips-each-entry",
                "Each gradient is clipped alone, which turns the step. Shrink all by one factor.",
                lambda g, rate, scale, limit: -rate * np.clip(g / scale, -limit, limit),
            ),
            (
                "always-rescales",
                "Short gradients are stretched to `max_norm`. Leave them as they are.",
                lambda g, rate, scale, limit: -rate * g / norm(g) * limit,
            ),
        ]
    ),
]
