"""A course of 0.1.0's keeps its notebooks and its scores. That release wrote `checker.json`."""

import json
import shutil

import pytest

from floatgrade.course.creation import create_course
from floatgrade.errors import CourseError
from tests.checks.case_digests import digest
from tests.grading.classroom import Classroom, cell
from tests.stored import STORED, course_of_first_assignments

FIRST = json.loads((STORED / "checker.json").read_text(encoding="utf-8"))
STUDENTS = FIRST["students"]


@pytest.fixture(scope="module")
def old_course(tmp_path_factory):
    """With its class's work. The student `lax` has faults that only later tests catch."""
    room = Classroom(course_of_first_assignments(tmp_path_factory.mktemp("old") / "course").root)
    for name, students in STUDENTS.items():
        for student, work in students.items():
            notebook = json.loads((room.root / "release" / name / f"{name}.ipynb").read_bytes())
            for answer, text in work["answers"].items():
                cell(notebook, answer)["source"] = text
            room.hand_in(student, notebook, f"{name}.ipynb", name)
    return room.root


@pytest.fixture
def old(old_course, tmp_path):
    return Classroom(tmp_path / "course", old_course)


def take_up_the_new(room, name):
    for folder in ("source", "release"):
        shutil.rmtree(room.root / folder / name)
    return create_course(room.root)[1]


@pytest.mark.parametrize("name", FIRST["digests"])
def test_a_released_property_keeps_its_cases_and_tolerances(name):
    sources = "".join(path.read_text(encoding="utf-8") for path in STORED.glob("source/*/*.ipynb"))
    for prop, stored in FIRST["digests"][name].items():
        seeded = f'\\"{prop}\\", exercise=\\"{name}\\", seed=' in sources
        assert digest(name, prop, seeded) == pytest.approx(stored, rel=1e-10), prop


@pytest.mark.parametrize("name", STUDENTS)
def test_it_keeps_its_notebook_and_regrades_to_the_same_scores(old, name):
    path = f"source/{name}/{name}.ipynb"
    assert (old.root / path).read_bytes() == (STORED / path).read_bytes()
    old.grade(name)
    for student, work in STUDENTS[name].items():
        assert work["scores"].items() <= old.scores(name)[student].items()


def test_stock_nbgrader_regrades_it_to_the_same_scores(old):
    name = "mixed_precision"
    old.make_stock(f"c.CourseDirectory.course_id = {old.course.layout.course_id!r}")
    old.nbgrader("autograde", name, "--student", "lax")
    assert STUDENTS[name]["lax"]["scores"].items() <= old.scores(name)["lax"].items()


def test_an_old_notebook_for_the_new_assignment_is_graded_on_part_1(old):
    name = "mixed_precision"
    lost = {"test_step_working", "test_scaler_factors", "stretch_scaler_ceiling"}
    assert take_up_the_new(old, name) == [name]
    old.grade(name)
    for student, work in STUDENTS[name].items():
        earned = {test: score for test, score in old.scores(name)[student].items() if score}
        due = {test: score for test, score in work["scores"].items() if score}
        assert earned == {
            test: due[test] for test in due.keys() - (lost if student == "lax" else set())
        }


def test_a_new_source_is_not_put_beside_an_old_release(old):
    shutil.rmtree(old.root / "source" / "softmax")
    with pytest.raises(CourseError, match="release/softmax holds another version"):
        create_course(old.root)
    assert not list(old.root.glob("source/softmax/*"))


def test_a_graded_assignment_is_not_replaced(old):
    old.grade("softmax")
    scores = old.scores("softmax")
    with pytest.raises(CourseError, match="already has grades"):
        take_up_the_new(old, "softmax")
    assert not list(old.root.glob("source/softmax/*"))
    assert old.scores("softmax") == scores
