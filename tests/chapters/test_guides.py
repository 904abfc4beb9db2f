"""What "My loss is NaN" and "For teachers" say is so."""

import re

import numpy as np
import pytest

from floatbook import get_format, round_to
from floatbook.content import ROOT
from tests.chapters.test_pytorch_snippets import BLOCK, PRINTS, snippets
from tests.learning.chapters import CHAPTERS

GUIDE = (ROOT / "book" / "my_loss_is_nan.md").read_text("utf-8")
TEACHERS = (ROOT / "book" / "teachers.md").read_text("utf-8")
NUMPY_SNIPPETS = [code for _, code in BLOCK.findall(GUIDE) if "torch" not in code.lower()]


def test_each_numpy_snippet_prints_what_it_says(capsys):
    assert NUMPY_SNIPPETS
    for code in NUMPY_SNIPPETS:
        exec(code, {})
        assert capsys.readouterr().out.splitlines() == PRINTS.findall(code) != []


def test_the_limits_that_the_guides_quote():
    half, single = get_format("float16"), get_format("float32")
    assert f"passed {half.max:g}" in GUIDE
    assert f"{np.log(half.max):.2f} in float16, and {np.log(single.max):.1f} in float32" in GUIDE
    whole = np.arange(70000.0)
    assert f"only up to {(round_to(whole, 'bfloat16') != whole).argmax() - 1}." in GUIDE
    prose = " ".join(TEACHERS.split())
    assert f"The first inf is {np.isinf(round_to(whole, half)).argmax()}." in prose
    assert f"100000 becomes {round_to(100000, 'bfloat16'):g}." in prose


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_teachers_are_told_the_time_that_the_chapter_asks_for(chapter):
    page = (ROOT / "notebooks" / f"{chapter}.md").read_text("utf-8")
    minutes = re.search(r"Allow\s+(\d+)\s+minutes", page)[1]
    assert f"/{chapter}.md) takes {minutes} minutes" in TEACHERS


def test_teachers_are_told_of_every_assignment():
    sources = (ROOT / "autograder" / "floatgrade" / "assignments").glob("*/*.md")
    listed = re.findall(r"^\| `(\w+)` \|", TEACHERS, re.MULTILINE)
    assert set(listed) == {source.parent.name for source in sources}


def test_the_lecture_adds_up():
    plan = TEACHERS.split("## One lecture")[1].split("## One week")[0]
    total = sum(map(int, re.findall(r"^\| (\d+) \|", plan, re.MULTILINE)))
    assert f"That is {total} minutes" in plan


@pytest.fixture
def guide():
    names = {}
    for code in snippets(GUIDE):
        exec(code, names)
    return names


@pytest.mark.peers
def test_the_checks_are_quiet_on_a_sound_model(guide, capsys):
    import torch

    model = guide["tiny"](torch.float32, weight=300)
    with guide["trace"](model) as found:
        model(guide["x"]).sum().backward()
    assert found.cause is None
    capsys.readouterr()
    guide["bad_gradients"](model)
    w = torch.ones(4)
    w.grad = torch.ones(4)
    guide["audit"](w, torch.optim.SGD([w], lr=1e-3).step)
    assert capsys.readouterr().out == "0% zero gradients\n0% stuck weights\n"


@pytest.mark.peers
def test_the_batch_check_sees_rows_that_mix(guide):
    import torch

    assert guide["batch_effect"](torch.nn.Softmax(dim=0), guide["batch"]) > 0.1


@pytest.mark.peers
@pytest.mark.filterwarnings("ignore:Error detected in")
def test_anomaly_detection_names_the_operation():
    import torch

    p = torch.zeros(1, requires_grad=True)
    with torch.autograd.set_detect_anomaly(True), pytest.raises(RuntimeError, match="LogBackward"):
        torch.where(p > 0, p.log(), 0).backward()
