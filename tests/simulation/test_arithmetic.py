from functools import partial

import ml_dtypes
import numpy as np
import pytest
from numpy import exp

from floatbook import Format, simulate

DTYPES = [
    np.float16,
    np.float32,
    ml_dtypes.bfloat16,
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e5m2,
]
dtypes = pytest.mark.parametrize("dtype", DTYPES)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

WEIGHTS = np.array([300.0, 0.1])


def any_values(dtype, seed, size=5000):
    return np.random.default_rng(seed).integers(256, size=4 * size, dtype=np.uint8).view(dtype)


def assert_equal(simulated, real):
    np.testing.assert_array_equal(simulated, np.asarray(real).astype(float))


@dtypes
@pytest.mark.parametrize(
    "fn",
    [
        np.add,
        np.subtract,
        np.multiply,
        np.divide,
        np.maximum,
        np.less,
        lambda a, b: np.sqrt(a * a + b * b) - abs(a),
        lambda a, b: np.where(a > b, -a, (a - b) / (a + b)),
    ],
)
def test_equals_real_arithmetic(fn, dtype):
    a, b = any_values(dtype, 0), any_values(dtype, 1)
    assert_equal(simulate(fn, dtype)(a, b), fn(a, b))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("fn", [np.exp, np.log, np.tanh, np.log1p])
def test_functions_are_correctly_rounded(fn, dtype):
    x = any_values(dtype, 2)
    simulated, real = simulate(fn, dtype)(x), fn(x).astype(float)
    # The libraries go through float32, which now and then costs them the last bit.
    assert np.mean((simulated == real) | np.isnan(real)) > 0.995
    info = ml_dtypes.finfo(dtype)
    np.testing.assert_allclose(simulated, real, float(info.eps), float(info.smallest_subnormal))


@dtypes
def test_sums_run_in_order_in_the_format(dtype):
    x = np.random.default_rng(3).standard_normal((200, 7)).astype(dtype)
    running = [x[0]]
    for row in x[1:]:
        running.append(running[-1] + row)
    assert_equal(simulate(lambda x: x.sum(axis=0), dtype, accumulator=dtype)(x), running[-1])
    assert_equal(
        simulate(lambda x: np.cumsum(x.T, -1), dtype, accumulator=dtype)(x), np.transpose(running)
    )


def test_sums_are_kept_in_float32_unless_told():
    ones = np.ones(5000)
    assert simulate(np.sum, "float16")(ones) == 5000
    assert simulate(np.mean, "float16")(100 * ones) == 100
    assert simulate(np.sum, "float16", accumulator="float16")(ones) == 2048
    narrow = simulate(np.sum, "bfloat16", accumulator="bfloat16")
    assert narrow(ones) == ones.astype(ml_dtypes.bfloat16).sum() == 256
    assert "4744 terms were absorbed" in narrow.trace.summary
    assert simulate(np.sum, "float64").trace.accumulator.name == "float64"


@pytest.mark.parametrize(
    "shapes",
    [((6, 90), (90, 4)), ((90,), (90,)), ((2, 3, 9), (9,)), ((9,), (2, 9, 3)), ((2, 0), (0, 3))],
)
def test_matmul_with_a_float32_accumulator_is_numpys_float16(shapes):
    a, b = (np.random.default_rng(4).standard_normal(shape).astype(np.float16) for shape in shapes)
    assert_equal(simulate(lambda a, b: a @ b, "float16", accumulator="float32")(a, b), a @ b)


def cross_entropy(z, t):
    z = np.asarray(z, dtype=float)
    shifted = z - np.max(z, axis=-1, keepdims=True)
    shifted -= np.log(exp(shifted).sum(-1))[:, None]
    return float(-shifted[np.arange(len(t)), t].mean())


@pytest.mark.parametrize(
    "fn",
    [
        lambda x: cross_entropy(x, [0, 3, 1]),
        lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5),
        lambda x: x.std(ddof=1) + np.linalg.norm(x, axis=0) + np.prod(x, axis=(0, 1)),
        lambda x: np.dot(x, x.T) + np.outer(x[:, 0], x[:, 1]) + np.diff(x) ** 2,
        lambda x: np.logaddexp.reduce(x, axis=-1) + np.maximum.reduce(x, 1),
        lambda x: np.take_along_axis(x, x.argmax(1)[:, None], 1) * (x > 0).sum() / x.size,
        lambda x: np.stack([sum(row) for row in np.clip(x, -1, 1).astype(x.dtype)]),
        lambda x: np.array([max(row) for row in x]) + np.zeros_like(x)[:, 0],
    ],
)
def test_in_float64_it_is_plain_numpy(fn):
    x = np.random.default_rng(5).standard_normal((3, 4))
    np.testing.assert_allclose(simulate(fn, "float64")(x), fn(x), rtol=1e-13, strict=True)


def test_whole_numbers_are_scores_or_indices():
    assert simulate(lambda a, b: a * b, "float16")(300, 300) == np.inf
    assert simulate(cross_entropy, "bfloat16")([[1000, 1001]], [1]) == pytest.approx(
        np.log(2), 0.01
    )
    assert simulate(lambda z: z - z.max(), "bfloat16")(np.array([1000, 1001])).tolist() == [0, 0]
    assert simulate(lambda z: np.where(z > 0, z, 0) ** 2, "float16")([300]) == np.inf
    assert simulate(lambda z, t: z[t], "e4m3")(np.arange(300) % 7.0, [299]) == 299 % 7
    assert simulate(lambda x, n: x[: n // 2].sum(), "e4m3")(np.ones(8), n=7) == 3


def test_nothing_is_computed_in_float64_on_the_side():
    def made_inside():
        import numpy as inner

        total = inner.zeros(2)
        for _ in range(3000):
            total[0] += 1
        return total[0]

    assert simulate(made_inside, "float16")() == 2048
    assert simulate(lambda: (WEIGHTS * WEIGHTS / WEIGHTS)[0], "float16")() == np.inf
    assert simulate(lambda: np.log(np.exp(12)), "float16")() == np.inf
    assert simulate(lambda x: float(x) * 300 / 300, "float16")(300.0) == np.inf
    assert simulate(partial(np.multiply, 300), "float16")(300) == np.inf


def test_inputs_and_numpy_stay_as_they_were():
    def scale(x):
        first = kept = x[0]
        first += 1
        x *= 3
        return x, kept

    x = np.array([0.1, 1.0])
    scaled, kept = simulate(scale, "e4m3")(x)
    assert (scaled.tolist(), kept, x.tolist()) == ([0.3125, 3], 0.1015625, [0.1, 1.0])
    assert np.zeros(1).dtype == np.float64


def test_formats_that_numpy_lacks():
    assert simulate(lambda x: x + 1, "tf32")(2048.0) == 2048
    assert simulate(lambda x: x * 0 + np.finfo(x.dtype).max, Format(3, 2))(1.0) == 14
    assert simulate(np.square, "e4m3", saturate=True)(100.0) == 448
