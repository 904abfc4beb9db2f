"""Solves each drawn question from its printed words alone, with none of the book's code.

A solver gets the numbers in the question, in order, and the question's text. It returns a number,
a string of bits, or how the right choice starts.
"""

import math
import re
import struct
from fractions import Fraction
from itertools import count

import mpmath

INF, NAN = math.inf, math.nan
# Mantissa bits, the lowest power and the highest.
FORMATS = {
    "bfloat16": (7, -126, 127),
    "float16": (10, -14, 15),
    "tf32": (10, -126, 127),
    "float32": (23, -126, 127),
}
BYTES = {"e4m3": 1, "bfloat16": 2, "float16": 2, "float32": 4, "float64": 8}
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")


def solve(question_id, text):
    text = text.replace("−", "-")
    numbers = [Fraction(found.replace(",", "")) for found in NUMBER.findall(text)]
    return SOLVERS[question_id](numbers, text)


def is_the_choice(solution, text):
    """A solution is how the text starts, that and the number after it, or a test of its number."""
    if isinstance(solution, str):
        return text.startswith(solution)
    if callable(solution):
        return solution(Fraction(text))
    start, number = solution
    rest = re.fullmatch(rf"{start} ?(\d\S*)", text)
    return bool(rest) and Fraction(rest[1]) == number


def power(x):
    """The power of two at or below |x|."""
    x = abs(Fraction(x))
    guess = x.numerator.bit_length() - x.denominator.bit_length()
    return guess - (x < Fraction(2) ** guess)


def gap(x, name):
    bits, lowest, _ = FORMATS[name]
    return Fraction(2) ** (max(power(x), lowest) - bits)


def stored(x, name):
    if x in (0, INF, -INF):
        return x
    step = gap(x, name)
    nearest = round(Fraction(x) / step) * step
    return nearest if abs(nearest) < 2 ** (FORMATS[name][2] + 1) else math.copysign(INF, x)


def exp(x):
    return Fraction(mpmath.nstr(mpmath.exp(mpmath.mpf(x.numerator) / x.denominator), 17))


def named(text, which=0):
    return re.findall(r"b?float\d\d|e4m3", text)[which]


def bits_in(text):
    return re.search(r"[01][01 ]{6,}[01]", text)[0].replace(" ", "")


def running(terms):
    total = 0
    for term in terms:
        total = stored(total + stored(term, "bfloat16"), "bfloat16")
    return total


def stall(term):
    total = 0
    for _ in range(1000):
        before, total = total, stored(total + term, "bfloat16")
        if total == before:
            break
    return total


def first(holds, start=1):
    return next(filter(holds, count(start)))


def two_scores(scores, name):
    low, high = (stored(exp(score), name) for score in scores)
    if INF in (low, high):
        return "[nan, nan]" if low == INF else "[0, nan]"
    assert stored(low + high, name) < INF
    return "[0."


def nearest_bfloat16(n, text):
    (wide,) = struct.unpack(">f", int(bits_in(text), 2).to_bytes(4))
    assert wide == stored(n[0], "float32")
    return f"{int.from_bytes(struct.pack('>f', stored(wide, 'bfloat16'))[:2]):016b}"


def lost_ends(n, _):
    lost = [stored(x, "float16") in (0, INF) for x in n]
    return {(0, 0): "Neither", (1, 1): "Both"}.get(tuple(lost)) or ("Only", n[lost.index(True)])


def remedy(n, _):
    weight, gradient, rate = n
    if not stored(gradient, "float16"):
        return "The gradient"
    moved = stored(weight - rate * stored(gradient, "float16"), "float16") != weight
    return "Nowhere" if moved else "The new weight"


def e2m1_peak(n, _):
    scale = Fraction(2) ** (power(n[0]) - 2)
    return scale * min([1, 2, 3, 4, 6], key=lambda element: abs(element - n[0] / scale))


def rounds(n, _):
    terms, done = int(n[0]), 0
    while terms > 1:
        terms, done = terms - terms // 2, done + 1
    return done


def isclose(n, _):
    atol, rtol, large, small, difference = n
    failed = [x for x in (large, small) if difference > atol + rtol * x]
    return ["Neither", ("Only", *failed), "Both"][len(failed)]


def normalised(n, text):
    h = stored(n[0] * n[1], "float16")
    if h == INF:
        return "NaN, because x * w"
    return "0," if stored(h * h, named(text, 1)) == INF else "1,"


def dot(n, text):
    return 2 * n[0] + float(re.search(r"-?inf", text)[0]) * n[3] + n[1]


def rest_of_one(n, _):
    return "Exactly 0, because 1 +" if stored(1 + exp(-n[0]), "float32") == 1 else "About"


SOLVERS = {
    "bits-significand": lambda n, _: 2 * math.frexp(n[0])[0],
    "bits-decode": lambda _, t: struct.unpack(">e", int(bits_in(t), 2).to_bytes(2))[0],
    "bits-encode": lambda n, _: f"{int.from_bytes(struct.pack('>e', n[0])):016b}",
    "bits-nearest-mantissa": lambda n, _: int.from_bytes(struct.pack(">e", n[0])) % 1024,
    "bits-exact": lambda n, _: ("", *(x for x in n if stored(x, "float16") == x)),
    "bits-memory": lambda n, t: n[0] * BYTES[named(t)],
    "gap-size": lambda n, t: gap(n[0], named(t)),
    "gap-nearest": lambda n, _: running(n),
    "gap-tie": lambda n, _: running(n),
    "gap-worst-error": lambda n, t: 100 * abs(stored(n[0], named(t)) / n[0] - 1),
    "gap-smallest": lambda n, _: n[1] - n[0],
    "nan-square": lambda n, _: "inf" if stored(n[0] * n[1], "float16") == INF else "About",
    "nan-threshold": lambda n, _: first(
        lambda k: stored(k * n[0], "float16") == INF, 65000 // n[0]
    ),
    "nan-exp-limit": lambda n, _: math.floor(n[0] * n[1]),
    "nan-dot": dot,
    "nan-epsilon": lambda n, t: "0" if stored(n[0], named(t)) else "NaN",
    "half-casualties": lambda n, t: lost_ends(n[:2], t),
    "half-in-range": lambda n, _: stored(n[0], "bfloat16"),
    "half-cast": nearest_bfloat16,
    "half-scale": lambda n, _: (
        lambda scale: stored(n[0] * scale, "float16") > 0 and stored(n[1] * scale, "float16") < INF
    ),
    "half-tf32": lambda n, _: ("", stored(n[0], "tf32")),
    "softmax-by-hand": lambda n, _: n[5] / (n[3] + n[5]),
    "softmax-large-scores": lambda n, _: two_scores(n, "float32").replace("[0.", "Two"),
    "softmax-exact": lambda n, _: exp(n[1]) / (exp(n[0]) + exp(n[1])),
    "softmax-float16": lambda n, _: two_scores(n, "float16"),
    "softmax-bfloat16-tie": lambda n, _: 1 / (1 + exp(stored(n[1], "bfloat16") - n[0])),
    "loss-of-a-guess": lambda n, _: float(mpmath.log(int(n[0]))),
    "loss-confidently-wrong": lambda n, _: "About" if stored(exp(-n[1]), "float16") else "inf",
    "lse-of-a-tie": lambda n, _: n[0] + n[-1],
    "softmax-twice": lambda n, _: float(-mpmath.log(mpmath.e / (mpmath.e + int(n[0]) - 1))),
    "loss-in-float16": lambda n, _: stored(n[2], "float16") - n[0],
    "loss-confidently-right": rest_of_one,
    "mixed-half-gap": lambda n, _: gap(n[1], "bfloat16") / 2,
    "mixed-master-steps": lambda n, _: first(lambda k: stored(n[0] + k * n[1], "bfloat16") > n[0]),
    "mixed-chance-up": lambda n, _: 100 * n[1] / n[2],
    "mixed-which-remedy": remedy,
    "mixed-dynamic-scale": lambda n, _: (
        n[0] / 2 ** first(lambda k: stored(n[1] * n[0] / 2**k, "float16") < INF, 0)
    ),
    "fp8-too-large": lambda n, _: " and ".join(
        "448" if round(x / 32) == 14 else "NaN" for x in n[2:]
    ),
    "fp8-scale": lambda n, _: max(map(abs, n)) / 448,
    "memory-weights": lambda n, t: n[0] * BYTES[named(t)],
    "memory-training": lambda n, _: n[0] * 16,
    "memory-cache": lambda n, t: 2 * n[0] * n[1] * n[2] * n[-1] * BYTES[named(t)] / 10**9,
    "int-pattern": lambda _, t: int.from_bytes(bytes([int(bits_in(t), 2)]), signed=True),
    "int-round-trip": lambda n, _: round(n[1] * 127 / n[0]) * n[0] / 127,
    "int-outlier": lambda n, _: n[0] / 254,
    "block-mx-scale": lambda n, _: Fraction(2) ** (power(n[0]) - 2),
    "block-mx-peak": e2m1_peak,
    "sum-order": lambda n, _: running(n[:-2]),
    "sum-stall": lambda n, _: stall(stored(n[0], "bfloat16")),
    "sum-pairs": rounds,
    "sum-lost": lambda n, _: n[1] - (running(n[:2]) - n[0]),
    "sum-tolerance": isclose,
    "attention-mix": lambda n, _: (n[2] + n[3]) / 2,
    "attention-empty-rows": lambda n, _: sum(
        all(key < n[0] for key in range(row + 1)) for row in range(int(n[2]))
    ),
    "attention-finite-mask": lambda n, _: 1 / n[0],
    "attention-added-mask": lambda n, _: stored(n[0] + n[2], "float16"),
    "attention-rescale": lambda n, _: n[1] / n[-1],
    "attention-positions": lambda n, _: len(
        {stored(position, "bfloat16") for position in range(int(n[-2]), int(n[-1]) + 1)}
    ),
    "case-t5": normalised,
    "case-tanh": lambda n, _: first(
        lambda x: stored(exp(2 * n[-1] * x), "float32") == INF, 43 // n[-1]
    ),
    "case-clamp": lambda n, t: (
        "A small" if stored(1 - n[1], named(t)) < 1 else "NaN, because the up"
    ),
    "case-average": lambda n, _: (
        "It moves"
        if running([n[0], n[1] * (n[2] - n[0])]) > n[0]
        else "Nothing, because the step is"
    ),
    "case-mean": lambda n, _: (
        2 ** first(lambda k: stored(2**k + 1, "float32") == 2**k) / n[0] / 10**6
    ),
    "case-gibberish": lambda n, _: ["None", "One", "Two", "Three"][
        sum(round(x * 127 / n[3]) == 0 for x in n[:4])
    ],
}
