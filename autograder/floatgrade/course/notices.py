"""Tells students their deadlines, through files in nbgrader's exchange.

An extension is private. The instructor cannot give a file to a student, but can let one account
into a folder with a POSIX access list.
"""

import contextlib
import json
import os
import secrets
import shutil
import struct
import sys
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.exchange.default import Exchange

from floatbook.students.deadlines import FILE, FOLDER, VERSION, Deadlines
from floatgrade.course.folder import Course
from floatgrade.course.logins import students_by_login
from floatgrade.course.ownership import give
from floatgrade.course.schedule import deadlines


def exchange_folder(course: Course) -> Path | None:
    """The course's place in the exchange, if there is an exchange."""
    root = course.root / Exchange(config=course.config).root
    usable = sys.platform != "win32" and course.layout.course_id and root.is_dir()
    return root / course.layout.course_id if usable else None


def publish_deadlines(course: Course) -> list[str]:
    """Bring what students see into line with the gradebook. Gives warnings for the instructor."""
    if (place := exchange_folder(course)) is None:
        return []
    with course.gradebook() as gradebook:
        roster = [student.id for student in gradebook.students]
        dates = {each.name: deadlines(gradebook, each.name) for each in gradebook.assignments}
    extensions: dict[str, dict[str, str]] = {}
    for assignment, (_, extended) in dates.items():
        for student, end in extended.items():
            extensions.setdefault(student, {})[assignment] = _iso(end)
    common = Deadlines(
        version=VERSION,
        due={assignment: _iso(due) for assignment, (due, _) in dates.items() if due},
        extended=None,
        late_policy=_sentence(course.settings.late_policy),
    )
    try:
        told = _write(course, place, common, _user_ids(roster), extensions)
    except OSError as error:
        return [f"Students cannot be shown their deadlines: {error}."]
    if untold := sorted(extensions.keys() - told):
        return [
            f"The exchange cannot show an extension in private to {', '.join(untold)}. "
            "It counts all the same, but you have to tell them yourself."
        ]
    return []


def _iso(stored: datetime) -> str:
    return stored.replace(tzinfo=UTC).isoformat()


def _sentence(policy: str) -> str:
    words = " ".join(policy.lower().split())
    loss = {"none": "nothing", "zero": "all its points"}.get(words, words)
    return loss and f"Late work loses {loss}."


def _user_ids(roster: list[str]) -> dict[str, int]:
    """Of the students who have a system account, which is found as Collect finds it."""
    import pwd

    ids: dict[str, int] = {}
    for login, students in students_by_login(roster).items():
        for student in students:
            for name in (student, login) if len(students) == 1 else (student,):
                with contextlib.suppress(KeyError, ValueError):
                    ids.setdefault(student, pwd.getpwnam(name).pw_uid)
    return ids


def _write(
    course: Course,
    place: Path,
    common: Deadlines,
    user_ids: dict[str, int],
    extensions: dict[str, dict[str, str]],
) -> set[str]:
    """Gives the students who can read a file of their own."""
    folder, shared, owner = place / FOLDER, course.layout.groupshared, course.root.stat()
    first_new = folder if place.exists() else place
    for each in (place, folder):
        with contextlib.suppress(FileExistsError):
            each.mkdir()
            each.chmod(0o2775 if shared else 0o755)
        # Anyone can make a folder or a link at the top of the exchange.
        if not shared and each.lstat().st_uid not in (os.geteuid(), owner.st_uid):
            raise PermissionError(f"{each} belongs to another user")
    _replace(folder / FILE, common)
    told = set()
    # Everyone's is written every time, so that a folder's date gives nobody's extension away.
    for student, uid in user_ids.items():
        (own := folder / str(uid)).mkdir(0o700, exist_ok=True)
        if _admit(own, uid, shared=shared):
            told.add(student)
        _replace(own / FILE, common | {"extended": extensions.get(student, {})})
    for name in {path.name for path in folder.glob("[0-9]*")} - set(map(str, user_ids.values())):
        shutil.rmtree(folder / name)
    if os.geteuid() == 0 and owner.st_uid != 0:
        give(first_new, owner.st_uid, owner.st_gid)
    return told


def _admit(folder: Path, uid: int, *, shared: bool) -> bool:
    """Let one more account read a folder. False where the file system has no access lists."""
    if sys.platform != "linux":
        return False
    # Linux's layout is a version, and then a tag, permissions and an id for each of: the owner,
    # a named user, the group, the most that those two get, and all others.
    group = 7 if shared else 0
    entries = ((1, 7, 0), (2, 5, uid), (4, group, 0), (16, group | 5, 0), (32, 0, 0))
    wanted = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(folder, "system.posix_acl_access", wanted)
    except PermissionError:  # another instructor's folder, which they have opened already
        return shared
    except OSError:
        return False
    return True


def _replace(path: Path, content: Deadlines) -> None:
    draft = path.with_name(f".{secrets.token_hex(4)}")  # the Course page writes with no lock
    draft.write_text(json.dumps(content), encoding="utf-8")
    draft.chmod(0o644)
    draft.replace(path)
