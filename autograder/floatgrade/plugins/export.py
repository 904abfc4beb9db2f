"""`nbgrader export`, with a score that is missing or unfinished left empty rather than 0."""

import csv
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from floatgrade.course import dates
from floatgrade.course.folder import Course
from floatgrade.course.schedule import deadlines
from floatgrade.errors import CourseError
from floatgrade.grading.grades import Grade, read_grades
from floatgrade.spreadsheets import as_text

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "attention"),
)
Points = tuple[float, float, float] | None  # earned, the late penalty, and the grade


class Export(ExportPlugin):  # type: ignore[misc]
    """nbgrader's columns, properly quoted, and one more that says what needs attention."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            course = Course.of(CourseDirectory(parent=self.parent, config=self.config))
            with course.lock():
                rows = [
                    row
                    for assignment in gradebook.assignments
                    if not self.assignment or assignment.name in map(str, self.assignment)
                    for row in self._rows(course, gradebook, assignment)
                ]
        except (CourseError, OSError) as error:
            raise SystemExit(f"Nothing was exported. {error}") from None
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])

    def _rows(self, course: Course, gradebook: Gradebook, assignment: Any) -> Iterator[list[Any]]:
        recorded = set(course.students(assignment.name, "results"))
        grades = read_grades(course, assignment.name) if recorded else None
        total = grades.total if grades else assignment.max_score
        _, extended = deadlines(gradebook, assignment.name)
        waiting = set(course.students(assignment.name))
        gradebook.db.expire_all()  # reading the grades may have changed the rows
        entries = {entry.student_id: entry for entry in assignment.submissions}
        for student in gradebook.students:
            if self.student and student.id not in map(str, self.student):
                continue
            entry: Any = entries.get(student.id)
            if grades and student.id in recorded:
                points, remark = _our_points(grades.students[student.id])
            elif student.id in extended and student.id not in waiting and not entry.notebooks:
                points, remark = _extended(extended[student.id], course)
            else:
                points, remark = _stored_points(entry, handed_in=student.id in waiting)
            yield [
                as_text(assignment.name),
                assignment.duedate,
                entry and entry.timestamp,
                *map(as_text, (student.id, student.last_name, student.first_name, student.email)),
                *(points or [None] * 3),
                total,
                as_text(remark),
            ]


def _our_points(grade: Grade) -> tuple[Points, str]:
    return (grade.earned, grade.penalty, grade.score) if grade.complete else None, grade.reason


def _extended(end: datetime, course: Course) -> tuple[Points, str]:
    """For a student who has handed nothing in. That is a 0 only once their time is up."""
    is_over = end < dates.to_stored(datetime.now(UTC))
    return (
        0.0,
        0.0,
        0.0,
    ) if is_over else None, f"Extended until {dates.describe(end, course.zone)}."


def _stored_points(entry: Any, *, handed_in: bool) -> tuple[Points, str]:
    """For work that we have not graded. nbgrader may have, before the course was ours."""
    grades = [grade for notebook in entry.notebooks for grade in notebook.grades] if entry else []
    if not grades:
        return (None, "It has not been graded yet.") if handed_in else ((0.0, 0.0, 0.0), "")
    if unmarked := [g.name for g in grades if g.auto_score is None and g.manual_score is None]:
        return None, f"Still to mark: {', '.join(unmarked)}."
    penalty = entry.late_submission_penalty
    return (entry.score, penalty, max(0.0, entry.score - penalty)), ""
