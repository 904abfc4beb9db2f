"""Works out which row of a table is its header, and what each column holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from floatgrade.course.people import KEYS, Person, squash
from floatgrade.errors import CourseError
from floatgrade.lms.headings import PARTICIPANT, role_of
from floatgrade.lms.table import HEADER_WITHIN, Row, Table

EMAIL = re.compile(r"(?:mailto:)?([^\s@<>,;]+@[^\s@<>,;]+\.[^\s@<>,;]+)")
NAMED_EMAIL = re.compile(rf"(.*?) ?<{EMAIL.pattern}>")
NUMBERED = re.compile(r"([^\d@]+?) ?([0-9]{1,18})")
ID = re.compile(r"[^\s,;:#][^\s,;]*")


@dataclass
class Sheet:
    table: Table
    header: Row
    kind: Literal["canvas", "worksheet", "other"] = "other"
    columns: dict[str, int] = field(default_factory=dict)  # by role
    points: Row | None = None  # Canvas's "Points Possible"
    people: list[tuple[Row, Person]] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)


def _is_participant(cell: str) -> bool:
    return bool((found := NUMBERED.fullmatch(cell)) and squash(found[1]) in PARTICIPANT)


def first_body_row(rows: list[Row]) -> int:
    """The header is the row with most known headings, or a full row just above the students."""
    opening = rows[:HEADER_WITHIN]
    marked = (
        index
        for index, row in enumerate(opening)
        if any(EMAIL.fullmatch(cell) or _is_participant(cell) for cell in row.filled)
    )
    first = next(marked, len(opening))
    counts = [sum(map(bool, map(role_of, row.filled))) for row in opening]
    if max(counts, default=0) > 1:
        return counts.index(max(counts)) + 1
    if 0 < first < len(opening) and len(rows[first - 1].filled) >= max(len(rows[first].filled), 3):
        return first
    # A known word that recurs, or stands further down, is a student's role or name.
    seen = Counter(cell for row in opening for cell in row.filled)
    for index in reversed(range(min(first, 4, len(opening)))):
        if any(role_of(cell) and seen[cell] == 1 for cell in rows[index].filled):
            return index + 1
    rest = [row.filled[0] for row in rows[1:]]
    is_title = len(rest) > 1 and len(rows[0].filled) == 1
    kinds = (EMAIL.fullmatch, str.isdecimal)
    return int(
        is_title and any(all(map(is_, rest)) and not is_(rows[0].filled[0]) for is_ in kinds)
    )


def name_columns(sheet: Sheet, body: list[Row]) -> None:
    header, columns = sheet.header, sheet.columns
    for index, heading in enumerate(header.values):
        # Alone in its row, such a word is a title.
        if (role := role_of(heading)) and (role != "other" or header.filled[1:]):
            columns.setdefault(role, index)
    width = min(max(len(row.raw) for row in body), 50)
    cells = [[row[index] for row in body if row[index]] for index in range(width)]

    def mostly(test: Callable[[str], object]) -> list[int]:
        return [
            i for i, all_ in enumerate(cells) if 2 * sum(map(bool, map(test, all_))) > len(all_)
        ]

    headings = set(map(squash, header.filled))
    if "given" in columns and (sheet.points or headings & {"sisloginid", "sisuserid"}):
        sheet.kind, columns["canvas"] = "canvas", columns.pop("given")
        return
    emails = mostly(lambda cell: EMAIL.fullmatch(cell) or NAMED_EMAIL.fullmatch(cell))
    if emails and (emails[0] not in columns.values() or emails[0] == columns.get("name")):
        columns.setdefault("email", emails[0])
    # Moodle keeps the order of its columns in every language.
    maxima = [i for i in mostly(re.compile(r"\d+[.,]\d+").fullmatch) if len(set(cells[i])) == 1]
    numbered = [0] if width > 7 and maxima and 0 in mostly(NUMBERED.fullmatch) else []
    if participants := mostly(_is_participant) or (numbered if 0 not in columns.values() else []):
        sheet.kind = "worksheet"
        for role in [role for role, index in columns.items() if index == participants[0]]:
            del columns[role]
        columns["participant"] = participants[0]
        if columns.get("email") == 2 and 1 not in columns.values():
            columns["name"] = 1
        if maxima:
            columns.setdefault("maximum", maxima[-1])
        if "maximum" in columns:
            columns.setdefault("grade", columns["maximum"] - 1)
    elif header.filled and columns.get("email") == 5 and re.search(r"\)$", header[6]):
        for index, role in enumerate(("first", "last", "number")):
            if index not in columns.values():
                columns.setdefault(role, index)
    elif not header.filled or not columns.keys() & KEYS:
        _name_by_content(sheet, cells, mostly(ID.fullmatch))


def _name_by_content(sheet: Sheet, cells: list[list[str]], spaceless: list[int]) -> None:
    columns = sheet.columns
    unnamed = [i for i, all_ in enumerate(cells) if all_ and i not in columns.values()]
    if (
        not (sheet.header.filled[1:] or columns)
        and len(unnamed) == 1
        and (
            2 * sum(bool(ID.fullmatch(cell)) for cell in cells[unnamed[0]])
            >= len(cells[unnamed[0]])
        )
    ):
        columns["given"] = unnamed[0]
        return
    if columns.get("name") in spaceless and not columns.keys() & {"first", "last"}:
        columns["given"] = columns.pop("name")
        return
    ids = [
        index
        for index in unnamed
        if index in spaceless
        and len(set(cells[index])) > 0.9 * len(cells[index])
        and 2 * sum(bool(re.search(r"\d|^[a-z]", cell)) for cell in cells[index])
        > len(cells[index])
    ]
    for index in ids:
        role = "number" if any(map(str.isdecimal, cells[index])) else "given"
        if columns.setdefault(role, index) != index:
            raise CourseError(
                f"{sheet.table.name}: column {columns[role] + 1} or {index + 1} could be the "
                "students' ids. Add a header row, with `id` above the right one."
            )
    names = [
        index for index in unnamed if index not in ids and not re.search(r"\d", cells[index][0])
    ]
    if not sheet.header.filled:
        columns.update(zip(("first", "last") if names[1:] else ("name",), names, strict=False))
