"""Picks the statements of a notebook that its graded functions depend on.

Scratch cells are left out, so nothing that they break or change can cost a point.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from floatgrade.judge.statements import Statement, names_read, statements
from floatgrade.model import Cell, SourceNotebook


@dataclass(frozen=True, eq=False)
class Step:
    statement: Statement
    position: int  # of its cell, in the student's notebook
    cell: Cell
    essential: bool = True  # in the source's set-up or in an answer cell


def needed(steps: list[Step], names: Iterable[str], end: int) -> list[Step]:
    """The steps that give `names` the values they have just before the cell at `end`.

    A name with no value by then takes it from further down, as cells get moved about.
    """
    wanted = set(names)
    changeable: set[str] = set()  # data that any mention may change, as in `table.append(1)`
    bound_in_time = {name for step in steps if step.position < end for name in step.statement.binds}
    chosen: set[Step] = set()
    while True:
        size = len(chosen)
        for step in steps:
            part = step.statement
            if step in chosen:
                continue
            if step.position < end:
                touches = bool(part.reads & changeable)
                take = touches or bool(part.binds & wanted) or part.prepares
            else:
                touches, take = False, bool(part.binds & wanted - bound_in_time)
            if take:
                chosen.add(step)
                if part.kind == "other":
                    changeable |= part.binds & wanted - set(names)
                elif part.kind == "def" and (touches or len(part.binds) > 1):
                    changeable |= part.binds - set(names)
                wanted |= part.reads
        if len(chosen) == size:
            return [step for step in steps if step in chosen]


class Program:
    """A student's code, read against a source that names its functions."""

    def __init__(self, source: SourceNotebook, cells: list[Cell]) -> None:
        self.functions = {*source.functions, *source.variables}
        self.size = len(cells)
        self.tests = {
            cell.id: position
            for position, cell in enumerate(cells)
            if cell.origin is not None and source.cells[cell.origin].is_test
        }
        steps = [
            Step(part, -1, Cell("code", original.released))
            for original in source.cells
            if original.kind == "code" and not (original.answer or original.is_test)
            for part in statements(original.released)
        ]
        given = {original.released.strip() for original in source.cells if not original.answer}
        steps += [
            Step(part, position, cell, cell.origin is not None)
            for position, cell in enumerate(cells)
            if cell.kind == "code" and cell.text.strip() not in given
            for part in statements(cell.text)
        ]
        self.scaffolds = {
            part.shape
            for original in source.cells
            if original.answer and original.kind == "code"
            for part in statements(original.released)
            if part.kind == "def"
        }
        # A scaffold, wherever it stands, never replaces a function that the student wrote.
        written = {name for step in steps if self._is_work(step) for name in step.statement.binds}
        self.steps = [
            step
            for step in steps
            if step.position < 0 or self._is_work(step) or not step.statement.binds & written
        ]
        self._lift_comparisons(set(source.forbidden))

    def _lift_comparisons(self, libraries: set[str]) -> None:
        """A library's function, imported for comparison, never replaces the student's own."""
        own = next((s for s in self.steps if s.position >= 0 and self._defines(s, "def")), None)
        if own is None:
            return
        start = self.steps.index(own)
        rivals = [
            step
            for step in self.steps[start:]
            if (self._defines(step, "import") or "*" in step.statement.packages)
            and any(libraries & packages for packages in step.statement.packages.values())
        ]
        lifted = [replace(step, position=own.position) for step in rivals]
        self.steps[start:] = lifted + [step for step in self.steps[start:] if step not in rivals]

    def _defines(self, step: Step, kind: str) -> bool:
        return step.statement.kind == kind and bool(step.statement.binds & self.functions)

    def _is_work(self, step: Step) -> bool:
        return not (step.statement.empty or step.statement.shape in self.scaffolds)

    def definitions(self, name: str) -> list[Step]:
        return [step for step in self.steps if name in step.statement.binds]

    def end_for(self, test: str, names: set[str]) -> int:
        """A test sees the notebook as it is where the test stands, or else once `names` exist."""
        firsts = [found[0].position for name in names if (found := self.definitions(name))]
        ready = max(firsts, default=-1)
        if self.tests.get(test, -1) > ready:
            return self.tests[test]
        return min((place for place in self.tests.values() if place > ready), default=self.size)

    def readings(self, names: set[str], end: int) -> list[list[Step]]:
        """Ways to load the functions: as Jupyter would, then without the scratch below them.

        The last two, with no scratch and with all of it, are for when the functions raise.
        """
        usual = needed(self.steps, names, end)
        last = max((step.position for step in usual if self._defines(step, "def")), default=end)
        bare = [step for step in self.steps if step.essential or step.statement.kind != "other"]
        kept = set(bare)
        undisturbed = [step for step in self.steps if step in kept or step.position < last]
        whole = [step for step in self.steps if 0 <= step.position < end or step in usual]
        setup = needed(self.steps, {name for step in whole for name in step.statement.reads}, 0)
        whole = [step for step in setup if step.position < 0 and step not in whole] + whole
        return [usual, needed(undisturbed, names, end), needed(bare, names, end), whole]

    def packages(self, names: set[str], end: int) -> set[str]:
        """The packages that the final definitions of `names` reach by import."""
        found: set[str] = set()
        seen, waiting = set(names), list(names)
        while waiting:
            definitions = self.definitions(name := waiting.pop())
            for step in ([step for step in definitions if step.position < end] or definitions)[-1:]:
                found |= step.statement.packages.get(name, set())
                waiting += step.statement.reads - seen
                seen |= step.statement.reads
        return found

    def setup_for(self, cells: list[Cell]) -> list[Step]:
        """What the source's own cells give to `cells`."""
        names = {name for cell in cells for name in names_read(cell.text)}
        return needed([step for step in self.steps if step.position < 0], names, 0)
