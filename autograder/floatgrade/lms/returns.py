"""Returns the feedback on imported work, under the names by which each LMS finds its students."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from markupsafe import escape

from floatgrade.course.folder import Course
from floatgrade.course.origins import Origin
from floatgrade.course.people import squash
from floatgrade.grading.grades import Grades
from floatgrade.lms.filling import Filling
from floatgrade.lms.layout import Sheet
from floatgrade.lms.pages import as_notebook, as_plain_text, as_zip
from floatgrade.lms.systems import BY_HAND, SYSTEMS, Lms
from floatgrade.lms.worksheets import Statuses

Pages = dict[str, bytes]  # by the name of the file

# For an LMS that gives a returned file the name of the student's upload.
_FORMS: dict[str, Callable[[Pages], bytes]] = {
    ".ipynb": as_notebook,
    ".zip": as_zip,
    ".html": lambda pages: b"".join(pages.values()),
    **dict.fromkeys((".txt", ".py", ".md", ".json", ""), as_plain_text),
}


@dataclass
class Return:
    """One assignment's zip for one LMS."""

    lms: Lms
    path: Path
    count: int = 0
    left_out: list[str] = field(default_factory=list)


def _pages(course: Course, grades: Grades, student: str) -> Pages:
    folder = course.folder("feedback", student, grades.source.name)
    books = grades.students[student].standings
    return {f"{book}-feedback.html": (folder / f"{book}.html").read_bytes() for book in books}


def _addressed_to(group: str, student: str, page: bytes) -> bytes:
    return page.replace(f"or {escape(student)}<".encode(), f"or {escape(group)}<".encode(), 2)


def _files(lms: Lms, place: str, pages: Pages) -> Pages:
    if lms.feedback_folder:
        return {f"{place}/{name}": page for name, page in pages.items()}
    form = _FORMS.get(PurePosixPath(place).suffix.lower())
    return {place: form(pages)} if form else {}


def _write(course: Course, grades: Grades, lms: Lms, origins: dict[str, Origin]) -> Return:
    name = f"{grades.source.name}-{'feedback' if lms is BY_HAND else lms.key}.zip"
    done, files = Return(lms, course.root / "returns" / name), Pages()
    places = defaultdict(list)
    for student, origin in origins.items():
        place = lms.feedback_folder.format(address=origin.address, student=student)
        places[place or origin.address].append(student)
    for place, students in places.items():
        each = [_pages(course, grades, student) for student in students]
        if students[1:]:
            each = [
                {name: _addressed_to(origins[s].group, s, page) for name, page in pages.items()}
                for s, pages in zip(students, each, strict=True)
            ]
        if any(pages != each[0] for pages in each):
            why = f"their feedback differs, and {lms.title} would show all of it to each of them"
        elif theirs := _files(lms, place, each[0]):
            files |= theirs
            done.count += len(students)
            continue
        else:
            why = f"{lms.title} would name it as their {PurePosixPath(place).suffix} file"
        done.left_out.append(f"{', '.join(students)}: {why}.")
    if files:
        course.write(done.path, as_zip(files))
    else:
        done.path.unlink(missing_ok=True)  # it would hold feedback on work since replaced
    return done


def write_returns(course: Course, grades: Grades, statuses: Statuses) -> list[Return]:
    """A zip for each LMS that work came from. A draft gets no feedback."""
    origins: dict[str, dict[str, Origin]] = defaultdict(dict)
    for student, grade in grades.students.items():
        if grade.origin and grade.standings and not statuses.objection(student, grade.origin):
            origins[grade.origin.lms][student] = grade.origin
    written = [_write(course, grades, lms, origins[key]) for key, lms in SYSTEMS.items()]
    return [each for each in written if each.count or each.left_out]


def put_feedback(course: Course, sheet: Sheet, filling: Filling) -> list[int]:
    """Write the feedback into the gradebook, if it has columns for that. Returns those columns."""
    after = {squash(sheet.header[i]): i for i in range(filling.column + 1, filling.column + 5)}
    wanted = [squash(heading) for heading in sheet.kind.feedback_headings]
    if not wanted or not after.keys() >= {*wanted}:
        return []
    text_column, format_column = (after[heading] for heading in wanted)
    for row, student in filling.rows.items():
        text = str(escape(as_plain_text(_pages(course, filling.grades, student)).decode()))
        # What the instructor wrote there stays, above ours. Their own markup is not escaped.
        theirs = row[text_column].partition(text.partition("\n")[0])[0].removesuffix("<br><br>")
        text = "<br><br>".join(filter(None, (theirs, text.strip().replace("\n", "<br>"))))
        sheet.table.put(row, text_column, text.encode("ascii", "xmlcharrefreplace").decode())
        sheet.table.put(row, format_column, row[format_column] or sheet.kind.feedback_format)
    return [text_column, format_column]
