"""Marking on our page and in Formgrader: the wait for the next answer, and the keys that it takes.

Both are driven in Chromium by the fewest keys that each allows, and must end with the same scores.
"""

import json
import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.chromium import launch
from benchmarks.measure import Row, print_table
from floatgrade.course.creation import create_course
from floatgrade.course.folder import Course
from floatgrade.demo.samples import answered, grade_id
from floatgrade.grading.grader import open_grader
from floatgrade.marking.importing import import_marks
from floatgrade.marking.pages import page_path, write_page
from floatgrade.marking.questions import read_stack
from floatgrade.marking.register import Register
from floatgrade.marking.sharing import write_pages
from floatgrade.model import Cell

NAME, CELL, STUDENTS, ITEMS = "softmax", "explain_shift", 30, 4
# The least that tells a student in Formgrader what the rubric's unticked items tell them here.
MISSED = ("Why cancel?", "Why no overflow?", "Why no 0 sum?", "No failing row.")
ANSWER = (
    "Answer {}. The factor **cancels**: $$\\frac{{e^{{z_i - c}}}}{{\\sum_j e^{{z_j - c}}}}$$ "
    + "With the maximum, no exponent is positive, and one term is $e^0 = 1$. " * 5
)
# Formgrader's keys need MathJax, which it fetches from outside. This spares it the typesetting.
_NO_MATHJAX = "window.MathJax = {Hub: {Config() {}, Startup: {signal: {Interest() {}}}}}"
_FORMGRADER_IS_READY = "window.formgrader?.grades?.loaded && formgrader.comments.loaded"
_MOVE = """async () => {
    const start = performance.now();
    document.body.dispatchEvent(
        new KeyboardEvent("keydown", {key: "ArrowRight", code: "ArrowRight", bubbles: true}));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
}"""


@dataclass
class Keys:
    """Presses keys and counts them. A key with Ctrl counts once."""

    page: Page
    count: int = 0

    def press(self, *names: str) -> None:
        for name in names:
            self.page.keyboard.press(name)
        self.count += len(names)


def _graded_class(root: Path) -> Course:
    course, _ = create_course(root)
    for number in range(STUDENTS):
        notebook = answered(course, NAME)
        next(c for c in notebook["cells"] if grade_id(c) == CELL)["source"] = ANSWER.format(number)
        path = course.folder("submitted", f"s{number:02}", NAME) / f"{NAME}.ipynb"
        course.write(path, json.dumps(notebook).encode())
    with course.lock(), open_grader(course, NAME) as grader:
        list(grader.grade(course.students(NAME), workers=2))
    return course


def _scores(course: Course) -> list[float]:
    with course.gradebook() as book:
        return [book.find_grade(CELL, NAME, NAME, s).manual_score for s in course.students(NAME)]


def _number_shown(page: Page) -> int:
    return int(page.locator("p, pre", has_text="The factor").first.inner_text().split()[1][:-1])


def _seconds_to_move_among_300(course: Course, page: Page) -> list[float]:
    with course.lock():
        pile = next(iter(read_stack(course, NAME).piles.values()))
    cells = (Cell("markdown", ANSWER.format(number), CELL) for number in range(300))
    piles = [replace(pile, key=str(n), cells=[cell]) for n, cell in enumerate(cells)]
    write_page(course, NAME, Register(), "large", piles)
    page.goto(page_path(course, NAME, "large").as_uri())
    samples = []
    for _ in range(299):
        page.keyboard.press("a")
        samples.append(page.evaluate(_MOVE))
    return samples


def _mark_here(course: Course, page: Page, missed: list[list[int]]) -> int:
    page.goto(page_path(course, NAME, "marker-1").as_uri())
    keys = Keys(page)
    for _ in missed:
        lost = missed[_number_shown(page)]
        won = [str(item + 1) for item in range(ITEMS) if item not in lost] or ["0"]
        keys.press(*min(won, ["a", *(str(item + 1) for item in lost)], key=len), "Enter")
    with page.expect_download() as download:
        keys.press("s")
    import_marks(course, download.value.path())
    return keys.count


@contextmanager
def _jupyter(course: Course, home: Path, token: str) -> Iterator[str]:
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    unused = ("floatgrade.formgrader", "jupyter_lsp", "jupyterlab", "notebook", "notebook_shim")
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(unused, False)}"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(home), "JUPYTER_TOKEN": token}
    with subprocess.Popen(
        command, cwd=course.root, env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not any(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.05)
            yield json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
        finally:
            server.terminate()


def _mark_in_formgrader(
    course: Course, page: Page, missed: list[list[int]], home: Path
) -> tuple[int, int, list[float]]:
    """The keys for scores and comments, those for scores alone, and the seconds for each move."""
    with course.gradebook() as book:
        first = min(entry.id for entry in book.notebook_submissions(NAME, NAME))
    moves: list[float] = []
    keys, for_comments, token = Keys(page), 0, secrets.token_hex()
    with _jupyter(course, home, token) as address:
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.add_init_script(_NO_MATHJAX)
        page.goto(f"{address}formgrader/?token={token}")
        page.goto(f"{address}formgrader/submissions/{first}/")
        start = None
        for _ in missed:
            page.wait_for_function(_FORMGRADER_IS_READY)
            moves += [time.perf_counter() - start] if start else []
            lost = missed[_number_shown(page)]
            page.focus(f"#{CELL}")  # not counted: Formgrader returns to this field by itself
            keys.press(str(ITEMS - len(lost)))
            if comment := " ".join(MISSED[item] for item in lost):
                page.click(f"#{CELL}-comment")
                keys.count += 1
                keys.press(*comment)
                for_comments += 1 + len(comment)
            shown, start = page.evaluate("submission_id"), time.perf_counter()
            keys.press("Control+.")
            page.wait_for_function("shown => window.submission_id !== shown", arg=shown)
    return keys.count, keys.count - for_comments, moves


def rows() -> Iterator[Row]:
    rng = random.Random(0)
    missed = [[item for item in range(ITEMS) if rng.random() < 0.3] for _ in range(STUDENTS)]
    expected = [ITEMS - len(lost) for lost in missed]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        course = _graded_class(Path(folder, "course"))
        write_pages(course, NAME)
        copy = Course.open(shutil.copytree(course.root, Path(folder, "copy")))
        browser = launch(playwright)
        ours = _seconds_to_move_among_300(course, browser.new_page())
        our_keys = _mark_here(course, browser.new_page(), missed)
        theirs = _mark_in_formgrader(copy, browser.new_page(), missed, Path(folder, "jupyter"))
        assert _scores(course) == _scores(copy) == expected
    their_keys, for_scores, their_moves = theirs
    note = f"Ours among 300, the slowest move {1000 * max(ours):.0f} ms; Formgrader among 30"
    yield Row("Move to the next answer", "Formgrader", ours, their_moves, note=note)
    note = (
        f"{our_keys} here. {their_keys} in Formgrader to say in a few words what each answer "
        f"missed ({their_keys / our_keys:.1f} times as many), or {for_scores} for bare scores"
    )
    yield Row(f"Keys and clicks to mark {STUDENTS} answers", "Formgrader", [], [], note=note)


if __name__ == "__main__":
    print_table(rows())
