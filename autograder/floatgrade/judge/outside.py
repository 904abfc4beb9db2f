"""Grades a notebook whose source names its functions: the tests stay outside its process."""

from typing import Any

from floatgrade.judge.matching import own_work
from floatgrade.judge.program import Program, Step
from floatgrade.judge.proxy import Caller
from floatgrade.judge.session import ENVIRONMENT_ERRORS, Session, opening
from floatgrade.judge.statements import names_read
from floatgrade.judge.testing import cells_to_run, run_cell, workplace
from floatgrade.model import Cell, Output, SourceCell, Verdict
from floatgrade.sandbox.meter import Allowance, StoppedError
from floatgrade.sandbox.wire import Run


class Grading:
    def __init__(self, session: Session, cells: list[Cell]) -> None:
        self.session, self.cells = session, cells
        self.program = Program(session.source, cells)
        self.caller = Caller(session)
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        self.namespace |= {name: self.caller.proxy(name) for name in session.source.functions}
        self.loaded: list[Step] = []
        self.errors: dict[Step, str] = {}  # of every step that has been run; "" if none
        self.fatal: set[Step] = set()
        self.useless: list[tuple[int, set[str]]] = []  # readings in which functions still raised
        self.packages: set[str] = set()

    def run(self) -> None:
        result = self.session.result
        with workplace(self.session.job.source.files):
            for cell in cells_to_run(self.session.source):
                verdict = self._test(cell)
                if cell.is_test:
                    result.verdicts[cell.id] = verdict
        used = (self.packages | self.caller.packages) & set(self.session.source.forbidden)
        if used:
            result.flags.append(f"The answer hands its job to {' and '.join(sorted(used))}.")
        if not result.flags:
            self._account_for_missing()
        self._run_scratch()

    def _test(self, test: SourceCell) -> Verdict:
        program = self.program
        named = names_read(test.text) & set(self.session.source.functions)
        end = program.end_for(test.id, named or program.functions)
        self.packages |= program.packages(named or program.functions, end)
        # A test may reach a function through a helper, so all of them are loaded.
        usual, *others = program.readings(program.functions, end)
        self._load(usual)
        verdict = run_cell(test, self.namespace, self.caller)
        if not test.is_test or verdict.score == test.points:
            return verdict
        raised = self.caller.raised and not self.caller.stopped
        for way, steps in enumerate(others if raised else others[:1]):
            if steps == usual or (way, named) in self.useless:
                continue
            self._load(steps)
            second = run_cell(test, self.namespace, self.caller)
            if second.score > verdict.score or (raised and not self.caller.raised):
                return max(second, verdict, key=lambda each: each.score)
            if raised:
                self.useless.append((way, named))
        self._account_for(verdict, named, end, raised=raised)
        return verdict

    def _load(self, steps: list[Step]) -> None:
        """Bring the process to the state that `steps` give, leaving out any that is fatal."""
        steps = [step for step in steps if step not in self.fatal]
        if not self.session.process or steps[: len(self.loaded)] != self.loaded:
            self.session.start("\n".join(step.statement.text for step in steps))
            self.loaded = []
        waiting = steps[len(self.loaded) :]
        for attempt in (1, 2):  # again for what needed a name from further down
            for step in waiting:
                try:
                    self._run_step(step, show=attempt == 1 and step not in self.errors)
                except StoppedError as error:
                    self.fatal.add(step)
                    self.errors[step] = f"it {error}"
                    self.session.note(f"{opening(step.statement.text)} {error}, and was left out.")
                    return self._load(steps)
            waiting = [step for step in waiting if self.errors[step].startswith("NameError")]
        self.loaded = steps
        for name in self.session.source.variables:
            self.session.ask(Run(f"_read = lambda: globals().get({name!r})"), Allowance(5))
            self.caller.begin_test()
            value = self.namespace[name] = self.caller.proxy("_read")()
            self.session.result.values[name] = (value if type(value) is str else repr(value))[:2000]
        return None

    def _run_step(self, step: Step, *, show: bool) -> None:
        allowance = Allowance(self.session.limits.call_seconds)
        reply = self.session.ask(Run(step.statement.text), allowance)
        failure = reply.failure
        self.errors[step] = f"{failure.name[:80]}: {failure.message[:300]}" if failure else ""
        if show:
            self.session.show(step.cell, reply)

    def _account_for(self, verdict: Verdict, names: set[str], end: int, *, raised: bool) -> None:
        """Name the cause when points were lost to the notebook rather than to a function."""
        for name in sorted(names):
            definitions = self.program.definitions(name)
            if raised and all(self.errors.get(step) != "" for step in definitions):
                causes = [self.errors.get(step, "") for step in definitions] + [
                    step.statement.error
                    for step in self.program.steps
                    if f"def {name}" in step.statement.text
                ]
                cause = next(filter(None, causes), "no code cell has a function of that name")
                verdict.message, verdict.finding = f"`{name}` is not defined: {cause}.", None
                self.session.flag(verdict.message)
            self._account_for_rivals(name, definitions, end)
        for step in self.loaded if raised else ():
            if error := self.errors[step]:
                tell = (
                    self.session.flag if error.startswith(ENVIRONMENT_ERRORS) else self.session.note
                )
                tell(f"{opening(step.statement.text)} raised {error}")

    def _account_for_missing(self) -> None:
        """A function that never ran here may have run with the student's own files or NumPy."""
        for name, error in self.caller.missing.items():
            if name not in self.caller.returned:
                # The error's text could quote a hidden test, so the student gets only its name.
                problem = f"`{name}` never returned, as something is missing: "
                self.session.result.flags.append(problem + error)
                self.session.note(problem + error.partition(":")[0])
                for part in (step.statement for step in self.program.steps):
                    if part.error and part.text.startswith("def "):
                        self.session.note(f"{opening(part.text)} was left out. {part.error}")

    def _account_for_rivals(self, name: str, definitions: list[Step], end: int) -> None:
        versions = [step for step in definitions if step.statement.kind == "def"]
        above = [step for step in versions if step.position < end]
        if not above or len({step.statement.shape for step in versions}) == 1:
            return
        if versions[-1] is not above[-1]:
            self.session.flag(
                f"`{name}` is defined again below its tests. The version above them was graded."
            )
        elif not above[-1].essential:
            self.session.flag(
                f"`{name}` is defined again after its answer cell. That later version was graded."
            )

    def _run_scratch(self) -> None:
        """Run the student's cells in full, for the instructor to see. No score depends on it."""
        source, session = self.session.source, self.session
        cells = [
            cell
            for cell in own_work(source, self.cells)
            if cell.kind == "code" and (cell.origin is None or not source.cells[cell.origin].locked)
        ]
        theirs = set(map(id, cells))
        if not any(
            id(step.cell) in theirs and step.statement.kind == "other" and step not in self.errors
            for step in self.program.steps
        ):
            return
        setup = [Cell("code", step.statement.text) for step in self.program.setup_for(cells)]
        session.start("\n".join(cell.text for cell in cells))
        allowance = Allowance(session.limits.scratch_seconds)
        for cell in setup + cells:
            cell.outputs = []
            try:
                session.show(cell, session.ask(Run(cell.text), allowance))
            except StoppedError as error:
                cell.outputs.append(Output("error", f"Stopped: this cell {error}."))
                session.note(f"The cell that starts {opening(cell.text)} {error}, at no cost.")
                return
