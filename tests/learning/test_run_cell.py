"""The page's cell runner, in ordinary Python."""

import json

import numpy as np
import pytest

from book.learning.worker import run_cell


def run(code, above=()):
    printed = []
    result = json.loads(run_cell.run(code, "/", printed.append, above))
    return result | {"printed": "".join(printed)}


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        ("x = 1\nif x\n    pass", 2, "SyntaxError: expected ':'"),
        ("def f():\nreturn 1", 2, "IndentationError"),
        ("\nreturn 1", 2, "SyntaxError: 'return' outside function"),
        ("import numpy as np\ndef f():\n    np.stack([])\nf()", 3, "ValueError: need at least"),
        ("x = 1\nimport no_such_thing", 2, "There is no module 'no_such_thing' here"),
        ("raise SystemExit(3)", 1, "SystemExit: 3"),
    ],
)
def test_an_error_is_placed_on_the_readers_line(code, line, message):
    error = run(code)["error"]
    assert (error["line"], error["source"]) == (line, code.splitlines()[line - 1].strip())
    assert error["message"].startswith(message)


def test_the_last_value_is_shown_as_in_a_notebook():
    assert run("print(1)\n'a'")["printed"] == "1\n'a'\n"
    assert run("1;")["printed"] == ""
    assert not any(run("").values())
    traced = run("f = floatbook.simulate(lambda x: x * x, 'float16')\nf([300.0])\nf.trace")
    assert "<table>" in traced["html"]


def test_cells_above_give_their_names_and_settings_unseen():
    above = ["import numpy as np\nnp.seterr(all='ignore')\nprint('no')", "x = 300\n1 / 0", "def ("]
    result = run("print(np.float16(x) ** 2)", above)
    assert (result["printed"], result["failedAbove"]) == ("inf\n", [1, 2])


@pytest.mark.filterwarnings("default")
def test_a_warning_reads_as_in_the_book_on_every_run():
    for _ in range(2):
        printed = run("import numpy as np\nx = np.float16(300)\nx * x;")["printed"]
        assert printed == "RuntimeWarning: overflow encountered in scalar multiply\n"


def test_output_is_bounded():
    printed = run("for _ in range(50):\n    print('x' * 10**5)")["printed"]
    assert printed.count("x") == run_cell.MOST_CHARACTERS
    assert printed.count("Output stops here") == 1


def test_one_run_leaves_nothing_for_the_next():
    before = np.geterr()
    run("import numpy as np\nnp.seterr(all='raise')\nx = 1")
    assert np.geterr() == before
    assert run("x")["error"]["message"].startswith("NameError")
