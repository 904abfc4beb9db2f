"""Gathers what each student wrote, and what they could have copied it from."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from floatgrade.course.folder import Course
from floatgrade.course.records import load_record
from floatgrade.course.roster import partners
from floatgrade.course.rubrics import read_model_answers
from floatgrade.course.submissions import read_submission
from floatgrade.judge.archives import with_zips_opened
from floatgrade.model import MEGABYTE, Job, NotebookResult, Source, SourceNotebook
from floatgrade.work_folder import RECEIPTS

_GRADER = Path(__file__).parents[1]


class Work(Struct):
    """One student's own part of what they handed in."""

    partners: list[str]
    code: dict[str, str]  # by the name of the notebook or file
    prose: dict[str, str]
    values: dict[str, str]  # of the source's named variables
    earned: dict[str, float]  # by the tests that read each variable


class Library(Struct):
    """The texts that are no student's. Those that can be copied are keyed by their titles."""

    shown: list[str]  # the book and the released assignment, which anyone may use
    package: dict[str, str]
    references: dict[str, str]  # the checker's own solutions
    solutions: dict[str, str]
    model_answers: dict[str, str]
    is_bundled: bool


def read_work(course: Course, source: Source) -> dict[str, Work]:
    """The work that counts, of each student who has been graded."""
    readers = {book.name: _readers(book) for book in source.notebooks}
    found = {}
    for student in course.students(source.name):
        if (record := load_record(course, student, source.name)) is None:
            continue
        work = Work(partners(course, student, source.name), {}, {}, {}, {})
        for book in source.notebooks:
            if result := record.notebooks.get(book.name):
                _add_notebook(work, book, result, readers[book.name])
        work.code |= _modules(course, source, student)
        found[student] = work
    return found


def _readers(book: SourceNotebook) -> dict[str, list[str]]:
    tests = [cell for cell in book.cells if cell.is_test]
    return {
        name: [test.id for test in tests if re.search(rf"\b{re.escape(name)}\b", test.text)]
        for name in book.variables
    }


def _add_notebook(
    work: Work, book: SourceNotebook, result: NotebookResult, readers: dict[str, list[str]]
) -> None:
    # By id and not by position, as the source may have changed since this was graded.
    answers = {cell.id for cell in book.cells if cell.answer} - set(book.variables)
    given = {cell.released for cell in book.cells}
    cells = [
        cell
        for cell in result.cells
        if cell.text not in given
        and (cell.id in answers if cell.id else cell.origin is None or cell.kind == "code")
    ]
    title = f"{book.name}.ipynb"
    work.code[title] = "\n\n".join(c.text for c in cells if c.kind in ("code", "edited"))
    work.prose[title] = "\n\n".join(c.text for c in cells if c.kind == "markdown")
    for name in filter(result.values.__contains__, readers):
        verdicts = filter(None, map(result.verdicts.get, readers[name]))
        work.values[name] = result.values[name]
        work.earned[name] = sum(verdict.score for verdict in verdicts)


def _modules(course: Course, source: Source, student: str) -> dict[str, str]:
    """The Python files beside the notebook, up to the limit on a notebook's text."""
    try:
        names = os.listdir(course.folder("submitted", student, source.name))  # noqa: PTH208
    except OSError:
        return {}
    if all(name in RECEIPTS or name.endswith(".ipynb") for name in names):
        return {}
    policy = course.policy()
    limits = policy.limits
    modules, room = {}, limits.text_mb * MEGABYTE
    files = read_submission(course, student, source.name, limits).files
    for name, content in with_zips_opened(Job(source, files, policy))[0].items():
        if name.lower().endswith(".py") and len(content) <= room:
            modules[name], room = _decoded(content), room - len(content)
    return modules


def _decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _files(folder: Path, pattern: str, top: Path) -> dict[str, str]:
    paths = (path for path in sorted(folder.rglob(pattern)) if "_build" not in path.parts)
    return {path.relative_to(top).as_posix(): _decoded(path.read_bytes()) for path in paths}


def read_library(course: Course, source: Source) -> Library:
    """The package is read, not imported, as it may have been copied from any of its files."""
    spec = find_spec("floatbook")
    assert spec is not None
    package = Path(str(spec.origin)).parent
    book = package / "_content" if (package / "_content").is_dir() else package.parent
    pages = {"notebooks": "*.md", "book": "*.md", "source_data/questions": "*.yml"}
    shown = [text for at, kind in pages.items() for text in _files(book / at, kind, book).values()]
    shown += ["\n\n".join(cell.released for cell in each.cells) for each in source.notebooks]
    shown += [_decoded(content) for name, content in source.files.items() if name.endswith(".py")]
    solutions: dict[str, str] = {}
    model_answers: dict[str, str] = {}
    personal = {(each.name, name) for each in source.notebooks for name in each.variables}
    for (notebook, cell), answer in read_model_answers(course, source.name).items():
        if (notebook, cell) in personal:
            continue
        texts = solutions if answer.kind == "code" else model_answers
        title = f"source/{source.name}/{notebook}.ipynb"
        texts[title] = f"{texts.get(title, '')}\n\n{answer.text}"
    return Library(
        shown=shown,
        package=_files(package, "*.py", package.parent),
        references=_files(_GRADER / "references", "*.py", _GRADER.parent),
        solutions=solutions,
        model_answers=model_answers,
        is_bundled=(_GRADER / "assignments" / source.name).is_dir(),
    )
