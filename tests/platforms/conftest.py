import pytest

from floatbook.publishing.wheel import student_wheel


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The student's wheel, as the book and the handouts hold it."""
    name, content = student_wheel()
    path = tmp_path_factory.mktemp("wheel") / name
    path.write_bytes(content)
    return path
