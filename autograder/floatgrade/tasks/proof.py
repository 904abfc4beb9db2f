"""Tries a family of flaws on many students, to show that each draw is fair."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from floatbook.tasks import Family, Task
from floatbook.tasks.trial import judge
from floatgrade.tasks.solving import Answer, UnfairTaskError, solve


@dataclass
class Proof:
    """`luck` has, by task number and flaw, each draw's share of blind guesses that succeed."""

    solved: dict[str, dict[int, tuple[Task, Answer]]] = field(default_factory=dict)
    luck: dict[tuple[int, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)

    def copied_share(self, pairs: Iterable[tuple[str, str]]) -> float:
        """How often the first student's input exposes the flaw of the second.

        The copier is given the benefit of renaming the inputs, and of a right prediction.
        """
        outcomes = [
            judge(task, dict(zip(task.flaw.inputs, theirs[1].values(), strict=False))).exposes
            for author, copier in pairs
            for number, (task, _) in self.solved[copier].items()
            if (theirs := self.solved[author].get(number))
        ]
        return sum(outcomes) / max(len(outcomes), 1)


def prove(family: Family, students: Iterable[str]) -> Proof:
    """Solve every task of each of these ids."""
    proof = Proof()
    for student in students:
        draw, proof.solved[student] = family.draw(student), {}
        for number in draw.numbers:
            task = draw.task(number)
            try:
                solution = solve(task)
            except UnfairTaskError as error:
                proof.faults.append(f"Flaw {number} of {student}, {task.name}: {error}")
            else:
                proof.solved[student][number] = task, solution.answer
                proof.luck[number, task.name].append(solution.luck)
    return proof
