"""The GitHub workflows, which cannot be run here, checked by actionlint."""

import re

import pytest

from floatbook.content import ROOT
from tests.platforms.programs import conda, run

pytestmark = pytest.mark.platforms
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_actionlint_passes_a_workflow_and_fails_a_broken_copy(workflow, tmp_path):
    actionlint = conda("actionlint", "actionlint") / "bin/actionlint"
    run(actionlint, workflow)
    broken = tmp_path / workflow.name
    broken.write_text(workflow.read_text().replace("runs-on", "runs-no"))
    assert "runs-no" in run(actionlint, broken, check=False).stdout


def test_the_tests_that_the_workflow_names_exist():
    named = re.findall(r"tests/[\w/.]+", (ROOT / ".github/workflows/tests.yml").read_text())
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
