"""Name a mistake, but only one that the function's behaviour confirms."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from floatbook.checks.attempt import Attempt, attempt, fresh
from floatbook.checks.compare import ANYTHING, Expect, Fault, as_numbers, compare, plain
from floatbook.checks.exercise import Args, Dtypes, Exercise, Function, Mistake, Sign, as_args
from floatbook.checks.judge import Judge

DEFAULT_PROBES = 16


def _roughly(value: Any, args: Args) -> Any:
    """Expect `value`, give or take the roundings of another way to write the same thing."""
    if isinstance(value, tuple):
        return tuple(_roughly(part, args) for part in value)
    numbers = as_numbers(value)
    if numbers is None or numbers.dtype.kind in "iub":
        return value
    arrays = [arg for arg in args if isinstance(arg, np.ndarray | np.generic)]
    narrowest = min(a.itemsize for a in (numbers, *arrays) if a.dtype.kind not in "iub")
    share = {8: 1e-11, 4: 1e-5}.get(narrowest, 2e-2)
    return Expect(numbers, share * np.abs(numbers.astype(np.float64)))


def imitate(imitation: Function, args: Args, expected: Any = None) -> Attempt:
    copy = Attempt(args, tuple(map(fresh, args)), expected)
    try:
        copy.got = imitation(*copy.after)
    except Exception as error:
        copy.error = error
    return copy


def _agree(call: Attempt, copy: Attempt) -> bool:
    if call.error is not None or copy.error is not None:
        return type(call.error) is type(copy.error)
    return compare(call.got, _roughly(copy.got, call.args)) is None


@dataclass
class Evidence:
    """The call that failed, and the means to experiment on the function."""

    failed: Attempt
    fault: Fault
    judge: Judge

    def __post_init__(self) -> None:
        self._calls: dict[tuple[int, ...], Attempt] = {}
        self._outcomes: dict[str, bool] = {}

    def once(self, name: str, experiment: Callable[[], bool]) -> bool:
        """Run an experiment that several mistakes rest on only the first time."""
        if name not in self._outcomes:
            self._outcomes[name] = experiment()
        return self._outcomes[name]

    def call(self, *args: Any) -> Attempt:
        """Call the learner's function. The same argument objects get the same attempt back."""
        key = tuple(map(id, args))
        if key not in self._calls:
            self._calls[key] = attempt(self.judge.fn, args)
        return self._calls[key]

    def passes(self, *args: Any) -> bool:
        """Whether the failed property holds on these arguments."""
        call = self.judge.attempt(args)
        return call.error is None and self.judge.fault(call) is None

    def acts_like(self, imitation: Function, *probes: Any) -> bool:
        """Whether the function gives the imitation's result, or its error, on every probe."""
        return all(
            _agree(self.call(*args), imitate(imitation, args)) for args in map(as_args, probes)
        )

    def shows(self, sign: Sign) -> bool:
        """Whether the function does what the sign says."""
        if sign.result is None:
            return self.passes(*sign.args)
        if isinstance(sign.result, Exception):
            return self.call(*sign.args).error is not None
        return self.acts_like(lambda *_: sign.result, sign.args)

    def explained_by(self, imitation: Function) -> bool:
        """Whether the imitation fails on the failing input too, and in the same way."""
        copy = imitate(imitation, self.failed.args, self.failed.expected)
        if not _agree(self.failed, copy):
            return False
        if isinstance(copy.got, tuple) and isinstance(copy.expected, tuple):
            # A part on which the imitation is silent cannot be what makes it fail.
            pairs = zip(copy.got, copy.expected, strict=False)
            copy.got = tuple(right if part is ANYTHING else part for part, right in pairs)
        copy.got = plain(copy.got)
        return self.judge.fault(copy) is not None


def default_probes(exercise: Exercise, dtypes: Dtypes) -> list[Args]:
    """The first examples of each core property, so that every side of the function is seen."""
    core = (prop for prop in exercise.properties if not prop.stretch)
    rounds = itertools.zip_longest(*(prop.fixed_cases(dtypes) for prop in core))
    return [args for examples in rounds for args in examples if args][:DEFAULT_PROBES]


def diagnose(evidence: Evidence) -> tuple[Mistake, str] | None:
    """The first of the exercise's mistakes that the evidence confirms, with its message."""
    exercise, examples = evidence.judge.exercise, None
    for mistake in exercise.mistakes:
        if mistake.like:
            if not evidence.explained_by(mistake.like):
                continue
            if (probes := mistake.probes) is None:
                probes = examples = examples or default_probes(exercise, evidence.judge.dtypes)
            if not evidence.acts_like(mistake.like, *probes):
                continue
        if mistake.signs:
            signs = mistake.signs(*evidence.failed.args)
            if signs is None or not all(map(evidence.shows, signs)):
                continue
        if confirmed := (mistake.when(evidence) if mistake.when else True):
            return mistake, confirmed if isinstance(confirmed, str) else mistake.message
    return None
