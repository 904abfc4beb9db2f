"""`simulate`: a function whose every NumPy operation is rounded to a format."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from floatbook.core import FormatLike, get_format
from floatbook.simulation.array import SimulatedArray
from floatbook.simulation.formats import is_float
from floatbook.simulation.machine import Machine
from floatbook.simulation.scope import Scope
from floatbook.simulation.trace import Trace
from floatbook.simulation.values import Held, map_nested, operand, origin_in

# Rounding float64's result a second time is harmless only for a format this narrow.
_WIDEST_MANTISSA = 24


class Simulation:
    """Call it as you would the function. `trace` then describes that call."""

    def __init__(self, fn: Callable[..., Any], new_machine: Callable[[], Machine]) -> None:
        self._fn = fn
        self._new_machine = new_machine
        self.trace: Trace = new_machine().trace

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        machine = self._new_machine()
        self.trace = machine.trace
        scope = Scope(machine)
        reader = _Inputs(machine, scope, _scalar_types_that_are_values([*args, *kwargs.values()]))
        inputs = [reader.read(value, ints_are_values=True) for value in args]
        named = {key: reader.read(value, ints_are_values=False) for key, value in kwargs.items()}
        result = scope.enter(self._fn)(*inputs, **named)
        returned: list[Held] = []

        def as_output(value: Any) -> Any:
            if isinstance(value, float | np.ndarray | np.generic) and is_float(np.asarray(value)):
                value = SimulatedArray(machine, machine.store(np.asarray(value), "constant"))
                value.note_origin(())
            if not isinstance(value, Held):
                return scope.leave(value, lambda field: map_nested(as_output, field))
            returned.append(value)
            return (operand(value.machine, value) if value.is_value else value.data)[()]

        result = map_nested(as_output, result)
        machine.trace.blame(origin_in(returned))
        return result

    def __repr__(self) -> str:
        return repr(self.trace) if self.trace.steps else f"Call this to run in {self.trace.format}."

    def _repr_html_(self) -> str | None:
        return self.trace._repr_html_() if self.trace.steps else None


def simulate(
    fn: Callable[..., Any],
    fmt: FormatLike,
    *,
    accumulator: FormatLike | None = None,
    saturate: bool = False,
) -> Simulation:
    """`fn` with its inputs, its constants and every NumPy result rounded to nearest in `fmt`.

    A value that `fn` casts, as in `x.astype(np.float32)`, goes on in that format. Sums, means and
    matrix products add their terms in order, in `accumulator`. As on most hardware, that is float32
    for a narrower `fmt`. Results come back as float64 arrays. An operation that cannot be simulated
    raises `CannotSimulateError`.
    """
    if not callable(fn):
        raise TypeError(f"simulate takes a function and then a format, not {fn!r} first.")
    formats = get_format(fmt), None if accumulator is None else get_format(accumulator)
    for each in filter(None, formats):
        if each.mantissa_bits > _WIDEST_MANTISSA and each != get_format("float64"):
            raise ValueError(
                f"simulate takes float64, or up to {_WIDEST_MANTISSA} mantissa bits; "
                f"{each} has {each.mantissa_bits}."
            )
    return Simulation(fn, lambda: Machine(*formats, saturate))


def _scalar_types_that_are_values(arguments: list[Any]) -> tuple[type, ...]:
    """Beside an array, Python's numbers are settings, such as a rate or a step, as in NumPy."""
    if any(isinstance(each, np.ndarray | np.generic | list | dict) for each in arguments):
        return ()
    return (float,) if any(type(each) is float for each in arguments) else (int,)


@dataclass
class _Inputs:
    machine: Machine
    scope: Scope
    scalar_values: tuple[type, ...]

    def read(self, value: Any, ints_are_values: bool) -> Any:
        if isinstance(value, dict):
            return {key: self.read(item, ints_are_values=False) for key, item in value.items()}
        if isinstance(value, list | tuple) and not _is_table(value):
            items = [self.read(item, ints_are_values) for item in value]
            return getattr(value, "_make", type(value))(items)
        is_setting = type(value) in (bool, int, float) and type(value) not in self.scalar_values
        if is_setting or (
            isinstance(value, int | tuple) and not ints_are_values and _is_table(value)
        ):
            return value
        data = np.asarray(value)
        is_exact = isinstance(value, Fraction) or (type(value) is int and data.dtype.hasobject)
        if is_float(data) or is_exact:
            stored = self.machine.store(data, "input", always_trace=True)
            return SimulatedArray(self.machine, stored).made_from(())
        if data.dtype.kind in "biuc":
            is_value = ints_are_values and data.dtype.kind != "b"
            return SimulatedArray(self.machine, data.copy(), is_value)
        return self.scope.enter(value)


def _is_table(value: Any) -> bool:
    """Whether it is a number, or nested lists of them."""
    if isinstance(value, list | tuple):
        return not hasattr(value, "_make") and all(map(_is_table, value))
    return isinstance(value, int | float | Fraction | np.generic)
