"""A course that release 0.1.0 wrote, late in its term. The expected grades are worked by hand."""

import shutil

import pytest

from floatgrade.course.roster import load_roster
from floatgrade.grading.grades import read_grades
from tests.grading.classroom import Classroom
from tests.stored import STORED

GRADES = {
    "marked": 16 + 3.5 + 1,  # with a point of extra credit
    "late_better": (16 + 2) * 0.9,
    "late_worse": 16 + 3,  # only the result of its on-time attempt was kept
    "extended": 16,
}


@pytest.fixture
def stored(tmp_path):
    room = Classroom(tmp_path / "course", STORED / "course")
    shutil.copytree(STORED / "source/softmax", room.root / "source/softmax")
    return room


def test_it_opens_whole_and_regrades_to_the_same_scores(stored):
    before = stored.scores()
    roster = load_roster(stored.course)
    assert roster.keys() == {*GRADES, "changed_answer", "extended_absent"}
    assert roster["late_worse"].email == "late_worse@example.edu"
    assert str(stored.course.zone) == "Europe/Paris"

    for _ in range(2):
        outcomes = stored.grade()
        grades = read_grades(stored.course, "softmax")
        final = {
            name: each.score for name, each in grades.students.items() if each.state == "final"
        }
        assert final == pytest.approx(GRADES)
        assert stored.scores() == before
    assert not any(outcome.graded_now or outcome.fell_from for outcome in outcomes.values())
    assert "since changed" in grades.students["changed_answer"].reason
    assert {name: f"{end:%d %H}" for name, end in grades.extended.items()} == {
        "extended": "04 11",
        "extended_absent": "09 11",
    }
    assert "Say which factor." in stored.feedback("marked")
    assert stored.feedback("late_worse").count("The on-time work counts") == 1


def test_a_mistyped_due_date_loses_no_attempt(stored):
    for due, score in (("2025-11-02", 0), ("2026-11-02", 19)):
        with stored.gradebook() as gradebook:
            gradebook.update_or_create_assignment("softmax", duedate=f"{due} 11:00:00 UTC")
        stored.grade()
        grade = read_grades(stored.course, "softmax").students["late_worse"]
        assert grade.score == score


def test_marks_are_held_for_a_check_if_the_record_of_their_answer_is_damaged(stored):
    for student in GRADES.keys() - {"marked"}:
        shutil.rmtree(stored.root / "submitted" / student)
    (stored.root / "results/marked/softmax/result.json").write_text('{"version": 1, "fing')
    assert "damaged" in read_grades(stored.course, "softmax").students["marked"].reason
    assert "explain_shift was given to an answer" in stored.grade()["marked"].problems()[0]
    assert read_grades(stored.course, "softmax").students["marked"].state == "needs attention"
