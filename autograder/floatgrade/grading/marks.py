"""Lists the answers that take a mark, and gives marks to them from outside Formgrader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from floatgrade.course.folder import Course
from floatgrade.course.marks import NO_MARK, Mark
from floatgrade.course.roster import partners
from floatgrade.grading.grader import open_grader
from floatgrade.grading.publishing import publish
from floatgrade.model import NotebookResult, SourceCell

GivenMark = tuple[str, str, str, str, Mark]  # student, notebook, cell, the answer's digest, mark


@dataclass(frozen=True)
class Answer:
    """What a student wrote for a cell that is marked by hand."""

    student: str
    notebook: str
    cell: SourceCell
    digest: str
    result: NotebookResult
    mark: Mark | None  # given to this very answer
    late: bool


def read_answers(course: Course, assignment: str) -> Iterator[Answer]:
    """Each answer that is not blank, in each attempt that may count, of work that is graded."""
    with course.lock(), open_grader(course, assignment) as grader:
        by_hand = [
            (notebook.name, cell)
            for notebook in grader.source.notebooks
            for cell in notebook.cells
            if cell.points and not cell.is_test
        ]
        for student in course.students(assignment):
            if (current := grader.current(student)) is None:
                continue
            (entry, work), seen = current, set()
            for attempt in filter(None, (work.on_time, work.latest)):
                late = bool(grader.ledger.seconds_late(student, attempt.timestamp))
                for notebook, cell in by_hand:
                    result = attempt.notebooks[notebook]
                    answer = notebook, cell.id, result.digests.get(cell.id, "")
                    if (
                        not result.cause
                        and result.answered.get(cell.id, True)
                        and answer not in seen
                    ):
                        seen.add(answer)
                        mark = entry.mark(*answer)
                        given = None if mark == NO_MARK else mark
                        yield Answer(student, notebook, cell, answer[2], result, given, late)


def give_marks(course: Course, assignment: str, marks: Iterable[GivenMark]) -> list[GivenMark]:
    """Overwrite marks, and bring grades and feedback up to date. Extra credit stays, unless given.

    Returns those that were refused, because their answer has been replaced or is not graded.
    """
    by_student, refused = defaultdict(list), []
    for given in marks:
        by_student[given[0]].append(given)
    with course.lock(), open_grader(course, assignment) as grader:
        present = set(course.students(assignment))
        for student, theirs in by_student.items():
            if student not in present or (current := grader.current(student)) is None:
                refused += theirs
                continue
            entry, work = current
            results = [each.notebooks for each in (work.latest, work.on_time) if each]
            for given in theirs:
                _, notebook, cell, digest, mark = given
                if all(
                    each.get(notebook, NotebookResult()).digests.get(cell) != digest
                    for each in results
                ):
                    refused.append(given)
                    continue
                known = entry.history.cell(notebook, cell)
                extra = known.marks.get(digest, NO_MARK).extra if mark.extra is None else mark.extra
                known.give(digest, replace(mark, comment=mark.comment or None, extra=extra))
            publish(entry, work, pages=True)
        others = {each for student in by_student for each in partners(course, student, assignment)}
        for student in sorted(others & present):
            if current := grader.current(student):
                publish(*current, pages=True)
    return refused
