"""A marker's page, opened from disk in Chromium."""

import base64
import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from floatgrade.marking.importing import import_marks
from floatgrade.marking.pages import page_path
from floatgrade.marking.sharing import write_pages
from tests.fixtures.browsing import PHONE, axe_findings, press, sideways_scroll, visiting
from tests.grading.classroom import cell
from tests.marking.desk import Marker, edit_source, hand_in, in_nbgrader, written_scores

SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def address(room, marker="marker-1"):
    return page_path(room.course, "softmax", marker).as_uri()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def find(page, words):
    keys(page, *["ArrowLeft"] * 5)
    for _ in range(5):
        if words in " ".join(page.locator("#answer").inner_text().split()):
            return
        keys(page, "ArrowRight")
    raise AssertionError(words)


def saved(page, folder):
    with page.expect_download() as download:
        keys(page, "s")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_two_markers_mark_a_class_by_keys_and_commands(graded, browser, tmp_path):
    said = graded.floatgrade("mark", "softmax", "--markers", "2").stdout
    assert "4 answers to mark, or 3 with identical ones taken together" in said
    ticks = {"factor": "a4", "It cancels": "1", "always": "0"}
    files = []
    for marker in ("marker-1", "marker-2"):
        with visiting(browser, address(graded, marker)) as visit:
            page = visit.page
            while "Every answer has a mark" not in page.locator("#message").inner_text():
                text = " ".join(page.locator("#answer").inner_text().split())
                keys(page, *next(ticks[words] for words in ticks if words in text), "Enter")
            files.append(saved(page, tmp_path))
            assert (visit.requests, visit.errors) == ([page.url], [])
    said = graded.floatgrade("import", *files).stdout
    assert "Marks on softmax by marker-2" in said
    expected = {"thorough": 3, "brief": 1, "brief_too": 1, "mistaken": 0, "silent": 0}
    assert written_scores(graded) == expected


def test_nothing_is_lost_by_a_reload_a_new_page_or_another_browser(graded, browser, tmp_path):
    write_pages(graded.course, "softmax")
    with visiting(browser, address(graded)) as visit:
        page = visit.page
        keys(page, "Enter", "2", "2", "Enter")  # neither a skip nor a slip gives a 0
        expect(page.locator("#progress-text")).to_contain_text("0 of 3")
        find(page, "It cancels")
        page.locator("#items button").first.click()
        keys(page, "c")
        page.keyboard.type("Say 1 more, as 2 asks.")
        page.reload()
        expect(page.locator("#count")).to_contain_text("2 students")
        expect(page.locator("#comment")).to_have_value("Say 1 more, as 2 asks.")
        find(page, "always")
        keys(page, "q")
        page.fill("#score", "9")
        expect(page.locator("#message")).to_contain_text("from 0 to 4")
        page.fill("#score", "0,5")
        keys(page, "Enter")
        edit_source(graded, "out of the fraction.", "out of it. (2 points)")
        write_pages(graded.course, "softmax")
        page.reload()
        find(page, "It cancels")
        expect(page.locator("#score")).to_have_value("2")
        half = saved(page, tmp_path)
    import_marks(graded.course, half)
    with visiting(browser, address(graded)) as visit:
        visit.page.set_input_files("#file", half)
        expect(visit.page.locator("#progress-text")).to_contain_text("2 of 3")
        find(visit.page, "It cancels")
        keys(visit.page, "2")
        receipt = import_marks(graded.course, saved(visit.page, tmp_path))
    assert (receipt.revised, receipt.disagreements, receipt.unmarked) == (2, [], 1)
    assert in_nbgrader(graded, "brief") == (3, "Say 1 more, as 2 asks.")
    assert in_nbgrader(graded, "mistaken") == (0.5, "Say 1 more, as 2 asks.")


def test_a_disagreement_is_settled_on_its_page(graded, browser, tmp_path):
    write_pages(graded.course, "softmax", ["a", "b"], overlap=3)
    Marker(graded, "a").tick("factor", 1).send()
    Marker(graded, "b").tick("factor", 1, 2, comment="Good.").send()
    with visiting(browser, address(graded, "disagreements")) as visit:
        press(visit.page.locator("#earlier p", has_text="b: 2 (ticked 1, 2)"), "Use")
        assert import_marks(graded.course, saved(visit.page, tmp_path)).disagreements == []
    assert in_nbgrader(graded, "thorough") == (2, "Good.")


def test_without_a_rubric_the_digits_type_a_score(graded, browser, tmp_path):
    edit_source(graded, "Marking guide", "Notes")
    (note,) = write_pages(graded.course, "softmax").notes
    assert "no marking guide" in note
    with visiting(browser, address(graded)) as visit:
        keys(visit.page, *"2.5", "Enter", "0", "Enter", "a")
        marks = json.loads(saved(visit.page, tmp_path).read_bytes())["marks"]
    assert [mark["score"] for mark in marks] == [2.5, 0, 4]


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}])
def test_an_answer_is_typeset_and_anonymous_and_nothing_in_it_runs(room, browser, options):
    Image.new("RGB", (900, 30)).save(picture := io.BytesIO(), "JPEG")
    text = (
        rf"By s1234567. **Since** $\frac{{e^{{z-c}}}}{{\sum_j e^{{z_j}}}} \text{{{SCRIPT}}}$ "
        f"{SCRIPT}\n\n[here](javascript:alert(1)) ![](/pixel.png) ![plot](attachment:a.jpg) "
        r"$\href{javascript:alert(1)}{x}$ $" + r"\sqrt{" * 280 + "x" + "}" * 280 + "$"
    )
    attachments = {"a.jpg": {"image/jpeg": base64.b64encode(picture.getvalue()).decode()}}
    notebook = room.notebook()
    cell(notebook, "explain_shift").update(source=text, attachments=attachments)
    below = {"cell_type": "markdown", "metadata": {}, "source": "And the mean fails on [0, 200]."}
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, "explain_shift")) + 1, below)
    room.hand_in("s1234567", notebook)
    hand_in(room, "silent", None)
    room.grade()
    write_pages(room.course, "softmax")
    with visiting(browser, address(room), **options) as visit:
        page, answer = visit.page, visit.page.locator("#answer")
        assert "s1234567" not in page.content()
        expect(answer).to_contain_text(SCRIPT)
        expect(answer).to_contain_text("And the mean fails")
        expect(page.locator("#model")).to_contain_text("Taking c from every score")
        assert answer.locator("strong, mfrac").count() == 2
        assert answer.locator("script, [href]").count() == 0
        assert answer.locator("img").evaluate("picture => picture.naturalWidth") == 900
        assert page.evaluate("window.ran") is None
        assert (visit.requests, visit.errors) == ([page.url], [])
        assert sideways_scroll(page) == 0
        keys(page, "1")
        assert axe_findings(page) == []
