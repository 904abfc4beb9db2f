"""Puts one assignment's final grades into a column of the instructor's own file."""

from dataclasses import dataclass, field

from floatgrade.course.people import Person, squash
from floatgrade.errors import CourseError
from floatgrade.lms.grades import Grade, Grades
from floatgrade.lms.headings import NO
from floatgrade.lms.layout import Sheet
from floatgrade.lms.matching import Match
from floatgrade.lms.numbers import Style
from floatgrade.lms.table import Row

_EMPTY = ("", "-", "'-", "–", "—")


@dataclass
class Filling:
    filled: int = 0
    absent: int = 0
    late_in_lms: int = 0
    untimed: int = 0
    scales: set[float] = field(default_factory=set)
    changed: list[str] = field(default_factory=list)
    unfilled: list[str] = field(default_factory=list)


class Filler:
    def __init__(self, sheet: Sheet, matches: list[Match], flagged: bool) -> None:
        self.sheet, self.matches = sheet, matches
        self.include_flagged, self.style = flagged, Style.of(sheet)
        self.numbers = {number for _, person in sheet.people for number in person.participants}

    def fill(self, column: int, grades: Grades) -> Filling:
        filling, unplaced = Filling(), dict(grades.students)
        for (row, person), match in zip(self.sheet.people, self.matches, strict=True):
            theirs = [student for student in match.students if student in grades.students]
            for student in theirs:
                unplaced.pop(student, None)
            who = theirs[0] if theirs else person.label
            who += f" ({person.name})" if theirs and person.name else ""
            if match.doubt:
                filling.unfilled.append(f"{who}: line {row.line} {match.doubt}.")
            elif len(theirs) > 1:
                filling.unfilled.append(f"{who}: they have work as {' and as '.join(theirs)}.")
            elif not theirs:
                filling.absent += 1
            elif other := self._other_participant(person, grades.students[theirs[0]]):
                filling.unfilled.append(
                    f"{who}: the work under their name is participant {other}'s."
                )
            elif reason := self._obstacle(row, column, grades.students[theirs[0]]):
                filling.unfilled.append(f"{who}: {reason}")
            else:
                self._put(row, column, grades.students[theirs[0]], grades.total, who, filling)
        filling.unfilled += [
            f"{student}: no row of the file is theirs for certain." for student in unplaced
        ]
        return filling

    def _other_participant(self, person: Person, grade: Grade) -> int | None:
        """A worksheet can show that work which was matched by name is a namesake's."""
        number = grade.origin.participant if grade.origin else None
        return number if number in self.numbers and number not in person.participants else None

    def _is_number(self, text: str) -> bool:
        try:
            return self.style.read(text) is not None
        except ValueError:
            return True

    def _obstacle(self, row: Row, column: int, grade: Grade) -> str:
        cell = row[column]
        if cell not in _EMPTY and not self._is_number(cell):
            return "excused." if squash(cell) in ("ex", "excused") else f"the cell says {cell!r}."
        if self.sheet.kind == "worksheet" and "maximum" in self.sheet.columns:
            # "Grade can be changed" follows, after the marking workflow's state if there is one.
            after = self.sheet.columns["maximum"] + 1
            if NO & {squash(row[after]), squash(row[after + 1])}:
                return "Moodle says that the grade cannot be changed."
        if grade.state == "final" or (grade.complete and self.include_flagged):
            return ""
        kept = "" if cell in _EMPTY else f" The cell still says {cell}."
        state = "" if grade.state == "unmarked" else f"{grade.state}. "
        return f"{state}{grade.reason}{kept}"

    def _points(self, row: Row, column: int) -> float | None:
        """What the column is out of, if the file says."""
        source, index = self.sheet.points, column
        if self.sheet.kind == "worksheet":
            source, index = row, self.sheet.columns["maximum"]
        if source is None or (source is not row and not source[index]):
            return None
        place = f"{self.sheet.table.name}, line {source.line}: the points {source[index]!r}"
        try:
            points = self.style.read(source[index])
        except ValueError:
            raise CourseError(
                f"{place} may be thousands or a decimal. Write them without the mark."
            ) from None
        if points is None or points < 0:
            raise CourseError(f"{place} are not a number. Nothing was written.")
        return points

    def _put(
        self, row: Row, column: int, grade: Grade, total: float, who: str, filling: Filling
    ) -> None:
        score, cell = grade.score, row[column]
        if (points := self._points(row, column)) and total:
            score *= points / total
            filling.scales.add(points)
        text = self.style.write(score)
        filling.filled += 1
        filling.late_in_lms += grade.late_in_lms
        filling.untimed += (
            grade.untimed and grade.origin is not None and grade.origin.lms != "canvas"
        )
        if cell not in _EMPTY:
            either = Style(self.style.mark or ".")
            if either.read(cell) == either.read(text):
                return
            filling.changed.append(f"{who}: {cell} to {text}")
        self.sheet.table.put(row, column, text)
