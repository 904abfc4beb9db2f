"""`simulate` against the same softmax with gfloat rounding each step by hand, and no trace."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gfloat
import numpy as np
from numpy.typing import NDArray

from benchmarks.gfloat_peer import gfloat_format
from benchmarks.measure import Row, compare, print_table
from floatbook import FORMATS, simulate

_round = partial(gfloat.round_ndarray, gfloat_format(FORMATS["bfloat16"]))


def softmax(z: NDArray[Any]) -> Any:
    weights = np.exp(z - z.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def softmax_by_hand(z: NDArray[Any]) -> Any:
    z = _round(z)
    weights = _round(np.exp(_round(z - z.max(axis=-1, keepdims=True))))
    total = weights[:, 0]
    for column in weights.T[1:]:
        total = _round(total + column)
    return _round(weights / total[:, None])


def rows() -> Iterator[Row]:
    for shape in (1, 8), (1000, 1000), (2, 50257):
        z = np.random.default_rng(0).standard_normal(shape)
        ours = partial(simulate(softmax, "bfloat16", accumulator="bfloat16"), z)
        peer = partial(softmax_by_hand, z)
        np.testing.assert_array_equal(ours(), peer())
        work = f"simulate softmax in bfloat16, {shape[0]} x {shape[1]}"
        yield compare(work, "gfloat by hand", ours, peer, repeats=3)


if __name__ == "__main__":
    print_table(rows())
