"""Formgrader and the feedback page, in Chromium."""

import contextlib

import pytest
from playwright.sync_api import expect

from floatgrade.cli import main
from floatgrade.demo.samples import code_cell
from tests.grading.classroom import UNSHIFTED, cell
from tests.grading.instructor import jupyter_server

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
WRITTEN = f"Since a < b:\n\n</pre>{SCRIPT}\n\n[here](javascript:alert(1)) $x$ ![](/pixel.png)"
PATIENCE = 180_000


@pytest.fixture(scope="module")
def room(shared_room):
    source = shared_room.root / "source/softmax/softmax.ipynb"
    notebook = shared_room.notebook(
        UNSHIFTED.replace("\n", f"\n    assert z.ndim < 3, {SCRIPT!r}\n", 1),
        end=[
            "from IPython.display import HTML, Javascript",
            f"display(HTML({SCRIPT!r}), Javascript('window.ran = 1'))",
            f"print({SCRIPT!r}); raise ValueError({SCRIPT!r})",
            f"open({str(source)!r}).read()",
        ],
    )
    cell(notebook, "explain_shift")["source"] = WRITTEN
    notebook["cells"] += [code_cell(SCRIPT) | {"cell_type": kind} for kind in ("markdown", "raw")]
    shared_room.hand_in("scripts", notebook, "softmax <img src=x onerror='window.ran=1'>.ipynb")
    return shared_room


@pytest.fixture(scope="module")
def formgrader(room, browser, tmp_path_factory):
    """A page that is signed in to a Jupyter server in the course, and Formgrader's address."""
    with jupyter_server(room.root, tmp_path_factory.mktemp("jupyter"), lab=True) as (
        address,
        token,
    ):
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: not url.startswith((address, "blob:")), lambda route: route.abort())
        page.goto(f"{address}api/status?token={token}")
        page.goto(f"{address}formgrader/?token={token}")
        yield page, f"{address}formgrader"
        page.close()


def test_an_instructor_grades_marks_and_writes_feedback(room, formgrader, browser):
    page, address = formgrader
    page.goto(f"{address}/manage_submissions/softmax")
    page.locator("td.autograde a").click()
    expect(page.locator("#success-modal")).to_be_visible(timeout=PATIENCE)
    by_button = room.scores()
    assert not room.grade()["scripts"].graded_now
    room.grade(force=True)
    assert room.scores() == by_button
    assert 0 < room.totals()["scripts"] < 16

    with room.gradebook() as gradebook:
        entry = gradebook.find_submission_notebook("softmax", "softmax", "scripts").id
    page.goto(f"{address}/submissions/{entry}/", wait_until="networkidle")
    notebook = page.locator("#notebook").first
    expect(notebook).to_contain_text(f"</pre>{SCRIPT}")
    expect(notebook).to_contain_text("PermissionError")
    assert notebook.locator("script:not([type^='math/tex']), img, a[href^=javascript]").count() == 0
    assert page.evaluate("window.ran") is None
    for field, text in (("#explain_shift", "2.5"), ("#explain_shift-comment", "Good start.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()

    page.goto(f"{address}/manage_submissions/softmax")
    page.locator("td.generate-feedback a").click()
    expect(page.locator("#success-modal")).to_be_visible(timeout=PATIENCE)

    reader = browser.new_page(viewport={"width": 360, "height": 700})
    requests = []
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto((room.root / "feedback/scripts/softmax/softmax.html").as_uri())
    expect(reader.locator("#explain_shift")).to_contain_text("2.5 / 4")
    expect(reader.locator("#explain_shift")).to_contain_text("Good start.")
    expect(reader.locator("#test_shapes")).to_contain_text(SCRIPT)
    assert reader.locator("script, img").count() == 0
    assert reader.evaluate("document.documentElement.scrollWidth") <= 360
    assert requests == [reader.url]
    reader.close()


def test_the_reports_links_work_in_jupyterlab(room, formgrader):
    page, address = formgrader
    room.hand_in("truncated", b"{")
    room.grade()
    with contextlib.chdir(room.root):
        assert main(["report"]) == 0
    page.goto(address.replace("/formgrader", "/lab/tree/report.html"))
    report = page.frame_locator(".jp-HTMLViewer iframe")
    heading = report.locator("#attention-softmax")
    report.get_by_role("link", name="need attention").click()
    expect(heading).to_be_in_viewport(timeout=PATIENCE)
    expect(report.locator("#attention-softmax:target")).to_have_count(1)


def test_the_dialog_takes_a_time_zone_by_name(room, formgrader):
    page, address = formgrader
    page.goto(f"{address}/manage_assignments")
    page.locator("tr", has_text="softmax").locator("td.edit a").click()
    page.fill(".modal-duedate", "2027-03-01T12:00")
    for zone, reply in (("Europe/Pariss", ".modal .alert"), ("Europe/Paris", "#success-modal")):
        page.fill(".modal-timezone", zone)
        page.click("button.save")
        expect(page.locator(reply)).to_contain_text(zone, timeout=PATIENCE)
    with room.gradebook() as gradebook:
        assert str(gradebook.find_assignment("softmax").duedate) == "2027-03-01 11:00:00"
