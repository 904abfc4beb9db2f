from tests.grading.conftest import room, template  # noqa: F401
