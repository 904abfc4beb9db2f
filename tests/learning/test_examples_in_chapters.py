"""Every example of the real book, run in the page and compared with what the book prints."""

import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.browsing import new_page, press
from tests.learning import reader
from tests.learning.chapters import CHAPTERS

# The book prints warnings last, and the page prints each when it comes.
PRINTED = """cell => [".stderr", ":not(.stderr)"]
    .flatMap((kind) => [...cell.querySelectorAll(`.cell_output > .output${kind}`)])
    .map((output) => output.textContent).join("\\n")"""
# The numbers that may differ between processors, and by what share. The rest must be the same.
LAST_BIT_OF_EXP = (r"(\d\.\d{7,})", 2**-22)
WHOLE_TRAINING_RUN = (r"(\d[\d.]*)", 0.1)


def assert_same(got, printed, numbers, share):
    ours, theirs = (re.split(numbers, " ".join(words)) for words in (got, printed))
    assert [part.strip() for part in ours[::2]] == [part.strip() for part in theirs[::2]]
    assert [*map(float, ours[1::2])] == pytest.approx([*map(float, theirs[1::2])], rel=share)


def run(cell):
    """The words that a run shows, and its error."""
    reader.run_example(cell)
    shown = cell.locator(".fb-printed, .fb-run-value, .fb-run-error").all_text_contents()
    return " ".join(shown).split()


@pytest.mark.parametrize("name", ["book/primer", *(f"notebooks/{each}" for each in CHAPTERS)])
def test_each_example_prints_what_the_book_does_and_one_is_changed(browser, book, name):
    if not (book.folder / f"{name}.html").exists():
        pytest.skip("the page was left out")
    with new_page(browser) as page:
        page.goto(book.url(name))
        cells = reader.examples(page).all()
        for cell in cells:
            trains = "tag_slow" in cell.get_attribute("class")
            leeway = WHOLE_TRAINING_RUN if trains else LAST_BIT_OF_EXP
            assert_same(run(reader.open_example(cell)), cell.evaluate(PRINTED).split(), *leeway)

        box = cells[0].get_by_role("textbox")
        box.fill(f"{box.input_value()}\nprint(6 * 7)")
        assert run(cells[0])[-1] == "42"
        press(cells[0], "Put it back")
        expect(box).to_be_hidden()

        for cell in page.locator(".cell[class*=tag_needs-]").all():
            expect(cell).to_contain_text(re.compile("This needs ml_dtypes.*in the notebook"))
        assert page.locator(".cell[class*=tag_needs-]").count() <= 1
