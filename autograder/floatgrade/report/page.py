"""Gathers the class report and writes it as one page."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from floatgrade.copying.cases import find_copying
from floatgrade.course import dates
from floatgrade.course.folder import Course
from floatgrade.course.people import Person
from floatgrade.course.roster import Roster, load_roster
from floatgrade.grading.feedback import templates
from floatgrade.grading.grades import Grade, Grades, handed_in, read_grades
from floatgrade.lms.matching import Matcher
from floatgrade.lms.saving import opens_with, save
from floatgrade.lms.titles import chosen_assignments
from floatgrade.report.mistakes import diagnoses
from floatgrade.report.scores import distribution, pass_rates


def _missing(course: Course, roster: Roster, grades: Grades) -> list[str]:
    """Who has no work, under their own id or under another that is theirs."""
    workers = Matcher({student: roster.get(student, Person()) for student in grades.students})
    others = sorted(roster.keys() - grades.students.keys())
    others = [name for name in others if name not in course.layout.student_id_exclude.split(",")]
    matches = workers.match([roster[student] for student in others])
    return [student for student, match in zip(others, matches, strict=True) if not match.students]


def _is_late(grade: Grade, person: Person) -> bool:
    in_moodle = grade.origin is not None and grade.origin.participant in person.late
    return bool(grade.seconds_late) or grade.late_in_lms or in_moodle


def _section(course: Course, roster: Roster, name: str) -> dict[str, Any]:
    grades = read_grades(course, name)
    work = grades.students
    late = {s: grade for s, grade in work.items() if _is_late(grade, roster.get(s, Person()))}
    absent, now = _missing(course, roster, grades), dates.to_stored(datetime.now(UTC))
    waiting = [student for student in absent if grades.extended.get(student, now) > now]
    return {
        "name": name,
        "due": grades.due and dates.describe(grades.due, course.zone),
        "until": {s: dates.describe(end, course.zone) for s, end in grades.extended.items()},
        "extended": waiting,
        "copying": find_copying(course, name),
        "fell": [
            student for student, grade in grades.scored.items() if grade.fell_from is not None
        ],
        "grades": grades,
        "scored": len(grades.scored),
        "distribution": distribution(grades),
        "rates": pass_rates(grades),
        "diagnoses": diagnoses(grades, course.settings.book_url),
        "attention": [
            s for s, grade in work.items() if grade.state in ("needs attention", "flagged")
        ],
        "ungraded": [student for student, grade in work.items() if grade.state == "not graded"],
        "unmarked": [student for student, grade in grades.scored.items() if grade.unmarked],
        "late": [*late],
        "late_by_lms": {
            lms: [
                s
                for s, each in late.items()
                if not each.seconds_late and each.origin and each.origin.lms == lms
            ]
            for lms in ("canvas", "moodle")
        },
        "missing": [student for student in absent if student not in waiting],
    }


def write_report(course: Course, title: str | None, path: Path) -> None:
    """Use inside `course.lock()`."""
    names, roster = chosen_assignments(course, title), load_roster(course)
    shown = [name for name in names if title or handed_in(course, name)]
    page = (
        templates()
        .get_template("report.html")
        .render(
            course=course.layout.course_id or course.root.name,
            written=datetime.now(UTC).astimezone(),
            names={student: person.name for student, person in roster.items()},
            sections=[_section(course, roster, name) for name in shown],
            idle=[name for name in names if name not in shown],
        )
    )
    content = page.encode()
    save(path, content, ours=opens_with(path, content[: content.index(b"Class report") + 12]))
