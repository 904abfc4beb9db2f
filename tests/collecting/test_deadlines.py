from datetime import datetime, timedelta

import pytest

from floatgrade.cli import main
from tests.grading.classroom import RIGHT, UNSHIFTED, cell


@pytest.fixture
def command(room, monkeypatch, capsys):
    """Runs floatgrade in the course, and gives what it printed."""
    monkeypatch.chdir(room.root)

    def run(line, status=0):
        assert main(line.split()) == status
        return "".join(capsys.readouterr())

    return run


def grade_of(room, student):
    with room.gradebook() as gradebook:
        entry = gradebook.find_submission("softmax", student)
        return entry.score - entry.late_submission_penalty


def test_extensions_before_and_after_handing_in(room, command):
    room.configure('c.FloatGrade.late_policy = "10% per day"')
    with room.gradebook() as gradebook:
        for student in ("asks_first", "asks_after"):
            gradebook.add_student(student)
    assert "no due date" in command("extend softmax asks_first --days 2", 1)
    said = command("due softmax 2027-10-30 23:59 Europe/Paris")
    assert "Saturday 30 October 2027, 23:59 Europe/Paris" in said
    # The clocks go back in between.
    assert "Monday 1 November 2027, 23:59" in command("extend softmax ASKS_FIRST --days 2")
    with room.gradebook() as gradebook:
        assert gradebook.find_assignment("softmax").duedate == datetime(2027, 10, 30, 21, 59)
        assert gradebook.find_submission("softmax", "asks_first").extension == timedelta(hours=49)
    for student in ("asks_first", "asks_after"):
        room.hand_in(student, room.notebook())
        room.hand_in(student, b"2027-11-01 22:30:00 UTC", "timestamp.txt")
    room.grade()
    assert grade_of(room, "asks_first") == 16
    assert grade_of(room, "asks_after") == pytest.approx(11.2)
    assert "A late penalty of 4.8 was taken from the 16" in room.feedback("asks_after")

    command("extend softmax asks_after --until 2027-11-02")
    assert grade_of(room, "asks_after") == 16
    assert "penalty" not in room.feedback("asks_after")
    assert "asks_after has until Tuesday 2 November 2027, 23:59:59" in command("due")
    command("extend softmax asks_first --days 0")
    assert grade_of(room, "asks_first") == pytest.approx(11.2)
    command("due softmax none")
    assert grade_of(room, "asks_first") == 16


def test_an_offset_needs_no_quotes(command):
    assert "1 March 2027, 22:00 UTC" in command("due softmax March 1 2027 5pm -05:00")
    assert "3 March 2027, 14:00 UTC" in command("extend softmax a --until 2027-03-03 9:00 -05:00")


@pytest.mark.parametrize("offset", ["Z", "+00:00", "+01:00"])
def test_an_offset_holds_for_one_date_and_a_zone_for_the_next(command, offset):
    command("due softmax 2027-03-01 23:59 UTC")
    assert "23:59:59 UTC" in command("due softmax 2027-03-02")
    command(f"due softmax 2027-03-01T22:00{offset}")
    assert "needs a time zone" in command("due softmax 2027-03-02", 1)


def test_mistaken_commands_change_nothing(room, command):
    with room.gradebook() as gradebook:
        gradebook.add_student("rostered")
    command("due softmax 2027-03-01 12:00 UTC")
    before = command("due")
    assert "Did you mean rostered?" in command("extend softmax rosterd --days 1", 1)
    assert "before the due date" in command("extend softmax rostered --until 2027-02-01", 1)
    assert "no assignment 'softmx'. This course has" in command("due softmx 2027-03-02", 1)
    assert "could be" in command("due softmax 3/4/2027", 1)
    assert command("due") == before


@pytest.mark.parametrize(
    ("policy", "on_time", "late", "grade", "counts"),
    [
        ("none", RIGHT, UNSHIFTED, 16, "The on-time work counts"),
        ("zero", UNSHIFTED, RIGHT, 6, "The on-time work counts"),
        ("25%", UNSHIFTED, RIGHT, 12, "The late resubmission counts"),
    ],
    ids=["worse", "worse after the penalty", "better"],
)
def test_the_better_of_on_time_and_late_work_counts(exchange, policy, on_time, late, grade, counts):
    room = exchange.room
    room.configure(f"c.FloatGrade.late_policy = {policy!r}")
    exchange.deliver("honest", room.notebook(on_time))
    exchange.pass_the_deadline()
    exchange.deliver("honest", room.notebook(late))
    exchange.collect()
    (problem,) = room.grade()["honest"].problems()
    assert problem.startswith(counts)
    assert counts in room.feedback("honest")
    assert grade_of(room, "honest") == grade
    assert exchange.formgrader.get_submission("softmax", "honest")["autograded"]


def test_the_choice_follows_the_policy_and_extensions(exchange, command):
    room = exchange.room
    exchange.deliver("honest", room.notebook(UNSHIFTED))
    exchange.pass_the_deadline()
    exchange.deliver("honest")
    exchange.collect()
    for policy, grade in (("25%", 12), ("zero", 6)):
        room.configure(f"c.FloatGrade.late_policy = {policy!r}")
        room.grade()
        assert grade_of(room, "honest") == grade
    command("extend softmax honest --hours 1")
    assert grade_of(room, "honest") == 16
    assert room.result("honest").flags == []


def test_late_work_that_drops_a_written_answer_waits_for_its_mark(room, command):
    """The work is put straight in submitted/, so no attempt was collected."""
    room.configure('c.FloatGrade.late_policy = "50%"')
    command("due softmax 2027-03-01 12:00 UTC")
    explained = room.notebook(UNSHIFTED)
    cell(explained, "explain_shift")["source"] = "The factor cancels."
    for notebook, day in ((explained, 1), (room.notebook(), 2)):
        room.hand_in("student", notebook)
        room.hand_in("student", f"2027-03-0{day} 11:00 UTC".encode(), "timestamp.txt")
        room.grade()
    assert room.grade(force=True)["student"].problems() == [
        "The better of the on-time work and the late resubmission will count, once marked. "
        "On time: 6 points, or up to 10 with written answers. Late, after any penalty: 8 points."
    ]
    assert grade_of(room, "student") == 6
