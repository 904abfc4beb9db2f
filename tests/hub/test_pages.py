"""The Course page and the Assignment List off the beaten track, on one server with no hub.

The same account is the instructor and the student, and the server has a hub's prefix.
"""

import getpass
import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from floatbook.content import PACKAGE
from floatgrade.course.notices import publish_deadlines
from floatgrade.course.schedule import Schedule
from floatgrade.grading.terminal import grade_and_report
from tests.fixtures.browsing import PHONE, axe_findings, new_page, press, sideways_scroll
from tests.fixtures.lab import private_environment, wait_for_server
from tests.grading.classroom import QUICK_START, RIGHT
from tests.hub.people import choose, open_card, outcome, turn_to, type_into

ME = getpass.getuser()
NAME = "<img src=x onerror='window.ran = 1'>"


@pytest.fixture(scope="module")
def room(shared_room):
    top = shared_room.root.parent
    for folder in (top / "exchange", shared_room.root / "work"):
        folder.mkdir()
    shared_room.configure(
        f"c.Exchange.root = {str(top / 'exchange')!r}",
        f"c.Exchange.cache = {str(top / 'cache')!r}",
        f"c.Exchange.assignment_dir = {str(shared_room.root / 'work')!r}",
        'c.FloatGrade.late_policy = "10% per day"',
    )
    # The Assignment List reads the configuration of the folder to which it fetches.
    (shared_room.root / "work/nbgrader_config.py").symlink_to("../nbgrader_config.py")
    with shared_room.gradebook() as gradebook:
        gradebook.add_student(ME)
        gradebook.add_student("right", first_name=NAME, last_name=NAME)
    return shared_room


@pytest.fixture(scope="module")
def address(room, tmp_path_factory):
    """Gives the address of a page, with the server's token."""
    home = tmp_path_factory.mktemp("jupyter")
    # An editable install has only a copy of the extension, from the day it was made.
    (extensions := home / "data/labextensions").mkdir(parents=True)
    (extensions / "floatbook-assignments").symlink_to(PACKAGE / "students/labextension")
    unused = ("jupyter_lsp", "jupyterlab_jupytext", "notebook")
    ours = ("floatbook.students", "floatgrade.formgrader")
    switches = dict.fromkeys(unused, False) | dict.fromkeys(ours, True)
    (home / "config").mkdir()
    settings = {"jpserver_extensions": switches}
    (home / "config/jupyter_server_config.json").write_text(json.dumps({"ServerApp": settings}))
    command = [sys.executable, "-c", QUICK_START + "from jupyterlab.labapp import main; main()"]
    command += ["--allow-root", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    command += ["--ServerApp.base_url=/user/me/", "--LabApp.extension_manager=readonly"]
    options = {"cwd": room.root, "env": private_environment(home)}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, **options, stdout=log, stderr=log) as process,
    ):
        try:
            server = wait_for_server(process, home)
            yield lambda path: f"{server['url']}{path}?token={server['token']}"
        finally:
            process.terminate()


def finish(page, within, button):
    with page.expect_navigation():
        press(within, button)
    expect(run := page.locator("#run:not([data-state=running])")).to_be_visible()
    return run


def test_the_course_page_takes_bad_input_and_a_second_press(room, address, browser):
    room.hand_in("right", room.notebook())
    with new_page(browser) as page:
        page.goto(address("formgrader/course"))
        (softmax := page.locator("[data-assignment=softmax]")).locator("summary").click()
        softmax.get_by_label("Due date").fill("--help")
        expect(finish(page, softmax, "Set due date")).to_contain_text("'--help' is not a date")

        second = page.context.new_page()
        second.goto(page.url)
        with room.course.lock():  # which keeps the first press waiting
            press(softmax, "Grade")
            expect(page.locator("#run")).to_contain_text("Waiting for another run")
            page.reload()
            expect(page.get_by_role("button", name="Export grades")).to_be_disabled()
            press(second, "Export grades")
            expect(second.get_by_role("alert")).to_contain_text("“Grade softmax” is still running")
        for each in (page, second):
            expect(each.locator("#run[data-state=done]")).to_contain_text("1 graded")

        sheet = b"Student,ID,SIS Login ID,softmax (7)\n    Points Possible,,,40\nRight,1,right,\n"
        with room.gradebook() as gradebook:
            gradebook.find_grade("explain_shift", "softmax", "softmax", "right").manual_score = 3
            gradebook.db.commit()
        file = {"name": "Noten für März.csv", "mimeType": "text/csv", "buffer": sheet}
        page.get_by_label("Gradebook or worksheet").set_input_files(file)
        run = finish(page, page, "Fill in")
        assert ".formgrader-" not in run.inner_text()
        with page.expect_download() as download:
            run.get_by_role("link").click()
        assert download.value.suggested_filename == "Noten für März-filled.csv"
        assert float(download.value.path().read_text("utf-8-sig").split(",")[-1]) == 38
        assert len(list(room.root.glob(".formgrader-*"))) == 1
        assert axe_findings(page, "#course") == []
        page.set_viewport_size(PHONE)
        assert sideways_scroll(page) == 0


def test_formgraders_links_and_maths_stay_on_this_server(room, address, browser):
    room.hand_in("right", room.notebook())
    grade_and_report(room.course, ["softmax"], ["right"])
    with room.gradebook() as gradebook:
        entry = gradebook.find_submission_notebook("softmax", "softmax", "right").id
    with new_page(browser) as page:
        replies = []
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        page.on("requestfailed", lambda request: replies.append((request.url, 0)))
        page.on("response", lambda reply: replies.append((reply.url, reply.status)))
        page.goto(address("formgrader/manage_assignments"))
        row = page.locator("tr", has_text="softmax")
        for cell, folder in (("name", "source"), ("preview", "release")):
            link = row.locator(f"td.{cell} a").evaluate("link => link.pathname")
            assert link == f"/user/me/lab/tree/{folder}/softmax"

        row.locator("td.edit a").click()
        page.fill(".modal-duedate", "2099-03-01T10:00")
        page.fill(".modal-timezone", "Europe/Pari")
        press(page, "Save")
        expect(page.locator(".modal .alert")).to_contain_text("There is no time zone")
        replies[:] = [(url, status) for url, status in replies if status != 400]
        page.fill(".modal-timezone", "Europe/Paris")
        press(page, "Save")
        expect(page.locator("#success-modal")).to_contain_text("2099, 10:00 Europe/Paris")

        page.goto(address(f"formgrader/submissions/{entry}/"))
        expect(page.locator(".MathJax .mi").first).to_be_visible()
        expect(page.locator("a.name-shown")).to_have_text(f"{NAME}, {NAME}")
        link = page.locator("a.name-shown").evaluate("link => link.pathname")
        assert link == "/user/me/lab/tree/autograded/right/softmax/softmax.ipynb"
        failed = {url for url, status in replies if not 0 < status < 400}
        assert failed <= {"about:blank"}  # from which MathJax loads an empty font


def move_deadline(room, hours, extension=0):
    now = datetime.now(UTC).replace(tzinfo=None)
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment("softmax", duedate=now + timedelta(hours=hours))
        Schedule(room.course, gradebook, "softmax").extend(ME, hours=extension)
    assert publish_deadlines(room.course) == []


def test_a_student_is_told_of_lateness_and_of_unsaved_work(room, address, browser):
    room.nbgrader("release_assignment", "softmax")
    move_deadline(room, -26.5)
    inbound = room.root.parent / "exchange/course/inbound"
    with new_page(browser) as page:
        page.goto(address("lab"))
        card = open_card(page)
        expect(card).to_contain_text("The deadline passed 1 day 2 hours ago.")
        expect(card).to_contain_text("is late. Late work loses 10% per day.")
        press(card, "Fetch")
        expect(card).to_contain_text("You have not handed it in yet.")

        other = page.context.new_page()
        other.goto(address("lab/workspaces/other/tree/work/softmax/softmax.ipynb"))
        type_into(other, "YOUR CODE HERE", RIGHT)
        assert "unsaved edits in another browser tab" in outcome(card, "Submit")
        assert not any(inbound.iterdir())
        other.close()

        press(card, "Open softmax.ipynb")
        type_into(page, "YOUR CODE HERE", RIGHT)
        turn_to(page, "Assignments")
        assert re.match("Your edits were saved.*late by 1 day 2 hours", outcome(card, "Submit"))
        (handed_in,) = inbound.glob("*/softmax.ipynb")
        assert "astype(z.dtype)" in handed_in.read_text()
        expect(card).not_to_contain_text("You have made changes")

        turn_to(page, "softmax.ipynb")
        type_into(page, "YOUR ANSWER HERE", "The factor cancels.")
        move_deadline(room, -26.5, extension=48)
        turn_to(page, "Assignments")
        expect(card).to_contain_text(re.compile("Extended for you until.*Time left: 21 hours"))
        expect(card.get_by_role("listitem")).to_contain_text("on time")
        expect(card).to_contain_text("You have made changes since.")
        assert axe_findings(page, ".fb-assignments") == []

        # With no hub, JupyterLab shows Formgrader in a frame that may not download.
        choose(page, "Nbgrader", "Formgrader")
        frame = page.frame_locator("#formgrader iframe")
        frame.get_by_role("link", name="Course", exact=True).click()
        press(frame, "Export grades")
        with page.expect_download() as download:
            frame.get_by_text("Download grades.csv").click()
        assert download.value.suggested_filename == "grades.csv"
