"""Zips the feedback on imported work under the names by which each LMS finds its students."""

import io
import json
import re
import zipfile
from pathlib import Path

from floatgrade.course.folder import Course
from floatgrade.course.origins import Lms, Origin
from floatgrade.lms.grades import Grades

HOW = {
    "canvas": 'upload it with "Re-Upload Submissions"',
    "moodle": 'upload it with "Upload multiple feedback files in a zip"',
    "other": "it has a folder for each student",
}


def _notebook(pages: dict[str, bytes]) -> bytes:
    bodies = [
        re.findall("<main>(.*)</main>", page.decode(), re.DOTALL)[0] for page in pages.values()
    ]
    # A notebook has no style sheet to put a test's sign, title and score in one row.
    bodies = [re.sub("<(/?)h3>", r"<\1strong>", body) for body in bodies]
    # On one line, so that an empty line in a student's answer cannot end the HTML block.
    lines = [re.sub(r"\r\n?|\n", "&#10;", f"<div>{body}</div>") for body in bodies]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": line} for line in lines]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, ensure_ascii=False).encode()


def _files(student: str, origin: Origin, pages: dict[str, bytes]) -> dict[str, bytes]:
    if origin.lms != "canvas":
        folder = f"{origin.address}_assignsubmission_file_" if origin.lms == "moodle" else student
        return {f"{folder}/{name}-feedback.html": page for name, page in pages.items()}
    # Canvas renames a returned file to what the student uploaded, so it must be a notebook too.
    if origin.address.lower().endswith(".ipynb"):
        return {origin.address: _notebook(pages)}
    return {f"{origin.address}.{name}.html": page for name, page in pages.items()}


def write_returns(course: Course, grades: Grades) -> dict[Lms, tuple[Path, int]]:
    """Each zip that was written, with the number of students in it."""
    name, written = grades.source.name, {}
    lms: Lms
    for lms in ("canvas", "moodle", "other"):
        path = course.root / "returns" / f"{name}-{'feedback' if lms == 'other' else lms}.zip"
        content, count = io.BytesIO(), 0
        with zipfile.ZipFile(content, "w") as archive:
            for student, grade in grades.students.items():
                if not (grade.origin and grade.origin.lms == lms and grade.standings):
                    continue
                folder = course.folder("feedback", student, name)
                pages = {book: (folder / f"{book}.html").read_bytes() for book in grade.standings}
                for member, data in _files(student, grade.origin, pages).items():
                    info = zipfile.ZipInfo(member)  # with a fixed date, so the same zip each time
                    info.external_attr = 0o644 << 16
                    archive.writestr(info, data, zipfile.ZIP_DEFLATED)
                count += 1
        if count:
            course.write(path, content.getvalue())
            written[lms] = path, count
        else:
            path.unlink(missing_ok=True)  # it would hold feedback on work since replaced
    return written
