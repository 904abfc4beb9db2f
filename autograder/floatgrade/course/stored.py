"""The small versioned JSON files in which a course remembers what was imported."""

from pathlib import Path

import msgspec

from floatgrade.course.records import Stored, load_versioned
from floatgrade.errors import CourseError

VERSION = 1


def load(path: Path, kind: type[Stored]) -> Stored | None:
    if (value := load_versioned(path, kind)) is None and path.exists():
        raise CourseError(f"{path} is damaged. Delete it and import again.")
    return value


def encode(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
