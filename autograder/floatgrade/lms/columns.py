"""Finds an assignment's column in a gradebook, by its title."""

import re
import unicodedata
from pathlib import Path

from floatgrade.course.folder import Course
from floatgrade.course.origins import load_origin
from floatgrade.course.people import squash
from floatgrade.errors import CourseError
from floatgrade.lms import headings
from floatgrade.lms.grades import handed_in
from floatgrade.lms.layout import Sheet
from floatgrade.lms.owners import mentioned

# Canvas writes "Title (123)", and Moodle "Assignment: Title (Real)".
_HEADING = re.compile(r"(?P<title>.*?)(?: ?\((?P<ending>[^()]*)\))?")


def _has_title(sheet: Sheet, heading: str, wanted: str) -> bool:
    parts = _HEADING.fullmatch(unicodedata.normalize("NFKC", heading))
    assert parts is not None
    if wanted in (squash(heading), squash(parts["title"])):
        return True
    activity, _, title = parts["title"].partition(":")
    if sheet.kind == "canvas" or squash(title) != wanted:
        return False
    activity = squash(activity)
    return activity in headings.ASSIGNMENT or (
        bool(parts["ending"]) and activity not in headings.OTHER_ACTIVITY
    )


def _ending(heading: str) -> str:
    parts = _HEADING.fullmatch(unicodedata.normalize("NFKC", heading))
    return squash(parts["ending"] or "") if parts else ""


def _takes_points(sheet: Sheet, index: int) -> bool:
    if sheet.points and sheet.points[index].startswith("("):  # "(read only)", in any language
        return False
    in_percent = any(row[index].endswith("%") for row, _ in sheet.people)
    return _ending(sheet.header[index]) not in headings.NOT_POINTS and (
        sheet.kind == "canvas" or not in_percent
    )


def find_column(sheet: Sheet, title: str) -> int | None:
    """Raises CourseError if several columns fit."""
    header, wanted = sheet.header, squash(title)
    found = [
        index
        for index, heading in enumerate(header.values)
        if wanted and _has_title(sheet, heading, wanted) and _takes_points(sheet, index)
    ]
    if any(_ending(header[index]) in headings.REAL for index in found):
        found = [index for index in found if _ending(header[index]) in headings.REAL]
    if len(found) > 1:
        raise CourseError(
            f"{sheet.table.name} has several columns for {title}: "
            f"{', '.join(repr(header[index]) for index in found)}. Nothing was written. "
            "Choose one with --assignment and --column."
        )
    return found[0] if found else None


def near_misses(sheet: Sheet, title: str) -> list[str]:
    return [heading for heading in sheet.header.filled if squash(title) in squash(heading)][:3]


def worksheet_assignment(course: Course, sheet: Sheet) -> str:
    """A worksheet's cells never name its assignment. Its file name and participant numbers do."""
    names = course.assignments()
    numbers = {number for _, person in sheet.people for number in person.participants}
    imported = {
        name: {
            origin.participant
            for student in handed_in(course, name)
            if (origin := load_origin(course, student, name)) and origin.participant
        }
        for name in names
        if handed_in(course, name)
    }
    named = mentioned({name: [name] for name in names}, Path(sheet.table.name).stem)
    numbered = [name for name, known in imported.items() if known & numbers]
    possible = [name for name, known in imported.items() if not known]
    found = named if len(named) == 1 else numbered or possible
    if len(found) != 1:
        raise CourseError(
            f"{sheet.table.name} is a grading worksheet, and does not show for which assignment. "
            f"Add --assignment with one of: {', '.join(names)}."
        )
    return found[0]
