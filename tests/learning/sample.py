"""A small chapter that stays the same while the real ones are edited."""

from pathlib import Path

from floatbook.questions import load_chapter
from tests.fixtures.books import FRONT_MATTER, cell, chapter

FOLDER = Path(__file__).parent
DATA = load_chapter(FOLDER / "00_sample.yml")
PAGE = "notebooks/00_sample"

SCAFFOLD = """\
import numpy as np
from floatbook import check

def softmax(z):
    weights = ...
    return weights / weights.sum(axis=-1, keepdims=True)

check(softmax)"""
SOLUTION = SCAFFOLD.replace("...", "np.exp(z - z.max(axis=-1, keepdims=True))")
FIRST_EXAMPLE = "import numpy as np\n\nsizes = np.float16([3, 30])"
SECOND_EXAMPLE = "sizes *= sizes\nprint(sizes)"


def shown(code):
    return cell(code, "remove-input")


SET_UP = f"""\
from pathlib import Path
import floatbook
from floatbook.questions import files
files.FOLDER = Path({str(FOLDER)!r})
floatbook.skip_test("00_sample")"""

TEXT = f"""\
{FRONT_MATTER}# Sample

{shown(SET_UP)}

## First

{shown('floatbook.widgets.BitFlipper(value=1536, hide="value", until="decode")')}

{shown('floatbook.ask("decode")')}

After the first question.

## Second

{cell(FIRST_EXAMPLE)}

{shown('floatbook.ask("square")')}

{cell(SECOND_EXAMPLE, "until-square")}

{cell("import ml_dtypes", "needs-ml_dtypes")}

{shown('floatbook.ask("set")')}

## Third

{cell(SCAFFOLD, "exercise")}

:::{{dropdown}} Worked solution
Subtract the maximum.
:::

It ends with a zebra.
"""
NEXT = chapter("Next", cell("print(1 + 1)"))
PAGES = {"book/index": "# Start\n", PAGE: TEXT, "notebooks/01_next": NEXT}
