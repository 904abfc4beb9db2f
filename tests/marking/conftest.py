import pytest

from tests.grading.classroom import Classroom
from tests.grading.conftest import room, template  # noqa: F401
from tests.marking.desk import ANSWERS, hand_in


@pytest.fixture(scope="session")
def graded_template(template, tmp_path_factory):  # noqa: F811
    classroom = Classroom(tmp_path_factory.mktemp("graded") / "course", template)
    for student, text in ANSWERS.items():
        hand_in(classroom, student, text)
    classroom.grade()
    return classroom.root


@pytest.fixture
def graded(graded_template, tmp_path):
    """A class whose code is right and graded, and whose written answers are `ANSWERS`."""
    return Classroom(tmp_path / "course", graded_template)
