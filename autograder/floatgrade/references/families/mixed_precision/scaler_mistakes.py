"""The known ways to get a loss scaler's next state wrong."""

from collections.abc import Callable
from typing import Any

from floatbook.checks import ANYTHING, Expect, Mistake, Sign
from floatgrade.references.families.mixed_precision.cases import Turn, turn
from floatgrade.references.families.mixed_precision.oracles import State, about, next_state


def _given(**changes: Callable[[Turn], Any]) -> Callable[..., State]:
    """The right rule, on changed arguments."""
    names = "scale", "steps", "overflowed", "interval", "up", "down"

    def imitation(*args: Any) -> State:
        pairs = zip(names, args, strict=True)
        return next_state(*(changes[name](args) if name in changes else arg for name, arg in pairs))

    return imitation


def _counting(count: Callable[..., int]) -> Callable[..., State]:
    return lambda *args: (next_state(*args)[0], count(*args[1:4]))


def _has_a_floor(*args: Any) -> list[Sign] | None:
    """The tiniest scale comes back as anything from 2^-40 to 1024."""
    lifted = Sign(turn(2**-99, 0, True, 1), (Expect(512, 512 - 2.0**-40), ANYTHING))
    return [lifted, Sign(turn(4096, 0, True, 1))] if next_state(*args)[0].value < 1024 else None


def _has_a_cap(*args: Any) -> list[Sign] | None:
    """A huge scale comes back smaller from a step that should double it."""
    lowered = Sign(turn(2**99, 0, False, 1), (Expect(0, 2.0**98), ANYTHING))
    return [lowered, Sign(turn(256, 0, False, 1))] if next_state(*args)[0].value > 1024 else None


def _ceiling_too_low(*args: Any) -> list[Sign] | None:
    """A scale that could still have grown stays, and a scale somewhat lower grows."""
    scale, grown = args[0], next_state(*args)[0].value
    if grown <= max(scale, 2.0**127):
        return None
    return [Sign(args, (about(scale), 0)), Sign(turn(2**125, 3, False, 4))]


def _needs_every_argument(*args: Any) -> list[Sign] | None:
    return [Sign((*args, *(2000, 2.0, 0.5)[len(args) - 3 :]))] if len(args) < 6 else None


_OVERFLOWS = [turn(1024, 2, True, 4), turn(64, 1, True, 10)]
_AROUND_GROWTH = [turn(1024, steps, False, 4) for steps in range(4)]
_OWN_FACTORS = [turn(1024, 3, False, 4, 4, 0.125), turn(1024, 0, True, 4, 4, 0.125)]

MISTAKES = [
    Mistake(
        "defaults-changed",
        "It is right when every argument is given, so a default is not the scaffold's. Put back "
        "`growth_interval=2000, growth_factor=2.0, backoff_factor=0.5`.",
        signs=_needs_every_argument,
    ),
    Mistake(
        "ceiling-too-low",
        "The scale stops growing too soon. It may reach the largest float32 exactly, so grow "
        "whenever the new scale is `<= float(np.finfo(np.float32).max)`.",
        signs=_ceiling_too_low,
    ),
    Mistake(
        "never-counts",
        "The count comes back as it went in. Add 1 for a good step, and return the new count.",
        like=lambda scale, steps, *_: (ANYTHING, steps),
        probes=_AROUND_GROWTH[:3],
    ),
    Mistake(
        "grows-every-step",
        "The scale grows after every good step. Wait for `growth_interval` of them in a row.",
        like=lambda *args: (_given(steps=lambda _: 0, interval=lambda _: 1)(*args)[0], ANYTHING),
        probes=_AROUND_GROWTH,
    ),
    Mistake(
        "never-grows",
        "The scale stays as it is however many good steps there are. Once the interval is "
        "complete, multiply it by `growth_factor`.",
        like=lambda scale, *_: (scale, ANYTHING),
        probes=[turn(1024, steps, False, 4) for steps in (3, 4, 1999, 2000)],
        signs=lambda scale, steps, overflowed, *_: None if overflowed else [],
    ),
    Mistake(
        "grows-late",
        "On the step that completes the interval, the scale has not grown. Count this step first, "
        "and grow when the count equals `growth_interval`.",
        like=_given(interval=lambda args: args[3] + 1),
        probes=_AROUND_GROWTH,
        signs=lambda *_: [Sign(turn(1024, 4, False, 4), (2048.0, ANYTHING))],
    ),
    Mistake(
        "grows-early",
        "The scale grows one step early. It takes `growth_interval` good steps, this one included.",
        like=lambda *args: (_given(interval=lambda _: args[3] - 1)(*args)[0], ANYTHING),
        probes=_AROUND_GROWTH[:3],
    ),
    Mistake(
        "fixed-interval",
        "The interval is always 2000. Use `growth_interval`.",
        like=_given(interval=lambda _: 2000),
        probes=[*_AROUND_GROWTH, turn(8, 1999, False, 5000)],
    ),
    Mistake(
        "count-survives-growth",
        "The count goes on after the scale has grown. Restart it, so that the new scale gets a "
        "whole interval to prove itself.",
        like=_counting(lambda steps, overflowed, _: 0 if overflowed else steps + 1),
        probes=_AROUND_GROWTH,
    ),
    *(
        Mistake(
            "count-survives-overflow",
            "An overflow does not restart the count. The good steps have to come in a row.",
            like=_counting(count),
            probes=_OVERFLOWS,
        )
        for count in (lambda steps, *_: steps, lambda steps, *_: steps + 1)
    ),
    Mistake(
        "backoff-divides",
        "An overflow makes the scale larger. `backoff_factor` is below 1, so multiply by it.",
        like=_given(down=lambda args: 1 / args[5]),
        probes=_OVERFLOWS,
    ),
    Mistake(
        "no-backoff",
        "An overflow leaves the scale as it was, so the next step would overflow too.",
        like=_given(down=lambda _: 1),
        probes=_OVERFLOWS,
    ),
    *(
        Mistake("factor-ignored", message, like=imitation, probes=_OWN_FACTORS[part])
        for message, imitation, part in [
            ("The scale always doubles. Use `growth_factor`.", _given(up=lambda _: 2), slice(1)),
            (
                "The scale is always halved. Use `backoff_factor`.",
                _given(down=lambda _: 0.5),
                slice(1, 2),
            ),
            (
                "An overflow divides by `growth_factor`. Multiply by `backoff_factor`.",
                _given(down=lambda args: 1 / args[4]),
                slice(1, 2),
            ),
        ]
    ),
    Mistake(
        "no-ceiling",
        "The scale grows past the largest float32, where it would be inf for good. Keep the old "
        "scale in that case, and still restart the count.",
        like=lambda scale, steps, overflowed, interval, up, down: (about(scale * up), 0),
        probes=[turn(2**127, 3, False, 4), turn(2**126, 3, False, 4, 4)],
        signs=lambda scale, *_: [] if scale > 2**100 else None,
    ),
    *(
        Mistake(
            "limited",
            f"The scale stops at {limit} limit of your own. Take it out: the rule has none there.",
            signs=signs,
        )
        for limit, signs in [("a lower", _has_a_floor), ("an upper", _has_a_cap)]
    ),
]
