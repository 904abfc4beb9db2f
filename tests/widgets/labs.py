"""What a reader does and sees in the labs, on a page or in JupyterLab."""

import numpy as np
from playwright.sync_api import expect

from floatbook import quantize, samples
from tests.fixtures.browsing import press

WEIGHTS, ACTIVATIONS = samples.gpt2_weights(), samples.gpt2_activations()


def reorder_by_mouse_and_keyboard(lab):
    """Takes 256, 1, 1 to 1, 256, 1, and widens the accumulator."""
    total = lab.locator(".fb-sum-outcome b").first
    expect(total).to_have_text("256")
    press(lab, "256")
    expect(total).to_have_text("258")
    lab.page.keyboard.press("ArrowLeft")
    expect(lab.get_by_label("Terms")).to_have_value("1, 256, 1")
    expect(lab.get_by_role("button", name="256")).to_be_focused()
    expect(total).to_have_text("256")
    lab.get_by_label("Accumulator").select_option("float32")
    expect(total).to_have_text("258")


def step_by_mouse_and_keyboard(lab):
    press(lab, "Next tile")
    expect(lab.get_by_role("row", name="Old sum")).to_contain_text("1.37 × 0.1350.185")
    lab.page.keyboard.press("Enter")
    expect(lab.get_by_role("status")).to_contain_text("Tile 3 of 3. Maximum 4, sum 1.71.")
    expect(lab.locator(".fb-verdict")).to_contain_text("Right")


def expect_readout(page, x, scheme, **options):
    stored = quantize(x, scheme, **options)
    back = stored.dequantize()
    shares = np.linalg.norm(back - x) / np.linalg.norm(x), np.mean(back == 0)
    texts = [f"{share:.{2 if share < 0.01 else 1}%}" for share in shares]
    texts = [
        "under 0.01%" if share and text == "0.00%" else text
        for share, text in zip(shares, texts, strict=True)
    ]
    expect(page.locator(".fb-quant-readout dd")).to_have_text(
        [f"{stored.bits_per_value:.2f}", *texts]
    )


def row(page, name):
    heading = page.get_by_role("rowheader", name=name, exact=True)
    return page.locator("tr", has=heading).locator("td")
