"""The ways in: `check` for a learner, `require` for a test cell, `assess` for a program."""

import contextlib
import operator
import sys
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np

from floatbook.checks.exercise import Exercise, Function, find_exercise
from floatbook.checks.finding import NOT_WRITTEN, CheckFailed, explain
from floatbook.checks.judge import NUMPY_DTYPES, Judge, assignment_dtypes
from floatbook.checks.report import Report, Verdict
from floatbook.checks.show import cut

_PLAIN_SIGNS = str.maketrans("✓✗○−×–“”’", '+xo-x-""\'')
_captured: ContextVar[list[Report] | None] = ContextVar("captured", default=None)


def _exercise_for(fn: Function, exercise: Exercise | str | None) -> Exercise:
    if not callable(fn):
        raise TypeError("Pass the function itself, as in `check(softmax)`, without calling it.")
    if isinstance(exercise, Exercise):
        return exercise
    return find_exercise(exercise or str(getattr(fn, "__name__", type(fn).__name__)))


def require(
    fn: Function, property: str, seed: int | None = None, *, exercise: Exercise | str | None = None
) -> None:
    """Raise `CheckFailed` unless `fn` has the property. Nothing is written to any stream.

    With no seed this runs the public cases. A seed draws fresh ones in their place, so a test
    cell makes both calls. The finding quotes a public case if one shows the fault.
    """
    found = _exercise_for(fn, exercise)
    judge = Judge(fn, found, found.property(property), assignment_dtypes())
    with np.errstate(all="ignore"):
        failure = judge.first_failure(None if seed is None else operator.index(seed))
        if failure is None:
            return
        if seed is not None and not failure[0].exhausted:
            failure = judge.first_failure(None) or failure
        finding = explain(judge, failure)
    raise CheckFailed(finding)


def assess(fn: Function, exercise: Exercise | str | None = None) -> Report:
    """Try every property on the public cases, in NumPy's own dtypes, and display nothing."""
    found = _exercise_for(fn, exercise)
    verdicts: list[Verdict] = []
    warnings: dict[str, None] = {}
    failed = 0
    for prop in sorted(found.properties, key=lambda prop: prop.stretch):
        if prop.stretch and failed:
            break
        judge = Judge(fn, found, prop, NUMPY_DTYPES, warnings)
        with np.errstate(all="ignore"):
            failure = judge.first_failure(None)
            finding = explain(judge, failure) if failure else None
        if finding and finding.mistake == NOT_WRITTEN:
            return Report(found.name, "unwritten", finding.message)
        verdicts.append(Verdict(prop.name, prop.claim, prop.stretch, finding))
        failed += finding is not None and not prop.stretch
    core = sum(not verdict.stretch for verdict in verdicts)
    tally = f"{core - failed} of {core} checks so far" if failed else "every check"
    if not failed and any(verdict.finding for verdict in verdicts):
        tally = "every core check. The stretch goals are optional"
    summary = f"`{found.name}` passes {tally}."
    notes = tuple(map(cut, list(warnings)[:3]))
    return Report(found.name, "failed" if failed else "passed", summary, tuple(verdicts), notes)


def _printable(text: str) -> str:
    """A pipe on Windows takes cp1252, which lacks the marks and the minus sign."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(_PLAIN_SIGNS).encode(encoding, "replace").decode(encoding)


def check(fn: Function, exercise: Exercise | str | None = None) -> None:
    """Check `fn` and display the report at once, wherever in a cell the call stands.

    Only an interrupt is raised. `assess` returns the report instead.
    """
    try:
        report = assess(fn, exercise)
    except Exception as error:
        report = Report(str(getattr(fn, "__name__", "")), "error", f"Nothing was checked. {error}")
    ipython = sys.modules.get("IPython")
    if (reports := _captured.get()) is not None:
        reports.append(report)
    elif ipython and ipython.get_ipython():
        sys.modules["IPython.display"].display(report)
    else:
        print(_printable(str(report)))


@contextlib.contextmanager
def capture() -> Iterator[list[Report]]:
    """Collect the reports that `check` would display, for a host that shows them itself."""
    reports: list[Report] = []
    token = _captured.set(reports)
    try:
        yield reports
    finally:
        _captured.reset(token)
