"""The theme and the widget host, on the sample book."""

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from floatbook.palette import DARK
from tests.book.samples import PAGES
from tests.fixtures.browsing import PHONE, axe_findings, sideways_scroll, visiting

SAMPLE = "notebooks/01_sample"


@pytest.fixture(scope="module")
def site(shared_book):
    return shared_book("theme", pages=PAGES)


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def test_landing_page_works_from_disk(browser, site):
    with visiting(browser, (site.folder / "index.html").as_uri()) as visit:
        sign = visit.page.locator(".fb-widget[data-mounted] .fb-bit").first
        sign.click()
        expect(sign).to_have_text("1")
        visit.page.get_by_role("link", name="ties").click()
        expect(visit.page.locator("article h2")).to_be_in_viewport()
        assert visit.errors == []


def test_keyboard_reaches_everything_on_a_phone(browser, site):
    with visiting(browser, site.url(SAMPLE), viewport=PHONE) as visit:
        page = visit.page
        tab_to(page, ".fb-menu")
        page.keyboard.press("Enter")
        tab_to(page, ".fb-contents [aria-current]")
        page.keyboard.press("Escape")
        expect(page.locator(".fb-contents")).to_be_hidden()
        tab_to(page, ".output pre")
        tab_to(page, ".fb-fold > summary")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Folded quokka.")).to_be_visible()
        tab_to(page, ".fb-scroll")
        assert sideways_scroll(visit.page) == 0
        page.keyboard.press("/")
        page.keyboard.type("quokka\n")
        expect(page.locator("#search-results li")).to_contain_text("Folded quokka")
        assert sideways_scroll(visit.page) == 0
        assert axe_findings(visit.page) == []
        assert visit.errors == []


def test_skip_link_comes_first(browser, site):
    with visiting(browser, site.url(SAMPLE)) as visit:
        visit.page.keyboard.press("Tab")
        visit.page.keyboard.press("Enter")
        expect(visit.page.locator("main")).to_be_focused()


def test_chosen_theme_lasts_and_changes_the_figure(browser, site):
    with visiting(browser, site.url(SAMPLE), color_scheme="light") as visit:
        visit.page.get_by_role("button", name="Dark theme").click()
        visit.page.reload()
        expect(visit.page.locator("html")).to_have_attribute("data-theme", "dark")
        source = visit.page.locator(".fb-figure img:visible").get_attribute("src")
        assert DARK["accent"] in (site.folder / "notebooks" / source).read_text()
        visit.page.emulate_media(media="print")
        expect(visit.page.locator(".fb-light img")).to_be_visible()
        expect(visit.page.locator(".fb-dark img")).to_be_hidden()


def test_theme_switch_works_when_storage_is_blocked(browser, site):
    with visiting(browser, "about:blank", color_scheme="light") as visit:
        visit.page.add_init_script(
            "Object.defineProperty(window, 'localStorage', {get() { throw Error('blocked') }})"
        )
        visit.page.goto(site.url(SAMPLE))
        visit.page.get_by_role("button", name="Dark theme").click()
        expect(visit.page.locator("html")).to_have_attribute("data-theme", "dark")
        assert visit.errors == []


def test_formulas_and_contents_need_no_javascript(browser, site):
    with visiting(browser, site.url(SAMPLE), java_script_enabled=False, viewport=PHONE) as visit:
        assert visit.page.locator(".katex:visible").count() == 2
        assert visit.page.locator(".fb-math math mtr").count() == 2
        visit.page.get_by_role("button", name="Contents").click()
        expect(visit.page.get_by_role("link", name="Index")).to_be_visible()


def test_index_leads_to_definitions_and_uses(browser, site):
    with visiting(browser, site.url("genindex")) as visit:
        entries = visit.page.locator(".fb-index li")
        names = entries.locator("span").all_inner_texts()
        assert names == ["bias", "mantissa", "significand"]
        entries.last.get_by_role("link", name="Sample").click()
        expect(visit.page.locator("h1")).to_contain_text("Sample")
        visit.page.go_back()
        visit.page.get_by_role("link", name="bias").click()
        expect(visit.page.locator("dt:target")).to_contain_text("bias")


def test_outputs_show_warnings_but_not_hidden_cells(site):
    html = (site.folder / f"{SAMPLE}.html").read_text("utf-8")
    assert ">RuntimeWarning: overflow encountered" in html
    assert "inf is printed" in html
    assert "square is inf" not in html


def test_download_runs(browser, site):
    with visiting(browser, site.url(SAMPLE)) as visit:
        with visit.page.expect_download() as download:
            visit.page.get_by_role("link", name="Notebook download").click()
        assert download.value.suggested_filename == "01_sample.ipynb"
        notebook = nbformat.read(download.value.path(), as_version=4)
    (wheel,) = site.folder.glob("_static/*.whl")
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert first.source.endswith(f'(address="{site.root_url}_static/{wheel.name}")')
    NotebookClient(notebook, startup_timeout=180).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs[1].text.startswith("inf is printed")
    assert "<figcaption>It rises." in outputs[2].data["text/html"]


def test_search_finds_numbers_and_works_from_disk(browser, site):
    with visiting(browser, f"{(site.folder / 'search.html').as_uri()}?q=65504") as visit:
        expect(visit.page.locator("#search-results")).to_contain_text("Sample")
        assert visit.errors == []
