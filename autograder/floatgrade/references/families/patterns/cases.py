"""Patterns, numbers and layouts to try a function on."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from floatbook.checks.comparisons import layout, show_pattern
from floatbook.core import Format

Cases = Iterator[tuple[Any, ...]]
Pick = Callable[[np.random.Generator, Format], int]
PatternCase = tuple[int, int, int]
# Widths that a solution might know by heart, and treat in a way of their own.
FAMILIAR = [Format(e, m) for e, m in [(8, 23), (8, 10), (8, 7), (5, 2), (4, 3), (3, 2), (2, 3)]]


def patterns(*texts: str) -> list[PatternCase]:
    """Patterns written as "0 10001 1000000000", each with the widths of its fields."""
    fields = [text.split() for text in texts]
    return [(int("".join(each), 2), len(each[1]), len(each[2])) for each in fields]


def as_fields(pattern: int, *widths: Any) -> str:
    """A Python literal that shows the three fields, without the value that they stand for."""
    return str(show_pattern(pattern, None, *widths)).partition(" ")[0]


def show_layout(exponent_bits: int, mantissa_bits: int, has_inf: bool = True) -> str:
    widths = f"exponent_bits = {exponent_bits}\nmantissa_bits = {mantissa_bits}"
    return widths if has_inf else f"{widths}\nhas_inf = False"


def show_one(pattern: int, *widths: Any) -> str:
    return f"pattern = {as_fields(pattern, *widths)}\n{show_layout(*widths)}"


def halves(*numbers: float) -> list[tuple[float, int, int]]:
    """Numbers, each with the widths of float16's fields."""
    return [(float(x), 5, 10) for x in numbers]


def drawn_layouts(rng: np.random.Generator, count: int) -> list[Format]:
    """Formats no wider than float32, most of which have no name."""
    return [layout(int(rng.integers(2, 9)), int(rng.integers(1, 24))) for _ in range(count)]


def any_layouts(rng: np.random.Generator, count: int) -> list[Format]:
    """Two of them are wider than float32."""
    wide = [layout(int(rng.integers(9, 12)), int(rng.integers(24, 53))) for _ in range(2)]
    return drawn_layouts(rng, count - 2) + wide


def drawn_normal(rng: np.random.Generator, fmt: Format) -> int:
    """The pattern of a positive normal number."""
    return int(rng.integers(fmt.values_per_binade, fmt.max_code, endpoint=True))
