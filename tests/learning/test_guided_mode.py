from playwright.sync_api import expect

from tests.fixtures.browsing import press
from tests.learning import reader, sample
from tests.learning.reader import question


def turn_on(page):
    page.get_by_role("switch", name="Guided").press("Space")


def test_is_off_at_first_and_always_offers_a_way_past(page):
    end = page.get_by_text("zebra")
    expect(end).to_be_visible()
    turn_on(page)
    expect(question(page, "decode")).to_be_visible()
    expect(page.get_by_text("After the first question.")).to_be_hidden()

    press(page, "Skip this step")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('section').id") == "second"
    page.reload()
    expect(question(page, "square")).to_be_visible()
    expect(question(page, "set")).to_be_hidden()
    reader.answer_wrongly_then_rightly(page, sample.DATA.questions[1])
    press(question(page, "set"), "Show the answer")
    expect(page.locator(".fb-gate")).to_contain_text("Step 4 of 4. Solve the exercise")
    expect(page.get_by_text("Worked solution")).to_be_visible()
    expect(end).to_be_hidden()
    press(page, "Turn guided mode off")
    expect(end).to_be_visible()


def test_links_to_anchors_land(page, site):
    turn_on(page)
    page.locator(".fb-outline").get_by_text("Second").click()
    expect(page.locator("#second h2")).to_be_in_viewport()
    expect(page.locator("#third")).to_be_hidden()
    page.goto(site.url("notebooks/01_next"))
    page.goto(site.url(sample.PAGE) + "#third")
    expect(page.locator("#third h2")).to_be_in_viewport()
    expect(page.get_by_role("switch")).to_be_checked()


def test_search_results_land(page, site):
    turn_on(page)
    page.goto(site.url("search") + "?q=zebra")
    page.locator("#search-results a").first.click()
    expect(page.get_by_text("It ends with a zebra.")).to_be_visible()
    expect(page.get_by_role("switch")).to_be_checked()


def test_a_chapter_opened_from_the_contents_after_a_search_is_still_guided(page, site):
    turn_on(page)
    page.goto(site.url("search") + "?q=zebra")
    page.locator(".fb-contents").get_by_text("Sample").click()
    expect(page.locator(".fb-gate")).to_contain_text("Step 1 of 4")
    expect(page.get_by_text("zebra")).to_be_hidden()


def test_the_whole_chapter_prints(page):
    turn_on(page)
    page.emulate_media(media="print")
    expect(page.get_by_text("zebra")).to_be_visible()
    expect(page.locator(".fb-gate")).to_be_hidden()


def test_question_mark_lists_the_shortcuts_except_while_typing(page):
    dialog = page.get_by_role("dialog", name="Keyboard shortcuts")
    page.keyboard.press("?")
    expect(dialog).to_contain_text("Esc then Tab")
    page.keyboard.press("Escape")
    box = question(page, "decode").get_by_role("textbox")
    box.press("?")
    expect(box).to_have_value("?")
    expect(dialog).to_be_hidden()
