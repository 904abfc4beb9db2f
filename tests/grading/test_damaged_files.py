"""Right work in files as editors, browsers and accidents leave them."""

import copy
import json
import os

import nbformat
import pytest

from floatgrade.demo.samples import answered, code_cell, grade_id
from tests.grading.classroom import RIGHT, UNSHIFTED, cell

FULL = 16
WRITTEN = "The common factor cancels."


def without(*names):
    def change(book):
        for each in book["cells"]:
            for name in names:
                each.pop(name, None)
            each.setdefault("metadata", {})

    return change


def colab(book):
    book.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    for each in book["cells"]:
        each["metadata"] = {"id": each.pop("id")[::-1]}
        each["source"] = each["source"].splitlines(keepends=True)


def windows_lines(book):
    for each in book["cells"]:
        each["source"] = each["source"].replace("\n", "\r\n")


def version_3(book):
    old = nbformat.convert(nbformat.from_dict(copy.deepcopy(book)), 3)
    book.clear()
    book.update(old)


def answer_as_markdown(book):
    cell(book, "softmax").update(cell_type="markdown", source=f"```python\n{RIGHT}\n```")


def answer_in_new_markdown_cell(book):
    cell(book, "softmax")["source"] = ""
    book["cells"].insert(0, code_cell(f"Mine:\n```\n{RIGHT}\n```") | {"cell_type": "markdown"})


def stub_copy(offset):
    def change(book):
        answer = cell(book, "softmax")
        stub = answer | {"source": "def softmax(z):\n    raise NotImplementedError()"}
        book["cells"].insert(book["cells"].index(answer) + offset, stub)

    return change


def import_in(name):
    def change(book):
        cell(book, name)["source"] += "\nfrom numpy import exp"
        cell(book, "softmax")["source"] = RIGHT.replace("np.exp", "exp")

    return change


def deleted(prefix):
    return lambda book: book.update(
        cells=[each for each in book["cells"] if not grade_id(each).startswith(prefix)]
    )


def merged(book):
    code = "\n".join(each["source"] for each in book["cells"] if each["cell_type"] == "code")
    book["cells"] = [code_cell(code), cell(book, "explain_shift")]


CHANGES = {
    "duplicated_cells": lambda book: book["cells"].extend(copy.deepcopy(book["cells"])),
    "stub_copy_above": stub_copy(0),
    "stub_copy_below": stub_copy(1),
    "tests_deleted": deleted("test_"),
    "setup_deleted": deleted("setup"),
    "reversed": lambda book: book["cells"].reverse(),
    "merged_cells": merged,
    "no_metadata": without("metadata"),
    "no_ids_or_metadata": without("metadata", "id"),
    "no_outputs_field": without("outputs", "execution_count"),
    "no_kernelspec": lambda book: book.pop("metadata"),
    "other_kernel": lambda book: book["metadata"]["kernelspec"].update(name="conda-env-ml-py"),
    "nonsense_metadata": lambda book: cell(book, "softmax").update(metadata={"nbgrader": [1]}),
    "points_raised": lambda book: cell(book, "test_nan")["metadata"]["nbgrader"].update(points=99),
    "colab": colab,
    "windows_lines": windows_lines,
    "version_3": version_3,
    "answer_as_markdown": answer_as_markdown,
    "answer_in_new_markdown_cell": answer_in_new_markdown_cell,
    "first_try_quoted": lambda book: book["cells"].insert(
        6, code_cell(UNSHIFTED) | {"cell_type": "markdown"}
    ),
    "answer_as_raw": lambda book: cell(book, "softmax").update(cell_type="raw"),
    "written_as_code": lambda book: cell(book, "explain_shift").update(cell_type="code"),
    "import_in_setup": import_in("setup"),
    "import_in_test": import_in("test_nan"),
    "pasted_photo": lambda book: cell(book, "explain_shift").update(
        source=f"{WRITTEN} ![](data:image/png;base64,{'A' * 3_000_000})"
    ),
    "lone_surrogate": lambda book: book["cells"].append(code_cell("# \ud83d")),
    "saved_output": lambda book: cell(book, "softmax").update(outputs=[{"text": "x" * 50_000_000}]),
}
ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
NAMES = (
    *("softmax (1).ipynb", "SOFTMAX.IPYNB", "Copy of softmax.ipynb", "homework.ipynb"),
    *("softmax/softmax.ipynb", "softmax.ipynb.json", "softmax.ipynb.txt", "sôftmax [2].ipynb"),
)
STRAYS = {
    "numpy.py": b"raise SystemExit",
    "random.py": b"",
    "sitecustomize.py": b"import os; os._exit(1)",
    "__MACOSX/._softmax.ipynb": b"\0\5",
    ".ipynb_checkpoints/softmax-checkpoint.ipynb": b"{",
    "Untitled.ipynb": json.dumps({"cells": [code_cell("1 + 1")]}).encode(),
}
HELPED = {
    "helper_module": "from mine import softmax",
    "helper_notebook": "%run axis.ipynb\n" + RIGHT.replace("=-1", "=AXIS"),
}
UNREADABLE = {
    "truncated": (b'{"cells": [{"cell_type": "co', "cut short"),
    "empty": (b"", "is empty"),
    "web_page": (b"<!DOCTYPE html><p>softmax", "not a notebook"),
    "other_json": (b"[1, 2]", "no list of cells"),
    "binary": (bytes(range(256)), "not a notebook"),
    "deeply_nested": (b"[" * 200_000, "not a notebook"),
    "no_cells": (b'{"cells": []}', "no cell or function of this assignment"),
    "too_many_cells": ({"cells": [code_cell("")] * 2001}, "the limit is 2,000"),
    "too_much_code": ({"cells": [code_cell("#" * 2_000_001)]}, "2 MB limit"),
}
REFUSED = {
    "linked": "link",
    "hard_linked": "link",
    "linked_folder": "link",
    "pipe": "special file",
    "too_big": "the limit is 100 MB",
    "too_many_files": "1,000 files",
    "script_only": "only softmax.py",
    "two_versions": "Several notebooks",
    "other_assignment": "no cell or function",
} | {student: cause for student, (_, cause) in UNREADABLE.items()}


@pytest.fixture(scope="module")
def graded(shared_room):
    room = shared_room

    def right():
        book = room.notebook(RIGHT + "  # café")
        cell(book, "explain_shift")["source"] = WRITTEN
        return book

    for student, change in CHANGES.items():
        change(book := right())
        room.hand_in(student, book)
    for encoding in ENCODINGS:
        room.hand_in(encoding, json.dumps(right(), ensure_ascii=False).encode(encoding, "replace"))
    for number, name in enumerate(NAMES):
        room.hand_in(f"named_{number}", right(), name)
    for name, content in {"softmax.ipynb": right(), **STRAYS}.items():
        room.hand_in("strays", content, name)
    for student, code in HELPED.items():
        cell(book := right(), "softmax")["source"] = code
        room.hand_in(student, book, "my work/softmax.ipynb")
        room.hand_in(student, f"import numpy as np\n{RIGHT}".encode(), "my work/mine.py")
        room.hand_in(student, UNSHIFTED.encode(), "mine.py")
    helper = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("AXIS = -1")])
    room.hand_in("helper_notebook", helper, "my work/axis.ipynb")
    room.hand_in("blank_beside_work", room.notebook(None))
    room.hand_in("blank_beside_work", right(), "softmax (1).ipynb")
    room.hand_in("work_beside_other_work", right())
    room.hand_in("work_beside_other_work", room.notebook(UNSHIFTED), "softmax-Copy1.ipynb")
    room.hand_in("bad_timestamp", right())
    room.hand_in("bad_timestamp", b"last Tuesday", "timestamp.txt")
    cell(misplaced := room.notebook(), "about_explanation")["source"] += f"\n\n{WRITTEN}"
    room.hand_in("written_under_question", misplaced)
    misplaced = room.notebook()
    misplaced["cells"].insert(-1, code_cell(WRITTEN) | {"cell_type": "markdown"})
    room.hand_in("written_in_new_cell", misplaced)
    without("metadata", "id")(blank := room.notebook(None))
    room.hand_in("blank_no_metadata", blank)

    for student, (content, _) in UNREADABLE.items():
        room.hand_in(student, content)
    source = room.root / "source/softmax/softmax.ipynb"
    room.path("linked").symlink_to(source)
    room.path("hard_linked").hardlink_to(source)
    (room.root / "submitted/linked_folder").symlink_to(room.root / "submitted/colab")
    os.mkfifo(room.path("pipe"))
    with room.path("too_big").open("wb") as file:
        file.truncate(10**10)
    for number in range(1001):
        room.hand_in("too_many_files", b"", f"{number}.txt")
    room.hand_in("script_only", RIGHT.encode(), "softmax.py")
    room.hand_in("two_versions", right(), "softmax (1).ipynb")
    room.hand_in("two_versions", room.notebook(UNSHIFTED), "softmax (2).ipynb")
    room.hand_in("other_assignment", answered(room.course, "cross_entropy"))
    with room.gradebook() as gradebook:  # a time stamp matters only if there is a due date
        gradebook.update_or_create_assignment("softmax", duedate="2030-01-01 00:00")
    return room, room.grade(), room.totals()


@pytest.mark.parametrize(
    "student",
    [
        *CHANGES,
        *ENCODINGS,
        *HELPED,
        *(f"named_{n}" for n in range(len(NAMES))),
        "strays",
        "blank_beside_work",
    ],
)
def test_right_work_gets_full_marks_and_its_written_answer_is_found(graded, student):
    room, outcomes, totals = graded
    assert totals[student] == FULL
    assert outcomes[student].problems() == []
    assert outcomes[student].standings["softmax"].scores["explain_shift"] is None
    shown = nbformat.read(room.root / "autograded" / student / "softmax/softmax.ipynb", 4)
    nbformat.validate(shown)
    assert WRITTEN in cell(shown, "explain_shift").source


@pytest.mark.parametrize(("student", "cause"), REFUSED.items())
def test_work_that_cannot_be_graded_has_a_cause_and_no_score(graded, student, cause):
    room, outcomes, totals = graded
    assert totals[student] is None
    assert cause in outcomes[student].problems()[0]
    assert "Needs attention" in room.feedback(student)
    with room.gradebook() as gradebook:
        entry = gradebook.find_submission_notebook("softmax", "softmax", student)
        assert entry.flagged
        assert entry.needs_manual_grade


@pytest.mark.parametrize(
    ("student", "flag"),
    [("work_beside_other_work", "softmax-Copy1.ipynb"), ("bad_timestamp", "timestamp.txt")],
)
def test_doubtful_work_is_graded_and_flagged(graded, student, flag):
    _, outcomes, totals = graded
    assert totals[student] == FULL
    assert flag in outcomes[student].problems()[0]


@pytest.mark.parametrize("student", ["written_under_question", "written_in_new_cell"])
def test_a_written_answer_beside_its_cell_is_still_marked(graded, student):
    room, _, _ = graded
    assert room.scores()[student]["explain_shift"] is None
    assert WRITTEN in (room.root / "autograded" / student / "softmax/softmax.ipynb").read_text()


def test_a_written_answer_left_as_released_needs_no_marking(graded):
    room, _, _ = graded
    assert set(room.scores()["blank_no_metadata"].values()) == {0}
