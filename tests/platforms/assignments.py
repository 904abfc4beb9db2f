"""The assignments as a student who gets everything right has them."""

import json
import re

from floatgrade.course.creation import source_notebook
from floatgrade.tasks.solving import solve_draw
from tests.tasks.bundled import FAMILIES

_HIDDEN = re.compile(r"^### BEGIN HIDDEN TESTS.*?^### END HIDDEN TESTS", re.DOTALL | re.MULTILINE)


def solved(name):
    """With the solutions, and without the hidden tests, which need the grader."""
    notebook = source_notebook(name, seed=0)
    for cell in notebook.cells:
        cell.source = _HIDDEN.sub("", cell.source)
    return notebook


_RETRY = """
import importlib, json, pathlib
for name, who, number, card, answer in json.loads(pathlib.Path("tasks.json").read_text()):
    draw = importlib.import_module(f"floatbook.tasks.families.{name}").family.draw(who)
    assert repr(draw.show(number)) == card, (name, who, number)
    draw.require_prediction(number, answer)
print("the same")
"""


def expect_the_same_tasks(run_python, folder):
    """Another Python must show the tasks that the grader draws, and accept the same answers."""
    tasks = [
        (name, who, number, repr(draw.show(number)), solve_draw(draw, number)[1].answer)
        for name, family in FAMILIES.items()
        for who in ("zoë", *map(str, range(20)))
        for draw in [family.draw(who)]
        for number in draw.numbers
    ]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    assert run_python("-c", _RETRY, cwd=folder).stdout.strip() == "the same"
