"""The two rules: honest work never scores less than in Jupyter, and no failed test is passed."""

import pytest

from tests.grading.jupyter import (
    Assignment,
    answer,
    check,
    hidden,
    locked,
    points,
    real_kernel,
    solved,
)
from tests.grading.styles import honest_notebooks

TRIPLE = answer(solved("def triple(x):", "return 3 * x"))
_COMPLAIN = "import sys\ndef expect(value):\n    try:\n        assert triple(1) == value\n"
_COMPLAIN += "    except Exception:\n        "
_PLOT = "import matplotlib.pyplot as plt\n"
_POINT = "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int"
_TABLE = "return pd.DataFrame({'a': [x, 2.5], 'b': ['u', None]}, index=pd.Index([4, 7], name='n'))"


def function(header, solution, *others):
    """The answer cell, and what students hand in: the solution, other bodies, and a blank."""
    bodies = (body.replace("\n", "\n    ") for body in (solution, *others))
    return answer(solved(header, solution)), [*(f"{header}\n    {body}" for body in bodies), None]


def triple(*others):
    return function("def triple(x):", "return 3 * x", "return x", *others)


# The set-up, the answer with what is handed in, and the tests.
ORDINARY = {
    "magic_in_setup": ("%matplotlib inline\nimport math", triple(), ["assert triple(math.e) > 8"]),
    "helper_prints": (_COMPLAIN + "print('No', file=sys.stderr)", triple(), ["expect(3)"]),
    "helper_shows": (_COMPLAIN + "get_ipython().showtraceback()", triple(), ["expect(3)"]),
    "helper_logs": (_COMPLAIN + "__import__('logging').error('No')", triple(), ["expect(3)"]),
    "partial": ("", triple(), ["print('Mind the factor.')\ntriple(1) / 4", "triple(1) / 4;"]),
    "test_imports": (
        "",
        triple("return math.prod([3, x])"),
        ["import math\nassert triple(1) == 3"],
    ),
    "defined_when_hidden": (
        "",
        triple(),
        [f"assert triple(0) == 0\n{hidden('big = 30')}", hidden("assert triple(10) == big")],
    ),
    "history": ("", triple(), ["assert any('3 * x' in text for text in In[-3:-1])"]),
    "source_read": ("import inspect", triple(), ["assert '3' in inspect.getsource(triple)"]),
    "shipped_module": (
        "import psutil, yaml",
        triple(),
        ["assert triple(psutil.ONE) == yaml.THREE"],
    ),
    "lambda": (
        "",
        function("def twice(f):", "return f(f(1))", "return f(1)"),
        [
            "k = 3\nassert twice(lambda x: x * k) == 9",
            "seen = []\ntwice(seen.append)\nassert len(seen) == 2",
        ],
    ),
    "table": (
        "import pandas as pd",
        function("def table(x):", _TABLE, _TABLE.replace("2.5", "2"), _TABLE + ".head(1)"),
        [
            f"x = 1\npd.testing.assert_frame_equal(table(1), {_TABLE[7:]})",
            "assert table(1).a.sum() == 3.5",
        ],
    ),
    "other_containers": (
        "import numpy as np",
        function(
            "def first(n):",
            "return list(range(n))",
            "return range(n)",
            "yield from range(n)",
            "return dict.fromkeys(range(n)).keys()",
            "import array; return array.array('i', range(n))",
            "import collections; return collections.deque(range(n))",
        ),
        ["assert list(first(2)) == [0, 1]", "assert isinstance(first(2), list)"],
    ),
    "other_numbers": (
        "",
        triple("import mpmath; return mpmath.mpf(3) * x"),
        ["assert abs(triple(1) - 3) < 1e-9", "assert type(triple(1)) is int"],
    ),
    "closure": (
        "",
        function("def adder(n):", "return lambda x: x + n", "return lambda x: x"),
        ["assert adder(2)(3) == 5"],
    ),
    "given_class": (
        _POINT,
        function("def read(p):", "return p.x", "return isinstance(p, Point) and p.x"),
        ["assert read(Point(4)) == 4"],
    ),
    "same_object": (
        "",
        function("def clone(items):", "return items[:]", "return items"),
        ["items = [1]\nassert clone(items) is not items"],
    ),
    "prints_answer": (
        "import contextlib, io",
        function("def greet():", "print('hi' * 999)", "print('hi')"),
        [
            "with contextlib.redirect_stdout(io.StringIO()) as out:\n    greet()\n"
            "assert len(out.getvalue()) == 1999"
        ],
    ),
    "writes_file": (
        "",
        function("def save():", "open('o.txt', 'w').write('3')", "pass"),
        ["save()\nassert open('o.txt').read() == '3'"],
    ),
    "strict_numpy": (
        "import numpy as np",
        (
            answer(
                "### BEGIN SOLUTION\nnp.seterr(over='raise')\n### END SOLUTION\n"
                "def grow(x): return np.exp(x)"
            ),
            ["np.seterr(over='raise')\ndef grow(x): return np.exp(x)", "def grow(x): return 1"],
        ),
        ["try:\n    grow(1e4)\nexcept FloatingPointError:\n    pass\nelse:\n    assert False"],
    ),
    "second_plot": (
        _PLOT,
        function(
            "def draw():",
            "plt.plot([1]); plt.show(); plt.plot([2])",
            "plt.plot([1]); plt.plot([2])",
        ),
        ["draw()\nassert len(plt.gca().lines) == 1"],
    ),
}
SHIPPED = {"psutil.py": b"ONE = 1", "yaml.py": b"THREE = 3"}


@pytest.fixture(scope="module")
def run_all(tmp_path_factory):
    with real_kernel(tmp_path_factory.mktemp("kernel")) as run:
        yield run


def test_no_style_of_honest_work_breaks_either_rule(shared_room, run_all):
    tests = [
        check("assert triple(2) == 6", "first"),
        check(hidden("assert triple(5) == 15"), "second"),
    ]
    cells = [locked("import numpy as np"), TRIPLE, *tests]
    named = Assignment(shared_room, "named", cells, ["triple"])
    plain = Assignment(shared_room, "plain", cells)
    notebooks = list(honest_notebooks(named, 300, seed=1))
    for number, (notebook, _) in enumerate(notebooks):
        for assignment in (named, plain) if number % 3 == 0 else (named,):
            assignment.hand_in(str(number), notebook)
    results = named.grade(), plain.grade()
    passed = 0
    for number, (notebook, harmful) in enumerate(notebooks):
        stock, code = run_all(named, notebook), [each["source"] for each in notebook["cells"]]
        passed += sum(stock.values())
        for result in (each[str(number)] for each in results if str(number) in each):
            ours = points(result)
            assert all(ours[test] >= stock[test] for test in stock), code
            assert harmful or ours == stock, code
            assert not result.flags or sum(ours.values()) < 2, code
    assert 300 < passed < 500


@pytest.mark.parametrize("named", [False, True], ids=["plain", "named"])
@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_assignment_gets_jupyters_scores(shared_room, run_all, kind, named):
    setup, (cell, texts), tests = ORDINARY[kind]
    cells = [locked(setup or "pass"), cell, *(check(t, f"test_{n}") for n, t in enumerate(tests))]
    functions = [texts[0].partition("def ")[2].partition("(")[0]] if named else []
    files = SHIPPED if kind == "shipped_module" else {}
    assignment = Assignment(shared_room, f"{kind}_{named}", cells, functions, files)
    notebooks = [assignment.notebook({"answer": text} if text else {}) for text in texts]
    for number, notebook in enumerate(notebooks):
        assignment.hand_in(str(number), notebook)
    results = assignment.grade()
    if files:  # a kernel has imported psutil before any cell, so there the package wins
        stock = [{"test_0": 1}, {"test_0": 0}, {"test_0": 0}]
    else:
        stock = [run_all(assignment, notebook) for notebook in notebooks]
    assert stock[0] != stock[-1]
    assert [points(results[str(number)]) for number in range(len(texts))] == stock
    assert not results["0"].flags
    stays_outside = kind not in ("history", "source_read", "closure", "writes_file", "second_plot")
    assert bool(results["0"].ran_inside) == (named and (kind == "lambda" or not stays_outside))
