"""Students' and instructors' commands on Windows. On a Mac, they run on that Mac."""

import json
import subprocess
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest

from floatbook.publishing import contents
from floatgrade.course.creation import bundled_assignments, source_notebook
from tests.fixtures.lab import wait_for_server
from tests.grading.classroom import QUICK_START, UNSHIFTED
from tests.platforms.windows import open_windows

pytestmark = pytest.mark.platforms

AWKWARD = "Zoë's 课程 notes"  # a space, a quote, and letters inside and outside cp1252


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with open_windows(tmp_path_factory.mktemp("wheels")) as opened:
        yield opened


def test_check_prints_to_a_pipe(windows, tmp_path):
    script = f"import numpy as np\nfrom floatbook import check\n{UNSHIFTED}\ncheck(softmax)"
    (tmp_path / "mine.py").write_text(script)
    printed = windows.run("mine.py", cwd=tmp_path).stdout
    assert "Failed" in printed
    assert "maximum" in printed


def test_every_assignments_solution_passes_in_a_kernel(windows, tmp_path):
    cells = [cell for name in bundled_assignments() for cell in source_notebook(name, 7).cells]
    code = [cell.source for cell in cells if cell.cell_type == "code"] + ["open('ran', 'w')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    nbformat.write(notebook, tmp_path / "all.ipynb")
    execute = f"{QUICK_START}from nbclient.cli import main; main()"
    windows.run("-c", execute, "all.ipynb", "--startup_timeout=300", cwd=tmp_path)
    assert (tmp_path / "ran").exists()


def test_lab_writes_the_chapters_and_serves_them(windows, tmp_path):
    command = [*windows.python, "-m", "floatbook.cli", "lab", AWKWARD, "--no-browser", "--"]
    command += ["--ip=127.0.0.1", "--port=0"]
    environment = windows.environment | {"JUPYTER_RUNTIME_DIR": "runtime"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
        try:
            server = wait_for_server(process, tmp_path)

            def call(path, data=None):
                request = Request(f"{server['url']}api/{path}?token={server['token']}", data)
                with build_opener(ProxyHandler({})).open(request) as response:
                    return response.read()

            assert len(json.loads(call("contents"))["content"]) == len(contents.pages())
            call("shutdown", b"")
            process.communicate(timeout=120)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert server["root_dir"].endswith(AWKWARD)
