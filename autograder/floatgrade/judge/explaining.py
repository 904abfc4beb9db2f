"""Keeps what cells printed, and says when the notebook around an answer cost points."""

import builtins
import contextlib

from floatgrade.judge.matching import scaffolded
from floatgrade.judge.outside import Trial
from floatgrade.judge.reading import BASE64
from floatgrade.judge.running import Ran
from floatgrade.judge.statements import mentions, statements
from floatgrade.model import MEGABYTE, Limits, NotebookResult, Output, SourceNotebook

_OUTPUT_IN_ALL = 8 * MEGABYTE
# These may be the doing of the grading machine, not of the student.
_ENVIRONMENT = ("ModuleNotFoundError", "ImportError", "PermissionError", "gaierror", "URLError")
_MISSING = (NameError, AttributeError, ImportError, OSError)


def explain(
    limits: Limits,
    source: SourceNotebook,
    trials: dict[str, Trial],
    record: list[Ran],
    result: NotebookResult,
) -> None:
    def tell(text: str, *, flag: bool = False) -> None:
        result.notes += [] if text in result.notes else [text]
        result.flags += [text] if flag and text not in result.flags else []

    if _keep_outputs(record, limits.output_characters):
        tell(f"Output was cut at {limits.output_characters:,} characters a cell, at no cost.")
    _keep_variables(source, trials, result)
    if used := sorted({name for trial in trials.values() for name in trial.used}):
        result.flags.append(f"The answer hands its job to {' and '.join(used)}.")
    tests = (cell for cell in source.cells if cell.is_test)
    lost = {
        cell.id: trials[cell.id] for cell in tests if trials[cell.id].verdict.score < cell.worth
    }
    returned = {name for trial in trials.values() for name in trial.returned}
    errors = {name: error for trial in lost.values() for name, error in trial.errors.items()}
    failures = [(ran, ran.reply.failure) for ran in record if ran.failed]
    for name, error in errors.items():
        if error.message == f"name {name!r} is not defined" and not error.place:
            causes = (each for ran, each in failures if each and f"def {name}" in ran.step.code)
            cause = next((f"{each.name[:80]}: {each.message[:300]}" for each in causes), "")
            message = (
                f"`{name}` is not defined: {cause or 'no code cell has a function of that name'}."
            )
            tell(message, flag=True)
            for trial in lost.values():
                if trial.errors.get(name) == error:
                    trial.verdict.message, trial.verdict.finding = message, None
    suspect = bool(errors) or not source.functions  # a wrong value needs no other cause
    for ran, failure in failures:
        cell = f"The cell that starts {opening(ran.step.code)}"
        if ran.stopped:
            tell(f"{cell} {ran.stopped}, and was stopped.")
        elif failure and lost and (suspect or ran.step.role != "scratch"):
            text = f"{cell} raised {failure.name[:80]}: {failure.message[:300]}"
            tell(text, flag=suspect and failure.name in _ENVIRONMENT)
    for name, error in errors.items():
        missing = issubclass(_builtin(error.builtin), _MISSING)
        if missing and name not in returned and not result.flags:
            # The error's text could quote a hidden test, so the student gets only its class.
            tell(text := f"`{name}` never returned, as something is missing: {error.builtin}")
            result.flags.append(f"{text}: {error.message[:200]}")
    if opaque := sorted({name for trial in lost.values() for name in trial.opaque}):
        result.flags.append(
            f"It failed tests after returning an object ({', '.join(opaque)}) that is not plain "
            "data, and so equals nothing in a test."
        )
    for name in _corrected_below(source, result, set(lost)):
        tell(f"`{name}` is defined again below its tests, which used the version above.", flag=True)


def _builtin(name: str) -> type:
    return kind if isinstance(kind := getattr(builtins, name, None), type) else object


def _keep_outputs(record: list[Ran], most: int) -> bool:
    """Keep a bounded part, whatever a reply claims. Says whether any was cut."""
    room, any_cut = _OUTPUT_IN_ALL, False
    for ran in record:
        kept, cut = [], ran.reply.cut
        stop = [Output("error", f"Stopped: this cell {ran.stopped}.")] if ran.stopped else []
        for output in ran.reply.outputs[:100] + stop:
            size = room if output.is_picture else min(room, most)
            cut |= len(output.text) > size
            whole = len(output.text) <= size and BASE64.fullmatch(output.text)
            if whole if output.is_picture else size:
                kept.append(Output(output.kind, output.text[:size]))
                room -= len(kept[-1].text)
        ran.step.cell.outputs = kept + ([Output("warning", "[Output cut here.]")] if cut else [])
        any_cut |= cut
    return any_cut


def _keep_variables(
    source: SourceNotebook, trials: dict[str, Trial], result: NotebookResult
) -> None:
    for name in source.variables:
        tests = [cell for cell in source.cells if cell.is_test]
        seen = [trials[test.id] for test in tests if mentions(test.text, name)] or [
            *trials.values()
        ]
        texts = []
        for trial in [each for each in seen if each.verdict.score] or seen[-1:]:
            with contextlib.suppress(ValueError):  # an integer too long to write
                value = trial.variables.get(name)
                texts.append((value if isinstance(value, str) else repr(value))[:2000])
        result.values[name] = texts[-1] if texts else "None"
        if len(set(texts)) > 1:
            result.flags.append(f"It earned points with more than one value of `{name}`.")


def _corrected_below(source: SourceNotebook, result: NotebookResult, lost: set[str]) -> list[str]:
    functions = {name for cell in source.cells for name in scaffolded(cell)}
    latest: dict[str, str] = {}
    failed: dict[str, str] = {}
    for cell in result.cells if lost else ():
        if cell.id in lost:
            failed |= {name: text for name, text in latest.items() if mentions(cell.text, name)}
        elif cell.is_code and any(f"def {name}" in cell.text for name in functions):
            parts = (part for part in statements(cell.text) if part.kind == "def")
            latest |= {name: part.text for part in parts for name in part.binds & functions}
    return [name for name, text in failed.items() if latest[name].split() != text.split()]


def opening(code: str) -> str:
    """How a note refers to a cell."""
    lines = [line.strip() for line in code.splitlines() if line.strip()]
    return f"`{lines[0][:60]}`" if lines else "empty"
