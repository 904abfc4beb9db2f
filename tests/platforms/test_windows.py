"""Students' and instructors' commands on Windows. On a Mac, they run on that Mac."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest

from floatbook.publishing import contents
from floatgrade.course.creation import bundled_assignments
from tests.fixtures.lab import wait_for_server
from tests.grading.classroom import QUICK_START, UNSHIFTED, Classroom, floatgrade
from tests.platforms.assignments import expect_the_same_tasks, solved
from tests.platforms.relay_engine import relay_engine
from tests.platforms.windows import open_windows
from tests.stored import STORED

pytestmark = pytest.mark.platforms

AWKWARD = "Zoë's 课程 notes"  # a space, a quote, and letters inside and outside cp1252
NBGRADER = ("-c", f"{QUICK_START}from nbgrader.apps.nbgraderapp import main; main()")
FLOATGRADE = ("-m", "floatgrade")
IMPORT_ALL = """
import importlib, pathlib, floatgrade
top = pathlib.Path(floatgrade.__file__).parent
for path in sorted(top.rglob("*.py")):
    parts = path.relative_to(top).with_suffix("").parts
    if not {"hub", "sandbox", "judge", "assignments", "__main__"} & set(parts[:1] + parts[-1:]):
        print(importlib.import_module(".".join(["floatgrade", *parts]).removesuffix(".__init__")))
"""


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
    cells = [cell for name in bundled_assignments() for cell in solved(name).cells]
    code = [cell.source for cell in cells if cell.cell_type == "code"] + ["open('ran', 'w')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    nbformat.write(notebook, tmp_path / "all.ipynb")
    execute = f"{QUICK_START}from nbclient.cli import main; main()"
    windows.run("-c", execute, "all.ipynb", "--startup_timeout=300", cwd=tmp_path)
    assert (tmp_path / "ran").exists()


def test_personal_tasks_are_the_graders(windows, tmp_path):
    expect_the_same_tasks(windows.run, tmp_path)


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


def test_all_of_the_grader_loads_but_what_runs_on_linux_alone(windows):
    assert "floatgrade.plugins.exchange" in windows.run("-c", QUICK_START + IMPORT_ALL).stdout


def test_stock_nbgrader_grades_an_unrelated_course(windows, tmp_path):
    answer = nbformat.v4.new_code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")
    test = nbformat.v4.new_code_cell("assert x == 1")
    flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    answer.metadata.nbgrader = flags | {"grade_id": "answer", "solution": True}
    test.metadata.nbgrader = flags | {"grade_id": "test", "grade": True, "points": 7}
    notebook = nbformat.v4.new_notebook(cells=[answer, test])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
    for folder in "source/one", "submitted/right/one":
        (tmp_path / folder).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / folder / "one.ipynb")
    # To make a gradebook nbgrader runs alembic.exe, which only an install on Windows itself has.
    shutil.copy(STORED / "course/gradebook.db", tmp_path)
    for step in "generate_assignment", "autograde", "generate_feedback":
        windows.run(*NBGRADER, step, "one", cwd=tmp_path)
    assert "7.0 / 7.0" in (tmp_path / "feedback/right/one/one.html").read_text("utf-8")
    assert not (tmp_path / "handouts").exists()


def test_a_new_course_is_released_and_takes_in_work(windows, tmp_path):
    root = tmp_path / AWKWARD
    windows.run(*FLOATGRADE, "init", AWKWARD, cwd=tmp_path)

    def run(*arguments, **options):
        return windows.run(*FLOATGRADE, *arguments, cwd=root, **options)

    (root / "source/softmax/data").mkdir()
    (root / "source/softmax/data/scores.txt").write_text("1 2")
    windows.run(*NBGRADER, "generate_assignment", "softmax", "--force", cwd=root)
    with zipfile.ZipFile(root / "handouts/softmax.zip") as handout:
        assert handout.read("softmax/data/scores.txt") == b"1 2"
        notebook = handout.read("softmax/softmax.ipynb")

    (root / "roster.csv").write_text("id,first_name,last_name\nblank,Zoë,空白\n", "utf-8")
    with zipfile.ZipFile(root / "work.zip", "w") as work:
        work.writestr("blank/softmax.ipynb", notebook)
    run("import", "roster.csv", "work.zip", "--assignment", "softmax")
    assert (root / "submitted/blank/softmax/softmax.ipynb").read_bytes() == notebook
    assert "2031" in run("due", "softmax", "2031-03-01 23:59", "Europe/Berlin").stdout
    assert "2031" in run("extend", "softmax", "blank", "--days", "2").stdout
    assert "blank" in run("tasks", "softmax", "--id", "blank").stdout
    run("quiz", "5", "--versions", "1", "--variants", "2", "--out", "quiz")
    assert list(root.glob("quiz/*.zip"))
    run("gradescope", "softmax")
    with zipfile.ZipFile(root / "gradescope/softmax.zip") as autograder:
        assert b"\r" not in autograder.read("setup.sh") + autograder.read("run_autograder")


def stored_course(root):
    shutil.copytree(STORED / "course", root)
    shutil.copytree(STORED / "source/softmax", root / "source/softmax")
    return root


def test_a_course_graded_on_linux_gives_the_same_grades(windows, tmp_path):
    here, there = stored_course(tmp_path / "here"), stored_course(tmp_path / "there")
    floatgrade("export", "--out", "grades.csv", cwd=here)
    windows.run(*FLOATGRADE, "export", "--out", "grades.csv", cwd=there)
    assert (there / "grades.csv").read_bytes() == (here / "grades.csv").read_bytes()
    windows.run(*FLOATGRADE, "report", "--out", "report.html", cwd=there)
    assert "late_better" in (there / "report.html").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="the judges run on Linux")
def test_with_an_engine_it_grades_as_linux_does_and_writes_marking_pages(windows, tmp_path):
    here, there = stored_course(tmp_path / "here"), stored_course(tmp_path / AWKWARD)
    floatgrade("grade", "--force", cwd=here)
    shutil.rmtree(there / "feedback")
    with relay_engine(windows, tmp_path) as engine:
        with_engine = replace(
            windows, environment=windows.environment | {"FLOATGRADE_ENGINE": engine}
        )
        assert "5 graded" in with_engine.run(*FLOATGRADE, "grade", "--force", cwd=there).stdout
    assert Classroom(there).scores() == Classroom(here).scores()
    assert (there / "feedback/marked/softmax/softmax.html").exists()
    windows.run(*FLOATGRADE, "mark", "softmax", "--all", cwd=there)
    assert list(there.glob("marking/**/*.html"))


@pytest.mark.parametrize(
    "command",
    [(*FLOATGRADE, "grade"), (*NBGRADER, "autograde", "softmax")],
    ids=["floatgrade", "nbgrader"],
)
def test_with_no_container_engine_one_message_says_what_to_install(command, windows, tmp_path):
    refused = windows.run(*command, "--force", cwd=stored_course(tmp_path / "course"), check=False)
    assert refused.returncode
    assert "Podman" in refused.stderr
    assert "Traceback" not in refused.stderr
