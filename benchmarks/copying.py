"""Looking for copying in a class of 3,000, in which 30 students have copied."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, print_table, seconds
from floatgrade.copying.cases import find_copying
from floatgrade.course.creation import create_course
from floatgrade.course.records import Record, save_record
from floatgrade.model import Cell, NotebookResult

STUDENTS, COPIERS = 3000, 30

# The usual ways to write each step of a decoder and an encoder, so that the class looks alike.
_STEPS = (
    ("def decode_pattern(p, e, m, has_inf=True):",),
    ("bias = 2 ** (e - 1) - 1", "bias = (1 << (e - 1)) - 1", "bias = pow(2, e) // 2 - 1"),
    ("M = p % 2**m", "M = p & ((1 << m) - 1)", "M = p & (2**m - 1)", "rest, M = divmod(p, 2**m)"),
    ("E = (p >> m) % 2**e", "E = (p >> m) & ((1 << e) - 1)", "E = p // 2**m % 2**e"),
    ("s = -1.0 if p >> (e + m) else 1.0", "s = (-1) ** (p >> (e + m))", "s = 1 - 2 * (p >> e + m)"),
    ("if E == 2**e - 1:", "if E == (1 << e) - 1:", "if E + 1 == 2**e:", "if E > 2 * bias:"),
    (
        "    return math.nan if M else s * math.inf",
        "    return s * np.inf if M == 0 else np.nan",
    ),
    ("if E == 0:", "if not E:", "elif E < 1:"),
    ("    return s * (M / 2**m) * 2.0 ** (1 - bias)", "    return s * math.ldexp(M, 1 - bias - m)"),
    (
        "return s * (1 + M / 2**m) * 2.0 ** (E - bias)",
        "return s * ldexp(2**m + M, E - bias - m)",
    ),
    ("def encode_nearest(x, e, m, has_inf=True):",),
    ("bias = 2 ** (e - 1) - 1", "bias = (1 << (e - 1)) - 1", "bias = pow(2, e) // 2 - 1"),
    ("inf = (2**e - 1) << m", "inf = ((1 << e) - 1) * 2**m", "inf = 2 ** (e + m) - 2**m"),
    ("s = int(np.signbit(x)) << (e + m)", "s = 2 ** (e + m) if str(x)[0] == '-' else 0"),
    ("if math.isnan(x): return inf + 1", "if x != x: return inf | 1", "if np.isnan(x): return ~0"),
    ("if math.isinf(x): return s + inf", "if abs(x) == float('inf'): return s | inf"),
    ("if x == 0: return s", "if not x: return s", "if abs(x) <= 0: return s + 0"),
    (
        "k = math.frexp(abs(x))[1] - 1",
        "k = math.floor(math.log2(abs(x)))",
        "_, k = frexp(x / 2)",
    ),
    ("k = max(k, 1 - bias)", "if k < 1 - bias: k = 1 - bias", "k = k if k > -bias else 1 - bias"),
    ("n = round(abs(x) / 2.0 ** (k - m))", "n = int(np.rint(abs(x) * 2 ** (m - k)))"),
    ("b = ((k + bias) << m) + n - 2**m", "b = (k + bias - 1) * 2**m + n"),
    ("return s + min(b, inf)", "return s | (b if b < inf else inf)", "return min(inf, b) + s"),
)
_WORDS = (
    "the the the a is of to and so it that in carry mantissa exponent next power two gap subnormal "
    "normal smallest largest value pattern tie even rounds first then because adding one gives inf"
)


def independent_work(rng: random.Random) -> tuple[str, str]:
    """Code from the usual steps, with some of the student's own between them, and 120 words."""
    lines = []
    for ways in _STEPS:
        lines.append(("" if ways[0].startswith("def") else "    ") + rng.choice(ways))
        if rng.random() < 0.4:
            terms = rng.choices(("m", "abs(e)", "int(m)", "2", "len(t)", "t[0]", "e * e"), k=4)
            lines.append("    t = " + rng.choice((" + ", " - ")).join(terms))
    return "\n".join(lines), " ".join(rng.choices(_WORDS.split(), k=120))


def rows() -> Iterator[Row]:
    rng = random.Random(0)
    written = [independent_work(rng) for _ in range(STUDENTS - COPIERS)]
    written += [(code.replace("bias", "offset"), prose) for code, prose in written[:COPIERS]]
    with tempfile.TemporaryDirectory() as folder:
        course, _ = create_course(Path(folder, "course"))
        for number, (code, prose) in enumerate(written):
            result = NotebookResult(cells=[Cell("code", code), Cell("markdown", prose)])
            record = Record(fingerprint="", notebooks={"float_bits": result})
            save_record(course, f"s{number}", "float_bits", record)
            course.folder("submitted", f"s{number}", "float_bits").mkdir(parents=True)
        first = seconds(lambda: find_copying(course, "float_bits"))
        again = seconds(lambda: find_copying(course, "float_bits"))
        cases = find_copying(course, "float_bits")
    copied = [{f"s{n}", f"s{STUDENTS - COPIERS + n}"} for n in range(COPIERS)]
    found = sum(any(pair <= set(case.students) for case in cases) for pair in copied)
    others = {student for case in cases for student in case.students}.difference(*copied)
    note = f"{found} of {COPIERS} copies found; {len(others)} other students flagged"
    yield Row(f"Look for copying in {STUDENTS:,} submissions", "", [first], [], note=note)
    yield Row("The same, when nothing has changed", "", [again], [])


if __name__ == "__main__":
    print_table(rows())
