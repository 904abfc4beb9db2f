import json

import pytest
from playwright.sync_api import expect

from tests.fixtures.books import SUB_PATH
from tests.fixtures.browsing import new_page, press
from tests.learning import reader, sample
from tests.learning.reader import done_mark, exercise, question
from tests.stored import STORED

DECODE, SQUARE, SET = sample.DATA.questions

# Readers have this in their browsers: every later release must still open it.
VERSION_1 = {
    "settings": {"guided": True},
    "question:decode": {
        "variant": 0,
        "entry": "1536",
        "wrong": 1,
        "state": "right",
        "answered": True,
    },
    "exercise:00_sample:softmax": {
        "code": "# mine",
        "edited": True,
        "previous": "",
        "passed": True,
    },
    "chapter:00_sample": {"done": 2, "total": 4, "skipped": ["square"]},
    "skip-test:01_next": {"attempt": 0, "entries": {"a": "1"}, "marked": True, "passed": True},
}
BLOCKED = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Blocked", "SecurityError"); } })"""
FULL = """Storage.prototype.setItem = () => {
    throw new DOMException("Full", "QuotaExceededError"); }"""


def plant(page, records):
    for name, text in records.items():
        key = f"floatbook:book:/{SUB_PATH}/:{name}"
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, text])
    page.reload()


def test_version_1_opens_whole(page):
    plant(page, {name: json.dumps({"version": 1, **each}) for name, each in VERSION_1.items()})
    reader.expect_answer_kept(page, DECODE)
    expect(page.locator(".fb-gate")).to_contain_text("Step 3 of 4")
    expect(done_mark(page, "00_sample")).to_have_accessible_name("2 of 4 steps done")
    expect(done_mark(page, "01_next")).to_have_accessible_name("done")
    expect(exercise(page, "softmax").locator("textarea")).to_have_value("# mine")


def test_what_the_first_release_wrote_opens_and_goes_on(page):
    stored = json.loads((STORED / "progress.json").read_text("utf-8"))
    page.evaluate("(stored) => Object.assign(localStorage, stored)", stored)
    page.reload()
    reader.expect_answer_kept(page, SQUARE)
    expect(question(page, "set")).to_have_attribute("data-state", "shown")
    expect(page.locator(".fb-skip-test")).to_contain_text("3 of 3 right.")
    expect(page.get_by_role("switch")).to_be_checked()
    expect(exercise(page, "softmax").locator("textarea")).to_have_value("# mine")
    card = question(page, "decode")
    expect(card.get_by_role("textbox")).to_have_value("512")
    expect(card).to_contain_text("Not quite. You dropped the leading 1.")
    for entry, state in [("7", "open"), ("512", "open"), ("8", "shown")]:
        reader.answer(card, "number", None, entry)
        expect(card).to_have_attribute("data-state", state)


def load_file(page, content):
    """Returns the open dialog."""
    page.keyboard.press("Escape")
    press(page, "Keyboard shortcuts")
    with page.expect_file_chooser() as chooser:
        press(page, "Load progress from a file…")
    chooser.value.set_files({"name": "mine.json", "mimeType": "text/plain", "buffer": content})
    return page.get_by_role("dialog")


def test_progress_travels_in_a_file_and_joins_what_is_there(page, browser):
    page.route("**/worker.js*", lambda route: route.abort())
    reader.answer_wrongly_then_rightly(page, DECODE)
    page.get_by_label("Hex").fill("3c00")
    exercise(page, "softmax").get_by_role("textbox").fill("# mine ✓")
    press(page, "Keyboard shortcuts")
    with page.expect_download() as download:
        press(page, "Save my progress to a file")
    saved = download.value.path().read_bytes()

    with new_page(browser) as other:
        other.goto(page.url)
        reader.answer_wrongly_then_rightly(other, SQUARE)
        for _ in range(2):
            expect(load_file(other, b"\xef\xbb\xbf" + saved)).to_contain_text("Loaded mine.json.")
        other.keyboard.press("Escape")
        for data in (DECODE, SQUARE):
            reader.expect_answer_kept(other, data)
        expect(other.get_by_label("Hex")).to_have_value("3c00")
        expect(exercise(other, "softmax").locator("textarea")).to_have_value("# mine ✓")
        expect(done_mark(other, "00_sample")).to_have_accessible_name("2 of 4 steps done")

        other.get_by_label("Hex").fill("0x4000")
        for choice, kept in [
            ("Cancel", "0x4000"),
            ("This browser’s", "0x4000"),
            ("The file’s", "3c00"),
        ]:
            dialog = load_file(other, saved)
            expect(dialog).to_contain_text("In 1 place")
            press(dialog, choice)
            expect(other.get_by_label("Hex")).to_have_value(kept)


def test_a_file_that_cannot_be_loaded_is_named_and_changes_nothing(page):
    reader.answer_wrongly_then_rightly(page, DECODE)
    before = reader.stored(page)
    start = b'{"kind": "floatbook progress", "version": '
    for content, cause in {
        b"": "is not a progress file",
        start + b'2, "items": []}': "comes from a newer edition",
        start + b'1, "records": {"question:set": {"vers': "is not a progress file",
        start + b'1, "records": {}}': "holds no progress",
        start + b'1, "records": {"question:decode": null}}': "is not a progress file",
        b" " * 10_000_001: "is over 10 MB",
    }.items():
        expect(load_file(page, content)).to_contain_text(f"mine.json {cause}")
    assert reader.stored(page) == before


def test_two_tabs_keep_each_others_work(page):
    other = page.context.new_page()
    other.goto(page.url)
    reader.answer_wrongly_then_rightly(page, DECODE)
    reader.answer_wrongly_then_rightly(other, SQUARE)
    for tab in (page, other):
        reader.expect_answer_kept(tab, DECODE)
        reader.expect_answer_kept(tab, SQUARE)
        expect(done_mark(tab, "00_sample")).to_have_accessible_name("2 of 4 steps done")
    page.route("**/worker.js*", lambda route: route.abort())
    exercise(page, "softmax").get_by_role("textbox").fill("# from the first tab")
    expect(exercise(other, "softmax").get_by_role("textbox")).to_have_value("# from the first tab")


@pytest.mark.parametrize("text", ['{"version": 1, "ent', "null", '{"version": 1, "entry": 5}'])
def test_a_damaged_record_is_set_aside(page, text):
    plant(page, {"question:decode": text, "settings": text, "chapter:00_sample": text})
    reader.answer_wrongly_then_rightly(page, DECODE)
    page.reload()
    reader.expect_answer_kept(page, DECODE)
    assert reader.stored(page)["question:decode:unreadable"] == text


def test_a_newer_record_is_left_as_it_is(page):
    newer = '{"version": 2, "entries": ["1536"]}'
    plant(page, {"question:decode": newer})
    reader.answer_wrongly_then_rightly(page, DECODE)
    expect(question(page, "decode").get_by_text("not saving")).to_be_visible()
    assert reader.stored(page)["question:decode"] == newer


@pytest.mark.parametrize("storage", [BLOCKED, FULL], ids=["blocked", "full"])
def test_the_page_works_without_storage_and_says_so(page, storage):
    page.add_init_script(storage)
    page.reload()
    page.get_by_role("switch").click()
    expect(question(page, "square")).to_be_hidden()
    reader.answer_wrongly_then_rightly(page, DECODE)
    expect(question(page, "square")).to_be_visible()
    expect(question(page, "decode").get_by_text("not saving")).to_be_visible()
    expect(done_mark(page, "00_sample")).to_have_accessible_name("1 of 4 steps done")


def test_erasing_asks_first_and_spares_other_books(page):
    page.evaluate("localStorage.setItem('floatbook:book:/other/:settings', '{}')")
    reader.answer_wrongly_then_rightly(page, DECODE)
    press(page, "Keyboard shortcuts")
    press(page, "Erase my progress…")  # Playwright answers no.
    assert "question:decode" in reader.stored(page)
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        press(page, "Erase my progress…")
    assert reader.stored(page) == {"settings": "{}"}


def test_students_who_share_a_browser_on_a_hub_keep_their_own_answers(page):
    def log_in(student):
        config = json.dumps({"baseUrl": f"/user/{student}/"})
        tag = f'<head><script id="jupyter-config-data" type="application/json">{config}</script>'
        html = page.request.get(page.url).text().replace("<head>", tag)
        page.route(page.url, lambda route: route.fulfill(body=html, content_type="text/html"))
        page.reload()

    log_in("first")
    reader.answer_wrongly_then_rightly(page, DECODE)
    log_in("second")
    expect(question(page, "decode")).to_have_attribute("data-state", "open")
    log_in("first")
    reader.expect_answer_kept(page, DECODE)
