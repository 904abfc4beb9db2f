from tests.grading.conftest import room, shared_room, template  # noqa: F401
