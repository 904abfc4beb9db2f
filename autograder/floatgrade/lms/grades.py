"""Where each submission stands now, for the export and the report. Only final work has a score."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nbgrader import api
from sqlalchemy import select

from floatgrade.course.folder import Course
from floatgrade.course.gradebook import Standing
from floatgrade.course.origins import Origin, load_origin
from floatgrade.course.records import Record, load_record
from floatgrade.grading.feedback import write_feedback
from floatgrade.grading.grader import Grader, open_grader
from floatgrade.lms.titles import find_assignment
from floatgrade.model import Source, Verdict
from floatgrade.progress import with_bar

State = Literal["final", "flagged", "unmarked", "needs attention", "not graded"]
_VERY_LATE_SECONDS = 1e8


@dataclass
class Grade:
    state: State
    reason: str = ""  # why it is not final
    origin: Origin | None = None
    standings: dict[str, Standing] = field(default_factory=dict)  # by notebook
    verdicts: dict[str, dict[str, Verdict]] = field(default_factory=dict)
    untimed: bool = False  # the course has a late policy, but the zip gave no time to apply it to

    @property
    def complete(self) -> bool:
        """Whether every cell has its points, although a flag may still hold them back."""
        return self.state in ("final", "flagged") and not self.unmarked

    @property
    def unmarked(self) -> list[str]:
        cells = (cell for each in self.standings.values() for cell in each.scores.items())
        return [name for name, score in cells if score is None]

    @property
    def penalty(self) -> float:
        return sum(standing.penalty for standing in self.standings.values())

    @property
    def score(self) -> float:
        return max(0.0, sum(each.earned for each in self.standings.values()) - self.penalty)

    @property
    def seconds_late(self) -> float:
        return max((standing.seconds_late for standing in self.standings.values()), default=0)

    @property
    def late_in_lms(self) -> bool:
        return bool(self.origin and self.origin.late and not self.seconds_late)


@dataclass
class Grades:
    source: Source
    due: datetime | None
    students: dict[str, Grade]  # those who handed something in

    @property
    def total(self) -> float:
        return sum(cell.points or 0 for book in self.source.notebooks for cell in book.cells)


def chosen_assignments(course: Course, title: str | None) -> list[str]:
    return [find_assignment(course, title)] if title else course.assignments()


def handed_in(course: Course, assignment: str) -> list[str]:
    return sorted({*course.students(assignment), *course.students(assignment, "results")})


def read_grades(course: Course, assignment: str, *, feedback: bool = False) -> Grades:
    """Use inside `course.lock()`. With `feedback`, imported work's pages take up new marks."""
    with open_grader(course, assignment) as grader:
        ledger = grader.ledger
        query = select(api.SubmittedAssignment.student_id).join(api.SubmittedNotebook)
        query = query.where(api.SubmittedAssignment.assignment_id == ledger.assignment.id)
        flagged = set(ledger.db.scalars(query.where(api.SubmittedNotebook.flagged)))
        students = {
            student: _grade(grader, student, student in flagged, feedback)
            for student in with_bar(handed_in(course, assignment), assignment)
        }
        return Grades(grader.source, ledger.assignment.duedate, students)


def _grade(grader: Grader, student: str, flagged: bool, feedback: bool) -> Grade:
    course, name = grader.course, grader.source.name
    record, origin = load_record(course, student, name), load_origin(course, student, name)
    if not course.folder("submitted", student, name).exists():
        return Grade("needs attention", "The work that was graded is no longer in submitted/.")
    if record is None:
        return Grade("not graded", f"Run `floatgrade grade {name}`.", origin)
    if not grader.is_current(student, record):
        if not record.fingerprint:
            causes = " ".join(result.cause for result in record.notebooks.values())
            return Grade("not graded", f"Run `floatgrade grade {name}` again. {causes}", origin)
        reason = "The work, its tests or its deadline changed after grading."
        return Grade("not graded", f"{reason} Run `floatgrade grade {name}`.", origin)
    # Entering it again works the late penalty out afresh, with marks that were given since.
    standings = grader.ledger.enter(student, record, record)
    if feedback and origin:
        write_feedback(course, grader.source, student, record, standings)
    verdicts = {book: result.verdicts for book, result in record.notebooks.items()}
    grade = Grade("final", "", origin, standings, verdicts)
    if origin and not record.timestamp and grader.ledger.deadline(student):
        grade.untimed = grader.ledger.penalty(student, 100, _VERY_LATE_SECONDS) > 0
    grade.state, grade.reason = _state(grade, record, flagged)
    return grade


def _state(grade: Grade, record: Record, flagged: bool) -> tuple[State, str]:
    failed = [book for book, result in record.notebooks.items() if result.cause]
    if unscored := [book for book in failed if None in grade.standings[book].scores.values()]:
        return "needs attention", " ".join(
            dict.fromkeys(record.notebooks[b].cause for b in unscored)
        )
    changed = [c for each in grade.standings.values() for c in each.old_marks if c in each.scores]
    if changed:
        return (
            "needs attention",
            f"The mark on {changed[0]} is for an answer that has since changed.",
        )
    remarks = [flag for result in record.notebooks.values() for flag in result.flags]
    # Work that could not be graded is flagged too, but marking all of it settles that.
    if not (flagged and (remarks or not failed)):
        remarks = []
    elif not remarks:
        remarks = ["It is flagged in Formgrader."]
    points = sum(verdict.score for book in grade.verdicts.values() for verdict in book.values())
    if grade.origin and points < (before := grade.origin.on_time_points or 0):
        remarks.append(f"This late attempt has {points:g} test points; an earlier had {before:g}.")
    if grade.untimed and grade.late_in_lms:
        remarks.append(
            "Canvas marked it late, and your late policy needs its time in timestamp.txt."
        )
    waiting = [f"Still to mark: {', '.join(grade.unmarked)}."] if grade.unmarked else []
    state: State = "flagged" if remarks else "unmarked" if waiting else "final"
    return state, " ".join(dict.fromkeys(remarks + waiting))
