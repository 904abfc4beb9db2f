"""`floatgrade export`: a table of our own, or the instructor's file filled in."""

import csv
import io
import re
import sys
from pathlib import Path
from typing import TextIO

from floatgrade.course.folder import Course
from floatgrade.course.roster import load_roster
from floatgrade.errors import CourseError
from floatgrade.lms.columns import find_column, near_misses, worksheet_assignment
from floatgrade.lms.filling import Filler, Filling
from floatgrade.lms.grades import Grade, Grades, chosen_assignments, handed_in, read_grades
from floatgrade.lms.layout import Sheet
from floatgrade.lms.listing import short, show
from floatgrade.lms.matching import Matcher
from floatgrade.lms.numbers import Style
from floatgrade.lms.returns import HOW, write_returns
from floatgrade.lms.saving import opens_with, save
from floatgrade.lms.sheet import read_sheet
from floatgrade.spreadsheets import as_text

COLUMNS = ("id", "last_name", "first_name", "email", "student_number")


def _text(cell: str) -> str:
    """No formula, even for a spreadsheet that splits this file at semicolons."""
    return as_text(re.sub(r"""(?<=[;\r\n])(?=[\s"]*[=+@-])""", "'", cell))


def _remark(name: str, grade: Grade) -> str:
    remarks = [f"{grade.state}. {grade.reason}"] if grade.state != "final" else []
    if grade.penalty and grade.complete:
        remarks.append(f"late, with a penalty of {grade.penalty:g} taken off.")
    elif grade.seconds_late or grade.late_in_lms:
        remarks.append("late.")
    return f"{name}: {' '.join(remarks)}" if remarks else ""


def export_table(course: Course, out: Path | None, title: str | None) -> None:
    """A row for each student and a column for each assignment."""
    names = chosen_assignments(course, title)
    everything = [read_grades(course, n, feedback=True) for n in names if handed_in(course, n)]
    by_name = {grades.source.name: grades.students for grades in everything}
    writer, unfilled = csv.writer(text := io.StringIO(), lineterminator="\n"), []
    writer.writerow([*COLUMNS, *map(as_text, names), "notes"])
    for student, person in sorted(load_roster(course).items()):
        theirs = {name: each[student] for name, each in by_name.items() if student in each}
        scores = {n: Style().write(grade.score) for n, grade in theirs.items() if grade.complete}
        remarks = {name: _remark(name, grade) for name, grade in theirs.items()}
        unfilled += [f"{student}, {remarks[name]}" for name in theirs if name not in scores]
        about = (student, person.last, person.first, person.email, person.number)
        notes = _text(" ".join(filter(None, remarks.values())))
        writer.writerow([*map(_text, about), *(scores.get(name) for name in names), notes])
    log = sys.stdout if out else sys.stderr
    if out:
        # Excel reads accents rightly only after a byte-order mark.
        content = text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
        _say_saved(out, save(out, content, ours=opens_with(out, ",".join(COLUMNS).encode())))
    else:
        sys.stdout.write(text.getvalue())
    show(f"Left empty ({len(unfilled)}):", unfilled, file=log)
    _return_feedback(course, everything, log)


def _columns(
    course: Course, sheet: Sheet, title: str | None, heading: str | None
) -> dict[str, int | None]:
    names = chosen_assignments(course, title)
    if sheet.kind == "worksheet":
        if not {"grade", "maximum"} <= sheet.columns.keys():
            raise CourseError(
                f"{sheet.table.name} is a grading worksheet with no grade or maximum grade. "
                "In Moodle, set the assignment's grade type to Point."
            )
        return {names[0] if title else worksheet_assignment(course, sheet): sheet.columns["grade"]}
    return {
        name: find_column(sheet, heading or name)
        for name in names
        if title or handed_in(course, name) or not near_misses(sheet, name)
    }


def export_into(
    course: Course,
    into: Path,
    out: Path | None,
    title: str | None,
    heading: str | None,
    *,
    include_flagged: bool = False,
) -> None:
    sheet, roster = read_sheet(into), load_roster(course)
    columns = _columns(course, sheet, title, heading)
    if heading and None in columns.values():
        raise CourseError(f"{into.name} has no column of points titled {heading!r}.")
    matches = Matcher(roster).match([person for _, person in sheet.people])
    filler, done = Filler(sheet, matches, include_flagged), []
    for name, column in columns.items():
        if column is not None and handed_in(course, name):
            grades = read_grades(course, name, feedback=True)
            done.append((grades, sheet.header[column], filler.fill(column, grades)))
    out = out or into.with_name(f"{into.stem}-filled{into.suffix}")
    kept = save(out, sheet.table.content(), ours=False)
    for name, column in columns.items():
        if column is None:
            close = " or ".join(map(repr, near_misses(sheet, name)))
            hint = [f"If it is {close}, add --assignment and --column."] if close else []
            show(f"{name}: skipped, as no column of points has that title.", hint, always=True)
        elif not handed_in(course, name):
            print(f"{name}: no submissions.")
    for grades, column_title, filling in done:
        _say_filled(grades, column_title, filling)
    _say_saved(out, kept)
    _return_feedback(course, [grades for grades, _, _ in done], sys.stdout)


def _say_filled(grades: Grades, column: str, filling: Filling) -> None:
    scale = f"out of {grades.total:g}"
    if filling.scales - {grades.total}:
        scale = f"scaled from {grades.total:g} to {max(filling.scales):g} points"
    elif filling.filled and not filling.scales:
        scale += ", as the file gives no points for it"
    counts = (
        f"{filling.filled} filled into {column!r}, {scale}. {filling.absent} handed nothing in."
    )
    show(f"{grades.source.name}: {counts}", [], always=True)
    if filling.late_in_lms:
        print(
            f"{filling.late_in_lms} marked late by Canvas, whose own late policy applies to them."
        )
    if filling.untimed:
        print(f"{filling.untimed} came in a zip with no time, so your late policy was not applied.")
    show(f"Changed from the file's grade ({len(filling.changed)}):", filling.changed)
    show(f"Left as they were ({len(filling.unfilled)}):", filling.unfilled)


def _say_saved(out: Path, kept: Path | None) -> None:
    print(f"Wrote {out}." + (f" What it held before is in {kept}." if kept else ""))


def _return_feedback(course: Course, everything: list[Grades], log: TextIO) -> None:
    for grades in everything:
        for lms, (path, count) in write_returns(course, grades).items():
            print(f"Feedback for {count} is in {short(path)}: {HOW[lms]}.", file=log)
