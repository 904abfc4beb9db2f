import sys

import pytest

import floatbook
from floatbook.content import ROOT
from floatbook.tracing import advice

ADVICE = [each for each in vars(advice).values() if isinstance(each, advice.Advice)]


def test_a_missing_pytorch_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match="use simulate"), floatbook.trace():
        pass


def test_every_link_leads_to_a_heading():
    sections = {section for each in ADVICE for section in (each.repair, each.case) if section}
    assert len(sections) > 10
    for section in sections:
        assert f"## {section.title}\n" in (ROOT / f"{section.page}.md").read_text("utf-8")
