"""An instructor's own nbgrader assignments, with and without named functions."""

import json
import shutil
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from floatgrade.course.creation import create_course, release
from floatgrade.demo.samples import code_cell
from tests.grading.classroom import Classroom, cell

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
TESTS = {
    "small": "assert double(2) == 4",
    "partial": "np.float64(double(1) == 2) / 2",
    "raises": "try:\n    double(None)\nexcept TypeError:\n    pass\nelse:\n    assert False",
    "hidden": HIDDEN.format("assert double(31337) == 62674, 'should be 62674'"),
    "data": "assert double(int(open('three.txt').read())) == 6",
}
DOUBLE = "def double(x):\n    return 2 * x"
FULL = {"small": 1, "partial": 0.5, "raises": 1, "hidden": 1, "data": 1}
NONE = dict.fromkeys(FULL, 0)
ANSWERS = {
    "right": (DOUBLE, FULL),
    "noisy": (
        "import sys\n" + DOUBLE.replace("return", "print(np.exp(1e4), file=sys.stderr); return"),
        FULL,
    ),
    "strict": ("np.seterr(all='raise')\ndef double(x):\n    np.exp(-1e4)\n    return 2 * x", NONE),
    "squares": ("def double(x):\n    return x * x", FULL | {"partial": 0, "hidden": 0, "data": 0}),
    "loops_on_one": (
        DOUBLE.replace("return", "while x == 1: pass\n    return"),
        FULL | {"partial": 0},
    ),
    "crashes_after": (f"{DOUBLE}\nimport os; os._exit(0)", FULL),
    "quotes_its_input": (
        "def double(x):\n    raise OSError(x) if x and x > 9999 else ValueError()",
        NONE,
    ),
    "blank": (None, NONE),
}


def marked(text, name, **flags):
    metadata = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return new_code_cell(text, metadata={"nbgrader": metadata | {"grade_id": name} | flags})


def add_assignment(room, name, metadata, tests=TESTS):
    cells = [
        marked("import numpy as np", "setup", locked=True),
        marked(
            "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION",
            "double",
            solution=True,
        ),
        *(marked(text, test, grade=True, locked=True, points=1) for test, text in tests.items()),
    ]
    (folder := room.root / "source" / name).mkdir()
    nbformat.write(new_notebook(cells=cells, metadata=metadata), folder / f"{name}.ipynb")
    (folder / "three.txt").write_text("3")
    release(room.course, name)

    def hand_in(student, answer, change=bool):
        notebook = json.loads((room.root / "release" / name / f"{name}.ipynb").read_bytes())
        cell(notebook, "double")["source"] = answer or cell(notebook, "double")["source"]
        change(notebook)
        room.hand_in(student, notebook, f"{name}.ipynb", name)

    return hand_in


def import_in_locked_cell(notebook):
    cell(notebook, "setup")["source"] = "import numpy as np\nfrom operator import mul"


def strip(notebook):
    for each in notebook["cells"]:
        each["metadata"] = {}
        del each["id"]


DAMAGE = {
    "reversed": lambda book: book["cells"].reverse(),
    "duplicated": lambda book: book["cells"].extend(book["cells"]),
    "test_deleted": lambda book: book["cells"].remove(cell(book, "hidden")),
    "stripped": strip,
    "scratch": lambda book: book["cells"].insert(2, code_cell("import os; os.chdir('/'); 1 / 0")),
}


@pytest.fixture(scope="module", params=["inside", "outside"])
def graded(request, shared_room):
    room, name = shared_room, request.param
    room.configure("c.FloatGrade.limits = dict(cell_seconds=1)")
    metadata = {"floatgrade": {"functions": ["double"]}} if name == "outside" else {}
    hand_in = add_assignment(room, name, metadata)
    for student, (answer, _) in ANSWERS.items():
        hand_in(student, answer)
    for student, change in DAMAGE.items():
        hand_in(student, DOUBLE, change)
    hand_in("locked_import", "def double(x):\n    return mul(2, x)", import_in_locked_cell)
    hand_in("rewrites_test", "double = str", lambda book: cell(book, "small").update(source="pass"))
    room.hand_in("right", b"4", "three.txt", name)
    room.grade(name)
    return room, name, room.scores(name)


@pytest.mark.parametrize("student", ANSWERS)
def test_each_answer_gets_its_points(graded, student):
    assert graded[2][student] == ANSWERS[student][1]


@pytest.mark.parametrize("student", [*DAMAGE, "locked_import"])
def test_damage_costs_nothing(graded, student):
    assert graded[2][student] == FULL


def test_the_sources_test_is_the_one_that_runs(graded):
    assert graded[2]["rewrites_test"]["small"] == 0


def test_a_failed_hidden_test_is_not_shown(graded):
    room, name, _ = graded
    page = room.feedback("squares", name)
    assert "A hidden test failed with AssertionError" in page
    assert "three.txt" in page
    shown = (room.root / "autograded/squares" / name / f"{name}.ipynb").read_text()
    page += room.feedback("quotes_its_input", name)
    assert not any(secret in page + shown for secret in ("31337", "62674"))


def test_a_test_that_cannot_run_in_the_judge_is_no_silent_zero(room):
    hand_in = add_assignment(room, "x", {"floatgrade": {"functions": ["double"]}}, {"t": "limit"})
    hand_in("right", f"{DOUBLE}\nlimit = 3")
    assert "cannot run in the judge" in room.grade("x")["right"].problems()[0]
    assert room.totals("x") == {"right": None}


def test_nbgraders_quickstart_course_gets_stock_scores(tmp_path, template):
    stock = Classroom(tmp_path / "stock", template)
    stock.make_stock(
        'c.IncludeHeaderFooter.header = "source/header.ipynb"\n'
        'c.CourseDirectory.course_id = "course"'
    )
    shutil.copytree(GUIDE / "source/ps1", stock.root / "source/ps1")
    shutil.copy(GUIDE / "source/header.ipynb", stock.root / "source")
    for student in ("bitdiddle", "hacker"):
        shutil.copytree(GUIDE / "submitted" / student, stock.root / "submitted" / student)
    (stock.root / "submitted/hacker/ps1/problem2.ipynb").unlink()
    release(stock.course, "ps1")
    ours = Classroom(tmp_path / "ours", stock.root)
    create_course(ours.root)
    stock.nbgrader("autograde", "ps1")
    ours.nbgrader("autograde", "ps1")
    assert (ours.root / "results").exists()
    assert ours.scores("ps1") == stock.scores("ps1")
    assert 0 < ours.totals("ps1")["bitdiddle"] < ours.totals("ps1")["hacker"]
