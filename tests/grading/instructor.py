"""An instructor with a small assignment, who works by command and by Formgrader's buttons."""

import contextlib
import csv
import io
import json
import os
import re
import secrets
import subprocess
import sys
import time
import urllib.error
import urllib.request

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.utils import notebook_hash

from floatgrade.cli import main
from floatgrade.course.attempts import Attempts
from floatgrade.course.creation import release
from floatgrade.course.folder import CONFIG_FILE
from floatgrade.plugins.export import Export
from tests.grading.classroom import QUICK_START, Classroom, cell
from tests.stored import STORED

POINTS = {"small": 14, "large": 2, "why": 4}
# Each answer to the code cell, with the tests that it passes.
CODE = {
    "right": ("def double(x):\n    return 2 * x", ("small", "large")),
    "squares": ("def double(x):\n    return x * x", ("small",)),
    "wrong": ("def double(x):\n    return 0", ()),
}


@contextlib.contextmanager
def jupyter_server(root, home, *, lab=False):
    """A Jupyter server in a folder. Gives its address and its token."""
    token = secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("RUNTIME", "CONFIG", "DATA")}
    # A new judge for every button would cost a second each time.
    start = QUICK_START + "import floatgrade.workers.pool as pool; pool.close_idle = bool; "
    start += (
        "gc.set_threshold(50_000); gc.enable(); from jupyter_server.serverapp import main; main()"
    )
    unused = ["jupyter_lsp", "jupyterlab_jupytext", "notebook", "notebook_shim"]
    unused += [] if lab else ["jupyterlab"]
    command = [sys.executable, "-c", start, "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(unused, False)}"]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=root, env=environment) as server:
        try:
            while not any(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.05)
            yield json.loads(next(home.glob("jpserver-*.json")).read_text())["url"], token
        finally:
            server.terminate()


def _source():
    def about(name, **flags):
        flags = {"grade": name in POINTS, "solution": False, "locked": False} | flags
        points = {"points": POINTS[name]} if name in POINTS else {}
        return {"nbgrader": {"grade_id": name, "schema_version": 3, **flags, **points}}

    solution = "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
    cells = [
        new_code_cell(solution, metadata=about("double", solution=True)),
        new_code_cell("assert double(2) == 4", metadata=about("small", locked=True)),
        new_code_cell("assert double(9) == 18", metadata=about("large", locked=True)),
        new_markdown_cell("It adds.", metadata=about("why", solution=True)),
    ]
    return new_notebook(cells=cells)


class Instructor(Classroom):
    """The assignment is `hw`. For the buttons, set `server` to a Jupyter server in the course."""

    server = None

    @classmethod
    def of_new_course(cls, root, exchange):
        (root / "source/hw").mkdir(parents=True)
        for name in (CONFIG_FILE, "nbgrader_config.json"):
            text = (STORED / "course" / name).read_text()
            (root / name).write_text(re.sub(r"(?m)^c.FloatGrade.*", "", text))
        nbformat.write(_source(), root / "source/hw/hw.ipynb")
        (instructor := cls(root)).configure(f"c.Exchange.root = {str(exchange)!r}")
        (exchange / "course/inbound").mkdir(parents=True)
        instructor.course.gradebook().close()
        release(instructor.course, "hw")
        return instructor

    def command(self, line, status=0):
        """Run floatgrade in this process, and give what it printed."""
        said = io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(said):
            with contextlib.redirect_stderr(said if status else io.StringIO()):
                assert main(line.split()) == status, said.getvalue()
            return said.getvalue()

    def request(self, path, method="GET", **form):
        """Ask Formgrader's server what its pages do."""
        address, token = self.server
        request = urllib.request.Request(
            f"{address}formgrader/api/{path}",
            json.dumps(form).encode() if method != "GET" else None,
            {"Authorization": f"token {token}"},
            method=method,
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            with error:
                return {"status": error.code, "text": error.read().decode()}

    def press(self, path):
        answer = self.request(path, "POST")
        assert answer.get("success"), answer
        return answer["log"]

    def set_policy(self, policy):
        """None comments the line out."""
        text = re.sub(r"(?m)^(?=c.FloatGrade.late)", "# ", (self.root / CONFIG_FILE).read_text())
        (self.root / CONFIG_FILE).write_text(text)
        if policy:
            self.configure(f"c.FloatGrade.late_policy = {policy!r}")

    def set_points(self, name, points):
        notebook = json.loads((path := self.root / "source/hw/hw.ipynb").read_bytes())
        cell(notebook, name)["metadata"]["nbgrader"]["points"] = points
        path.write_text(json.dumps(notebook))

    def enrol(self, *students):
        with self.gradebook() as gradebook:
            for student in students:
                gradebook.add_student(student)

    def remove(self, student):
        """As `nbgrader db student remove --force` does."""
        with self.gradebook() as gradebook:
            gradebook.remove_student(student)

    def work(self, code, answer=None):
        notebook = json.loads((self.root / "release/hw/hw.ipynb").read_bytes())
        cell(notebook, "double")["source"] = CODE[code][0]
        cell(notebook, "why")["source"] = answer or cell(notebook, "why")["source"]
        return json.dumps(notebook).encode()

    def receive(self, student, when, code, answer=None, *, collected=True):
        """Take work in as `nbgrader collect` does, or else put it in submitted/ by hand."""
        files = {"hw.ipynb": self.work(code, answer)}
        files["submission_secret.txt"] = f"{student} {when}".encode()
        if collected:
            attempts = Attempts(self.course, student, "hw")
            attempts.submit(attempts.keep(files, when, aside=False))
        else:
            for name, content in (files | {"timestamp.txt": f"{when} UTC".encode()}).items():
                self.hand_in(student, content, name, "hw")

    def answer_shown(self, student):
        """The written answer on the student's marking page."""
        page = json.loads((self.root / "autograded" / student / "hw/hw.ipynb").read_bytes())
        return BeautifulSoup("".join(cell(page, "why")["source"]), "html.parser").text

    def mark_path(self, student):
        with self.gradebook() as gradebook:
            return f"grade/{gradebook.find_grade('why', 'hw', 'hw', student).id}"

    def mark(self, student, score):
        """As the marking page does, and through the server if there is one."""
        if self.server:
            assert "status" not in self.request(self.mark_path(student), "PUT", manual_score=score)
            return
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade("why", "hw", "hw", student)
            grade.manual_score, grade.needs_manual_grade = score, False
            gradebook.db.commit()

    def table(self):
        """The rows of `floatgrade export`, by student."""
        return {row["id"]: row for row in csv.DictReader(io.StringIO(self.command("export")))}

    def nbgrader_table(self):
        """The rows of `nbgrader export`, by student."""
        with contextlib.chdir(self.root), self.gradebook() as gradebook:
            Export(config=self.course.config).export(gradebook)
        rows = csv.DictReader(io.StringIO((self.root / "grades.csv").read_text()))
        return {row["student_id"]: row for row in rows}

    def report(self):
        self.command("report")
        page = BeautifulSoup((self.root / "report.html").read_bytes(), "html.parser")
        return " ".join(page.main.get_text(" ").split())

    def page(self, student):
        """The feedback in the course, or None."""
        path = self.root / "feedback" / student / "hw/hw.html"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def fetched(self, student, when):
        """The feedback that a student would fetch for the attempt of that time."""
        name = notebook_hash(secret=f"{student} {when}", notebook_id="hw")
        path = f"{self.course.config.Exchange.root}/course/feedback/{name}.html"
        with open(path, encoding="utf-8") as file:  # noqa: PTH123
            return file.read()


def score_on(page):
    """The score on a feedback page. None if the page says that it is out of date."""
    found = re.search(r'class="total"><strong>([\d.]+)</strong>', page)
    return None if "out of date" in page else float(found[1])
