"""The random number of a course's own, from which hidden cases and exams are drawn."""

import contextlib
import hashlib
import os
import secrets

from floatgrade.course.folder import Course
from floatgrade.errors import CourseError

SECRET_FILE = "secret.txt"


def course_secret(course: Course) -> int:
    """Made on first use, and the same ever after."""
    path = course.root / SECRET_FILE
    with contextlib.suppress(FileExistsError):
        mode = 0o660 if course.layout.groupshared else 0o600
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            file.write(f"{2**62 + secrets.randbits(62)}\n")
    try:
        return int(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        raise CourseError(
            f"{path} should hold one whole number. Restore it, or delete it to draw a new one, "
            "which changes the hidden cases and the exams."
        ) from None


def hidden_seed(course: Course, assignment: str) -> int:
    """What `SECRET_SEED` stands for. If one leaks, it gives away no other, and no exam."""
    digest = hashlib.sha256(f"{course_secret(course)} {assignment}".encode()).digest()
    return 2**62 + int.from_bytes(digest) % 2**62
