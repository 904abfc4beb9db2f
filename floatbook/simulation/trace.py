"""What a simulated call did, step by step."""

from floatbook.core import Format
from floatbook.simulation.steps import VERBS, Step
from floatbook.simulation.table import StepTable


class Trace(StepTable):
    """Every step of one call. It displays as a table."""

    def __init__(self, fmt: Format, accumulator: Format) -> None:
        super().__init__()
        self.format = fmt
        self.accumulator = accumulator
        self._cause: Step | None = None

    def add(self, step: Step) -> None:
        self.step_count += 1
        self.keep(step)

    @property
    def cause(self) -> Step | None:
        """The step where the inf or NaN in the result began. None if the result has neither."""
        return self._cause

    @property
    def summary(self) -> str:
        setting = f"In {self.format}, with sums kept in {self.accumulator}"
        step = self.first
        if step is None or step.problem is None:
            return f"{setting}: nothing overflowed, vanished or became NaN."
        verb = VERBS[step.problem.kind]
        return f"{setting}: step {step.number}, {step.operation}, {verb} first: {step.problem}."
