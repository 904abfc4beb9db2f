"""Work outside its cell is graded, offered for marking or flagged. A real blank is left alone."""

import io
import json
import zipfile

import pytest

from floatgrade.demo.samples import code_cell
from tests.grading.classroom import RIGHT, cell
from tests.grading.jupyter import Assignment, answer, check, hidden, locked, points, solved

SHORT = "The common factor cancels."
LONG = (
    "Taking the same number from every score multiplies the top and the bottom\n"
    "by the same factor, which cancels, and no exponent is positive after that."
)


def prose(text):
    return code_cell(text) | {"cell_type": "markdown"}


def comment(text):
    return "\n".join(f"# {line}" for line in text.split("\n"))


def under_function(extra):
    return lambda book: book["cells"].insert(book["cells"].index(cell(book, "softmax")) + 1, extra)


def in_function(text):
    return lambda book: cell(book, "softmax").update(source=f"{RIGHT}\n{text}")


def between_questions(book):
    question = cell(book, "about_explanation")
    question["source"] = question["source"].replace("\n2. ", f"\n{SHORT}\n2. ")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return stream.getvalue()


OFFERED = {
    "at_the_end": lambda book: book["cells"].append(prose(SHORT)),
    "at_the_top": lambda book: book["cells"].insert(0, prose(SHORT)),
    "under_the_function": under_function(prose(SHORT)),
    "between_the_questions": between_questions,
    "in_a_comment": in_function(comment(LONG)),
    "in_a_short_comment": in_function(comment(f"Answer: {SHORT}")),
    "in_a_string": in_function(f'"""{LONG}"""'),
    "in_a_cell_of_comments": under_function(code_cell(comment(f"{SHORT} So nothing changes."))),
    "typed_as_code": lambda book: book["cells"].append(code_cell(SHORT)),
}
BLANK = {
    "nothing": bool,
    "remarks": in_function("# Subtract the largest score, so that exp cannot overflow.\nk = 1"),
    "heading": under_function(prose("## Some tests of my own")),
    "scratch": under_function(code_cell("# try it\nprint('the result is', softmax(np.ones(3)))")),
    "old_code": under_function(code_cell(comment(f"{RIGHT}\n{RIGHT}"))),
    "empty_cells": lambda book: book["cells"].extend([prose(""), code_cell("")]),
}
DOCUMENTS = ("answers.pdf", "My answer.docx", "scan.JPG", "notes/answer.txt")
HARMLESS = {"README.md": b"How to start.", "data.csv": b"1,2", "helpers.py": b"K = 1", "a.txt": b""}


@pytest.fixture(scope="module")
def graded(shared_room):
    room = shared_room
    room.configure("c.FloatGrade.limits = dict(submission_mb=1, files=20)")
    for student, change in (OFFERED | BLANK).items():
        change(book := room.notebook())
        room.hand_in(student, book)
    for number, name in enumerate(DOCUMENTS):
        room.hand_in(f"document_{number}", room.notebook(after=[f"# See {name}."]))
        room.hand_in(f"document_{number}", b"%PDF", name)
    saves = room.notebook(after=["open('out.txt', 'w').close()"])
    for name, content in {"softmax.ipynb": saves, "out.txt": b"1", **HARMLESS}.items():
        room.hand_in("harmless_files", content, name)
    helped = room.notebook("from mine import softmax")
    module = f"import numpy as np\n{RIGHT}"
    beside = {
        "script": ("work.py", RIGHT.encode()),
        "zipped_script": ("work.zip", zipped({"softmax.py": RIGHT})),
        "zipped": (
            "Work.ZIP",
            zipped({"a/softmax.ipynb": helped, "a/mine.py": module, "../x": ""}),
        ),
        "zip_too_big": ("work.zip", zipped({"softmax.ipynb": " " * 2_000_000})),
        "zip_too_many": ("work.zip", zipped(dict.fromkeys(map(str, range(30)), "x"))),
        "zip_damaged": ("work.zip", zipped({"softmax.ipynb": helped})[:-30]),
    }
    for student, (name, content) in beside.items():
        room.hand_in(student, room.notebook(None))
        room.hand_in(student, content, name)
    room.hand_in("zip_alone", zipped({"softmax.ipynb": room.notebook()}), "softmax.zip")
    room.grade()
    return room, room.scores()


@pytest.mark.parametrize("student", OFFERED)
def test_a_written_answer_in_another_cell_is_offered_for_marking(graded, student):
    room, scores = graded
    assert scores[student]["explain_shift"] is None
    offered = [each.text for each in room.result(student).cells if "explain_shift" in each.answers]
    assert len(offered) == 1
    assert "cancels" in offered[0]


@pytest.mark.parametrize("student", [*BLANK, "harmless_files"])
def test_a_real_blank_needs_no_attention(graded, student):
    room, scores = graded
    assert scores[student]["explain_shift"] == 0
    assert room.result(student).status == "graded"


@pytest.mark.parametrize(
    ("student", "place"),
    [
        *((f"document_{number}", name) for number, name in enumerate(DOCUMENTS)),
        ("script", "work.py"),
        ("zipped_script", "work.zip/softmax.py"),
        ("zip_too_big", "work.zip was not opened: it would pass the limit of 1 MB"),
        ("zip_too_many", "limit of 20 files"),
        ("zip_damaged", "work.zip was not opened"),
    ],
)
def test_work_in_another_file_is_flagged_with_its_name(graded, student, place):
    room, scores = graded
    assert place in room.result(student).flags[0]
    assert scores[student]["explain_shift"] is None


@pytest.mark.parametrize("student", ["zipped", "zip_alone"])
def test_a_notebook_in_a_students_own_zip_is_graded(graded, student):
    result = graded[0].result(student)
    assert (sum(points(result).values()), result.status) == (16, "graded")


@pytest.mark.parametrize("functions", [[], ["triple"]], ids=["plain", "named"])
def test_every_picture_of_a_hand_marked_cell_is_kept_and_none_quotes_a_test(room, functions):
    room.configure("c.FloatGrade.limits = dict(scratch_seconds=0.01)")
    cells = [
        locked("import matplotlib.pyplot as plt"),
        answer(solved("def triple(x):", "return 3 * x")),
        check(hidden("assert triple(41) == 123")),
        answer("### BEGIN SOLUTION\nplt.plot([1])\n### END SOLUTION", "plot", points=2),
    ]
    assignment = Assignment(room, "plots", cells, functions)
    draws = (
        "%config InlineBackend.figure_format = 'svg'\n"
        "plt.plot([1]); plt.show(); plt.close()\nplt.plot([2]); plt.savefig('o.png'); plt.show()\n"
        "from IPython.display import Image\nImage('o.png')"
    )
    spy = "seen = []\ndef triple(x):\n    seen.append(x)\n    return 3 * x"
    assignment.hand_in("draws", assignment.notebook({"plot": draws}))
    quotes = "plt.plot([1])\nif seen: plt.show(); plt.plot(seen)"
    assignment.hand_in("quotes", assignment.notebook({"answer": spy, "plot": quotes}))
    results = assignment.grade()
    for student, count in (("draws", 3), ("quotes", 1)):
        outputs = next(each.outputs for each in results[student].cells if each.id == "plot")
        assert sum(output.is_picture for output in outputs) == count
    assert points(results["quotes"]) == {"test": 1}
