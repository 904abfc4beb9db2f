"""Which format a value takes when two formats meet, or when the function names a dtype."""

from functools import cache
from typing import Any

import numpy as np

from floatbook.core import FORMATS, Format, get_format

FLOAT32, FLOAT64 = FORMATS["float32"], FORMATS["float64"]
NUMPY_FORMATS = ("float16", "float32", "float64")


@cache
def holds(wide: Format, narrow: Format) -> bool:
    """Whether every finite value of `narrow` is a value of `wide`."""
    return wide == narrow or (
        wide.mantissa_bits >= narrow.mantissa_bits
        and wide.max >= narrow.max
        and wide.smallest_subnormal <= narrow.smallest_subnormal
    )


def promote(first: Format, second: Format) -> Format:
    """The one that holds the other. float16 and bfloat16 meet in float32, as in PyTorch."""
    candidates = (first, second, FLOAT32)
    return next((fmt for fmt in candidates if holds(fmt, first) and holds(fmt, second)), FLOAT64)


def is_float(data: Any) -> bool:
    """True for the types of ml_dtypes too."""
    return data.dtype.kind == "f" or (data.dtype.kind == "V" and np.can_cast(data.dtype, float))


def format_named(dtype: Any, default: Format) -> Format | None:
    """None for a dtype that is no float. Python's `float` means `default`."""
    if getattr(dtype, "__name__", "") == "float":
        return default
    if isinstance(dtype, Format):
        return dtype
    if isinstance(dtype, str) and dtype in FORMATS:
        return FORMATS[dtype]
    return get_format(np.dtype(dtype)) if is_float(np.empty(0, dtype)) else None
