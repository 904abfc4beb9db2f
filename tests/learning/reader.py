"""What a reader does with questions and exercises, in the book or in JupyterLab."""

import json

from playwright.sync_api import expect

from floatbook.questions.markup import to_text
from tests.fixtures.browsing import press
from tests.learning.chapters import known_mistakes, right_entry


def question(page, question_id):
    return page.locator(f'.fb-card[data-question="{question_id}"]')


def enter(field, kind, variant, entry):
    """Put an entry into a question's control, leaving the focus there."""
    if kind == "number":
        field.get_by_role("textbox").fill(entry)
    elif kind == "choice":
        texts = [choice["text"] for choice in variant["choices"]]
        field.locator("input").nth(texts.index(entry)).press("Space")
    else:
        field.locator(".fb-bit").first.focus()
        field.page.keyboard.type(entry)


def answer(card, kind, variant, entry):
    enter(card, kind, variant, entry)
    card.page.keyboard.press("Enter")


def answer_wrongly_then_rightly(page, data):
    card, kind, variant = question(page, data["id"]), data["kind"], data["variants"][0]
    for entry, reason in known_mistakes(kind, variant)[:1]:
        answer(card, kind, variant, entry)
        expect(card.locator("[data-verdict=wrong]")).to_contain_text(to_text(reason).split("\n")[0])
    answer(card, kind, variant, right_entry(kind, variant))
    expect(card).to_have_attribute("data-state", "right")


def expect_answer_kept(page, data):
    card, kind, variant = question(page, data["id"]), data["kind"], data["variants"][0]
    expect(card.locator("[data-verdict=right]")).to_be_visible()
    if kind == "number":
        expect(card.get_by_role("textbox")).to_have_value(variant["answer"])
    elif kind == "choice":
        expect(card.locator("input").nth(variant["answer"])).to_be_checked()
    else:
        expect(card.locator(".fb-bit")).to_have_text(list(variant["answer"]))


def take_skip_test(page, questions, attempt=0):
    """Give every right answer, and return the test's card."""
    card = page.locator(".fb-skip-test")
    if not card.locator("details[open]").count():
        card.locator("summary").click()
    for index, data in enumerate(questions):
        kind, variant = data["kind"], data["variants"][attempt % len(data["variants"])]
        answer(card.locator("fieldset").nth(index), kind, variant, right_entry(kind, variant))
    return card


def exercise(page, name):
    return page.locator(f'[data-exercise="{name}"] .fb-exercise')


def run(card, code=None):
    """Run the editor's code, or `code` in its place, and return what is shown for it."""
    if code is not None:
        card.get_by_role("textbox").fill(code)
    card.get_by_role("textbox").press("ControlOrMeta+Enter")
    result = card.locator(".fb-run-result")
    expect(result).not_to_be_empty()
    return result


def done_mark(page, chapter):
    return page.locator(f'.fb-contents [data-page="notebooks/{chapter}"] .fb-done')


def stored(page):
    """The browser's storage, without the book's own prefix on each key."""
    entries = json.loads(page.evaluate("JSON.stringify(localStorage)"))
    return {key.partition("/:")[2]: text for key, text in entries.items() if "/:" in key}


def examples(page):
    """The cells that can be changed and run."""
    return page.locator(".cell:has(.fb-change)")


def open_example(cell):
    press(cell, "Change it and run it")
    expect(cell.get_by_role("textbox")).to_be_focused()
    return cell


def run_example(cell, code=None):
    """Run the open example, or `code` in its place, and return what it printed."""
    if code is not None:
        cell.get_by_role("textbox").fill(code)
    press(cell, "Run")
    expect(cell.locator(".fb-code")).to_have_attribute("data-busy", "false")
    return cell.locator(".fb-printed")
