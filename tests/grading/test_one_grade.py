"""Cases in which the views of a grade once disagreed. test_random_terms.py looks for more."""

import errno
import json
import shutil
import sqlite3
import threading
from datetime import datetime
from pathlib import Path

import pytest
from nbgrader.apps.api import NbGraderAPI
from sqlalchemy import Engine, event

from floatgrade.workers import pool
from tests.grading.classroom import cell
from tests.grading.instructor import Instructor, score_on

# nbgrader's own API misspells an argument as it releases feedback.
pytestmark = pytest.mark.filterwarnings("ignore:Passing unrecognized arguments")
ON_TIME, LATE = datetime(2026, 3, 1, 9), datetime(2026, 3, 1, 15)


@pytest.fixture(scope="module")
def marked_course(tmp_path_factory):
    """`a` has 14 points from the tests and a mark of 3, on time. Late work loses 10% a day."""
    top = tmp_path_factory.mktemp("marked")
    instructor = Instructor.of_new_course(top / "course", top / "exchange")
    instructor.enrol("a", "b")
    instructor.set_policy("10% per day")
    instructor.command("due hw 2026-03-01 13:00 Europe/Paris")
    instructor.receive("a", ON_TIME, "squares", "It adds.")
    instructor.command("grade")
    instructor.mark("a", 3)
    yield instructor.root
    pool.close_idle()


@pytest.fixture
def instructor(marked_course, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "close_idle", lambda: None)  # a new judge would cost a second
    return Instructor(tmp_path / "CS101 [Fall 2027]" / "course", marked_course)


@pytest.fixture
def formgrader(instructor):
    """Like the server, it holds on to the configuration that it first read."""
    return NbGraderAPI(config=instructor.course.config)


def grades(instructor, formgrader, student="a"):
    """Each view's number."""
    (row,) = (each for each in formgrader.get_submissions("hw") if each["student"] == student)
    exported = instructor.table()[student]["hw"], instructor.nbgrader_table()[student]["score"]
    return {row["score"], score_on(instructor.page(student)), *map(float, exported)}


def test_late_work_shows_its_penalty_until_the_policy_is_deleted(instructor, formgrader):
    instructor.receive("b", LATE, "right", "It doubles.")
    answer = formgrader.generate_feedback("hw", "b")  # before it has been graded
    assert answer["success"]
    instructor.mark("b", 4)
    assert grades(instructor, formgrader, "b") == {18}
    remark = formgrader.get_submission("hw", "b")["remark"]
    assert remark == "3 hours late: 20 less a penalty of 2."
    instructor.set_policy(None)
    assert formgrader.generate_feedback("hw")["success"]
    assert grades(instructor, formgrader, "b") == {20}


def test_each_attempt_keeps_its_own_marks(instructor, formgrader):
    instructor.receive("a", LATE, "right", "Twice as much.")
    assert "fell" not in instructor.command("grade")
    assert instructor.answer_shown("a") == "Twice as much."
    assert instructor.table()["a"]["hw"] == ""
    open_page = instructor.mark_path("a")
    instructor.mark("a", 1)
    assert grades(instructor, formgrader) == {17}
    assert instructor.answer_shown("a") == "It adds."
    assert instructor.mark_path("a") != open_page
    instructor.command("extend hw a --days 1")
    assert grades(instructor, formgrader) == {16 + 1}
    assert instructor.answer_shown("a") == "Twice as much."


def test_an_extension_is_no_zero(instructor, formgrader):
    instructor.command("extend hw b --until 2999-01-01 12:00")
    until = "xtended until Tuesday 1 January 2999, 12:00 Europe/Paris"
    assert formgrader.get_assignment("hw")["average_score"] == 17
    assert until in formgrader.get_student_submissions("b")[0]["remark"]
    row, report = instructor.nbgrader_table()["b"], instructor.report()
    assert (row["score"], until in row["attention"], until in report) == ("", True, True)
    assert "0 missing" in report
    instructor.command("extend hw b --days 1")
    assert instructor.nbgrader_table()["b"]["score"] == "0.0"
    assert "1 missing" in instructor.report()


def test_release_gives_the_current_page_for_every_attempt(instructor, formgrader):
    assert formgrader.release_feedback("hw")["success"]
    assert score_on(instructor.fetched("a", ON_TIME)) == 17
    instructor.receive("a", later := ON_TIME.replace(hour=10), "right", "It adds.")
    assert not formgrader.get_submission("hw", "a")["autograded"]
    assert score_on(instructor.page("a")) is None
    assert formgrader.release_feedback("hw", "a")["success"]
    assert {score_on(instructor.fetched("a", when)) for when in (ON_TIME, later)} == {19}


def test_a_button_that_cannot_work_says_why_with_no_traceback(formgrader):
    for answer in (formgrader.generate_feedback("hw", "b"), formgrader.release_feedback("hw", "b")):
        assert (answer["success"], "error" in answer) == (False, False)
        assert "Collect the work first" in answer["log"]


def test_a_fall_is_listed_once_although_another_view_saw_it_first(instructor, formgrader):
    with instructor.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw", duedate="2026-02-28 00:00:00 UTC")
    assert "Fell from 17." in formgrader.get_submission("hw", "a")["remark"]
    assert "1 grade fell:\n  a  from 17 to 13.6\n" in instructor.command("grade")
    assert "fell" not in instructor.command("grade")
    assert "From 17 to 13.6" in instructor.report()


def test_a_mark_counts_up_to_its_points_and_is_not_lost(instructor, formgrader):
    instructor.receive("b", ON_TIME, "right", "Not marked.")
    for points, grade in ((0, 14), (2, 16), (4, 17)):
        instructor.set_points("why", points)
        instructor.command("grade")
        assert grades(instructor, formgrader) == {grade}
        assert instructor.table()["b"]["hw"] == ("" if points else "16")


def test_a_removed_student_stays_out(instructor, formgrader):
    instructor.remove("a")
    assert "removed from the course: a." in instructor.command("grade")
    assert instructor.table().keys() == instructor.nbgrader_table().keys() == {"b"}
    assert [row["id"] for row in formgrader.get_students()] == ["b"]
    assert "no student 'a'" in instructor.command("extend hw a --days 1", status=1)


@pytest.mark.parametrize(
    ("stamp", "grade"),
    [
        (b"2026-03-01 12:59:00", "16"),
        (b"2026-03-01 13:00:30", "14.4"),
        (b"1 March 2026 12:30 +0000\r\n", "14.4"),
        ("13/03/2026 09:00".encode("utf-16"), "0"),
        (b"02/03/2026", "could be 03 February 2026 or 02 March 2026"),
    ],
)
def test_a_time_stamp_is_read_as_a_due_date_is(instructor, stamp, grade):
    instructor.hand_in("b", instructor.work("right"), "hw.ipynb", "hw")
    instructor.hand_in("b", stamp, "timestamp.txt", "hw")
    instructor.command("due hw 2026-03-01 12:00 +00:00")  # the same moment, and no new zone
    said = instructor.command("grade")
    assert grade in said if "could" in grade else instructor.table()["b"]["hw"] == grade


def test_tables_are_read_while_another_run_holds_the_lock(instructor, formgrader):
    rows = []
    with instructor.course.lock():
        reader = threading.Thread(target=lambda: rows.extend(formgrader.get_submissions("hw")))
        reader.start()
        reader.join()
    assert [row["score"] for row in rows] == [17]
    assert score_on(instructor.page("a")) == 14  # it wrote nothing


def test_a_damaged_result_loses_no_check_on_an_old_mark(instructor):
    instructor.receive("a", ON_TIME.replace(hour=10), "squares", "Another answer.")
    (instructor.root / "results/a/hw/result.json").write_bytes(b"\xff\x00")
    assert "was given to an answer that has since changed" in instructor.command("grade")
    assert instructor.table()["a"]["hw"] == ""


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:10_000],
        lambda whole: b"text" * 1000,
        lambda whole: whole[:-8192] + bytes(8192),
    ],
    ids=["emptied", "cut short", "overwritten", "zeroed at the end"],
)
def test_a_damaged_gradebook_is_named_and_left_alone(instructor, damage):
    path = instructor.root / "gradebook.db"
    path.write_bytes(damaged := damage(path.read_bytes()))
    for line in ("grade", "export", "report"):
        assert "It is damaged" in instructor.command(line, status=1)
    assert path.read_bytes() == damaged


def test_a_full_disk_is_named_and_loses_nothing(instructor, formgrader, monkeypatch):
    def no_room_to_grow(connection: sqlite3.Connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    def no_room(path, _):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    with instructor.gradebook() as gradebook:
        gradebook.find_comment("why", "hw", "hw", "a").manual_comment = "Long. " * 5000
        gradebook.db.commit()
    event.listen(Engine, "connect", no_room_to_grow)
    try:
        assert "The disk is full" in instructor.command("grade", status=1)
    finally:
        event.remove(Engine, "connect", no_room_to_grow)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", no_room)
        assert "No space left" in instructor.command("grade", status=1)
    instructor.command("grade")
    assert grades(instructor, formgrader) == {17}


def test_no_name_is_read_as_a_pattern(instructor, tmp_path):
    copy = Instructor(tmp_path / "a*b? 50%25", instructor.root)
    shutil.copytree(copy.root / "submitted/a", copy.root / "submitted/[b]")
    assert NbGraderAPI(config=copy.course.config).autograde("hw", "[b]")["success"]
    assert {student: row["hw"] for student, row in copy.table().items()}["a"] == "17"
    assert score_on(copy.command("grade") and copy.page("[b]")) == 14


def test_feedback_shows_every_picture(instructor):
    notebook = json.loads(instructor.work("right", "See ![](attachment:a.png)"))
    pasted = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    pasted += "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    cell(notebook, "why")["attachments"] = {"a.png": {"image/png": pasted}}
    draw = "\nimport matplotlib.pyplot as plt\nfor n in 1, 2:\n    plt.plot([0, n]); plt.show()"
    cell(notebook, "double")["source"] += draw
    instructor.hand_in("b", notebook, "hw.ipynb", "hw")
    instructor.command("grade")
    seen = (instructor.root / "autograded/b/hw/hw.ipynb").read_text()
    assert instructor.page("b").count("<img") == seen.count("image/png") == 3
    assert pasted in instructor.page("b")
