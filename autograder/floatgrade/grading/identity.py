"""Flags work whose personal tasks were drawn from an id that is not the student's own.

The judge grades the tasks of whatever id a notebook holds, since those are the ones that the
student saw. Only the grader's process knows whose work it is.
"""

import unicodedata
from collections import defaultdict
from functools import cached_property

from floatgrade.course.folder import Course
from floatgrade.course.people import fold
from floatgrade.course.roster import identifiers, load_roster, partners
from floatgrade.model import NotebookResult

PREFIX = "Personal tasks: "
ID = "student_id"
_UNSET = repr(None)


def _plain(identifier: str) -> str:
    # As floatbook.tasks.plain_id does, which would load NumPy into the grader's own process.
    return fold(unicodedata.normalize("NFKC", identifier)).strip()


def typed_id(result: NotebookResult) -> str:
    """The id in a graded notebook, in its plain form. Empty if it has none."""
    typed = result.values.get(ID, _UNSET)
    return "" if typed == _UNSET else _plain(typed)


class IdCheck:
    """For one run of one assignment. The roster is read when an id first needs it."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment

    @cached_property
    def _owners(self) -> dict[str, set[str]]:
        roster, owners = load_roster(self._course), defaultdict(set)
        for student in roster:
            for identifier in identifiers(roster, student):
                owners[_plain(identifier)].add(student)
        return owners

    def owners(self, identifier: str) -> set[str]:
        """The students who go by this id. Two can, as when their addresses differ by domain."""
        return self._owners.get(_plain(identifier), set())

    def flags(self, student: str, result: NotebookResult) -> list[str]:
        """What is wrong with the id, if the notebook asks for one."""
        if ID not in result.values:
            return []
        if not (typed := typed_id(result)):
            answers = result.values.keys() - {ID}
            if any(result.values[name] != _UNSET or result.answered.get(name) for name in answers):
                return [f"{PREFIX}there are answers but no id, so they earned nothing."]
            return []
        if typed == _plain(student) or student in (owners := self.owners(typed)):
            return []
        if owners.intersection(partners(self._course, student, self._assignment)):
            return []
        whose = f"belongs to {' and '.join(sorted(owners))}" if owners else "is not in the roster"
        return [f"{PREFIX}the id {typed[:80]!r} {whose}. They were graded as that id's tasks."]

    def reflag(self, student: str, notebooks: dict[str, NotebookResult]) -> None:
        """Replace earlier flags of this kind, as the roster may have changed since."""
        for result in notebooks.values():
            others = [flag for flag in result.flags if not flag.startswith(PREFIX)]
            result.flags = others + self.flags(student, result)
