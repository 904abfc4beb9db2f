"""Finds the notebook to grade among the files of a submission."""

import re
from pathlib import PurePosixPath

from floatgrade.errors import UngradableError
from floatgrade.judge.matching import digest, match, own_work
from floatgrade.judge.reading import read_cells
from floatgrade.model import Cell, Job, NotebookResult, SourceNotebook

# Browsers and mail programs add an ending of their own.
_NOTEBOOK = re.compile(r"\.ipynb\b[^/]*$", re.IGNORECASE)


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def choose(
    job: Job, source: SourceNotebook, result: NotebookResult
) -> tuple[str, list[Cell], dict[str, bytes]] | None:
    """The path and matched cells of the student's copy of `source`, and their other files.

    The file of the right name wins if it holds work. Rival files are never guessed between.
    """
    expected = f"{source.name}.ipynb"
    others = [book for book in job.source.notebooks if book is not source]
    taken = {f"{book.name}.ipynb" for book in others} | set(job.source.files)
    found: dict[str, list[Cell]] = {}
    problems: dict[str, str] = {}
    for name, content in sorted(job.files.items()):
        stem = PurePosixPath(name).stem.lower()
        named_alike = stem.startswith(source.name.lower())
        if name in taken or not (is_notebook(name) or (named_alike and name.endswith(".json"))):
            continue
        try:
            cells = read_cells(name, content, job.policy.limits)
        except UngradableError as error:
            if named_alike or not others:
                problems[name] = str(error)
            continue
        likeness = _likeness(source, cells)
        if name != expected and any(_likeness(book, cells) > likeness for book in others):
            continue
        if likeness or (name == expected and not source.functions):
            match(source, cells)
            found[name] = cells
        elif name == expected:
            problems[name] = f"{name} has no cell or function of this assignment."

    worked = {name: work for name, cells in found.items() if (work := own_work(source, cells))}
    versions = {digest(work) for work in worked.values()}
    if not worked and problems:
        raise UngradableError(problems.get(expected) or next(iter(problems.values())))
    if not found:
        return None
    if len(versions) > 1 and expected not in worked:
        raise UngradableError(
            f"Several notebooks hold different work: {', '.join(worked)}. "
            f"Rename the one to grade to {expected}."
        )
    names = worked or found
    chosen = expected if expected in names else next(iter(names))
    if chosen != expected:
        result.notes.append(f"{chosen} was graded as {expected}.")
    if len(versions) > 1:
        rivals = ", ".join(name for name in worked if name != chosen)
        result.flags.append(f"{chosen} was graded, but there is different work in {rivals}.")
    result.flags += [f"{problem} {chosen} was graded instead." for problem in problems.values()]
    folders = {name.partition("/")[0] for name in job.files if "/" in name}  # opened zips too
    rest = {
        name: content
        for name, content in job.files.items()
        if name not in found and name not in problems and name not in folders
        if PurePosixPath(name).name not in {PurePosixPath(each).name for each in taken}
    }
    return chosen, found[chosen], rest


def _likeness(source: SourceNotebook, cells: list[Cell]) -> int:
    """How many cells show that this is a copy of `source`."""
    answers = [cell for cell in source.cells if cell.answer or cell.points is not None]
    ids = {cell.id for cell in answers}
    texts = {cell.released.strip() for cell in source.cells if cell.is_test}
    texts |= {cell.released.strip() for cell in source.cells if not source.functions}
    names = source.functions or re.findall(
        r"^def (\w+)", "\n".join(cell.released for cell in answers), re.MULTILINE
    )
    definition = re.compile(rf"\bdef ({'|'.join(names)})\b|^({'|'.join(names)}) *=", re.MULTILINE)
    return sum(
        cell.id in ids or cell.text.strip() in texts or bool(names and definition.search(cell.text))
        for cell in cells
        if cell.text.strip()
    )
