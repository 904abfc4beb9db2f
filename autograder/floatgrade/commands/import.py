"""Take in a roster (from your LMS, or a plain list), a zip of submissions or a marker's file."""
# ruff: noqa: N999

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from floatgrade.errors import CourseError

if TYPE_CHECKING:
    from floatgrade.lms.intake import Intake

LARGEST_ZIP_MB = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", type=Path, nargs="+", help="a table, a zip or a file of marks"
    )
    parser.add_argument(
        "--assignment",
        metavar="A",
        help="what a zip or worksheet is for; default: as its names show",
    )
    parser.add_argument(
        "--restore", action="store_true", help="add a table's students who were removed, too"
    )
    parser.add_argument(
        "--max-mb",
        metavar="N",
        type=int,
        default=LARGEST_ZIP_MB,
        help="refuse a zip that unpacks to more (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    from floatgrade.course.folder import Course
    from floatgrade.lms.archive import is_archive
    from floatgrade.lms.intake import import_zip
    from floatgrade.lms.listing import show
    from floatgrade.lms.roster import import_roster
    from floatgrade.marking.files import is_from_marking

    course = Course.open()
    for path in sorted(arguments.files, key=is_archive):
        if is_from_marking(path):
            from floatgrade.marking.terminal import import_and_show

            import_and_show(course, path)
            continue
        if is_archive(path):
            _show_intake(path, import_zip(course, path, arguments.assignment, arguments.max_mb))
            continue
        change = import_roster(course, path, arguments.assignment, restore=arguments.restore)
        counts = f"{change.added} added, {change.updated} updated, {change.unchanged} unchanged"
        show(f"Students in {path.name}: {counts}.", change.notes, always=True)


def _show_intake(path: Path, intake: "Intake") -> None:
    from floatgrade.lms.listing import show

    counts = f"{intake.new} new, {intake.replaced} replaced, {intake.unchanged} unchanged"
    show(f"Work on {intake.assignment} in {path.name}: {counts}.", intake.notes, always=True)
    if intake.enrolled:
        print(f"{intake.enrolled} added as students, since the course has no roster yet.")
    if intake.groups:
        print(f"Groups: {len(intake.groups)}. Each member has a copy of their group's work.")
    if intake.timed:
        print(f"{intake.timed} have a time of submission, which is read in the due date's zone.")
    if intake.late:
        print(f"{intake.late} marked late by Canvas.")
    show(f"Not imported ({len(intake.unmatched)}):", intake.unmatched)
    if intake.new or intake.replaced:
        print(f"Next: floatgrade grade {intake.assignment}")
    elif not intake.unchanged:
        raise CourseError(f"Nothing in {path.name} could be imported.")
