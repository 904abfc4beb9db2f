"""Renews a handout whenever nbgrader or Formgrader generates its assignment.

nbgrader loads this in every folder, so it imports little and acts only where it finds our handouts.
"""

import logging
from pathlib import Path

from floatgrade.errors import CourseError
from floatgrade.handouts import FOLDER, is_handout


def renew(*, notebooks: list[str], **_: object) -> None:
    """GenerateAssignment's `post_convert_hook`. `notebooks` are one assignment's sources."""
    source = Path(notebooks[0]).absolute().parent
    for folder in source.parents:
        if any(map(is_handout, folder.glob(f"{FOLDER}/*.zip"))):
            try:
                _renew(folder, source)
            except (CourseError, OSError) as error:
                # nbgrader would hide the exception.
                logging.getLogger(__name__).error("The handout was not renewed. %s", error)
            return


def _renew(root: Path, source: Path) -> None:
    from floatbook.publishing.wheel import student_wheel
    from floatgrade.course.folder import Course
    from floatgrade.handouts.packing import write_handout

    course = Course.open(root)
    for assignment in course.assignments():
        if course.folder("source", ".", assignment).samefile(source):
            write_handout(course, assignment, student_wheel())
