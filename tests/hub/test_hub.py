"""A whole term on a real hub, by the browser alone. Run it with `make test-hub`."""

import csv
import os
import re
import shutil
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from floatgrade.course.folder import Course
from tests.grading.classroom import RIGHT, UNSHIFTED, run
from tests.hub.people import (
    PATIENCE,
    Instructor,
    Student,
    Visitor,
    choose,
    feedback_page,
    open_card,
    sees,
    turn_to,
    wait_for_kernel,
)
from tests.hub.probes import check_what_a_student_can_reach, check_what_runs, plant_a_read_of
from tests.hub.server import PATIENCE_SECONDS, Server
from tests.stored import STORED

pytestmark = pytest.mark.hub


@pytest.fixture
def server():
    assert os.geteuid() == 0, "This test makes system accounts, so it needs root."
    server = Server()
    try:
        yield server
    finally:
        server.remove()
    assert not any(server.shadow().values())


def test_a_term_from_set_up_to_export(server, browser, tmp_path):
    bystanders_password = server.add_account("bystander")
    server.add_account("service", "--system")
    set_up(server)
    with (tmp_path / "hub.log").open("w") as log:
        server.start(log)
    teach(server, browser, tmp_path, bystanders_password)
    for context in browser.contexts:
        context.close()
    server.stop()
    change_the_roster_and_add_tls(server, browser, tmp_path, bystanders_password)


def set_up(server):
    server.install()
    shutil.copytree(STORED / "source/softmax", server.course / "source/softmax")  # of 20 points
    server.floatgrade("init", server.course)
    with Course.open(server.course).gradebook() as gradebook:
        for role in ("right", "unshifted", "bystander", "service"):
            gradebook.add_student(server.logins[role].upper())
    options = ("--directory", server.hub, "--port", server.port)
    command = ("hub", "--instructor", server.logins["instructor"], *options)
    before = server.shadow()

    unconfirmed = server.floatgrade(*command, check=False)
    assert "Make system accounts" in unconfirmed.stdout
    assert "Nothing was changed" in unconfirmed.stderr
    assert (server.hub.exists(), server.shadow()) == (False, before)

    print(said := server.floatgrade(*command, "--yes").stdout)
    assert f"sudo {server.hub}/start" in said
    for role in ("bystander", "service"):
        assert f"No login for {server.logins[role].upper()}" in said
        assert server.shadow()[role] == before[role]
    passwords, accounts = server.passwords(), server.shadow()
    assert len(set(passwords.values())) == 3
    assert "The hub is up to date." in server.floatgrade("hub").stdout
    assert (server.passwords(), server.shadow()) == (passwords, accounts)


def teach(server, browser, pictures, bystanders_password):
    instructor = Instructor(browser, server, "instructor", pictures)
    right, unshifted = (Student(browser, server, role, pictures) for role in ("right", "unshifted"))
    passwords = server.passwords()
    Visitor(browser, server, "bystander", pictures).is_refused(bystanders_password)
    right.is_refused(passwords[unshifted.login])
    for person in (instructor, right, unshifted):
        person.log_in(passwords[person.login])

    release(instructor, extended=right)
    hand_in(right, unshifted)
    plant_a_read_of(server.course.resolve() / "source/softmax/softmax.ipynb", server)
    grade_and_mark(instructor, right, unshifted)
    export_and_report(instructor, right, unshifted)
    assert [url for each in (instructor, right, unshifted) for url in each.outside_requests] == []

    assert unshifted.context.request.get(f"{right.home}/lab").status == 403
    assert unshifted.context.request.get(f"{instructor.home}/formgrader/course").status == 403
    check_what_a_student_can_reach(server)
    check_what_runs(server)
    log_out(right, lambda: choose(right.page, "File", "Log Out"))
    remove(instructor, unshifted)
    log_out(instructor, lambda: instructor.follow("Log Out"))


def release(instructor, extended):
    """It was due two hours ago, but one student has until tomorrow."""
    page, now = instructor.page, datetime.now(ZoneInfo("Asia/Tokyo"))
    instructor.follow("Manage Assignments")
    row = page.locator("tr", has_text="softmax")
    with instructor.follow_to_new_tab(row.locator("td.preview a")) as lab:
        sees(lab.locator(".jp-DirListing-item"), "softmax.ipynb")
        with instructor.context.expect_page() as opened:
            choose(lab, "Nbgrader", "Formgrader")
        with opened.value as way_back:
            sees(way_back.locator("h1"), "Course")

    softmax = instructor.assignment()
    with instructor.follow_to_new_tab(softmax.get_by_text("nbgrader_config.py")) as lab:
        sees(editor := lab.locator(".jp-FileEditor .cm-content"), "c.Exchange.root")
        editor.click()
        editor.press("Control+End")
        lab.keyboard.insert_text('c.FloatGrade.late_policy = "50% per day"\n')
        with lab.expect_response(
            lambda reply: reply.request.method == "PUT" and "config.py" in reply.url
        ):
            lab.keyboard.press("Control+s")
    due, until = (f"{now + timedelta(hours=hours):%Y-%m-%d %H:%M}" for hours in (-2, 25))
    assert "Asia/Tokyo" in instructor.press(softmax, "Set due date", when=f"{due} Asia/Tokyo")
    instructor.press(softmax, "Extend", student=extended.id, until=until)
    instructor.press(softmax, "Release to students")


def hand_in(right, unshifted):
    """Neither of them saves."""
    read_a_chapter(right)
    right.fetch_and_answer(RIGHT, "The factor $e^{-m}$ cancels.")
    sees(open_card(right.page), "Extended for you until")
    assert "on time" in right.press("Submit")
    assert "passes the visible tests" in right.press("Validate")

    sees(unshifted.page.locator(".jp-MarkdownViewer"), "Assignment List")
    sees(open_card(unshifted.page), "is late. Late work loses 50% per day.")
    unshifted.fetch_and_answer(UNSHIFTED, "")
    assert "failed:" in unshifted.press("Validate")
    assert "late by 2 hours" in unshifted.press("Submit")


def grade_and_mark(instructor, right, unshifted):
    page, server = instructor.page, instructor.server
    softmax = instructor.assignment()
    said = instructor.press(softmax, "Collect and grade")
    assert "2 collected" in said
    assert "2 graded" in said
    graded = server.course / "autograded" / unshifted.id / "softmax/softmax.ipynb"
    assert "PermissionError" in graded.read_text()

    instructor.press(softmax, "Write marking pages", markers="first, second")
    assert "cancels" in instructor.download("first.html").read_text()
    instructor.open_answers(right)
    sees(page.locator(".nbgrader_cell", has_text="cancels").locator(".MathJax"))
    instructor.mark("explain_shift", "2", "Say why it cannot overflow.")
    instructor.press(instructor.assignment(), "Release feedback")
    feedback = right.read_feedback()
    assert "18 of 20 points" in feedback
    assert "Say why it cannot overflow." in feedback
    assert "3 of 20 points" in unshifted.read_feedback()

    instructor.open_answers(right)
    instructor.mark("explain_shift", "3", "On a second reading, nearly all there.")
    instructor.press(instructor.assignment(), "Release feedback")
    for tab in ("Start here.md", "softmax.html"):  # the page that was open all along
        turn_to(right.page, tab)
    sees(feedback_page(right.page), "19 of 20 points")


def export_and_report(instructor, right, unshifted):
    page = instructor.page
    roster = f"id,first name,last name\n{right.id},Right,Answer\n".encode()
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": roster}
    page.get_by_label("Files to import").set_input_files(file)
    assert "1 updated" in instructor.press(page, "Import")
    instructor.press(page, "Export grades")
    with instructor.download("grades.csv").open(encoding="utf-8-sig") as file:
        exported = {row["id"]: row["softmax"] for row in csv.DictReader(file)}
    assert (exported[right.id], exported[unshifted.id]) == ("19", "3")

    instructor.press(page, "Write the report")
    with instructor.follow_to_new_tab(page.get_by_text("Read the report")) as report:
        sees(report.locator("h1"), "Class report")
        sees(report.locator("main"), unshifted.id)

    instructor.assignment().get_by_role("link", name="See the scores").click()
    score = page.locator("tr", has_text=unshifted.id).locator("td.score")
    sees(score, re.compile("^3 / 20.*late"))
    instructor.picture("scores")


def is_admitted(request, person):
    """At their server, and at the hub, which would let them into the server again."""
    pages = (f"{person.home}/lab", f"{person.server.url}/hub/home")
    return [request.get(page, max_redirects=0).status == 200 for page in pages]


def log_out(person, press_log_out):
    with person.context.browser.new_context(storage_state=person.context.storage_state()) as copy:
        assert is_admitted(copy.request, person) == [True, True]
        person.page.on("dialog", lambda dialog: dialog.accept())
        press_log_out()
        sees(person.page.locator("#username_input"))
        assert is_admitted(copy.request, person) == [False, False]


def remove(instructor, student):
    """While they are logged in, and with no help from root."""
    instructor.follow("Course")
    instructor.page.get_by_label("Student to remove").select_option(student.id)
    instructor.page.get_by_label("Delete their grades").check()
    assert is_admitted(student.context.request, student) == [True, True]
    instructor.press(instructor.page, "Remove")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(is_admitted(student.context.request, student)):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    student.page.close()
    student.page = student.context.new_page()
    student.is_refused(student.server.passwords()[student.login])


def change_the_roster_and_add_tls(server, browser, pictures, bystanders_password):
    key, certificate = (server.top / "private" / name for name in ("key.pem", "certificate.pem"))
    request = ("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost")
    run("openssl", *request, "-keyout", key, "-out", certificate)
    server.floatgrade("export")  # which finds the removed student's work still in the course
    before, admitted = server.shadow(), server.logins["bystander"]
    server.floatgrade(
        "hub", "-y", "--certificate", certificate, "--key", key, "--existing", admitted
    )
    assert server.shadow() == before
    (server.hub / "local_config.py").write_text(
        'c.JupyterHub.template_vars = {"announcement": "Exams are near."}\n'
        "c.JupyterHub.redirect_to_server = False\n"
        f"c.Authenticator.blocked_users.add({server.logins['right']!r})\n"
    )
    server.url = server.url.replace("http:", "https:")
    with (pictures / "hub-with-tls.log").open("w") as log:
        server.start(log, f"--JupyterHub.bind_url={server.url}")  # a test stays off the network
    dropped, blocked, added = (
        Visitor(browser, server, role, pictures) for role in ("unshifted", "right", "bystander")
    )
    for person in (dropped, blocked):
        person.is_refused(server.passwords()[person.login])
    added.log_in(bystanders_password)
    sees(added.page.locator("#start"))
    sees(added.page.locator("body"), "Exams are near.")


def read_a_chapter(student):
    page = student.page
    sees(page.locator(".jp-MarkdownViewer"), "Assignment List")
    student.picture("start")
    page.locator(".jp-DirListing-item", has_text="chapters").dblclick()
    page.locator(".jp-DirListing-item", has_text="01_bits").dblclick()
    wait_for_kernel(page)
    choose(page, "Run", "Run All Cells")
    bit = page.locator(".fb-bit:not(details *)").first
    bit.evaluate("bit => bit.closest('.jp-Cell').scrollIntoView()")
    sees(bit, "0")
    bit.click()
    expect(bit).to_have_text("1", timeout=PATIENCE)
    student.picture("chapter")
