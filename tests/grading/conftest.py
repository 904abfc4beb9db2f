import pytest

from floatgrade.workers import pool
from tests.grading.classroom import Classroom
from tests.stored import course_of_first_assignments


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A new course, to be copied."""
    course = course_of_first_assignments(tmp_path_factory.mktemp("template") / "course")
    yield course.root
    pool.close_idle()


@pytest.fixture
def room(template, tmp_path):
    return Classroom(tmp_path / "course", template)


@pytest.fixture(scope="module")
def shared_room(template, tmp_path_factory):
    return Classroom(tmp_path_factory.mktemp("shared") / "course", template)
