"""Changing an example and running it, on the sample chapter."""

import pytest
from playwright.sync_api import expect

from benchmarks.network import serving
from tests.fixtures.browsing import axe_findings, new_page, press
from tests.learning import reader
from tests.learning.reader import open_example, run_example
from tests.learning.sample import FIRST_EXAMPLE, PAGE, SOLUTION

MOST_BYTES = 7_500_000
IMPORT_ALL_OF_NUMPY = """\
import importlib, statistics, xml.dom.minidom, numpy as np
for name in "ma fft polynomial testing strings char rec ctypeslib lib.recfunctions".split():
    importlib.import_module(f"numpy.{name}")
print(statistics.median([1, 5, 9]), "é".encode("cp1252")[0], np.fft.fft([1, 1])[0].real)"""


@pytest.fixture
def cells(page):
    return reader.examples(page).all()


def test_an_example_runs_after_the_cells_above_as_the_reader_left_them(page, cells):
    first, second = cells
    open_example(second)
    for _ in range(2):
        expect(run_example(second)).to_have_text("[  9. 900.]")
    open_example(first).get_by_role("textbox").fill(FIRST_EXAMPLE.replace("30", "20"))
    expect(run_example(second)).to_have_text("[  9. 400.]")
    expect(second).to_contain_text("an example that you changed")
    assert axe_findings(page) == []

    first.get_by_role("textbox").fill("sizes = (")
    run_example(second)
    expect(second).to_contain_text("NameError")
    expect(second).to_contain_text("An example above ends in an error")
    press(second, "Go to it")
    expect(first.get_by_role("textbox")).to_be_focused()
    press(first, "Put it back")
    expect(run_example(second)).to_have_text("[  9. 900.]")


def test_a_change_outlasts_a_reload_and_being_put_back(page, site):
    page.context.route("**/worker.js*", lambda route: route.abort())
    page.goto(site.url("notebooks/01_next"))
    cell = reader.examples(page)
    box, output = cell.get_by_role("textbox"), cell.locator(".cell_output")
    open_example(cell)
    expect(output).to_be_visible()
    box.fill("print(2 + 2)")
    page.reload()
    expect(box).to_have_value("print(2 + 2)")
    expect(output).to_be_hidden()
    press(cell, "Put it back")
    expect(output).to_be_visible()
    expect(box).to_be_hidden()
    page.reload()
    press(open_example(cell), "Bring my code back")
    expect(box).to_have_value("print(2 + 2)")


def test_a_cell_that_needs_the_notebook_says_why_and_offers_it(page):
    cell = page.locator(".cell", has_text="import ml_dtypes")
    expect(cell).to_contain_text("This needs ml_dtypes")
    expect(cell.get_by_role("button", name="Change it")).to_have_count(0)
    with page.expect_download() as download:
        cell.get_by_role("link", name="the notebook").click()
    assert download.value.suggested_filename == "00_sample.ipynb"


def test_python_is_downloaded_once_and_its_rare_parts_when_used(browser, site):
    with serving(site.folder) as link, new_page(browser) as page:
        page.goto(f"{link.url}notebooks/01_next.html", wait_until="networkidle")
        assert not [path for path in link.sent if "/python/" in path or "/code." in path]
        page.goto(f"{link.url}{PAGE}.html", wait_until="networkidle")
        link.sent.clear()
        expect(reader.run(reader.exercise(page, "softmax"), SOLUTION)).to_contain_text("passes")
        assert 5_000_000 < sum(link.sent.values()) <= MOST_BYTES, link.sent

        page.goto(f"{link.url}notebooks/01_next.html", wait_until="networkidle")
        link.sent.clear()
        cell = open_example(reader.examples(page))
        expect(run_example(cell)).to_have_text("2")
        assert [path for path in link.sent if "/python/" in path] == []

        printed = run_example(cell, IMPORT_ALL_OF_NUMPY).text_content()
        assert printed == "5 233 2.0\n", cell.text_content()
        sample = "print(floatbook.samples.gpt2_full_targets().shape)"
        for path, code, printed in [
            ("full_targets.npy", sample, "(3,)"),
            ("colorsys.zip", "import colorsys\nprint(colorsys.ONE_THIRD < 1)", "True"),
        ]:
            page.context.route(f"**/{path}", lambda route: route.abort())
            run_example(cell, code)
            expect(cell).to_contain_text("did not arrive. Check your connection")
            page.context.unroute_all()
            expect(run_example(cell)).to_have_text(printed)
