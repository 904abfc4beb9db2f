"""The softmax and cross-entropy labs, and concealment, in Chromium with no kernel."""

import pytest
from playwright.sync_api import expect

from floatbook.widgets import BitFlipper, CrossEntropyLab, NumberLine, SoftmaxLab
from tests.fixtures.widgets import ANSWER


def test_softmax_presets_and_formats(show):
    page = show(SoftmaxLab())
    plain, shifted = page.locator(".fb-panel").all()
    expect(plain.locator(".fb-badge")).to_have_text(["inf", "NaN", "inf", "NaN", "inf"])
    expect(shifted.locator("tr:has(.fb-number) td:last-child")).to_have_text(["0.2689", "0.7311"])
    page.get_by_label("Format").select_option("bfloat16")
    expect(shifted).to_contain_text("Off by 0.23")
    expect(page.locator(".fb-storage")).to_contain_text("stores 1001 as 1000")
    page.get_by_role("button", name="−1000, −999").click()
    expect(plain).to_contain_text("Underflow")
    page.get_by_label("Format").select_option("float16")
    page.get_by_role("button", name="10, 12").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Plain: 0, NaN. Overflow. float16 ends at")
    expect(shifted).to_contain_text("Right")


def test_the_readers_own_scores(show):
    page = show(SoftmaxLab())
    for typed, text in {
        "[0, 0, 0, 0]": "Exact softmax: 0.25, 0.25, 0.25, 0.25",
        "-inf -inf": "Every score is −inf",
        "inf, 1": "A score is inf or NaN",
        "88.5, 88.5": "on the way to the sum",
        "1, <b>": "Score 2: That does not read as a number",
        "1,2, 3": "Score 1: 1,2 can be one number or more",
        "64.74, 1": "float32 stores 64.74 as 64.73999786.",
        "1 " * 13: "1 to 12 scores",
    }.items():
        page.get_by_label("Scores").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".fb-card")).to_contain_text(text)


def test_each_cross_entropy_preset_makes_its_point(show):
    page = show(CrossEntropyLab())
    for preset, verdicts in {
        "Ordinary": ["Right"] * 4,
        "Confidently wrong": ["Underflow", "Right", "Right", "Right"],
        "Large scores": ["Right", "Off by 14%", "Right", "Right"],
        "Huge tie": ["Right", "vanished", "Right", "Right"],
        "Confidently right": ["vanished", "vanished", "vanished", "Right"],
    }.items():
        page.get_by_role("button", name=preset).click()
        expect(page.locator(".fb-verdict")).to_contain_text(verdicts)
    expect(page.get_by_role("status")).to_contain_text("With log1p: 2.0612e−9")


def test_choosing_a_target_by_keyboard(show):
    page = show(CrossEntropyLab([1, 2, 3], 0, "float32"))
    page.get_by_label("Target").press("End")
    expect(page.locator(".fb-card")).to_contain_text("Exact loss: 0.407606")
    page.get_by_label("Scores").fill("1, 2")
    expect(page.locator(".fb-card")).to_contain_text("Exact loss: 0.3132617")


@pytest.mark.parametrize(
    ("make", "part", "secret"),
    [
        (lambda **hide: BitFlipper(bits=0x5701, **hide), "value", "112.06"),
        (lambda **hide: BitFlipper(6, **hide), "bits", "0x4600"),
        (lambda **hide: BitFlipper(6, "e4m3", **hide), "limits", "448"),
        (NumberLine, "result", "stores 256"),
        (SoftmaxLab, "plain", "NaN"),
        (SoftmaxLab, "shifted", "0.7311"),
        (CrossEntropyLab, "lse", "1.5"),
        (CrossEntropyLab, "losses", "1.313"),
    ],
)
def test_a_part_is_concealed_until_its_question_is_answered(show, make, part, secret):
    page = show(make(hide=part, until="q"))
    card = page.locator(".fb-card")
    readable = (
        "(card) => card.textContent + [...card.querySelectorAll('input')].map((i) => i.value)"
    )
    page.evaluate(ANSWER, "another")
    assert secret not in card.evaluate(readable)
    page.evaluate(ANSWER, "q")
    assert secret in card.evaluate(readable)
    expect(page.get_by_role("button", name="Reveal")).to_have_count(0)


def test_an_answer_from_before_the_lab_appeared_counts(show):
    page = show(SoftmaxLab(hide="plain", until="q"))
    expect(page.locator(".fb-mask")).to_have_count(5)
    page.evaluate(ANSWER, "q")
    page.reload()
    expect(page.locator(".fb-panel").first).to_contain_text("Overflow")


def test_the_reader_can_always_reveal(show):
    page = show(SoftmaxLab(hide="plain", until="q"))
    page.get_by_role("button", name="Reveal now").press("Enter")
    expect(page.locator(".fb-mask")).to_have_count(0)
    expect(page.locator(".fb-concealment")).to_be_focused()
