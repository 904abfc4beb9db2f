"""A marker's page, opened from disk in Chromium."""

import base64
import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from floatgrade.demo.sample_class import create_demo
from floatgrade.demo.samples import code_cell
from floatgrade.grading.grades import read_grades
from floatgrade.marking.importing import import_marks
from floatgrade.marking.pages import page_path
from floatgrade.marking.rendering import prose_html
from floatgrade.marking.sharing import write_pages
from tests.fixtures.browsing import PHONE, axe_findings, press, sideways_scroll, visiting
from tests.grading.classroom import Classroom, cell
from tests.marking.desk import Marker, edit_source, hand_in, in_nbgrader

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


def test_two_markers_files_give_the_sample_class_its_final_grades(browser, tmp_path):
    room = Classroom(create_demo(tmp_path / "demo").root)
    room.grade()
    before = read_grades(room.course, "softmax").scored
    waiting = [student for student, grade in before.items() if grade.unmarked]
    assert len(waiting) > 5
    said = room.floatgrade("mark", "softmax", "--markers", "2").stdout
    assert "identical ones" in said
    in_files = [student for student in waiting if f" {student}'s explain_shift is not in" in said]

    def deserved(text):
        return len(text.split()) % 5

    files = []
    for marker in ("marker-1", "marker-2"):
        with visiting(browser, address(room, marker)) as visit:
            page = visit.page
            while "Every answer has a mark" not in page.locator("#message").inner_text():
                points = deserved(page.locator("#typed-text").text_content())
                keys(page, *("0", "3", "14", "a2", "a")[points], "Enter")
            files.append(saved(page, tmp_path))
            assert (visit.requests, visit.errors) == ([page.url], [])
    said = room.floatgrade("import", *files).stdout
    assert f"Still to mark: {len(in_files)}." in said.splitlines()[-1]
    after = read_grades(room.course, "softmax").scored
    assert [student for student, grade in after.items() if not grade.complete] == in_files
    assert all("may be work in" in after[student].reason for student in in_files)
    for student in set(waiting) - set(in_files):
        text = next(each.text for each in room.result(student).cells if each.id == "explain_shift")
        assert after[student].earned == before[student].earned + deserved(text)
        assert in_nbgrader(room, student)[0] == deserved(text)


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


def test_what_students_type_is_not_garbled():
    html = prose_html(r"From 2**-14 to 2**-15, 2*3*4, **e**<sup>0</sup>, `<sup>`, \(x\) <b id=x>")
    assert html == (
        "<p>From 2**-14 to 2**-15, 2*3*4, <strong>e</strong><sup>0</sup>, "
        "<code>&lt;sup&gt;</code>, <math><mi>x</mi></math> &lt;b id=x&gt;</p>\n"
    )


def test_code_with_its_picture_and_a_task_are_marked_a_question_at_a_time(room, browser, tmp_path):
    def graded_cell(kind, name, source, **roles):
        roles = {"grade": False, "solution": False, "locked": False, "task": False} | roles
        nbgrader = {"grade_id": name, "points": 2, "schema_version": 3, **roles}
        blank = code_cell(source) if kind == "code" else {"cell_type": kind, "source": source}
        return blank | {"id": name, "metadata": {"nbgrader": nbgrader}}

    solution = "### BEGIN SOLUTION\nshow(1)\n# Marking guide\n# - Has axes.\n### END SOLUTION"
    scheme = "Be tidy.\nBEGIN MARK SCHEME\nMarking guide\n- Untidy. (-0.5 points)\nEND MARK SCHEME"
    path = room.root / "source/softmax/softmax.ipynb"
    source = json.loads(path.read_bytes())
    source["cells"] += [
        graded_cell("code", "plot", solution, grade=True, solution=True),
        graded_cell("markdown", "style", scheme, task=True, locked=True),
    ]
    path.write_text(json.dumps(source))
    notebook = room.notebook()
    drawing = "import PIL.Image\nPIL.Image.new('RGB', (40, 30))"
    notebook["cells"].append(graded_cell("code", "plot", drawing, grade=True, solution=True))
    room.hand_in("draws", notebook)
    room.grade()
    write_pages(room.course, "softmax")
    with visiting(browser, address(room)) as visit:
        page = visit.page
        page.select_option("#questions", "plot")
        expect(page.locator("#model")).to_have_text("show(1)")
        assert page.locator("#answer img").evaluate("picture => picture.naturalWidth") == 40
        keys(page, "1")
        page.select_option("#questions", "Style")
        expect(page.locator("#answer")).to_contain_text("def softmax")
        keys(page, "1")
        import_marks(room.course, saved(page, tmp_path))
    (standing,) = read_grades(room.course, "softmax").students["draws"].standings.values()
    assert (standing.scores["plot"], standing.scores["style"]) == (2, 1.5)
