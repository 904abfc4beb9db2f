"""Solutions for part 3 of float_bits, mixed_precision and quantization, as edits to a right one."""

from tests.checks.zoo.assignments.template import Template

NEXT = Template("""
def solution(pattern, e, m):
    negative, size = divmod(pattern, 2 ** (e + m))
    inf = (2**e - 1) << m
    if size > inf: return pattern
    if pattern == inf: return pattern
    if size == 0: return 1
    return pattern - 1 if negative else pattern + 1
""")
GAPS = Template("""
def solution(a, b, e, m):
    sign = 2 ** (e + m)
    if max(a % sign, b % sign) > sign - 2**m: return math.nan
    place = lambda x: -(x % sign) if x >= sign else x
    return abs(place(a) - place(b))
""")
ACCUMULATE = Template("""
def solution(gradients, counts, scale):
    g, n = gradients[counts > 0], counts[counts > 0]
    bad = not np.isfinite(g).all()
    shares = np.float32(n / n.sum())
    total = (g.astype(np.float32).T * shares).sum(axis=-1).T
    return total / np.float32(scale), bad
""")
LINEAR = Template("""
def solution(x, xs, zeros, w, ws):
    steps = x.astype(np.int32) - zeros[:, None]
    sums = steps @ w.astype(np.int32).T
    return (sums * xs.astype(np.float64)[:, None] * ws).astype(np.float32)
""")
SHARES, TOTAL = "n / n.sum()", "(g.astype(np.float32).T * shares).sum(axis=-1).T"
SUMS, TOKENS = "steps @ w.astype(np.int32).T", "xs.astype(np.float64)[:, None]"

RIGHT = {
    "next_up": {
        "fields": NEXT(),
        "one NaN": NEXT("size > inf: return pattern", "size > inf: return inf + 1"),
        "NumPy": NEXT("return 1", "return np.uint64(1)"),
    },
    "gaps_between": {
        "places": GAPS(),
        "by cases": GAPS(
            "abs(place(a) - place(b))", "a + b - sign if (a ^ b) & sign else abs(a - b)"
        ),
        "NumPy": GAPS("return abs(", "return np.uint64(abs(", "(b))", "(b)))"),
    },
    "accumulate_gradients": {
        "float32": ACCUMULATE(),
        "loop": ACCUMULATE(TOTAL, "sum(map(np.multiply, g, shares), np.zeros(g.shape[1:], 'f'))"),
        "divided last": ACCUMULATE(SHARES, "n", "(scale)", "(scale * max(n.sum(), 1))"),
        "None on overflow": ACCUMULATE(
            "    shares =", "    if bad: return None, True\n    shares ="
        ),
    },
    "quantized_linear": {
        "int32": LINEAR(),
        "float64": LINEAR("np.int32", "np.float64"),
        "read back in float64": LINEAR(
            SUMS,
            f"(steps * {TOKENS}) @ (w * ws.astype(float)[:, None]).T",
            f"sums * {TOKENS} * ws",
            "sums",
        ),
        "corrected afterwards": LINEAR(SUMS, "x @ np.int64(w).T - np.outer(zeros, w.sum(axis=1))"),
    },
}
WRONG = {
    "next_up": {
        "plus 1": ("away-from-zero", NEXT("pattern - 1", "pattern + 1")),
        "one zero": ("negative-zero", NEXT("size == 0", "pattern == 0")),
        "past inf": ("past-inf", NEXT("pattern == inf", "False")),
        "both infinities stay": ("stuck-at-minus-inf", NEXT("pattern == inf", "size == inf")),
        "no NaN": ("nan-moved", NEXT("size > inf", "False")),
        "never -0.0": (
            None,
            NEXT("    if size == 0", "    if negative and size == 1: return 0\n    if size == 0"),
        ),
    },
    "gaps_between": {
        "signed": ("signed-count", GAPS("abs", "")),
        "subtracted": ("patterns-subtracted", GAPS("place(a) - place(b)", "a - b")),
        "sizes": ("signs-dropped", GAPS("-(x % sign)", "x % sign")),
        "complement": ("two-zeros", GAPS("-(x % sign)", "~(x % sign)")),
        "no NaN": ("nan-counted", GAPS("sign - 2**m", "sign")),
        "floats": ("count-rounded", GAPS("place(a)", "float(place(a))")),
        "inf as NaN": (None, GAPS("> sign -", ">= sign -")),
    },
    "accumulate_gradients": {
        "plain mean": ("mean-of-means", ACCUMULATE(SHARES, "n**0 / len(n)")),
        "plain sum": ("summed", ACCUMULATE(SHARES, "n**0")),
        "weighted sum": ("summed", ACCUMULATE(SHARES, "n")),
        "still scaled": ("not-unscaled", ACCUMULATE(" / np.float32(scale)", "")),
        "0 / 0": ("no-tokens", ACCUMULATE("return total", "return total / n.any()")),
        "empty pieces overflow": (
            "empty-piece-counts",
            ACCUMULATE("finite(g)", "finite(gradients)"),
        ),
        "only inf": (
            "overflow-missed",
            ACCUMULATE("not np.isfinite(g).all()", "np.isinf(g).any()"),
        ),
        "float16": (
            "float16-arithmetic",
            ACCUMULATE("g.astype(np.float32).T * shares", "g.T * np.float16(shares)"),
        ),
        "float64 result": ("wrong-dtype", ACCUMULATE("np.float32(scale)", "np.float64(scale)")),
        "transposed": (None, ACCUMULATE("axis=-1).T", "axis=-1)")),
    },
    "quantized_linear": {
        "no token scales": ("scale-missing", LINEAR(f" * {TOKENS}", "")),
        "no channel scales": ("scale-missing", LINEAR(" * ws", "")),
        "divided": ("scales-divided", LINEAR("* xs", "/ xs", "* ws", "/ ws")),
        "no zero point": ("zero-point-ignored", LINEAR(" - zeros[:, None]", "")),
        "zero point added": ("zero-point-added", LINEAR("- zeros", "+ zeros")),
        "flat scales": ("lined-up-with-columns", LINEAR("64)[:, None]", "64)")),
        "flat zero points": ("lined-up-with-columns", LINEAR("zeros[:, None]", "zeros")),
        "converted late": ("difference-wraps", LINEAR("x.astype(np.int32)", "x")),
        "int8": ("sum-wraps", LINEAR(".astype(np.int32)", "")),
        "int16": ("sum-wraps", LINEAR("np.int32", "np.int16")),
        "float32 scales": ("scales-out-of-range", LINEAR(f"{TOKENS} * ws", "np.outer(xs, ws)")),
        "float32 sum": ("sum-rounded", LINEAR("np.int32", "np.float32")),
        "float64 result": ("wrong-dtype", LINEAR(".astype(np.float32)", "")),
    },
}
