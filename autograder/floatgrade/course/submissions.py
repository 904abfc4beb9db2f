"""Reads a folder of `submitted/`, following no link and stopping at the limits."""

import fnmatch
import json
import os
import stat
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from floatgrade.course import dates
from floatgrade.course.attempts import Attempts
from floatgrade.course.folder import Course
from floatgrade.errors import CourseError, UngradableError
from floatgrade.model import MEGABYTE, Limits

# nbgrader's exchange writes these, and needs them beside the feedback to return it.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
LITTER = ("__MACOSX", "._*", ".DS_Store", ".git", ".venv", "*:Zone.Identifier")


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)
    receipts: dict[str, bytes] = field(default_factory=dict)
    timestamp: datetime | None = None  # in UTC, with no zone, as nbgrader stores it
    time_problem: str = ""  # why there is no `timestamp`, though there is a file for it
    flags: list[str] = field(default_factory=list)
    refusal: str = ""


def read_submission(
    course: Course, student: str, assignment: str, limits: Limits, attempt: Path | None = None
) -> Submission:
    """The work in submitted/, or in the folder of an earlier `attempt`."""
    submission = Submission(flags=Attempts(course, student, assignment).flags())
    folder = attempt or course.folder("submitted", student, assignment)
    try:
        if folder.is_symlink() or (folder.parent.is_symlink() and folder.parent.name == student):
            raise UngradableError("Its folder is a link, and links are not followed.")
        sources = course.folder("source", ".", assignment).glob("*.ipynb")
        _read_files(submission, folder, [*course.layout.ignore, *LITTER], limits, [*sources])
    except UngradableError as error:
        submission.files, submission.refusal = {}, str(error)
    except OSError as error:
        submission.files, submission.refusal = {}, f"It cannot be read: {error.strerror}."
    try:
        submission.timestamp = read_timestamp(course, submission.receipts.get("timestamp.txt", b""))
    except CourseError as error:
        submission.time_problem = (
            f"timestamp.txt is unclear, so no late penalty was applied: {error}"
        )
    return submission


def read_timestamp(course: Course, content: bytes) -> datetime | None:
    """Read as `floatgrade due` reads a date, in the course's zone if it names none."""
    # PowerShell writes UTF-16, which this tells from UTF-8.
    text = content.decode(json.detect_encoding(content), "replace").strip()
    return dates.to_stored(dates.read_moment(text, course.zone)) if text else None


def _read_files(
    submission: Submission, top: Path, ignored: list[str], limits: Limits, sources: list[Path]
) -> None:
    paths: dict[str, Path] = {}
    links: list[str] = []
    folders, size, count = [top], 0, 0
    while folders:
        for path in sorted(folders.pop().iterdir()):
            if any(fnmatch.fnmatch(path.name, pattern) for pattern in ignored):
                continue
            name = os.fsencode(path.relative_to(top)).decode(errors="replace")
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            elif not stat.S_ISREG(status.st_mode) or (
                status.st_nlink > 1 and any(map(path.samefile, sources))
            ):
                links.append(name)
            elif name in RECEIPTS:
                with path.open("rb") as file:
                    submission.receipts[name] = file.read(1000)
            else:
                paths[name], size = path, size + status.st_size
            if (count := count + 1) > limits.files:
                raise UngradableError(f"It has more than the limit of {limits.files:,} files.")
    if size > limits.submission_mb * MEGABYTE:
        raise UngradableError(
            f"It holds {size / MEGABYTE:,.0f} MB; the limit is {limits.submission_mb:,} MB."
        )
    if links:
        problem = f"{', '.join(links[:5])}: a link or special file, which is never read."
        notebooks = {source.name for source in sources}
        if notebooks & set(links) or not any(".ipynb" in name.lower() for name in paths):
            raise UngradableError(problem)
        submission.flags.append(problem)
    submission.files = {name: paths[name].read_bytes() for name in sorted(paths)}
