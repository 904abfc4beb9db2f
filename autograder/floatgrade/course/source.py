"""Reads an assignment's source, and has nbgrader strip it as it does for release."""

import contextlib
import copy
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    IncludeHeaderFooter,
)

from floatgrade.course.folder import Course
from floatgrade.errors import CourseError
from floatgrade.model import Source, SourceCell, SourceNotebook

FORBIDDEN = ("floatbook", "jax", "keras", "scipy", "sklearn", "tensorflow", "torch")


def read_source(course: Course, gradebook: Gradebook, assignment: str) -> Source:
    if assignment not in (names := course.assignments()):
        choices = ", ".join(names) or "none"
        raise CourseError(f"There is no assignment {assignment!r}. This course has: {choices}.")
    folder = course.folder("source", ".", assignment)
    notebooks = []
    for path in sorted(folder.glob("*.ipynb")):
        try:
            notebooks.append(_read_notebook(course, gradebook, assignment, path))
        except MissingEntry:
            raise CourseError(
                f"{path.name} is not in the gradebook yet. "
                f"Run `nbgrader generate_assignment {assignment} --force` first."
            ) from None
        except (ValueError, RuntimeError, KeyError, OSError, nbformat.ValidationError) as error:
            raise CourseError(f"The source {path} cannot be used: {error}") from None
    others = map(Path, utils.find_all_files(str(folder), [*course.layout.ignore, "*.ipynb"]))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(others)}
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    return Source(assignment, notebooks, files, editable)


def _read_notebook(
    course: Course, gradebook: Gradebook, assignment: str, path: Path
) -> SourceNotebook:
    stored = gradebook.find_notebook(path.stem, assignment)
    # Not nbformat.read, whose validation makes up new cell ids each time if some are missing.
    notebook = nbformat.convert(nbformat.reader.reads(path.read_text(encoding="utf-8-sig")), 4)
    kernelspec = notebook.metadata.get("kernelspec", {})
    if (language := kernelspec.get("language", "python")).lower() != "python":
        raise ValueError(f"it is in {language}, and only Python can be graded in the sandbox.")
    with contextlib.chdir(course.root):
        IncludeHeaderFooter(config=course.config).preprocess(notebook, {})
    generated = {cell.name: cell.source for cell in stored.source_cells}
    for cell in notebook.cells:
        if "AUTOTEST" in cell.source:  # nbgrader wrote these tests by running the solution
            cell.source = generated.get(_grade_id(cell), cell.source)
    ClearSolutions(config=course.config).preprocess(notebook, {})
    released = copy.deepcopy(notebook)
    hider = ClearHiddenTests(config=course.config)
    hider.preprocess(released, {})
    ClearMarkScheme(config=course.config).preprocess(released, {})
    cells = [
        _cell(cell, public.source, _hidden_lines(cell.source, hider), generated)
        for cell, public in zip(notebook.cells, released.cells, strict=True)
    ]
    settings = notebook.metadata.get("floatgrade", {})
    functions, allowed = settings.get("functions", []), settings.get("allow", [])
    if not (isinstance(functions, list) and all(str(name).isidentifier() for name in functions)):
        raise ValueError('floatgrade.functions must be a list of names, such as ["softmax"].')
    forbidden = [name for name in FORBIDDEN if name not in allowed]
    return SourceNotebook(
        path.stem, cells, functions, forbidden, kernelspec, settings.get("variables", [])
    )


def _grade_id(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _hidden_lines(text: str, hider: ClearHiddenTests) -> tuple[int, ...]:
    numbers, hidden = [], False
    for number, line in enumerate(text.split("\n"), start=1):
        hidden = (hidden or hider.begin_test_delimeter in line) and (
            hider.end_test_delimeter not in line
        )
        numbers += [number] if hidden else []
    return tuple(numbers)


def _cell(
    cell: Any, released: str, hidden_lines: tuple[int, ...], generated: dict[str, str]
) -> SourceCell:
    answer, task = utils.is_solution(cell), utils.is_task(cell)
    graded, locked = utils.is_grade(cell) or task, utils.is_locked(cell) or task
    grade_id = _grade_id(cell) if answer or graded or locked else ""
    if answer:  # students hold the scaffold that was released, even if the source has moved on
        released = generated.get(grade_id, released)
    return SourceCell(
        kind=cell.cell_type,
        released=released,
        text=cell.source if cell.cell_type == "code" and not answer else released,
        id=grade_id,
        uid=cell.get("id", ""),
        points=float(cell.metadata.nbgrader.points) if graded else None,
        answer=answer,
        locked=locked,
        task=task,
        hidden_lines=hidden_lines,
        metadata={"nbgrader": dict(cell.metadata.nbgrader)} if grade_id else {},
        attachments={} if answer else cell.get("attachments", {}),
    )
