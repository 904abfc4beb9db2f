"""Files that release 0.1.0 wrote. They are never edited."""

import shutil
from pathlib import Path

from floatgrade.course.creation import create_course

STORED = Path(__file__).parent


def course_of_first_assignments(root):
    """A course with 0.1.0's assignments, so that tests need not follow today's points."""
    shutil.copytree(STORED / "source", root / "source")
    return create_course(root)[0]
