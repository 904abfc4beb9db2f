"""Grading a class with feedback, as whole commands, against nbgrader with no configuration.

python -m benchmarks.grading [CLASS_SIZE] [--alone]
"""

import argparse
import json
import resource
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.measure import Row, print_table
from floatgrade.course.creation import create_course
from floatgrade.course.folder import CONFIG_FILE, GUARD_FILE, Course
from floatgrade.demo.samples import answered, code_answers, sample_names

TARGETS = {100: 15, 300: 20}
SCRIPTS = Path(sysconfig.get_path("scripts"))
Scores = dict[tuple[str, str], float | None]


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def make_class(root: Path, assignment: str, size: int) -> Course:
    """Right and wrong samples in turn. No two notebooks have the same code."""
    course, _ = create_course(root)
    samples = sample_names(assignment)
    for number in range(size):
        student = f"student_{number:04}"
        notebook = answered(course, assignment, samples[number % len(samples)], student)
        for cell in code_answers(notebook):
            cell["source"] = cell["source"].replace("):\n", f"):\n    attempt = {number}\n", 1)
        folder = course.folder("submitted", student, assignment)
        course.write(folder / f"{assignment}.ipynb", json.dumps(notebook).encode())
    return course


def _memory(process: psutil.Process) -> int:
    """Of a process and its descendants, with shared pages counted once."""
    try:
        return sum(each.memory_full_info().pss for each in (process, *process.children(True)))
    except psutil.Error:
        return 0


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(root: Path, *commands: list[str]) -> Cost:
    start, cpu, peak = time.perf_counter(), _children_cpu(), 0
    for program, *arguments in commands:
        with tempfile.TemporaryFile() as log:
            child = subprocess.Popen(
                [SCRIPTS / program, *arguments], cwd=root, stdout=log, stderr=log
            )
            while child.returncode is None:
                try:
                    child.wait(0.5)
                except subprocess.TimeoutExpired:
                    peak = max(peak, _memory(psutil.Process(child.pid)))
            if child.returncode:
                log.seek(0)
                raise RuntimeError(f"{program} failed:\n{log.read().decode()[-2000:]}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu, peak)


def scores(root: Path, assignment: str) -> Scores:
    with Course.open(root).gradebook() as gradebook:
        return {
            (entry.student_id, grade.name): grade.auto_score
            for entry in gradebook.assignment_submissions(assignment)
            for grade in entry.notebooks[0].grades
        }


def measure(assignment: str, size: int, *, alone: bool) -> Row:
    work = f"Grade {size:,} {assignment} submissions, with feedback"
    with tempfile.TemporaryDirectory() as folder:
        root = make_class(Path(folder, "course"), assignment, size).root
        stock = shutil.copytree(root, Path(folder, "stock"))
        ours = run(root, ["floatgrade", "grade", assignment])
        note = f"{ours.cpu_seconds / size * 1000:.0f} ms of CPU each"
        if alone:
            return Row(
                work, "", [ours.seconds], [], note=f"{note}, peak {ours.peak_bytes / 1e6:.0f} MB"
            )
        for name in (CONFIG_FILE, GUARD_FILE):
            (stock / name).unlink()
        peer = run(
            stock, *(["nbgrader", step, assignment] for step in ("autograde", "generate_feedback"))
        )
        if differences := scores(root, assignment).items() ^ scores(stock, assignment).items():
            raise RuntimeError(f"The scores differ: {sorted(differences, key=str)[:6]}")
    note += f" against {peer.cpu_seconds / size * 1000:.0f} ms; equal scores"
    return Row(work, "nbgrader", [ours.seconds], [peer.seconds], TARGETS.get(size), note)


def rows() -> Iterator[Row]:
    for size in TARGETS:
        yield measure("softmax", size, alone=False)
    for size in (100, 1000):
        yield measure("softmax", size, alone=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", help="default: 100 and 300, then memory")
    parser.add_argument("--assignment", default="softmax")
    parser.add_argument("--alone", action="store_true", help="leave nbgrader out; give peak memory")
    arguments = parser.parse_args()
    if arguments.size is None:
        print_table(rows())
    else:
        print_table([measure(arguments.assignment, arguments.size, alone=arguments.alone)])


if __name__ == "__main__":
    main()
