import pytest
from playwright.sync_api import expect

from tests.fixtures.browsing import axe_findings, press
from tests.learning.reader import exercise, run
from tests.learning.sample import PAGE, SCAFFOLD, SOLUTION


@pytest.fixture
def card(page):
    return exercise(page, "softmax")


@pytest.fixture
def box(page, card):
    """The editor's text, on a page that spends no time on loading Python."""
    page.context.route("**/worker.js*", lambda route: route.abort())
    return card.get_by_role("textbox")


def test_indentation_undo_and_leaving_by_keyboard(page, card, box):
    box.fill("")
    page.keyboard.type("def f(x):\nif x:\nreturn (1)\n")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("pass")
    typed = "def f(x):\n    if x:\n        return (1)\n    pass"
    expect(box).to_have_value(typed)
    expect(card.locator(".token.keyword")).to_have_text(["def", "if", "return", "pass"])
    page.keyboard.press("Home")
    page.keyboard.press("Tab")
    expect(box).to_have_value(typed.replace("pass", "    pass"))
    page.keyboard.press("ControlOrMeta+z")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(card.get_by_role("button", name="Run")).to_be_focused()
    expect(box).to_have_value(typed)


def test_reset_can_be_taken_back_even_after_a_reload(page, card, box):
    box.fill(SOLUTION)
    press(card, "Reset")
    expect(box).to_have_value(SCAFFOLD)
    box.press("ControlOrMeta+z")
    expect(box).to_have_value(SOLUTION)
    press(card, "Reset")
    page.reload()
    expect(box).to_have_value(SCAFFOLD)
    press(card, "Bring my code back")
    page.reload()
    expect(box).to_have_value(SOLUTION)


def test_no_run_of_resets_loses_a_version(page, card, box):
    box.fill(SOLUTION)
    card.get_by_role("button", name="Reset").dblclick()
    expect(box).to_have_value(SCAFFOLD)
    box.press("x")
    slip = box.input_value()
    press(card, "Reset")
    page.reload()
    versions = card.locator(".fb-version")
    assert versions.all_text_contents() == [slip, SOLUTION]
    box.fill("pass")
    card.get_by_text("Your earlier code").click()
    card.get_by_role("button", name="Bring this back").last.click()
    expect(box).to_have_value(SOLUTION)
    assert versions.all_text_contents() == ["pass", slip]


def test_a_pasted_solution_passes_and_its_verdict_stays_with_it(card):
    pasted = SOLUTION[SOLUTION.index("def ") :]
    expect(run(card, pasted.removesuffix("check(softmax)"))).to_contain_text("End it with")
    expect(run(card, pasted)).to_contain_text("passes every")
    outdated = card.get_by_text("The code has changed since this result")
    expect(outdated).to_be_hidden()
    card.get_by_role("textbox").press("x")
    expect(outdated).to_be_visible()
    press(card, "Reset")
    expect(card).not_to_contain_text("passes every")
    expect(card).to_contain_text("solved earlier")
    expect(card).to_have_attribute("data-state", "open")


def test_python_loads_late_from_the_book_and_reports_on_the_readers_code(page, site, card):
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.reload(wait_until="networkidle")
    assert not [url for url in requests if "/python/" in url]
    card.get_by_role("textbox").focus()
    expect(card.get_by_role("progressbar")).to_be_visible()

    result = run(card, SCAFFOLD.replace("...", "np.exp(z)"))
    expect(result.locator("[data-status=failed]")).to_contain_text("maximum")
    assert result.get_by_role("link").first.get_attribute("href").startswith(site.root_url)
    assert all(url.startswith((site.root_url, "blob:")) for url in requests)

    expect(run(card, SCAFFOLD.replace("...", "z.nope"))).to_contain_text("AttributeError")
    expect(card.locator(".fb-error-line")).to_have_text("weights = z.nope")
    assert axe_findings(page) == []

    run(card, "print('<b>a</b>')\nint('<i>')\n")
    expect(card.locator(".fb-printed")).to_have_text("<b>a</b>")
    expect(result).to_contain_text("Line 2int('<i>')ValueError")
    press(card, "Line 2")
    expect(card.get_by_role("textbox")).to_be_focused()

    expect(run(card, "input()")).to_contain_text("EOFError")
    expect(run(card, "def f(): f()\nf()")).to_contain_text("RecursionError")
    run(card, "import floatbook\nfloatbook.simulate(lambda x: x * x, 'float16')([300.0])")
    expect(card.locator(".fb-printed")).to_contain_text("inf")
    expect(card).to_have_attribute("data-state", "open")


def test_an_endless_loop_can_be_stopped_and_loses_nothing(card):
    endless = "while True:\n    print('again')"
    card.get_by_role("textbox").fill(endless)
    press(card, "Run")
    expect(card.locator(".fb-printed")).to_contain_text("Output stops here")
    press(card, "Stop")
    expect(card).to_contain_text("Stopped.")
    expect(card.get_by_role("textbox")).to_have_value(endless)
    expect(run(card, SOLUTION).locator("[data-status=passed]")).to_be_visible()
    expect(card).to_contain_text("solved")


def test_a_failed_download_is_named_and_can_be_tried_again(page, card):
    for file in ["worker.js", "pyodide.asm.wasm", "pyodide.asm.mjs", "numpy.zip"]:
        page.context.route(f"**/{file}*", lambda route: route.fulfill(status=404))
        expect(run(card, SOLUTION)).to_contain_text("Python did not load")
        expect(card).to_contain_text(file)
        page.context.unroute_all()
    expect(run(card).locator("[data-status=passed]")).to_be_visible()


def test_from_disk_it_says_how_to_serve_the_book(page, site, card):
    page.goto((site.folder / f"{PAGE}.html").as_uri())
    expect(run(card, SOLUTION)).to_contain_text("floatbook serve")
    page.reload()
    expect(card.get_by_role("textbox")).to_have_value(SOLUTION)
