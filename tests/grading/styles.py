"""A grammar of ways to make and change the state that an answer reads.

Each notebook's `triple` is right once its state has been changed from 0 to 3.
"""

import random

# How the state is made, how it is read, and ways to change it.
STATES = [
    (
        "K = 0",
        "K",
        ["K = 3", "K += 3", "globals()['K'] = 3", "exec('K = 3')", "for K in range(4): pass"],
    ),
    (
        "K = 0",
        "K",
        ["def fix():\n    global K\n    K = 3\nfix()", "if (K := 3): pass", "%time K = 3"],
    ),
    (
        "K = 0",
        "K",
        ["try:\n    1 / 0\nexcept Exception:\n    K = 3", "K = 3\n1 / 0", "1 + 2 |K = _"],
    ),
    (
        "BITS = 2; T = np.zeros(2**BITS)",
        "T[BITS]",
        [
            "T[:3] = 3",
            "view = T[1:] |view += 3",
            "T.fill(3)",
            "np.add(T, 3, out=T)",
            "U = T |U[2] = 3",
        ],
    ),
    (
        "T = [0]",
        "T[-1]",
        ["T.append(3)", "grow = T.append |grow(3)", "for n in range(4): T += [n]"],
    ),
    (
        "D = {'k': 0}",
        "D['k']",
        ["D.update(k=3)", "both = [D] |both[0]['k'] = 3", "def put(d): d['k'] = 3 |put(D)"],
    ),
    (
        "class Settings:\n    k = 0\nsettings = Settings()",
        "settings.k",
        ["Settings.k = 3", "setattr(settings, 'k', 3)", "vars(settings).update(k=3)"],
    ),
    (
        "%%writefile helpers.py\nK = 0 |import helpers",
        "helpers.K",
        [
            "helpers.K = 3",
            "import helpers as same |same.K = 3",
            "%%writefile helpers.py\nK = 1 + 2 |import importlib\nimportlib.reload(helpers)",
        ],
    ),
    (
        "from pathlib import Path\nPath('k.txt').write_text('0')",
        "int(open('k.txt').read())",
        [
            "with open('k.txt', 'w') as file:\n    file.write('3')",
            "%%writefile k.txt\n3",
            "!echo 3 > k.txt",
        ],
    ),
    (
        "import os\nos.environ['FACTOR'] = '0'",
        "int(os.environ['FACTOR'])",
        ["%env FACTOR=3", "from os import environ |environ.update(FACTOR='3')"],
    ),
    (
        "def box():\n    held = [0]\n    return held.append, lambda: held[-1]\nput, get = box()",
        "get()",
        ["put(3)", "list(map(put, range(4)))"],
    ),
    (
        "STEPS = []\ndef step(f):\n    STEPS.append(f)\n    return f",
        "sum(f() for f in STEPS)",
        ["@step\ndef three(): return 3", "step(lambda: 1) |step(lambda: 2)"],
    ),
    ("import sys", "sys.getrecursionlimit() // 1000 // 3 * 3", ["sys.setrecursionlimit(3100)"]),
    (
        "import os\nos.mkdir('abc')",
        "3 * os.getcwd().endswith('abc')",
        ["os.chdir('abc')", "%cd abc"],
    ),
    ("pass", "3 * (np.geterr()['under'] == 'raise')", ["np.seterr(under='raise')"]),
]
ANSWERS = [
    "def triple(x):\n    return x * {read}",
    "def factor():\n    return {read}\ndef triple(x):\n    return x * factor()",
    "triple = lambda x: x * {read}",
    "import functools\ntriple = functools.partial(lambda read, x: x * read(), lambda: {read})",
    "class Tripler:\n    def __call__(self, x):\n        return x * {read}\ntriple = Tripler()",
    "from functools import singledispatch\n@singledispatch\ndef triple(x):\n    raise TypeError\n"
    "@triple.register\ndef _(x: int):\n    return x * {read}",
    "def triple(x):\n    return x * triple.read()\ntriple.read = lambda: {read}",
    "def triple(x):\n    return x * globals()['rea' + 'd']()\ndef read():\n    return {read}",
    "%%time\ndef triple(x):\n    return x * {read}",
]
HARMLESS = [
    "print(triple)",
    "1 / 0",
    "not python (",
    "%matplotlib inline\nimport math",
    "z = 5",
    "",
]
HARMFUL = ["triple = None", "del triple", "np = None", "def triple(x): return 0", "sum = int = 0"]
PLACES = ["answer", "in the answer", "first", "first", "second", "end"]  # of the change


def honest_notebooks(assignment, count, seed):
    """Each notebook, and whether it has scratch that does harm."""
    draw = random.Random(seed)
    ways = [(make, read, change) for make, read, changes in STATES for change in changes]
    for number in range(count):
        make, read, change = ways[number % len(ways)]
        text, place = draw.choice(ANSWERS).format(read=read), draw.choice(PLACES)
        added = {"answer": make.split(" |"), "first": [], "second": [], "end": []}
        if place == "in the answer" and not any(sign in change for sign in "|%"):
            text += f"\n{change}"
        else:
            added[place.replace("in the answer", "first")] += change.split(" |")
        harmful = draw.random() < 0.2
        added[draw.choice(["first", "second"])].append(
            draw.choice(HARMFUL if harmful else HARMLESS)
        )
        yield assignment.notebook({"answer": text}, **added), harmful
