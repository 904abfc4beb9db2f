"""On a hub, the id writes itself into the notebook."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from floatgrade.course.creation import source_notebook
from tests.fixtures.browsing import new_page
from tests.fixtures.lab import run_python

CELL = 'from floatbook.tasks import my_id\nstudent_id = my_id("")  # mine'


@pytest.fixture
def shell(monkeypatch):
    """As much of IPython as is needed. The last test has a real one."""
    monkeypatch.setenv("JUPYTERHUB_USER", "login")
    monkeypatch.delenv("FLOATBOOK_STUDENT_ID", raising=False)
    shell = SimpleNamespace(history_manager=SimpleNamespace(input_hist_raw=[]), written=None)
    shell.set_next_input = lambda text, replace: setattr(shell, "written", text)
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    return shell


def run(shell, cell):
    """The id that the cell gives, and the text that replaces the cell."""
    shell.history_manager.input_hist_raw.append(cell)
    exec(cell, names := {})
    return names["student_id"], shell.written


def test_the_rosters_spelling_comes_before_the_login(shell, monkeypatch):
    monkeypatch.setenv("FLOATBOOK_STUDENT_ID", "O'Id")
    assert run(shell, CELL) == ("O'Id", CELL.replace('""', '"O\'Id"'))


def test_a_typed_id_is_left_alone(shell):
    assert run(shell, CELL.replace('""', '"typed"')) == ("typed", None)


def test_an_id_that_cannot_be_written_down_is_not_used(shell):
    assert run(shell, CELL.replace('""', "str()")) == ("", None)


def test_nbgrader_never_fills_in_the_graders_login(shell, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert run(shell, CELL) == ("", None)


def test_the_source_never_takes_the_instructors_login(shell, monkeypatch, tmp_path):
    (folder := tmp_path / "source" / "softmax").mkdir(parents=True)
    monkeypatch.chdir(folder)
    assert run(shell, CELL) == ("", None)


def test_jupyterlab_saves_the_login_and_shows_its_tasks(lab, browser):
    notebook = source_notebook("softmax", 0)
    wanted = ("setup_break", "student_id", "show_break_1")
    notebook.cells = [cell for cell in notebook.cells if cell.id in wanted]
    (path := lab.folder / "work.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    with new_page(browser) as page:
        lab.open(page, "work")
        run_python(page, "import os; os.environ['JUPYTERHUB_USER'] = 'login'")
        lab.run_all(page)
        expect(page.locator(".fb-task").last).to_contain_text("Flaw 1: ")
        page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save() }")
    saved = json.loads(path.read_bytes())["cells"][1]
    assert saved["source"][0] == "student_id = my_id('login')\n"
