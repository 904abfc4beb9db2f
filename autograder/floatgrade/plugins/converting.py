"""Runs our grader for `nbgrader autograde`, `generate_feedback` and Formgrader's buttons."""

import logging
from typing import Any

from floatgrade.course.folder import Course, matching
from floatgrade.errors import CourseError
from floatgrade.grading.grader import open_grader
from floatgrade.grading.summary import Summary
from floatgrade.workers import pool


def run(converter: Any, *, feedback: bool) -> None:
    course = Course.of(converter.coursedir)
    with course.lock(lambda: converter.log.info("Waiting for another run to finish")):
        for assignment, students in chosen_work(course).items():
            if not (feedback or converter.create_student):
                _refuse_strangers(course, students)
            # Formgrader forces everything, but a new page needs no new run of unchanged work.
            force = converter.force and not feedback
            grade(course, assignment, students, converter.log, feedback=feedback, force=force)


def chosen_work(course: Course) -> dict[str, list[str]]:
    """The students that nbgrader was asked about, by assignment."""
    layout = course.layout
    chosen = {
        assignment: students
        for assignment in matching(course.assignments(), layout.assignment_id)
        if (students := matching(course.students(assignment), layout.student_id))
    }
    if not chosen:
        folder = course.folder("submitted", layout.student_id, layout.assignment_id)
        raise CourseError(f"No notebooks were matched by '{folder}'. Collect the work first.")
    return chosen


def grade(
    course: Course,
    assignment: str,
    students: list[str],
    log: logging.Logger,
    *,
    feedback: bool,
    force: bool = False,
) -> None:
    """Bring these students' grades up to date, and log the summary."""
    summary, workers = Summary(assignment), min(len(students), pool.default_workers())
    try:
        with open_grader(course, assignment, feedback=feedback) as grader:
            for outcome in grader.grade(students, force=force, workers=workers):
                summary.add(outcome)
    finally:
        pool.close_idle()
    log.info("%s", "\n".join(summary.lines()))


def _refuse_strangers(course: Course, students: list[str]) -> None:
    with course.gradebook() as gradebook:
        if unknown := set(students) - {student.id for student in gradebook.students}:
            raise CourseError(f"No student with ID {min(unknown)!r} exists in the database.")
