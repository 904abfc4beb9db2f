"""The deadlines that are published in the exchange, and who can read them."""

import errno
import json
import os
import pwd
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from floatbook.students.deadlines import read_deadlines
from floatgrade.course.notices import publish_deadlines
from floatgrade.course.schedule import Schedule

DUE = datetime(2027, 3, 1, 22, 59)
# Accounts that every Linux has, as a roster might spell them.
EXTENDED, OTHER = "Daemon", "nobody"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="It reads files as other users.")


@pytest.fixture
def place(room, tmp_path):
    """The course's folder in the exchange. One student has two more days."""
    (exchange := tmp_path / "exchange").mkdir()
    room.configure(f"c.Exchange.root = {str(exchange)!r}", 'c.FloatGrade.late_policy = "Zero"')
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment("softmax", duedate=DUE)
        for student in (EXTENDED, OTHER, "no_account"):
            gradebook.add_student(student)
        Schedule(room.course, gradebook, "softmax").extend(EXTENDED, days=2)
    return exchange / room.course.layout.course_id


def uid(student):
    return pwd.getpwnam(student.lower()).pw_uid


def read_as(student, place, path):
    account = {"user": uid(student), "group": uid(student), "extra_groups": []}
    done = subprocess.run(["cat", f"deadlines/{path}"], cwd=place, capture_output=True, **account)
    return json.loads(done.stdout) if done.returncode == 0 else None


@as_root
def test_an_extension_reaches_its_student_alone(room, place):
    assert publish_deadlines(room.course) == []
    own = read_as(EXTENDED, place, f"{uid(EXTENDED)}/deadlines.json")
    until = datetime.fromisoformat(own["extended"]["softmax"])
    assert until == DUE.replace(tzinfo=UTC) + timedelta(days=2)
    assert own["late_policy"] == "Late work loses all its points."
    assert read_as(OTHER, place, f"{uid(EXTENDED)}/deadlines.json") is None
    assert read_as(OTHER, place, f"{uid(OTHER)}/deadlines.json") == own | {"extended": {}}
    assert read_as(OTHER, place, "deadlines.json") == own | {"extended": None}

    with room.gradebook() as gradebook:
        gradebook.remove_student(EXTENDED)
    publish_deadlines(room.course)
    assert not (place / f"deadlines/{uid(EXTENDED)}").exists()


def test_with_no_access_lists_an_extension_stays_closed(room, place, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(os, "setxattr", unsupported)
    (warning,) = publish_deadlines(room.course)
    assert f"in private to {EXTENDED}." in warning
    assert (place / f"deadlines/{uid(EXTENDED)}").stat().st_mode & 0o077 == 0
    assert read_deadlines(place)["due"] == {"softmax": "2027-03-01T22:59:00+00:00"}


@as_root
def test_root_leaves_the_files_to_the_instructor_and_uses_no_strangers_folder(room, place):
    place.mkdir()
    os.chown(place, uid(OTHER), -1)
    assert "belongs to another user" in publish_deadlines(room.course)[0]
    assert not any(place.iterdir())
    os.chown(room.root, uid(OTHER), -1)
    assert publish_deadlines(room.course) == []
    assert {path.stat().st_uid for path in place.rglob("*")} == {uid(OTHER)}


def test_with_no_exchange_nothing_is_written(room, tmp_path):
    room.configure(f"c.Exchange.root = {str(tmp_path / 'absent')!r}")
    assert publish_deadlines(room.course) == []
    assert not (tmp_path / "absent").exists()
    assert read_deadlines(tmp_path / "absent")["due"] == {}
