"""Narrow arithmetic, simulated: arrays are float32, and hold only values of the narrow format."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from floatbook.core import FORMATS, FormatLike, get_format, round_to

Array: TypeAlias = NDArray[np.float32]
Store: TypeAlias = Callable[[Array], Array]


def storing(fmt: FormatLike) -> Store:
    """A function that rounds an array to the nearest values of `fmt`."""
    fmt = get_format(fmt)
    if fmt == FORMATS["float32"]:
        return lambda values: values
    if fmt == FORMATS["bfloat16"] and find_spec("ml_dtypes"):  # The browser's Python lacks it.
        # The same values as round_to gives, several times sooner on arrays this small.
        dtype = fmt.dtype
        return lambda values: values.astype(dtype).astype(np.float32)
    return partial(round_to, fmt=fmt)


def multiplying(accumulator: FormatLike) -> Callable[[Array, Array], Array]:
    """A matrix product whose running sums are kept in `accumulator`."""
    if get_format(accumulator) == FORMATS["float32"]:
        return np.matmul

    def multiply(left: Array, right: Array) -> Array:
        total = np.zeros((len(left), right.shape[1]))
        for column, row in zip(left.T.astype(np.float64), right, strict=True):
            total = round_to(total + column[:, None] * row, accumulator)
        return total.astype(np.float32)

    return multiply
