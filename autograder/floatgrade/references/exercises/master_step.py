"""master_step(master, gradients, learning_rate, loss_scale): one SGD step in mixed precision."""

import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Dtypes, Exercise, Property, sections
from floatbook.checks.comparisons import copy_of_master
from floatgrade.references.families.mixed_precision.cases import Step, case
from floatgrade.references.families.mixed_precision.oracles import outcome
from floatgrade.references.families.mixed_precision.step_mistakes import MISTAKES

_EASY = [case([1, -2], [0.5, 3], 0.25, 1), case([[0, 4], [8, 1]], [[1, -2], [0, 4]], 0.5, 1)]
_SKIPPED = case([1, 2.0001, 3], [4, np.inf, 8], 0.25, 4)


def _shapes(rng: np.random.Generator) -> list[tuple[int, ...]]:
    return [tuple(rng.integers(2, 7, rank)) for rank in (1, 2, 4)]


def _ordinary(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    """Eighths and powers of two, which even float16 arithmetic gets right."""
    for shape in _shapes(rng):
        master, gradients = rng.integers(-32, 33, (2, *shape)) / 8
        yield case(master, gradients, 2.0 ** -rng.integers(1, 4), 1)


def _scaled(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    scales = 2.0 ** rng.uniform(-10, 0), 2.0 ** rng.uniform(1, 15), 2.0 ** rng.integers(16, 31)
    for scale in scales:
        gradients = rng.uniform(-1, 1, 80) * 2.0 ** rng.integers(-23, 16, 80)
        rate = 10 ** rng.uniform(-8, -4)
        yield case(rng.normal(size=80) * np.abs(gradients) * rate / scale, gradients, rate, scale)


def _creeping(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    for shape in [(300,), *_shapes(rng)[1:]]:
        master = rng.normal(size=shape) * 10 ** rng.uniform(-1, 3, shape)
        yield case(master, master * rng.uniform(-4, 4, shape), 2**-13, 1)


def _spoiled(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    for shape, bad in zip(_shapes(rng), rng.permutation([np.inf, -np.inf, np.nan]), strict=True):
        master, gradients = rng.normal(size=(2, *shape))
        gradients.flat[rng.integers(gradients.size)] = bad
        yield case(master, gradients, 0.01, 1024)
    yield from _ordinary(rng, _)


def _long(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    for shape, share in zip(_shapes(rng), (1.5, 0.6, 0.05), strict=True):
        master, gradients = rng.normal(size=(2, *shape))
        yield case(master, 4096 * gradients, 0.1, 1024, 4 * share * np.linalg.norm(gradients))


def _beside_ties(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    """Masters at a float16 tie, and updates that are too small for float32 to keep."""
    ties = (rng.integers(1024, 2047, 12) + 0.5) * 2.0 ** rng.integers(-12, 0, 12)
    yield case(ties * rng.choice([-1, 1], 12), rng.choice([-1, 1], 12) * 2.0**-14, 2**-20, 1)


def _near_the_limit(rng: np.random.Generator, _: Dtypes) -> Iterator[Step]:
    """Small and large limits, with norms just past them and far past them."""
    for limit, excess, scale in [(0.1, 1.01, 2**14), (0.1, 3, 1), (50, 0.99, 8), (3, 1e6, 2**-10)]:
        gradients = rng.normal(size=(2, 3, 2))
        gradients *= limit * excess * scale / np.linalg.norm(gradients)
        yield case(rng.normal(size=gradients.shape) / 1000, gradients, 0.5, scale, limit)


def _of_every_kind(rng: np.random.Generator, dtypes: Dtypes) -> Iterator[Step]:
    yield from _scaled(rng, dtypes)
    for master, gradients, rate, _ in _creeping(rng, dtypes):
        yield master, gradients, rate * 2**10, float(2.0 ** rng.integers(8, 18))


def _with_dtypes(*args: Any, judge_a_skip: bool = True) -> Step:
    master, working, skipped = outcome(*args)
    typed = partial(dataclasses.replace, unjudged=skipped and not judge_a_skip)
    return typed(master, dtype=np.float32), typed(working, dtype=np.float16), skipped


EXERCISE = Exercise(
    "master_step",
    reference=outcome,
    returns=("new_master", "working", "skipped"),
    section=sections.WHOLE_STEP,
    mistakes=MISTAKES,
    properties=[
        Property(
            "update",
            "With a loss scale of 1, the master takes a plain SGD step, whatever its shape.",
            [
                *[*_EASY, case([3], [2], 1, 1), case([[1], [2]], [[1], [-1]], 0.5, 1)],
                (_EASY[1][0], _EASY[1][1].T, 0.5, 1.0),
                (_EASY[1][0].T, _EASY[1][1].T, 0.5, 1.0),
            ],
            generate=_ordinary,
            parts=["new_master"],
        ),
        Property(
            "unscale",
            "The loss scale is divided out, and no gradient is lost on the way.",
            [
                case([1, -2], [512, 24], 0.25, 1024),
                case([0, 0], [2**-20, 0.3], 0.25, 1024),
                case([0, 1], [1000, -3], 0.1, 65536),
                case([0, 0], [2**-24, -7], 1e-8, 2**30),
                case([5, 0], [60000, 1], 1e-4, 2**-10),
                case([0, 0], [60000, -1], 1, 1000),
            ],
            generate=_scaled,
            parts=["new_master"],
            section=sections.LOSS_SCALING,
        ),
        Property(
            "small_updates",
            "The master keeps an update that float16 would absorb.",
            [case([1, 0.25], [-1, 1], 2**-14, 1), case([1.0001, 1000.1], [0, 8], 2**-10, 1)],
            generate=_creeping,
            parts=["new_master"],
            section=sections.MASTER_WEIGHTS,
        ),
        Property(
            "working",
            "The working copy is the new master, rounded to float16.",
            [
                *_EASY,
                case([1.0004, 0.25], [-1, 1], 2**-12, 1),
                case([1e-6, -1e-9, 65500, -65500, -0.1], [0] * 5, 0.5, 1),
            ],
            generate=_creeping,
            parts=["working"],
            section=sections.MASTER_WEIGHTS,
        ),
        Property(
            "working_ties",
            "At a tie too, the working copy follows the master that is returned.",
            [case([2049, 2051], [-(2**-14), 2**-14], 2**-10, 1)],
            generate=_beside_ties,
            compare=copy_of_master,
            section=sections.MASTER_WEIGHTS,
        ),
        Property(
            "skip",
            "The whole step is skipped if a gradient is inf or NaN, and only then.",
            [
                _SKIPPED,
                case([1, 2, 3], [np.nan, 4, 8], 0.25, 4),
                case([[1, 2], [3, 0.1]], [[4, 8], [2, -np.inf]], 0.25, 4),
                case([1, 2], [np.inf, -np.inf], 0.25, 4),
                *(case([1, 2], [bad, bad], 0.25, 4) for bad in (np.nan, np.inf)),
                case(np.ones(5000), np.r_[np.ones(4999), np.nan], 0.25, 4),
                *_EASY,
                case([1, 2], [0, 0], 0.25, 1),
                case([1000, 2000], [2**-20, 0], 0.25, 1),
                case([0, 0, 0], [65504, 65504, -1], 0.25, 1),
                case(np.zeros(5000), np.full(5000, 65504), 0.25, 1),
                case([0, 0], [-65504, 2**-22], 0.25, 1),
            ],
            generate=_spoiled,
            section=sections.DYNAMIC_SCALING,
        ),
        Property(
            "dtype",
            "The master is float32 and the working copy float16, after a skip too.",
            [*_EASY, _SKIPPED],
            unseen=_ordinary,
            reference=partial(_with_dtypes, judge_a_skip=False),
            parts=["new_master", "working"],
            section=sections.MASTER_WEIGHTS,
        ),
        Property(
            "unchanged",
            "The arguments are left as they were.",
            [*_EASY, case([1, -2], [512, 24], 0.25, 1024), _SKIPPED],
            unseen=_ordinary,
            reference=lambda *args: outcome(*args) if args[3] == 1 else ANYTHING,
            parts=["new_master"],
            pure=True,
        ),
        Property(
            "together",
            "The whole contract holds at once.",
            [
                case([1, -2], [512, 24], 0.25, 1024),
                case([[0, 1.0004]], [[1000, -16]], 1, 65536),
                case([1, 0], [2**-24, 0], 1e-8, 2**30),
                case([5, 0], [60000, 1], 1e-4, 2**-10),
                *(case([[[0.1, 2]]], [[[1, np.nan]]], 0.5, scale) for scale in (2**-10, 1, 2**30)),
            ],
            generate=_of_every_kind,
            reference=_with_dtypes,
            pure=True,
        ),
        Property(
            "clipping",
            "With `max_norm`, true gradients that are too long are shrunk to that length.",
            [
                case([0, 0], [24, 32], 0.5, 8, 1),
                case([0, 0], [2, 1], 0.5, 8, 1),
                case([[1, 0], [0, 1]], [[3000, 0], [100, 4000]], 0.1, 1024, 2),
                case([1, 2], [0, 0], 0.5, 8, 1),
                case([1, 2], [np.inf, 1], 0.5, 8, 1),
            ],
            generate=_long,
            stretch=True,
        ),
        Property(
            "clipping_together",
            "With `max_norm`, from 0.1 up, the rest of the contract still holds.",
            [
                case([0, 0], [24, 32], 0.5, 256, 0.1),
                case([0, 0], [60000, -60000], 1, 2**-10, 1000),
                case([0, 0], [2**-24, 0], 1, 2**30, 0.1),
                case([1, 2], [np.nan, 1], 0.5, 8, 1),
            ],
            generate=_near_the_limit,
            reference=_with_dtypes,
            pure=True,
            stretch=True,
        ),
    ],
)
