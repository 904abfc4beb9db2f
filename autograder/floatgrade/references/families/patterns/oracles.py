"""The value of a pattern, and the pattern of a value."""

from typing import Any

from floatbook.checks.comparisons import layout
from floatbook.core import decode, encode


def stored(pattern: int, exponent_bits: int, mantissa_bits: int, has_inf: bool = True) -> float:
    return float(decode(pattern, layout(exponent_bits, mantissa_bits, has_inf)))


def nearest(x: float, e: int, m: int, has_inf: bool = True, **options: Any) -> int:
    return int(encode(x, layout(e, m, has_inf), **{"saturate": not has_inf, **options}))
