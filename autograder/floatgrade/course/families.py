"""Finds the family of flaws that an assignment draws its personal tasks from."""

import contextlib
import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from floatbook.tasks import Family
from floatgrade.course.folder import Course
from floatgrade.errors import CourseError


def read_families(course: Course, assignment: str) -> dict[str, Family]:
    """By the name of each source notebook whose metadata has `floatgrade.tasks`."""
    if assignment not in (names := course.assignments()):
        choices = ", ".join(names) or "none"
        raise CourseError(f"There is no assignment {assignment!r}. This course has: {choices}.")
    families = {}
    for path in sorted(course.folder("source", ".", assignment).glob("*.ipynb")):
        try:
            metadata = json.loads(path.read_text(encoding="utf-8-sig"))["metadata"]
        except (ValueError, KeyError) as error:
            raise CourseError(f"The source {path} cannot be used: {error}") from None
        settings = metadata.get("floatgrade", {})
        if module := settings.get("tasks"):
            if "student_id" not in settings.get("variables", []):
                raise CourseError(
                    f"{path.name} has personal tasks, so floatgrade.variables must name student_id "
                    "and each answer. Without that, nobody's id is checked."
                )
            families[path.stem] = _import_family(str(module).removesuffix(".py"), path.parent)
    return families


def _import_family(module: str, folder: Path) -> Family:
    with _importing_from(folder):
        try:
            family = getattr(importlib.import_module(module), "family", None)
        except Exception as error:
            raise CourseError(f"The tasks in {module} cannot be loaded: {error!r}") from None
    if not isinstance(family, Family):
        raise CourseError(f"{module} must set `family` to a floatbook.tasks.Family.")
    return family


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Leaves no __pycache__ in the source, and no module for another assignment's to meet."""
    writes_nothing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_nothing
        sys.path.remove(str(folder))
        sys.path_importer_cache.pop(str(folder), None)
        for path in folder.glob("*.py"):
            if getattr(sys.modules.get(path.stem), "__file__", None) == str(path):
                del sys.modules[path.stem]
