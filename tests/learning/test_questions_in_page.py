import pytest
from playwright.sync_api import expect

from tests.fixtures.browsing import PHONE, axe_findings, new_page, press
from tests.learning import reader, sample
from tests.learning.reader import done_mark, question

DECODE, SQUARE, SET = sample.DATA.questions


def type_answer(page, text):
    card = question(page, "decode")
    reader.answer(card, "number", None, text)
    return card.locator("[aria-live]")


def test_wrong_answers_get_the_reason_then_the_hint_then_the_worked_answer(page):
    expect(type_answer(page, "512")).to_have_text("✗ Not quite. You dropped the leading 1.")
    expect(type_answer(page, "7")).to_have_text("✗ Not quite. Hint. The bias is 15.")
    page.reload()
    expect(question(page, "decode")).to_contain_text("The bias is 15.")
    expect(type_answer(page, "8")).to_contain_text("Worked answer. It is 1536.")
    expect(page.locator("[data-answered=decode]")).to_be_visible()


def test_an_ambiguous_or_unreadable_answer_is_not_a_try(page):
    for _ in range(3):
        expect(type_answer(page, "1,536")).to_have_text(
            "1,536 can mean 1536 or 1.536. Type the one you mean."
        )
    expect(type_answer(page, "<img src=x>")).to_contain_text("does not read as a number")
    expect(type_answer(page, "1.5 × 2^10")).to_contain_text("Right.")


def test_the_same_wrong_answer_costs_one_try(page):
    type_answer(page, "512")
    for _ in range(3):
        page.keyboard.press("Enter")
    question(page, "decode").get_by_role("button", name="Check").dblclick()
    type_answer(page, "7")
    expect(type_answer(page, " 512")).to_contain_text("You dropped the leading 1.Hint.")
    question(page, "decode").get_by_role("textbox").fill("1536")
    page.reload()
    expect(question(page, "decode")).to_contain_text("Your last try was not right.")
    press(question(page, "decode"), "Check")
    expect(question(page, "decode")).to_have_attribute("data-state", "right")


def test_a_double_click_does_not_press_the_button_that_comes_next(page):
    def press_twice(card, name):
        """The second click goes to the new button, wherever the feedback has pushed it."""
        press(card, name)
        card.locator(".fb-actions button").last.dispatch_event("click", {"detail": 2})

    card = question(page, "decode")
    card.get_by_role("textbox").fill("1536")
    press_twice(card, "Check")
    reader.expect_answer_kept(page, DECODE)
    press_twice(card, "Another one")
    expect(card).to_have_attribute("data-state", "open")
    test = page.locator(".fb-skip-test")
    test.locator("summary").click()
    press_twice(test, "Mark my answers")
    expect(test).to_contain_text("0 of 3 right.")


def test_a_failed_retake_is_not_called_a_pass(page):
    card = reader.take_skip_test(page, sample.DATA.skip_test)
    press(card, "Take it again")
    press(card, "Mark my answers")
    expect(card.locator(".fb-title")).to_have_text(
        "0 of 3 right. This chapter has something for you. Your earlier pass still counts."
    )
    expect(card.get_by_role("link", name="Next chapter")).to_have_count(0)


def test_another_one_has_new_numbers_and_keeps_the_step_done(page):
    type_answer(page, "1 536")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(question(page, "decode").get_by_role("textbox")).to_be_focused()
    page.reload()
    expect(question(page, "decode")).to_contain_text("0 01101 1000000000")
    expect(done_mark(page, "00_sample")).to_have_accessible_name("1 of 4 steps done")
    expect(type_answer(page, "3/8")).to_contain_text("Right.")


def test_a_lab_hides_its_value_until_the_question_is_answered(page):
    masks = page.locator(".fb-mask")
    expect(masks.first).to_be_visible()
    press(question(page, "decode"), "Show the answer")
    expect(masks).to_have_count(0)
    page.reload()
    expect(page.locator("[data-answered=decode]")).to_be_visible()
    expect(masks).to_have_count(0)


def test_the_skip_test_is_marked_as_a_whole(page, site):
    page.get_by_role("switch").click()
    card = page.locator(".fb-skip-test")
    card.locator("summary").click()
    card.get_by_role("textbox").fill("1,024")
    press(card, "Mark my answers")
    expect(card).to_contain_text("Nothing is marked yet")
    card.get_by_role("textbox").fill("1024")
    press(card, "Mark my answers")
    expect(card).to_contain_text("1 of 3 right.")
    expect(card).to_contain_text("The exponent field is 7.")
    expect(done_mark(page, "00_sample")).to_have_count(0)

    press(card, "Take it again")
    reader.take_skip_test(page, sample.DATA.skip_test, attempt=1)
    expect(card).to_contain_text("3 of 3 right.")
    expect(page.get_by_text("zebra")).to_be_visible()
    card.get_by_role("link", name="Next chapter").click()
    expect(page).to_have_url(site.url("notebooks/01_next"))
    expect(done_mark(page, "00_sample")).to_have_accessible_name("done")


def test_without_javascript_questions_and_code_still_read(browser, site):
    with new_page(browser, java_script_enabled=False) as page:
        page.goto(site.url(sample.PAGE))
        expect(page.get_by_text("What is 300 × 300 in float16?")).to_be_visible()
        expect(page.get_by_text("It overflows.")).to_be_hidden()
        page.locator("[data-question=square] ~ details summary").click()
        expect(page.get_by_text("It overflows.")).to_be_visible()
        expect(page.locator(".tag_exercise")).to_contain_text("def softmax(z):")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_state_is_accessible_and_fits_a_phone(browser, site, scheme):
    with new_page(browser, color_scheme=scheme, viewport=PHONE) as page:
        page.goto(site.url(sample.PAGE))
        page.locator(".fb-skip-test summary").click()
        press(page, "Mark my answers")
        type_answer(page, "7")
        reader.answer_wrongly_then_rightly(page, SQUARE)
        reader.answer_wrongly_then_rightly(page, SET)
        assert axe_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("switch").click()
        assert axe_findings(page) == []
        page.keyboard.press("?")
        assert axe_findings(page) == []
