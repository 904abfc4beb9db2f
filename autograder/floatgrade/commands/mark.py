"""Write pages on which markers mark the written answers, with a rubric and with no server."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "--markers",
        metavar="WHO",
        nargs="+",
        help="how many markers there are, or their names; default: as last time, or one",
    )
    parser.add_argument(
        "--overlap",
        metavar="N",
        type=_whole_number,
        default=0,
        help="give N answers to each question to every marker, to compare their marking",
    )
    parser.add_argument("--all", action="store_true", help="include answers that have a mark")


def run(arguments: Namespace) -> None:
    from floatgrade.course.folder import Course
    from floatgrade.marking.sharing import marker_names, write_pages
    from floatgrade.marking.terminal import show_shares

    course, name = Course.open(), arguments.assignment.rstrip("/")
    markers = marker_names(arguments.markers) if arguments.markers else None
    shares = write_pages(course, name, markers, overlap=arguments.overlap, marked_too=arguments.all)
    show_shares(course, name, shares)
