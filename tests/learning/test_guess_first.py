"""An output that gives a question away."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.browsing import new_page, press
from tests.learning import reader, sample


def spoiler(page):
    return page.locator(".tag_until-square .cell_output pre")


def answer(page):
    reader.answer_wrongly_then_rightly(page, sample.DATA.questions[1])


def ask_to_see(page):
    press(page, "Show the output")


@pytest.mark.parametrize("earn", [answer, ask_to_see])
def test_it_is_covered_until_earned_and_then_stays(page, earn):
    expect(page.locator(".fb-cover")).to_contain_text("answers the question above")
    expect(spoiler(page)).to_be_hidden()
    earn(page)
    expect(spoiler(page)).to_be_visible()
    page.reload()
    expect(spoiler(page)).to_be_visible()
    expect(page.locator(".fb-cover")).to_have_count(0)


def test_print_links_search_and_a_page_with_no_script_show_it(browser, page, site):
    page.emulate_media(media="print")
    expect(spoiler(page)).to_be_visible()
    expect(page.locator(".fb-cover")).to_be_hidden()
    page.emulate_media(media="screen")
    expect(spoiler(page)).to_be_hidden()
    page.locator(".fb-outline").get_by_text("Second").click()
    expect(spoiler(page)).to_be_visible()

    page.goto(site.url("search") + "?q=900")
    page.locator("#search-results a").first.click()
    expect(spoiler(page).locator("mark")).to_be_in_viewport()

    with new_page(browser, java_script_enabled=False) as plain:
        plain.goto(site.url(sample.PAGE))
        expect(spoiler(plain)).to_be_visible()
