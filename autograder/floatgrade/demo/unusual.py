"""Sample students whose honest work on `softmax` is written in unusual ways or places."""

import io
import zipfile
from collections.abc import Callable, Iterator

from floatgrade.demo.samples import File, Notebook, as_file, code_cell, grade_id

_BODY = """\
    wide = z.astype({dtype})
    odds = np.exp(wide - wide.max(axis={axis}, keepdims=True))
    return (odds / odds.sum(axis={axis}, keepdims=True)).astype(z.dtype)"""
_HEADER = "def softmax(z):\n"
# Each student's cells, in place of the answer.
_STYLES = {
    "right_fills_a_table": [
        "BITS = 1\nAXES = np.zeros(2**BITS, int)\nview = AXES[1:]\nview.fill(-1)",
        _HEADER + _BODY.format(dtype="float", axis="AXES[BITS]"),
    ],
    "right_dispatches": [
        "from functools import singledispatch\n\n@singledispatch\ndef softmax(z):\n"
        "    raise TypeError\n\n@softmax.register\ndef _(z: np.ndarray):\n"
        + _BODY.format(dtype="float", axis=-1)
    ],
    "right_sets_an_attribute": [
        _HEADER + _BODY.format(dtype="float if softmax.wide else z.dtype", axis=-1),
        "softmax.wide = True",
    ],
    "right_then_spoilt": [_HEADER + _BODY.format(dtype="float", axis=-1), "softmax = np.exp"],
}
_FILE = "softmax.ipynb"

Work = Callable[[str, str | None], Notebook]  # a student's notebook, with a sample's answers


def unusual_work(work: Work) -> Iterator[File]:
    """Each student's name, with the name and content of a file that they hand in."""
    for student, texts in _STYLES.items():
        cells = (notebook := work(student, "right"))["cells"]
        place = _place(notebook, "softmax")
        answer, cells[place : place + 1] = cells[place], map(code_cell, texts)
        own = next(cell for cell in cells[place:] if _HEADER in cell["source"])
        own.update(metadata=answer["metadata"])
        yield student, _FILE, as_file(notebook)

    notebook, text = _without_written_answer(work(student := "right_written_at_the_end", "right"))
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": text})
    yield student, _FILE, as_file(notebook)

    notebook, text = _without_written_answer(work(student := "right_written_in_a_file", "right"))
    yield student, _FILE, as_file(notebook)
    yield student, "answer.txt", text.encode()

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr(f"homework/{_FILE}", as_file(work(student := "right_in_a_zip", "right")))
    yield student, _FILE, as_file(work(student, None))
    yield student, "homework.zip", archive.getvalue()

    yield "blank_beside_a_script", _FILE, as_file(work("blank_beside_a_script", None))
    yield "blank_beside_a_script", "softmax.py", _STYLES["right_then_spoilt"][0].encode()


def _place(notebook: Notebook, name: str) -> int:
    return list(map(grade_id, notebook["cells"])).index(name)


def _without_written_answer(notebook: Notebook) -> tuple[Notebook, str]:
    cell = notebook["cells"][_place(notebook, "explain_shift")]
    text, cell["source"] = cell["source"], "YOUR ANSWER HERE"
    return notebook, text
