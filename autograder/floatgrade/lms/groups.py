"""Who is in the group that a zip names."""

from collections import defaultdict

from floatgrade.course.people import Person, squash
from floatgrade.course.roster import Roster
from floatgrade.errors import CourseError


def _key(name: str) -> str:
    """File names lose punctuation, and Moodle turns "R&D" into "Ramp;D"."""
    return squash(name.replace("amp;", ""))


class Groups:
    """One assignment's groups: those of its grading worksheet, or else those of the roster."""

    def __init__(self, roster: Roster, assignment: str) -> None:
        self.roster, self.assignment = roster, assignment
        self.numbers = self._participants(assignment) or self._participants("")
        self.by_number = {number: student for student, number in self.numbers.items()}
        self.of_student = {
            student: roster[student].worksheets[number].group
            for student, number in self.numbers.items()
        }
        if not self.numbers:
            self.of_student = {student: person.group for student, person in roster.items()}
        self.members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for student, group in sorted(self.of_student.items()):
            if _key(group):
                self.members[_key(group)][group].append(student)

    def _participants(self, assignment: str) -> dict[str, int]:
        """Each student's number. With no assignment, in a worksheet of groups that named none."""
        return {
            student: number
            for student, person in self.roster.items()
            for number, row in person.worksheets.items()
            if row.assignment == assignment and (assignment or row.group)
        }

    def named(self, label: str) -> dict[str, list[str]]:
        """The members of each group that `label` may name."""
        found = self.members.get(_key(label), {})
        exact = {g: each for g, each in found.items() if label in (g, g.replace("_", " "))}
        return exact or found

    def member(self, person: Person, label: str) -> str | None:
        """Before 4.1, Moodle gave each member a folder: "Team A-Right Answer", and their number."""
        for number in person.participants.keys() & self.by_number.keys():
            row = self.roster[self.by_number[number]].worksheets[number]
            if row.group and _key(label) in {_key(row.group) + name for name in row.names}:
                return self.by_number[number]
        return None

    def settle(self) -> None:
        """Note that the worksheet was this assignment's, so that its groups serve no other."""
        for student, number in self.numbers.items():
            rows = self.roster[student].worksheets
            if not rows[number].assignment and any(
                row.group and not row.assignment for n, row in rows.items() if n != number
            ):
                raise CourseError(
                    f"Several grading worksheets with groups may be for {self.assignment}. Nothing "
                    f"was imported. Import its own with --assignment {self.assignment} first."
                )
            rows[number].assignment = self.assignment
