"""Cuts a filled gradebook down to what may be uploaded without undoing newer grades."""

from floatgrade.course.people import squash
from floatgrade.lms.filling import Filling
from floatgrade.lms.headings import role_of
from floatgrade.lms.layout import Sheet
from floatgrade.lms.table import Table


def uploads(sheet: Sheet, fillings: list[Filling], extra: list[int]) -> dict[str, Table]:
    """Tables in which every grade is one that was filled, by what sets each one's name apart.

    No cell can say "leave this as it is": an empty one deletes a grade. So the first table has the
    students with a grade in every column, and the other grades go in a table for each assignment.
    """
    needed = sheet.kind.needed or frozenset()
    about = {column for role, column in sheet.columns.items() if role in needed}
    about |= {
        column
        for column, heading in enumerate(sheet.header.values)
        if needed & {role_of(heading), squash(heading)}
    }
    opening = [sheet.header, *([sheet.points] if sheet.points else [])]
    shared = [row for row, _ in sheet.people if fillings and all(row in f.rows for f in fillings)]
    columns = sorted(about | {filling.column for filling in fillings} | {*extra})
    tables = {"": sheet.table.part(opening + shared, columns)}
    for filling in fillings:
        if rest := sorted(filling.rows.keys() - shared, key=lambda row: row.line):
            table = sheet.table.part(opening + rest, sorted(about | {filling.column}))
            tables[f"-{filling.grades.source.name}"] = table
    return tables
