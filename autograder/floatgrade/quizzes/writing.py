"""Puts a quiz's files in a folder, and says what each is for."""

import re
from pathlib import Path

from floatgrade.course.folder import Course
from floatgrade.errors import CourseError
from floatgrade.lms.saving import save
from floatgrade.quizzes import rendering
from floatgrade.quizzes.drawing import Quiz


def default_folder(course: Course, quiz: Quiz) -> Path:
    """A folder of the course, named for the title."""
    return (
        course.root / "quizzes" / ("-".join(re.findall(r"\w+", quiz.title.lower()))[:60] or "quiz")
    )


def write_quiz(quiz: Quiz, folder: Path, versions: int, variants: int) -> list[str]:
    """Write every file, and return the lines to tell the instructor."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. A quiz needs a folder.")
    bank = quiz.bank(variants)
    exam: rendering.Versions = dict(enumerate(quiz.exam(versions), start=1))
    files = {
        "canvas.zip": rendering.canvas_package(quiz.title, bank),
        "moodle.xml": rendering.moodle_file(quiz.title, bank),
        "exam.html": rendering.exam_page(quiz.title, exam),
        "key.html": rendering.key_page(quiz.title, exam),
    }
    for number, items in exam.items():
        files[f"versions/exam-{number}.html"] = rendering.exam_page(quiz.title, {number: items})
        files[f"versions/key-{number}.html"] = rendering.key_page(quiz.title, {number: items})
    (folder / "versions").mkdir(parents=True, exist_ok=True)
    # An earlier key may belong to an exam that has been sat, so nothing is overwritten.
    kept = [save(folder / name, content, ours=False) for name, content in files.items()]

    fewest, most = min(map(len, bank)), max(map(len, bank))
    each = _counted(most, "variant") if fewest == most else f"{fewest} to {most} variants"
    lines = [
        f"Wrote {_counted(len(bank), 'question')} to {folder}:",
        f"  canvas.zip  a quiz to import into Canvas, with {each} of each question",
        "  moodle.xml  the same, to import into Moodle's question bank",
        f"  exam.html   {_counted(versions, 'version')} to print, with numbers of their own",
        "  key.html    their answers and worked answers",
        "  versions/   each version's exam and key by itself",
        "All but the exams hold the answers, so keep the folder to yourself.",
    ]
    if any(kept):
        lines.append("The files that these replace are kept beside them, and end in .bak.")
    return lines


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
