"""The code that recorded exercises need at the student's end: it reads results, and solves none."""

import functools
import math
from typing import Any

import numpy as np

from floatbook.checks.attempt import Attempt
from floatbook.checks.compare import Fault, as_numbers, compare, compare_named
from floatbook.core import Format, decode


@functools.cache
def layout(exponent_bits: int, mantissa_bits: int, has_inf: bool = True) -> Format:
    return Format(exponent_bits, mantissa_bits, specials="ieee" if has_inf else "nan_only")


def _as_pattern(value: Any, fmt: Format) -> int | None:
    number = as_numbers(value)
    if number is None or number.ndim or not float(number).is_integer():
        return None
    return int(number) if 0 <= int(number) < 2**fmt.bits else None


def show_pattern(value: Any, _: Any, *widths: Any) -> str | None:
    """A literal that shows the three fields, and what they stand for."""
    fmt = layout(*widths)
    if (pattern := _as_pattern(value, fmt)) is None:
        return None
    digits = f"{pattern:0{fmt.bits}b}"
    fields = f"0b{digits[0]}_{digits[1 : -fmt.mantissa_bits]}_{digits[-fmt.mantissa_bits :]}"
    return f"{fields}  # stands for {float(decode(pattern, fmt))}"


def same_pattern(call: Attempt) -> Fault | None:
    """Any NaN will do for a NaN. The widths of the fields follow the first argument."""
    fmt = layout(*call.args[1:])
    if (pattern := _as_pattern(call.got, fmt)) is None:
        return Fault(f"It should return a pattern: a whole number from 0 to 2^{fmt.bits} − 1.")
    if pattern == call.expected:
        return None
    got, right = (float(decode(each, fmt)) for each in (pattern, call.expected))
    if math.isnan(got) and math.isnan(right):
        return None
    return Fault(f"That is the pattern of {got}, not of {right}.")


def positive_scales(call: Attempt) -> Fault | str | None:
    """A channel of zeros may have any scale that can be divided by."""
    if fault := compare_named(call.got, call.expected, ("codes", "scales")):
        return fault
    scales = np.asarray(call.got[1], np.float64)
    if ((scales > 0) & np.isfinite(scales)).all():
        return None
    return "Look at `scales`. A channel of zeros needs a scale that is positive and finite."


def copy_of_master(call: Attempt) -> Fault | str | None:
    """The working copy is judged against the master that came with it, to the last bit."""
    names = "new_master", "working", "skipped"
    if fault := compare_named(call.got, call.expected, names, ["working"]):
        return fault
    master = as_numbers(call.got[0])
    if master is None or compare(call.got[1], master.astype(np.float16)):
        return "Look at `working`. It is not the `new_master` that you return, rounded to float16."
    return None
