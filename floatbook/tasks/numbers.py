"""Numbers as a student writes and reads them."""

import math
from typing import Any

import numpy as np


def show(value: Any) -> str:
    """Enough digits to tell neighbours apart, in a form that Python reads back."""
    if np.ndim(value):
        return f"[{', '.join(map(show, np.ravel(value)))}]"
    if isinstance(value, bool | np.bool_):
        return str(value)
    number = float(value) + 0.0  # a minus sign on zero would only distract
    if math.isnan(number):
        return "NaN"
    return str(int(number)) if number.is_integer() and abs(number) < 1e12 else f"{number:.7g}"


def read(value: Any) -> float | None:
    """The one number in `value`, which may be text such as "nan". None if there is none."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, bool | np.bool_ | complex | np.complexfloating | np.ndarray):
        return None
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None
