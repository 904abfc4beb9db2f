"""Give a student more time, before or after they hand in. It replaces any earlier extension."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def _amount(text: str) -> float:
    if not 0 <= (amount := float(text)) <= 10_000:
        raise ArgumentTypeError(f"{text} is not between 0 and 10000")
    return amount


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("student", metavar="STUDENT", help="their id in the roster")
    time = parser.add_mutually_exclusive_group(required=True)
    time.add_argument("--days", type=_amount, metavar="N", help="after the due date; 0 removes it")
    time.add_argument("--hours", type=_amount, metavar="N", help="after the due date")
    time.add_argument("--until", metavar="WHEN", nargs="+", help="such as 2027-03-04 12:00")


def run(arguments: Namespace) -> None:
    from floatgrade.course.folder import Course
    from floatgrade.grading.rescheduling import follow_dates, open_schedule

    course = Course.open()
    with open_schedule(course, arguments.assignment) as schedule:
        student = schedule.find_student(arguments.student)
        until = " ".join(arguments.until or ())
        schedule.extend(student, days=arguments.days or 0, hours=arguments.hours or 0, until=until)
        print(schedule.describe(student))
    for line in follow_dates(course, schedule.name, student):
        print(line)
