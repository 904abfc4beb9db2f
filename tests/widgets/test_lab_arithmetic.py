"""The labs compute what real NumPy and ml_dtypes arrays compute."""

import re
from functools import reduce

import mpmath
import numpy as np
import pytest

from floatbook import get_format
from floatbook.widgets import CrossEntropyLab, SoftmaxLab
from tests.fixtures.node import run_each, texts

PRESETS = [[1, 2], [1000, 1001], [-1000, -999], [10, 12], [2, 1, -np.inf], [0, 20], [1e8, 1e8]]
RNG = np.random.default_rng(0)
ROWS = PRESETS + [
    (RNG.normal(size=RNG.integers(1, 13)) * spread + centre).round(1).tolist()
    for spread in (1, 4, 30)
    for centre in (-100, 0, 9)
    for _ in range(8)
]
every_format = pytest.mark.parametrize("name", ["float16", "bfloat16", "e4m3", "e5m2", "float32"])


def apply(ufunc, values):
    """NumPy's own exp and log can be an ulp out, by processor; these are rounded once."""
    return ufunc(np.asarray(values).astype(np.float64)).astype(values.dtype)


def add_up(values):
    return reduce(np.add, values, values.dtype.type(0))


@np.errstate(all="ignore")
def real_softmax(row, name, shift):
    scores = np.array(row, np.float64).astype(get_format(name).dtype)
    powers = apply(np.exp, scores - scores.max() if shift else scores)
    return powers / add_up(powers)


@np.errstate(all="ignore")
def real_losses(row, name):
    scores = np.array(row, np.float64).astype(get_format(name).dtype)
    shifted = scores - scores.max()
    powers = apply(np.exp, shifted)
    log_sum = apply(np.log, add_up(powers))
    return [
        scores.dtype.type(0) - apply(np.log, powers[0] / add_up(powers)),
        (scores.max() + log_sum) - scores[0],
        log_sum - shifted[0],
        apply(np.log1p, add_up(np.delete(powers, scores.argmax()))) - shifted[0],
    ]


def in_javascript(body, name):
    cases = [[texts(row), get_format(name).describe()] for row in ROWS]
    return run_each(f"([row, format], scores = row.map(number)) => {body}", cases)


@every_format
@pytest.mark.parametrize("shift", [False, True])
def test_softmax(name, shift):
    got = in_javascript(f"softmaxSteps(scores, format, {int(shift)}).shares", name)
    assert list(map(texts, got)) == [texts(real_softmax(row, name, shift)) for row in ROWS]


@every_format
def test_losses(name):
    got = in_javascript("Object.values(lossSteps(scores, 0, format)).map((s) => s.at(-1)[1])", name)
    assert list(map(texts, got)) == [texts(real_losses(row, name)) for row in ROWS]


def test_the_exact_loss_is_exact():
    with mpmath.workdps(200):
        expected = [float(mpmath.log(sum(map(mpmath.exp, row))) - row[0]) for row in ROWS]
    got = list(map(float, in_javascript("exactLoss(scores, 0)", "float64")))
    assert got == pytest.approx(expected, rel=1e-13, abs=1e-150)


@every_format
@pytest.mark.parametrize("row", PRESETS, ids=str)
def test_still_pictures_show_the_same_results(row, name):
    def cells(lab):
        return [float(cell) for cell in re.findall(r"<td>(.*?)</td>", lab.still())]

    both_ways = np.column_stack([real_softmax(row, name, shift) for shift in (False, True)])
    shown = cells(SoftmaxLab(row, name)) + cells(CrossEntropyLab(row, 0, name))[:4]
    expected = [float(value) for value in (*both_ways.ravel(), *real_losses(row, name))]
    assert shown == pytest.approx(expected, rel=1e-4, nan_ok=True)


def test_scores_are_read_as_people_list_them():
    lists = [
        "[0.5, -2]",
        "0.5 −2",
        "0,5; -2",
        "1 - 1/2, -2",
        "1/2,-2,",
        "(2^-1,\t-2)",
        " .5   -2e0 ",
    ]
    assert run_each("readScores", lists) == [["0.5", "-2"]] * len(lists)


def test_a_list_with_two_readings_is_refused():
    lists = ["1,2, 3", "1, 2,3", "1 -2, 3", "1 -2; 3", "100 200, 300", "1,000", "0,05", "1, 2; 3"]
    attempt = "(text) => { try { return readScores(text) } catch (error) { return error.name } }"
    assert run_each(attempt, lists) == ["RangeError"] * len(lists)


def test_a_score_is_quoted_as_typed_and_differs_from_what_is_stored():
    typed = ["64.74", "0.1", "0.333252", "1e-7", "1234.567"]
    cases = [[float(text), get_format("float16").describe()] for text in typed]
    notes = run_each("([score, format]) => storageNote([score], format)", cases)
    for text, note in zip(typed, notes, strict=True):
        quoted, stored = re.search(r"stores (.*) as (.*)\.$", note.replace("−", "-")).groups()
        assert quoted == text
        assert float(stored) != float(text)
        assert np.float16(stored) == np.float16(text)


def test_only_none_is_0_per_cent_and_only_all_is_100():
    shown = run_each("(share) => percentage(share)", [0, 0.004, 0.5, 0.996, 1])
    assert shown == ["0%", "under 1%", "50%", "over 99%", "100%"]
