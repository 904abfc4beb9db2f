"""Formgrader and the feedback page, in Chromium."""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from floatgrade.demo.samples import code_cell
from tests.grading.classroom import QUICK_START, UNSHIFTED, cell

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
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("RUNTIME", "CONFIG", "DATA")}
    command = [
        sys.executable,
        "-c",
        QUICK_START + "from jupyter_server.serverapp import main; main()",
    ]
    unused = ("jupyter_lsp", "jupyterlab", "jupyterlab_jupytext", "notebook", "notebook_shim")
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(unused, False)}"]
    command += ["--allow-root", "--ip=127.0.0.1", "--port=0"]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=room.root, env=environment) as server:
        try:
            while not any(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.05)
            address = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
            page = browser.new_page()
            page.set_default_timeout(PATIENCE)
            # Formgrader itself asks a CDN for MathJax.
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            page.goto(f"{address}formgrader/?token={token}")
            yield page, f"{address}formgrader"
            page.close()
        finally:
            server.terminate()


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
