"""Finds another student's id or answers in the tasks that differ from student to student."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from floatgrade.copying.evidence import Exhibit, Side
from floatgrade.copying.work import Work
from floatgrade.course.people import fold

ID = "student_id"


@dataclass(frozen=True)
class Borrowing:
    """A student, and the classmate whose values they have."""

    what: str
    students: list[str]
    work: dict[str, Work]

    def exhibit(self) -> Exhibit:
        """The two students' values, with the equal ones marked."""
        one, other = (self.work[student].values for student in self.students)
        equal = {name for name in one if one[name] == other.get(name) != "None"}
        sides = []
        for student in self.students:
            own, pieces = self.work[student], []
            for name, value in own.values.items():
                earned = "" if name == ID else f"  # earns {own.earned[name]:g}"
                pieces += [(f"{name} = ", False), (value, name in equal), (f"{earned}\n", False)]
            sides.append(Side(student, "personal tasks", pieces))
        return Exhibit(self.what, *sides)


def borrowed_ids(work: dict[str, Work], known: dict[str, set[str]]) -> Iterator[Borrowing]:
    """`known` gives each student's own ids. An id that is nobody's is flagged in grading."""
    owners = {name: student for student in work for name in known[student]}
    for student, own in work.items():
        typed = fold(own.values.get(ID, "").strip())
        group = (member for member in (student, *own.partners) if member in known)
        if typed in owners and not any(typed in known[member] for member in group):
            yield Borrowing("another student's id", [student, owners[typed]], work)


def borrowed_answers(work: dict[str, Work]) -> Iterator[Borrowing]:
    """Two equal answers that earn points for a classmate, and fewer for this student.

    Round numbers occur to many, so an answer counts only if hardly anyone has it without the other.
    """
    holders: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for student, own in work.items():
        answers = sorted(entry for entry in own.values.items() if entry[0] != ID)
        for some in (*itertools.combinations(answers, 1), *itertools.combinations(answers, 2)):
            holders[some].append(student)
    for pair, students in holders.items():
        if len(pair) == 1 or any(len(holders[(each,)]) > len(students) + 1 for each in pair):
            continue
        earned = {student: [work[student].earned[name] for name, _ in pair] for student in students}
        author = max(students, key=lambda student: (all(earned[student]), sum(earned[student])))
        for student in students if all(earned[author]) else ():
            if sum(earned[student]) < sum(earned[author]) and student not in work[author].partners:
                yield Borrowing("the same answers to different tasks", [student, author], work)
