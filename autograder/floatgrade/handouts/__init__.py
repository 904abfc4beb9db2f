"""For each assignment, one zip with all that a student needs on a computer of their own."""

import zipfile
from pathlib import Path

FOLDER = "handouts"
MARK = b"Floatbook handout, format 1"  # the archive's comment


def is_handout(path: Path) -> bool:
    """Whether we made this file. An instructor's own zip is never replaced."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == MARK
    except (OSError, zipfile.BadZipFile):
        return False
