"""The deadlines that an instructor publishes in nbgrader's exchange.

`COURSE/deadlines/deadlines.json` is for everyone. `COURSE/deadlines/UID/deadlines.json` repeats it
with one student's extensions, and only the account with that user id can open it.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import TypedDict

VERSION = 1
FOLDER, FILE = "deadlines", "deadlines.json"


class Deadlines(TypedDict):
    """Times are in ISO 8601, with an offset."""

    version: int
    due: dict[str, str]  # by assignment
    extended: dict[str, str] | None  # None: this student's extensions are not known
    late_policy: str  # a sentence, or nothing


def read_deadlines(course: Path) -> Deadlines:
    """This account's deadlines, from a course's folder in the exchange."""
    for folder in (course / FOLDER / str(os.getuid()), course / FOLDER):
        with contextlib.suppress(OSError):
            found: Deadlines = json.loads((folder / FILE).read_text(encoding="utf-8"))
            if found["version"] == VERSION:
                return found
    return Deadlines(version=VERSION, due={}, extended=None, late_policy="")
