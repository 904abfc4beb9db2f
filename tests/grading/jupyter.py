"""Small assignments, graded by us and by Restart and Run All on a real kernel."""

import contextlib
import json
from pathlib import Path

import nbformat
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, output_from_msg
from nbgrader.utils import determine_grade

from floatgrade.course.creation import release
from floatgrade.demo.samples import code_cell, grade_id

# What a restart would do, in a hundredth of the time.
_RESTART = """\
def restart(folder):
    import os, random, sys, warnings, numpy
    for name, module in list(sys.modules.items()):
        if str(getattr(module, '__dict__', {{}}).get('__file__')).startswith({top!r}):
            del sys.modules[name]
    os.chdir(folder)
    sys.setrecursionlimit(1000)
    numpy.seterr(all='warn', under='ignore')
    shell = get_ipython()
    shell.user_ns.clear()
    shell.user_ns['__name__'] = '__main__'
    shell.init_user_ns()
restart({folder!r})"""


def _cell(text, name, kind=new_code_cell, **flags):
    metadata = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return kind(text, metadata={"nbgrader": metadata | {"grade_id": name} | flags})


def locked(text, name="setup"):
    return _cell(text, name, locked=True)


def answer(text, name="answer", points=None):
    flags = {} if points is None else {"grade": True, "points": points}
    return _cell(text, name, solution=True, **flags)


def written(text, name="written"):
    return _cell(text, name, new_markdown_cell, solution=True, grade=True, points=1)


def check(text, name="test", points=1):
    return _cell(text, name, grade=True, locked=True, points=points)


def solved(header, body):
    lines = ["### BEGIN SOLUTION", *body.split("\n"), "### END SOLUTION"]
    return "\n    ".join([header, *lines])


def hidden(text):
    return f"### BEGIN HIDDEN TESTS\n{text}\n### END HIDDEN TESTS"


class Assignment:
    def __init__(self, room, name, cells, functions=(), files=None, variables=()):
        self.room, self.name, self.cells, self.files = room, name, cells, files or {}
        (folder := room.root / "source" / name).mkdir()
        metadata = {"floatgrade": {"functions": list(functions), "variables": list(variables)}}
        metadata |= {"floatbook_progress": {"question": "answered"}}
        nbformat.write(new_notebook(cells=cells, metadata=metadata), folder / f"{name}.ipynb")
        for file, content in self.files.items():
            (folder / file).write_bytes(content)
        release(room.course, name)
        self.released = (room.root / "release" / name / f"{name}.ipynb").read_bytes()

    def notebook(self, answers=None, **added):
        """`answers` by cell id, and cells of one's own that go before the cell of each id."""
        notebook, cells = json.loads(self.released), []
        for each in notebook["cells"]:
            each["source"] = (answers or {}).get(grade_id(each), "".join(each["source"]))
            cells += [*map(code_cell, added.get(grade_id(each), [])), each]
        return notebook | {"cells": cells + list(map(code_cell, added.get("end", [])))}

    def hand_in(self, student, notebook):
        self.room.hand_in(student, notebook, f"{self.name}.ipynb", self.name)

    def grade(self):
        outcomes = self.room.grade(self.name)
        return {student: each.record.notebooks[self.name] for student, each in outcomes.items()}


def points(result):
    assert not result.cause, result.cause
    return {test: verdict.score for test, verdict in result.verdicts.items()}


@contextlib.contextmanager
def real_kernel(top: Path):
    """Gives a function that runs a notebook, and scores each test as nbgrader does."""
    environment = {"PYTHONDONTWRITEBYTECODE": "1", "PATH": "/usr/bin:/bin", "HOME": str(top)}
    manager, client = start_new_kernel(cwd=str(top), env=environment)

    def execute(code):
        messages = []
        client.execute_interactive(
            code, output_hook=messages.append, allow_stdin=False, stop_on_error=False, timeout=300
        )
        kinds = ("stream", "error", "execute_result", "display_data")
        return [output_from_msg(each) for each in messages if each["msg_type"] in kinds]

    def run_all(assignment, notebook):
        (folder := top / str(len(list(top.iterdir())))).mkdir()
        for file, content in assignment.files.items():
            (folder / file).write_bytes(content)
        assert not execute(_RESTART.format(top=str(top), folder=str(folder)))
        tests = {grade_id(each): each for each in assignment.cells if each.cell_type == "code"}
        scores = {}
        for each in (each for each in notebook["cells"] if each["cell_type"] == "code"):
            test = tests.get(grade_id(each))
            if test and test.metadata.nbgrader.grade and not test.metadata.nbgrader.solution:
                ran = new_code_cell(metadata=test.metadata, outputs=execute(test.source))
                scores[grade_id(test)] = determine_grade(ran)[0]
            else:
                execute(each["source"])
        return scores

    try:
        yield run_all
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
