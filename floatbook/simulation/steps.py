"""One operation of a traced run, and what went wrong in it."""

from dataclasses import dataclass, field
from typing import Literal

Phase = Literal["forward", "backward", "optimizer"]
Kind = Literal[
    "given",
    "overflow",
    "infinite",
    "masked",
    "nan",
    "vanished",
    "absorbed",
    "would_overflow",
    "near_limit",
    "would_vanish",
]

# The gravest come first.
_PROBLEMS: dict[Kind, str] = {
    "given": "came in as inf or NaN",
    "overflow": "overflowed",
    "infinite": "became infinite",
    "masked": "became NaN in a fully masked row",
    "nan": "became NaN",
    "vanished": "vanished to zero",
}
VERBS: dict[Kind, str] = {
    **_PROBLEMS,
    "absorbed": "lost the smaller term",
    "would_overflow": "would overflow in float16",
    "near_limit": "came close to float16's limit",
    "would_vanish": "would vanish in float16",
}


@dataclass(frozen=True)
class Example:
    """One element of an operation. An input is None if the operation wrote over it."""

    inputs: tuple[float | None, ...]
    result: float

    def __str__(self) -> str:
        inputs = ", ".join("?" if value is None else f"{value:.6g}" for value in self.inputs)
        return f"{inputs} -> {self.result:.6g}" if inputs else f"{self.result:.6g}"


@dataclass(frozen=True)
class Event(Example):
    """One of `count` elements that went wrong in one way."""

    kind: Kind
    count: int


@dataclass
class Step:
    """An operation, the line that ran it, and its `events` by kind."""

    number: int
    operation: str
    line: int | None
    file: str | None = None
    module: str | None = None
    phase: Phase = "forward"
    example: Example | None = None
    events: dict[Kind, Event] = field(default_factory=dict)

    @property
    def problem(self) -> Event | None:
        """The gravest event. Absorption is ordinary rounding, so it is shown but not counted."""
        return next((self.events[kind] for kind in _PROBLEMS if kind in self.events), None)

    @property
    def shown(self) -> Example | None:
        """The element that says most about this step."""
        return next((self.events[kind] for kind in VERBS if kind in self.events), self.example)
