"""Saves Formgrader's dialog for a new or edited assignment, as `floatgrade due` would."""

import json
from typing import Any

from nbgrader.utils import to_numeric_tz

from floatgrade.course import dates
from floatgrade.course.folder import Course
from floatgrade.course.schedule import Schedule
from floatgrade.errors import CourseError
from floatgrade.grading.rescheduling import follow_dates
from floatgrade.workers import pool


def save_assignment(handler: Any, name: str) -> None:
    """Answer with the assignment and a `log`, or else with status 400 and a `message`."""
    form, name, api = handler.get_json_body() or {}, name.strip(), handler.api
    try:
        course, when = Course.of(handler.coursedir), form.get("duedate_notimezone") or None
        if when:
            zone = (form.get("duedate_timezone") or "").strip()
            when += f" {zone or course.zone or to_numeric_tz(api.timezone)}"
        log = _save(course, name, when)
    except (CourseError, OSError) as error:
        handler.set_status(400)
        handler.write({"message": str(error)})
    else:
        handler.write(json.dumps(api.get_assignment(name) | {"log": "\n".join(log)}))


def _save(course: Course, name: str, when: str | None) -> list[str]:
    if when:
        dates.read_moment(when, course.zone)  # so that a bad date makes no new assignment
    # Waiting for the lock would stop the whole server.
    with course.lock_if_free() as is_held:
        if not is_held:
            raise CourseError("The course is being graded or exported. Save again in a moment.")
        with course.gradebook() as gradebook:
            gradebook.update_or_create_assignment(name)
            course.folder("source", ".", name).mkdir(parents=True, exist_ok=True)
            schedule = Schedule(course, gradebook, name)
            schedule.set_due(when)
            said = schedule.describe()
        try:
            return [said, *follow_dates(course, name)]
        except CourseError as error:
            return [said, f"Grades are out of date, as the work could not be graded again. {error}"]
        finally:
            pool.close_idle()
