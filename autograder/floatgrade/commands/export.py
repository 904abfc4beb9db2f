"""Write the grades as a table, or into your own export from your LMS."""

import math
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from floatgrade.errors import CourseError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--into", metavar="FILE", type=Path, help="a gradebook or grading worksheet to fill"
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        help="default: FILE-filled.csv beside the file to fill, or else standard output",
    )
    parser.add_argument("--assignment", metavar="A", help="default: all")
    parser.add_argument("--column", metavar="TITLE", help="the assignment's title in the file")
    parser.add_argument(
        "--points",
        metavar="N",
        type=float,
        help="what a column is out of, if the file does not say",
    )
    parser.add_argument(
        "--whole",
        action="store_true",
        help="keep the rows and columns that were not filled; an upload may then undo newer grades",
    )
    parser.add_argument(
        "--include-flagged", action="store_true", help="fill in the scores of flagged work too"
    )
    parser.add_argument(
        "--include-drafts", action="store_true", help="count what Moodle calls a draft too"
    )


def run(arguments: Namespace) -> None:
    from floatgrade.course.folder import Course
    from floatgrade.lms import exporting

    if arguments.column and not (arguments.into and arguments.assignment):
        raise CourseError("--column needs --into and --assignment.")
    if arguments.points is not None and not (arguments.into and 0 < arguments.points < math.inf):
        raise CourseError("--points needs --into and a number above 0.")
    course = Course.open()
    with course.lock(lambda: print("Waiting for another run to finish.", file=sys.stderr)):
        if arguments.into:
            exporting.export_into(
                course,
                arguments.into,
                arguments.out,
                arguments.assignment,
                arguments.column,
                include_flagged=arguments.include_flagged,
                include_drafts=arguments.include_drafts,
                points=arguments.points,
                whole=arguments.whole,
            )
        else:
            exporting.export_table(
                course, arguments.out, arguments.assignment, include_drafts=arguments.include_drafts
            )
