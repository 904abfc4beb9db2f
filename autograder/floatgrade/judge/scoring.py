"""Decides where each test runs, by trying the source's own solution, and scores a notebook."""

from dataclasses import dataclass, field

import msgspec

from floatgrade.errors import UngradableError
from floatgrade.fingerprints import fingerprint
from floatgrade.judge import examiners
from floatgrade.judge.explaining import explain
from floatgrade.judge.matching import scaffolded
from floatgrade.judge.outside import Trial
from floatgrade.judge.running import Examiner, Runner
from floatgrade.model import Cell, Job, NotebookResult, SourceNotebook
from floatgrade.sandbox.process import ForkServer


@dataclass
class Plan:
    """What the source's own solution shows about its tests."""

    holds_outside: set[str] = field(default_factory=set)
    needs_inside: set[str] = field(default_factory=set)  # it does better in the student's process


_plans: dict[str, Plan] = {}


def _plan(job: Job, source: SourceNotebook, server: ForkServer, examiner: Examiner) -> Plan:
    if (key := fingerprint(source, job.source.files, job.policy)) not in _plans:
        cells = [
            Cell(cell.kind, cell.solution or cell.released, cell.id, origin=place)
            for place, cell in enumerate(source.cells)
        ]

        def scores(where: Examiner | None, tests: set[str]) -> dict[str, float]:
            runner = Runner(job, source, cells, job.source.files, server, where)
            return {test: trial.verdict.score for test, trial in runner.best(tests).items()}

        points = {cell.id: cell.worth for cell in source.cells if cell.is_test}
        outside = scores(examiner, set(points))
        doubtful = {test for test in points if outside[test] < points[test]}
        inside = scores(None, doubtful) if doubtful else {}
        better = {test for test in doubtful if inside[test] > outside[test]}
        _plans[key] = Plan(
            {t for t in points.keys() - better if outside[t] or not points[t]}, better
        )
    return _plans[key]


def score(
    job: Job,
    source: SourceNotebook,
    cells: list[Cell],
    files: dict[str, bytes],
    server: ForkServer,
    result: NotebookResult,
) -> None:
    """Put the verdicts into `result`, with the cells' output and the causes of lost points."""
    tests = {cell.id for cell in source.cells if cell.is_test}

    def runner_for(source: SourceNotebook, examiner: Examiner | None) -> Runner:
        return Runner(job, source, cells, files, server, examiner)

    trials: dict[str, Trial]
    if source.functions or source.variables:
        plan = _plan(job, source, server, examiners.in_judge)
        runner = runner_for(source, examiners.in_judge)
        trials = runner.best(tests - plan.needs_inside)
        for test, trial in trials.items():
            if trial.own_fault and test not in plan.holds_outside:
                raise UngradableError(
                    f"The source's cell {test} cannot run in the judge: it raised "
                    f"{trial.own_fault}, and the source's own solution does not pass it either."
                )
        if plan.needs_inside:
            trials |= runner_for(source, None).best(plan.needs_inside)
            result.ran_inside = sorted(plan.needs_inside)
    else:
        runner = runner_for(source, None)
        trials = runner.best(tests)
        passed = {test for test, trial in trials.items() if trial.verdict.score}
        functions = sorted(name for cell in source.cells for name in scaffolded(cell))
        if passed and functions:
            named = msgspec.structs.replace(source, functions=functions, forbidden=[])
            passed &= _plan(job, named, server, examiners.confined).holds_outside
            again = runner_for(named, examiners.confined).best(passed) if passed else {}
            if failed := [t for t in again if again[t].verdict.score < trials[t].verdict.score]:
                result.flags.append(
                    f"It passes {', '.join(failed)} in its own process, but not when its "
                    "functions are tested from outside, as the source's solution does."
                )
    result.verdicts = {cell.id: trials[cell.id].verdict for cell in source.cells if cell.is_test}
    explain(job.policy.limits, source, trials, runner.shown(), result)
