"""What students and the instructor do in their browsers. They type no address but the hub's."""

import re

from playwright.sync_api import expect

from tests.fixtures.browsing import press
from tests.hub.server import PATIENCE_SECONDS

PATIENCE = PATIENCE_SECONDS * 1000


def sees(locator, text=""):
    expect(locator.filter(has_text=text).first).to_be_visible(timeout=PATIENCE)


class Visitor:
    def __init__(self, browser, server, role, pictures):
        self.server, self.role, self.pictures = server, role, pictures
        self.login = server.logins[role]
        self.id = self.login.upper()  # as the roster spells it
        self.home = f"{server.url}/user/{self.login}"
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 900},
            ignore_https_errors=True,
            timezone_id="Europe/Paris",
        )
        self.context.set_default_timeout(PATIENCE)
        self.outside_requests = []
        self.context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), self._refuse)
        self.page = self.context.new_page()

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def log_in(self, password):
        self.page.goto(self.server.url)
        self.page.fill("#username_input", self.id)
        self.page.fill("#password_input", password)
        self.page.click("#login_submit")

    def is_refused(self, password):
        self.log_in(password)
        sees(self.page.locator(".login_error"), "Invalid username or password")

    def picture(self, name):
        self.page.screenshot(path=self.pictures / f"{self.role}-{name}.png", animations="disabled")


def choose(page, menu, item):
    """From JupyterLab's menu bar."""
    page.locator(".lm-MenuBar-item", has_text=re.compile(f"^{menu}$")).click()
    page.locator(".lm-Menu-itemLabel:visible", has_text=re.compile(f"^{item}$")).first.click()


def turn_to(page, tab):
    page.locator("#jp-main-dock-panel .lm-TabBar-tab", has_text=tab).click()


def wait_for_kernel(page):
    sees(page.locator("#jp-main-statusbar"), re.compile(r"\(ipykernel\) \| Idle"))


def type_into(page, old, text):
    """Replace the last cell that holds `old`, and do not save."""
    cells = page.locator(".jp-NotebookPanel:visible .jp-Cell")
    cell = cells.filter(has_text=re.compile(old)).last.element_handle()
    cell.dblclick(position={"x": 200, "y": 20})
    cell.wait_for_selector(".cm-content").fill(text)


def open_card(page, assignment="softmax"):
    choose(page, "Nbgrader", "Assignment List")
    return page.get_by_role("region", name=assignment, exact=True)


def outcome(card, button):
    """Press a button in the Assignment List, and give what it reports."""
    press(card, button)
    expect(card.locator("[aria-disabled=true]")).to_have_count(0, timeout=PATIENCE)
    return card.locator("[role=status]").text_content()


def feedback_page(page):
    return page.frame_locator(".jp-HTMLViewer:visible iframe").locator("body")


class Student(Visitor):
    def fetch_and_answer(self, code, explanation):
        card = open_card(self.page)
        press(card, "Fetch")
        press(card, "Open softmax.ipynb")
        wait_for_kernel(self.page)
        type_into(self.page, "YOUR CODE HERE", code)
        if explanation:
            type_into(self.page, "YOUR ANSWER HERE", explanation)

    def press(self, button):
        said = outcome(open_card(self.page), button)
        self.picture(button)
        return said

    def read_feedback(self):
        press(open_card(self.page), "View feedback")
        sees(feedback_page(self.page), "Feedback on softmax")
        self.picture("feedback")
        return feedback_page(self.page).inner_text()


class Instructor(Visitor):
    def follow(self, link):
        self.page.get_by_role("link", name=link, exact=True).first.click()

    def follow_to_new_tab(self, link):
        with self.context.expect_page() as opened:
            link.click()
        return opened.value

    def assignment(self, name="softmax"):
        """Its part of the Course page."""
        self.follow("Course")
        (panel := self.page.locator(f"[data-assignment={name}]")).locator("summary").click()
        return panel

    def press(self, within, button, **typed):
        """Gives what the Course page shows once the button's commands have ended."""
        for label, text in typed.items():
            within.locator(f"input[name={label}]").fill(text)
        with self.page.expect_navigation():
            press(within, button)
        sees(run := self.page.locator("#run:not([data-state=running])"))
        self.picture(button)
        assert run.get_attribute("data-state") == "done", run.inner_text()
        return run.inner_text()

    def download(self, name):
        with self.page.expect_download() as download:
            self.follow(f"Download {name}")
        return download.value.path()

    def open_answers(self, student):
        self.assignment().get_by_role("link", name="See the scores").click()
        self.page.locator("tr", has_text=student.id).locator("td.student-name a").click()
        self.page.locator("td.name a", has_text="softmax").click()
        self.page.wait_for_url("**/submissions/**", wait_until="networkidle")

    def mark(self, cell, points, comment):
        for field, text in ((f"#{cell}", points), (f"#{cell}-comment", comment)):
            with self.page.expect_response(lambda response: response.request.method == "PUT"):
                self.page.fill(field, text)
                self.page.locator(field).blur()
        self.picture("marked")
        self.follow("Manual Grading")
