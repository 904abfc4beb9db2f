import pytest

from floatgrade.workers import pool
from tests.lms.office import CANVAS, Office
from tests.stored import course_of_first_assignments


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    yield course_of_first_assignments(tmp_path_factory.mktemp("new") / "course").root
    pool.close_idle()


@pytest.fixture
def office(new_course, tmp_path):
    return Office(tmp_path / "course", new_course)


@pytest.fixture(scope="session")
def graded_course(new_course, tmp_path_factory):
    """Canvas's roster and zip, graded. Of 20 points, right work has 16 and unshifted 6."""
    office = Office(tmp_path_factory.mktemp("graded") / "course", new_course)
    office.enrol(CANVAS)
    right, unshifted = office.work("right"), office.work("unshifted")
    office.receive(
        {
            "answerright_4001_501_softmax.ipynb": right,
            "answerunshifted_4002_502_softmax-1.ipynb": unshifted,
            "réponseécrite_4003_503_softmax.ipynb": office.work("right", "It\n\n<b>cancels</b>."),
            "filetruncated_4004_504_softmax.ipynb": right[:900],
            "answerexcused_4005_505_softmax.ipynb": unshifted,
            "answerlate_LATE_4007_507_My softmax.ipynb": unshifted,
        }
    )
    office.grade()
    return office.root


@pytest.fixture
def graded(graded_course, tmp_path):
    return Office(tmp_path / "course", graded_course)
