"""Fills a released notebook with one of its assignment's sample answers."""

import importlib
import json
import re
from typing import Any

from floatgrade.course.creation import ASSIGNMENTS
from floatgrade.course.folder import Course
from floatgrade.demo.breaking import personal_answers

Notebook = dict[str, Any]
File = tuple[str, str, bytes]  # the student who hands it in, its name and its content
_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def sample_names(assignment: str) -> list[str]:
    return sorted(path.stem for path in (ASSIGNMENTS / assignment / "samples").glob("*.py"))


def grade_id(cell: dict[str, Any]) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def code_cell(text: str) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": text,
        "outputs": [],
        "execution_count": 1,
    }


def answered(
    course: Course, assignment: str, sample: str | None = None, student_id: str | None = None
) -> Notebook:
    """The released notebook with a sample's answers in it, or with none.

    The personal tasks are those of `student_id`, which is the sample's name unless given.
    """
    path = course.folder("release", ".", assignment) / f"{assignment}.ipynb"
    notebook: Notebook = json.loads(path.read_bytes())
    answers = {}
    if sample:
        text = (ASSIGNMENTS / assignment / "samples" / f"{sample}.py").read_text(encoding="utf-8")
        parts = re.split(r"^# %% (\S+)\n", text, flags=re.MULTILINE)
        answers = dict(zip(parts[1::2], parts[2::2], strict=True))
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), "".join(cell["source"])).rstrip()
        if grade_id(cell) in answers and cell["cell_type"] == "markdown":
            cell["source"] = re.sub(r"^# ?", "", cell["source"], flags=re.MULTILINE)
    if (typed := student_id or sample) and (module := _tasks_module(notebook)):
        draw = importlib.import_module(module).family.draw(typed)
        set_id(notebook, typed)
        for name, line in personal_answers(draw, sample).items():
            cell = cell_named(notebook, name)
            cell["source"] = cell["source"].replace(_STUB, line)
    return notebook


def as_file(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1).encode()


def _tasks_module(notebook: Notebook) -> str:
    return str(notebook["metadata"].get("floatgrade", {}).get("tasks", ""))


def cell_named(notebook: Notebook, name: str) -> dict[str, Any]:
    cells: list[dict[str, Any]] = notebook["cells"]
    return next(cell for cell in cells if grade_id(cell) == name)


def set_id(notebook: Notebook, student_id: str) -> None:
    """Type an id into the notebook, in place of any that it has."""
    cell = cell_named(notebook, "student_id")
    cell["source"] = re.sub(r"my_id\(.*\)", lambda _: f"my_id({student_id!r})", cell["source"])


def code_answers(notebook: Notebook) -> list[dict[str, Any]]:
    """The answer cells that hold code, the personal tasks' among them."""
    return [
        cell
        for cell in notebook["cells"]
        if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution")
    ]
