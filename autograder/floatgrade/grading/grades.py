"""Each student's grade. Formgrader, the exports and the report all read it here."""

import statistics
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nbgrader import api
from sqlalchemy import select

from floatgrade.course.folder import Course
from floatgrade.course.gradebook import Standing
from floatgrade.course.records import Record, load_record
from floatgrade.course.schedule import deadlines
from floatgrade.grading.feedback import write_feedback
from floatgrade.grading.grader import Grader, open_grader
from floatgrade.model import Source, Verdict
from floatgrade.progress import with_bar

State = Literal["final", "flagged", "unmarked", "needs attention", "not graded"]
_VERY_LATE_SECONDS = 1e8


@dataclass
class Grade:
    """One student's grade for one assignment."""

    state: State
    reason: str = ""  # why it is not final
    standings: dict[str, Standing] = field(default_factory=dict)  # by notebook
    verdicts: dict[str, dict[str, Verdict]] = field(default_factory=dict)
    untimed: bool = False  # the late policy applies, but the work has no time to apply it to

    @property
    def scored(self) -> bool:
        """Whether `score` may be shown. Answers that are still to mark count as nothing in it."""
        return self.state in ("final", "flagged", "unmarked")

    @property
    def complete(self) -> bool:
        """Whether every cell has its points, although a flag may still hold them back."""
        return self.scored and not self.unmarked

    @property
    def unmarked(self) -> list[str]:
        cells = (cell for each in self.standings.values() for cell in each.scores.items())
        return [name for name, score in cells if score is None]

    @property
    def earned(self) -> float:
        return float(sum(standing.earned for standing in self.standings.values()))

    @property
    def penalty(self) -> float:
        return float(sum(standing.penalty for standing in self.standings.values()))

    @property
    def score(self) -> float:
        """The grade: what was earned, less the late penalty."""
        return round(max(0.0, self.earned - self.penalty), 6)

    @property
    def seconds_late(self) -> float:
        return max((standing.seconds_late for standing in self.standings.values()), default=0)


@dataclass
class Grades:
    """An assignment's grades."""

    source: Source
    due: datetime | None
    students: dict[str, Grade]  # those who handed something in
    extended: dict[str, datetime] = field(default_factory=dict)  # whether or not they have

    @property
    def total(self) -> float:
        return sum(cell.points or 0 for book in self.source.notebooks for cell in book.cells)

    @property
    def scored(self) -> dict[str, Grade]:
        """Work with no score is left out of every figure, and never counted as 0."""
        return {student: grade for student, grade in self.students.items() if grade.scored}

    @property
    def mean(self) -> float | None:
        scores = [grade.score for grade in self.scored.values()]
        return statistics.fmean(scores) if scores else None


def handed_in(course: Course, assignment: str) -> list[str]:
    return sorted({*course.students(assignment), *course.students(assignment, "results")})


def read_grades(course: Course, assignment: str, *, feedback: bool = False) -> Grades:
    """The grades as they are now. It runs no student's code. Use inside `course.lock()`.

    With `feedback`, every current grade's page is written too.
    """
    with course.gradebook() as gradebook:
        due, extended = deadlines(gradebook, assignment)
    with open_grader(course, assignment) as grader:
        ledger = grader.ledger
        query = select(api.SubmittedAssignment.student_id).join(api.SubmittedNotebook)
        query = query.where(api.SubmittedAssignment.assignment_id == ledger.assignment.id)
        flagged = set(ledger.db.scalars(query.where(api.SubmittedNotebook.flagged)))
        students = {
            student: _grade(grader, student, student in flagged, feedback)
            for student in with_bar(handed_in(course, assignment), assignment)
        }
        return Grades(grader.source, due, students, extended)


def _grade(grader: Grader, student: str, flagged: bool, feedback: bool) -> Grade:
    course, name = grader.course, grader.source.name
    record = load_record(course, student, name)
    if not course.folder("submitted", student, name).exists():
        return Grade("needs attention", "The work that was graded is no longer in submitted/.")
    if record is None:
        return Grade("not graded", f"Run `floatgrade grade {name}`.")
    if not grader.is_current(student, record):
        if not record.fingerprint:
            causes = " ".join(result.cause for result in record.notebooks.values())
            return Grade("not graded", f"Run `floatgrade grade {name}` again. {causes}")
        reason = "The work, its tests or its deadline changed after grading."
        return Grade("not graded", f"{reason} Run `floatgrade grade {name}`.")
    standings = grader.ledger.enter(student, record, record)
    if feedback:
        write_feedback(course, grader.source, student, record, standings)
    verdicts = {book: result.verdicts for book, result in record.notebooks.items()}
    grade = Grade("final", "", standings, verdicts)
    if not record.timestamp and grader.ledger.deadline(student):
        grade.untimed = grader.ledger.penalty(student, 100, _VERY_LATE_SECONDS) > 0
    grade.state, grade.reason = _state(grade, record, flagged)
    return grade


def _state(grade: Grade, record: Record, flagged: bool) -> tuple[State, str]:
    failed = [book for book, result in record.notebooks.items() if result.cause]
    if unscored := [book for book in failed if None in grade.standings[book].scores.values()]:
        causes = dict.fromkeys(record.notebooks[book].cause for book in unscored)
        return "needs attention", " ".join(causes)
    changed = [c for each in grade.standings.values() for c in each.old_marks if c in each.scores]
    if changed:
        reason = f"The mark on {changed[0]} is for an answer that has since changed."
        return "needs attention", reason
    remarks = [flag for result in record.notebooks.values() for flag in result.flags]
    # Work that could not be graded is flagged too, but marking all of it settles that.
    if not (flagged and (remarks or not failed)):
        remarks = []
    elif not remarks:
        remarks = ["It is flagged in Formgrader."]
    waiting = [f"Still to mark: {', '.join(grade.unmarked)}."] if grade.unmarked else []
    state: State = "flagged" if remarks else "unmarked" if waiting else "final"
    return state, " ".join(dict.fromkeys(remarks + waiting))
