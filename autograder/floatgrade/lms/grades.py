"""Which assignments an export or a report is about."""

from floatgrade.course.folder import Course
from floatgrade.lms.titles import find_assignment


def chosen_assignments(course: Course, title: str | None) -> list[str]:
    return [find_assignment(course, title)] if title else course.assignments()
