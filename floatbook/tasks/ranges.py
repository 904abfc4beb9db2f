"""The values that an input may take."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from floatbook.core import Format, round_to


@dataclass(frozen=True)
class Reals:
    """Any number from `start` to `end`, both included. It reaches the function as a float64."""

    start: float
    end: float
    noun: ClassVar[str] = "any number"

    def nearest(self, values: Any, fmt: Format) -> Any:
        """What the function receives for these values."""
        return np.float64(values)

    def holds(self, value: float, fmt: Format) -> bool:
        low, high = sorted(self.nearest(bound, fmt) for bound in (self.start, self.end))
        return bool(low <= value <= high)

    def __str__(self) -> str:
        to = "to" if self.start < self.end else "down to"
        return f"{self.noun} from {self.start:,.12g} {to} {self.end:,.12g}"


class Steps(Reals):
    """A range in which each value has a neighbour, so that one can be the first to fail."""

    def before(self, value: float, fmt: Format) -> float:
        """The neighbour of `value` on the side of `start`."""
        raise NotImplementedError


class Integers(Steps):
    """A whole number from `start` to `end`. It too reaches the function as a float64."""

    noun = "a whole number"

    def nearest(self, values: Any, fmt: Format) -> Any:
        return np.rint(np.float64(values))

    def before(self, value: float, fmt: Format) -> float:
        return value - 1 if self.start < self.end else value + 1


class Floats(Steps):
    """A value of the student's format from `start` to `end`. What they type is rounded to one."""

    noun = "a value of your format"

    def nearest(self, values: Any, fmt: Format) -> Any:
        return round_to(np.float64(values), fmt)

    def before(self, value: float, fmt: Format) -> float:
        if self.start < self.end:
            return float(round_to(np.nextafter(value, -np.inf), fmt, mode="down"))
        return float(round_to(np.nextafter(value, np.inf), fmt, mode="up"))
