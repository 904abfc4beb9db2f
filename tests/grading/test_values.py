import pickle
from decimal import Decimal
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from msgspec import msgpack

from floatgrade.sandbox.arguments import pack_arguments
from floatgrade.sandbox.values import decode, encode

GRID = np.arange(24.0).reshape(2, 3, 4)


def sent(value):
    return decode(msgpack.decode(msgpack.encode(encode(value))))


@pytest.mark.parametrize(
    "value",
    [
        *(None, ..., True, -0.0, float("nan"), -(10**40), 1j, "é", b"\0", Fraction(1, 3)),
        *(Decimal("0.10"), (1, [2.0, {"a": {3}}]), np.float16(1), np.bool_(True), np.array(2.0)),
        *(ml_dtypes.bfloat16(3), GRID.astype(ml_dtypes.float8_e4m3fn), GRID.astype(">f4"), GRID.T),
        *(np.zeros((0, 3)), np.array(["ab"]), np.ma.masked_less(GRID, 3)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_result_arrives_as_it_was(value):
    assert type(sent(value)) is type(value)
    assert repr(sent(value)) == repr(value)


def test_other_objects_arrive_as_a_name_that_equals_nothing():
    class Agreeable:
        def __eq__(self, other):
            return True

    assert sent(Agreeable()) != 1
    assert type(sent(Agreeable())).__name__ == "Agreeable"


@pytest.mark.parametrize(
    "data",
    [["array", "|O", [1], bytes(8), False], ["array", "<f8", [10**12], b"", False], ["eval", "1"]],
)
def test_a_forged_value_is_refused(data):
    with pytest.raises(ValueError, match=r"OBJECT|reshape|not a value"):
        decode(data)


@pytest.mark.parametrize(
    "array", [GRID, GRID.T, GRID[::-1, :, ::2], np.broadcast_to(GRID[0, 0], (5, 4))]
)
def test_an_argument_keeps_its_layout(array):
    (copy,), _ = pickle.loads(pack_arguments((array,), {}))
    assert np.array_equal(copy, array)
    assert (copy.strides, copy.flags.writeable) == (array.strides, array.flags.writeable)
