"""Grades one submission, notebook by notebook."""

import posixpath

import msgspec

from floatgrade.errors import UngradableError
from floatgrade.judge import misplaced
from floatgrade.judge.archives import with_zips_opened
from floatgrade.judge.choosing import choose, is_notebook
from floatgrade.judge.explaining import opening
from floatgrade.judge.matching import answer_cells, arrange, digest, own_work, restore
from floatgrade.judge.scoring import score
from floatgrade.model import (
    SOURCE_MARKERS,
    Cell,
    Job,
    NotebookResult,
    Result,
    SourceNotebook,
    Verdict,
)
from floatgrade.sandbox.meter import OvertimeError
from floatgrade.sandbox.process import ForkServer


def grade(job: Job, server: ForkServer) -> Result:
    files, problems = with_zips_opened(job)
    job = msgspec.structs.replace(job, files=files)
    result, missing = Result(), []
    for source in job.source.notebooks:
        outcome = result.notebooks[source.name] = NotebookResult(flags=list(problems))
        try:
            if chosen := choose(job, source, outcome):
                _grade_notebook(job, source, *chosen, server, outcome)
            else:
                missing.append(source)
        except UngradableError as error:
            result.notebooks[source.name] = NotebookResult(str(error))
        except OvertimeError as error:
            result.notebooks[source.name], result.retry = NotebookResult(str(error)), True
    if len(missing) == len(job.source.notebooks):
        names = ", ".join(sorted(job.files)[:5])
        found = f"only {names}" if names else "no files"
        cause = " ".join([f"It has no notebook of this assignment, {found}.", *problems])
        return Result.refused(job.source, cause)
    for source in missing:
        result.notebooks[source.name] = _not_handed_in(source)
    return result


def _not_handed_in(source: SourceNotebook) -> NotebookResult:
    """One notebook of several is missing. It scores 0, as in nbgrader, but not silently."""
    problem = f"{source.name}.ipynb was not handed in."
    return NotebookResult(
        verdicts={cell.id: Verdict(0.0, problem) for cell in source.cells if cell.is_test},
        answered={cell.id: False for cell in source.cells if cell.answer or cell.task},
        cells=arrange(source, restore(source, [])),
        notes=[problem],
        flags=[problem],
    )


def _grade_notebook(
    job: Job,
    source: SourceNotebook,
    path: str,
    cells: list[Cell],
    others: dict[str, bytes],
    server: ForkServer,
    result: NotebookResult,
) -> None:
    work = own_work(source, cells)
    if any(SOURCE_MARKERS.search(cell.text) for cell in work):
        result.flags.append("It has solution or hidden-test markers, which only the source has.")
    for original in source.cells:
        if original.points is not None and not original.answer:
            about = [cell for cell in work if cell.kind == "code" or not original.is_test]
            result.digests[original.id] = digest(about)
    cells = restore(source, cells)
    result.cells = arrange(source, cells)
    result.notes += [
        f"The locked cell that starts {opening(cell.text)} was run again as it was released."
        for cell in cells
        if cell.kind == "edited"
    ]
    _find_answers(source, result, others)
    score(job, source, cells, _files_beside(job, path, cells), server, result)


def _find_answers(
    source: SourceNotebook,
    result: NotebookResult,
    files: dict[str, bytes],
) -> None:
    """Say which answers were given, so that only a real blank scores 0 without a look."""
    work = own_work(source, result.cells)
    gone = {cell.origin for cell in result.cells if cell.restored}
    originals = {place: cell for place, cell in enumerate(source.cells) if cell.answer}
    answers = {place: answer_cells(source, result.cells, place) for place in originals}
    marked = (answers[place] for place, cell in originals.items() if cell.points is not None)
    claimed = {id(cell) for answer in marked for cell in answer}
    unclaimed = [cell for cell in work if id(cell) not in claimed]
    code = "\n".join(cell.text for cell in result.cells if cell.is_code)
    for place, original in originals.items():
        answer, by_hand = answers[place], original.points is not None
        if not answer and place in gone:  # any cell of the student's own could be it
            answer = [cell for cell in work if cell.origin is None and cell.kind == original.kind]
        if not answer and by_hand:
            answer, where = misplaced.offer(source, original, unclaimed)
            result.notes += [f"{original.id} is blank, but may be answered in {where}."] * bool(
                where
            )
        beside = [] if answer else misplaced.files_with_work(original, files, code)
        if not work:
            beside = list(filter(misplaced.is_own_file, files))
        if beside:
            what = original.id if work else "The notebook"
            flag = f"{what} is blank, but there may be work in {', '.join(beside[:5])}."
            result.flags += [flag] * (flag not in result.flags)
        for cell in answer if by_hand else ():
            cell.answers += [original.id] * (cell.origin != place)
        result.answered[original.id] = bool(answer or (beside and by_hand))
        result.digests[original.id] = digest(answer)


def _files_beside(job: Job, path: str, cells: list[Cell]) -> dict[str, bytes]:
    """What the code finds in its folder. Files from the notebook's own folder win over others."""
    folder, code = posixpath.join(posixpath.dirname(path), ""), "\n".join(c.text for c in cells)
    theirs = {
        name.removeprefix(folder): job.files[name]
        for name in sorted(job.files, key=lambda name: name.startswith(folder))
        if not is_notebook(name) or posixpath.basename(name) in code  # as in `%run`
    }
    editable = {name: theirs[name] for name in job.source.editable_files if name in theirs}
    return theirs | job.source.files | editable
