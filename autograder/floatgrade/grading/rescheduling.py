"""Opens an assignment's dates for a command, and brings its grades into line afterwards."""

import contextlib
from collections.abc import Iterator

from floatgrade.course.folder import Course
from floatgrade.course.notices import publish_deadlines
from floatgrade.course.schedule import Schedule
from floatgrade.grading.grader import open_grader
from floatgrade.grading.summary import Summary
from floatgrade.grading.terminal import say_waiting, with_progress
from floatgrade.workers import pool


@contextlib.contextmanager
def open_schedule(course: Course, assignment: str) -> Iterator[Schedule]:
    with course.lock(say_waiting), course.gradebook() as gradebook:
        yield Schedule(course, gradebook, assignment.rstrip("/"))


def follow_dates(course: Course, assignment: str, only: str | None = None) -> list[str]:
    """Tell students the new dates, and put every grade on them, or `only` one student's.

    Gives the lines of a summary.
    """
    with course.lock(say_waiting):
        warnings = publish_deadlines(course)
        graded = set(course.students(assignment, "results")) & set(course.students(assignment))
        if not (students := sorted(graded & {only} if only else graded)):
            return warnings
        summary = Summary(assignment, each=bool(only))
        with open_grader(course, assignment) as grader:
            outcomes = grader.grade(students, workers=min(len(students), pool.default_workers()))
            for outcome in with_progress(outcomes, assignment, len(students)):
                summary.add(outcome)
    return [*warnings, *summary.lines()]
