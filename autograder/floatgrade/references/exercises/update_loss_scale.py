"""update_loss_scale(scale, good_steps, overflowed, ...): one turn of a dynamic loss scaler."""

from collections.abc import Callable, Iterator

import numpy as np

from floatbook.checks import Dtypes, Exercise, Property, sections
from floatgrade.references.families.mixed_precision.cases import Turn, turn
from floatgrade.references.families.mixed_precision.oracles import next_state
from floatgrade.references.families.mixed_precision.scaler_mistakes import MISTAKES

Draw = Callable[[np.random.Generator, Dtypes], Iterator[Turn]]
_LARGEST = float(np.finfo(np.float32).max)


def _drawing(*events: str, powers: tuple[int, int] = (4, 15), own_factors: bool = False) -> Draw:
    """One case for each event: "count", "grow" or "overflow"."""

    def draw(rng: np.random.Generator, _: Dtypes) -> Iterator[Turn]:
        for event in events:
            interval = int(rng.integers(3, 3000))
            steps = interval - 1 if event == "grow" else int(rng.integers(interval - 1))
            scale = int(rng.integers(8, 16)) / 8 * 2.0 ** int(rng.integers(*powers))
            factors = (rng.integers(9, 40) / 8, rng.integers(1, 16) / 16) if own_factors else ()
            yield turn(scale, steps, event == "overflow", interval, *map(float, factors))

    return draw


def _both_ends(rng: np.random.Generator, dtypes: Dtypes) -> Iterator[Turn]:
    for powers in ((-100, -1), (25, 100)):
        yield from _drawing("grow", "overflow", powers=powers)(rng, dtypes)


def _with_defaults(rng: np.random.Generator, _: Dtypes) -> Iterator[tuple[float, int, bool]]:
    for steps, overflowed in [(1999, False), (1998, False), (0, True)]:
        yield float(rng.integers(1024, 9999)), steps, overflowed


def _just_under_the_ceiling(rng: np.random.Generator, _: Dtypes) -> Iterator[Turn]:
    for gaps in (0, *rng.integers(1, 5000, 2).tolist()):
        factor = 2.0 ** int(rng.integers(1, 3))
        yield turn((_LARGEST - gaps * 2.0**104) / factor, 0, False, 1, factor)


EXERCISE = Exercise(
    "update_loss_scale",
    reference=next_state,
    returns=("new_scale", "new_good_steps"),
    section=sections.DYNAMIC_SCALING,
    mistakes=MISTAKES,
    properties=[
        Property(
            "counting",
            "A good step is counted, and leaves the scale alone until the count is reached.",
            [
                *(turn(1024, 0, False, 4), turn(1024, 1, False, 4), turn(8, 2500, False, 5000)),
                turn(1000.125, 10**9 - 2, False, 10**9),
            ],
            generate=_drawing("count", "count", "count"),
        ),
        Property(
            "backoff",
            "An overflow shrinks the scale and restarts the count.",
            [turn(1024, steps, True, 4) for steps in (0, 2, 3)] + [turn(8, 0, True, 1)],
            generate=_drawing("overflow", "overflow", "overflow"),
        ),
        Property(
            "growth",
            "The scale grows on exactly the step that completes the interval.",
            [
                *(turn(1024, 3, False, 4), turn(1024, 2, False, 4), turn(8, 0, False, 1)),
                *(turn(4096, steps, False, 2000) for steps in (1998, 1999)),
                *(turn(8, 1999, False, 5000), turn(8, 10**9 - 1, False, 10**9)),
            ],
            generate=_drawing("grow", "grow", "count"),
        ),
        Property(
            "factors",
            "It uses the factors that it is given.",
            [
                *(turn(1024, 3, False, 4, 4, 0.125), turn(1024, 0, True, 4, 4, 0.125)),
                *(turn(1001, 3, False, 4, 1.5, 0.75), turn(1001, 0, True, 4, 1.5, 0.75)),
                *(turn(3, 0, False, 1, 1.1, 0.9), turn(3, 0, True, 1, 1.1, 0.9)),
            ],
            generate=_drawing("grow", "overflow", "grow", "overflow", own_factors=True),
            parts=["new_scale"],
        ),
        Property(
            "defaults",
            "Left out, the interval is 2000 and the factors are 2 and 0.5.",
            [(1024.0, 1999, False), (1024.0, 1998, False), (1024.0, 0, True)],
            generate=_with_defaults,
            parts=["new_scale"],
        ),
        Property(
            "extremes",
            "The scale may fall below 1, and rise past its starting value.",
            [
                *(turn(scale, 2, True, 4) for scale in (1, 2**-14, 2**-99, 2**99)),
                *(turn(scale, 3, False, 4) for scale in (2**16, 2**24, 2**99, 2**-99)),
                *(turn(scale, 0, False, 4) for scale in (0.25, 2**99)),
            ],
            generate=_both_ends,
        ),
        Property(
            "ceiling",
            "The scale never grows past the largest float32.",
            [
                *(turn(scale, 3, False, 4) for scale in (2**127, 2**126, 1.5 * 2**126)),
                *(turn(2**126, 3, False, 4, 4, 0.5), turn(2**127, 3, False, 4, 1.5, 0.5)),
                *(turn(2**127, 1, False, 4), turn(2**127, 3, True, 4)),
            ],
            generate=_drawing(*["grow"] * 5, powers=(126, 128), own_factors=True),
            stretch=True,
        ),
        Property(
            "ceiling_edge",
            "The scale may grow to exactly the largest float32, and any scale backs off.",
            [
                *(turn(scale, 3, False, 4) for scale in (_LARGEST / 2, 3.401e38 / 2, _LARGEST)),
                *(turn(_LARGEST, 1, overflowed, 4) for overflowed in (False, True)),
                *(turn(2**-140, 3, overflowed, 4) for overflowed in (False, True)),
            ],
            generate=_just_under_the_ceiling,
            stretch=True,
        ),
    ],
)
