"""Solutions for part 3 of softmax and cross_entropy, as edits to a right one."""

from tests.checks.zoo.assignments.template import Template

TEMPERED = Template("""
def solution(z, t):
    x = z.astype(np.float64)
    gaps = x - x.max(axis=-1, keepdims=True)
    e = np.exp(gaps / t) if t else 1.0 * (gaps == 0)
    p = e / e.sum(axis=-1, keepdims=True)
    return p.astype(z.dtype)
""")
BACKWARD = Template("""
def solution(probabilities, upstream, t):
    p, g = probabilities.astype(np.float64), upstream.astype(np.float64)
    shared = (p * g).sum(axis=-1, keepdims=True)
    slopes = p * (g - shared)
    return (slopes / t).astype(probabilities.dtype)
""")
LOSS = Template("""
def solution(scores, targets, s, ignore):
    keep = targets != ignore
    if not keep.any(): return np.nan
    z, t = scores[keep].astype(np.float64), targets[keep]
    z = z - z.max(axis=1, keepdims=True)
    log_p = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
    own = -log_p[np.arange(len(t)), t]
    spread = -log_p.mean(axis=1) if s else 0
    rows = (1 - s) * own + s * spread
    return rows.sum() / len(t)
""")
GRADIENT = Template("""
def solution(scores, targets, s, ignore):
    keep = targets != ignore
    z, t = scores[keep].astype(np.float64), targets[keep]
    e = np.exp(z - z.max(axis=1, keepdims=True))
    p = e / e.sum(axis=1, keepdims=True)
    q = np.full(z.shape, s / z.shape[1])
    q[np.arange(len(t)), t] += 1 - s
    slopes = np.zeros(scores.shape)
    slopes[keep] = (p - q) / len(t)
    return slopes.astype(scores.dtype)
""")
KEEP, GREEDY = "targets != ignore", "1.0 * (gaps == 0)"
LSE = "np.logaddexp.reduce(z, axis=1, keepdims=True)"
JACOBIAN = (
    "np.einsum('...i,...ij->...j', g, p[..., None] * (np.eye(p.shape[-1]) - p[..., None, :]))"
)


def in_float32(template, argument):
    return template("np.float64", f"np.float64 if {argument}.itemsize == 8 else np.float32")


def of_both(template):
    """The wrong edits that read the same in the loss and in its gradient."""
    return {
        "summed": ("sum-for-mean", template(" / len(t)", "")),
        "over B": ("padding-counted", template("/ len(t)", "/ len(targets)")),
        "negative targets": ("ignore-index-unused", template(KEEP, "targets >= 0")),
        "always -100": ("ignore-index-unused", template(KEEP, "targets != -100")),
        "all kept": ("padding-as-index", template(KEEP, "targets == targets")),
        "picked first": (
            "padding-as-index",
            template("    keep =", "    scores[np.arange(len(targets)), targets]\n    keep ="),
        ),
        "minimum": ("other-shift", template("z.max", "z.min")),
        "16 bits": ("narrow-arithmetic", template(".astype(np.float64)", "")),
        "in place": ("changed-input", template("    z, t =", "    scores -= 1\n    z, t =")),
    }


RIGHT = {
    "tempered_softmax": {
        "float64": TEMPERED(),
        "float32": in_float32(TEMPERED, "z"),
        "reciprocal": TEMPERED("gaps / t", "gaps * (1 / t)"),
        "base 2": TEMPERED("np.exp(gaps / t)", "np.exp2(gaps / (t * math.log(2)))"),
        "one expression": TEMPERED(f"t) if t else {GREEDY}", "np.where(gaps == 0, 1, t))"),
    },
    "softmax_backward": {
        "float64": BACKWARD(),
        "float32": in_float32(BACKWARD, "upstream"),
        "expanded": BACKWARD("p * (g - shared)", "p * g - p * shared"),
        "jacobian": BACKWARD("p * (g - shared)", JACOBIAN),
        "differences": BACKWARD(
            "(g - shared)", "((g[..., None] - g[..., None, :]) * p[..., None, :]).sum(axis=-1)"
        ),
    },
    "smoothed_loss": {
        "float64": LOSS(),
        "float32": in_float32(LOSS, "scores"),
        "running sum": LOSS(
            "z = z - z.max(axis=1, keepdims=True)",
            "pass",
            "np.log(np.exp(z).sum(axis=1, keepdims=True))",
            LSE,
        ),
        "in the scores' dtype": LOSS("rows.sum() / len(t)", "rows.mean().astype(scores.dtype)"),
    },
    "smoothed_loss_gradient": {
        "float64": GRADIENT(),
        "float32": in_float32(GRADIENT, "scores"),
        "from the log": GRADIENT("e / e.sum(axis=1, keepdims=True)", f"np.exp(z - {LSE})"),
    },
}
WRONG = {
    "tempered_softmax": {
        "no keepdims": ("missing-keepdims", TEMPERED(", keepdims=True", "")),
        "minimum": (None, TEMPERED("x.max", "x.min")),
        "ignored": ("temperature-ignored", TEMPERED("gaps / t", "gaps")),
        "multiplied": ("temperature-multiplied", TEMPERED("gaps / t", "gaps * t")),
        "divided last": (
            "probabilities-divided",
            TEMPERED("gaps / t", "gaps", "p.astype", "(p / t).astype"),
        ),
        "argmax": (
            "first-maximum",
            TEMPERED("(gaps == 0)", "(np.arange(z.shape[-1]) == z.argmax(-1)[..., None])"),
        ),
        "ties get 1": (
            "ties-not-shared",
            TEMPERED("keepdims=True)\n    return", "keepdims=True) if t else e\n    return"),
        ),
        "epsilon": ("temperature-floor", TEMPERED("gaps / t", "gaps / (t + 1e-20)")),
        "floor": ("temperature-floor", TEMPERED("gaps / t", "gaps / max(t, 1e-6)")),
        "divides by 0": ("zero-temperature", TEMPERED(f" if t else {GREEDY}", "")),
        "nearly 0": ("zero-temperature", TEMPERED(GREEDY, "np.exp(gaps / 1e-30)")),
        "divided first": (
            "shifted-too-late",
            TEMPERED("np.float64)", "np.float64) / (t or 1)", "gaps / t", "gaps"),
        ),
        "power of softmax": (
            "power-of-exp",
            TEMPERED("np.exp(gaps / t)", "np.exp(gaps) ** (1 / t)"),
        ),
        "16 bits": (
            "narrow-arithmetic",
            TEMPERED(".astype(np.float64)", ".copy()", "/ t", "/ z.dtype.type(t)"),
        ),
        "finite mask": ("mask", TEMPERED("    gaps =", "    x[x == -np.inf] = -1e9\n    gaps =")),
        "float64 result": ("wrong-dtype", TEMPERED("p.astype(z.dtype)", "p")),
    },
    "softmax_backward": {
        "diagonal": ("diagonal-only", BACKWARD("(g - shared)", "(1 - p) * g")),
        "first term": ("no-second-term", BACKWARD("(g - shared)", "g")),
        "plain sum": ("unweighted-sum", BACKWARD("(p * g).sum", "g.sum")),
        "plain mean": ("unweighted-sum", BACKWARD("(p * g).sum", "g.mean")),
        "no factor": ("factor-missing", BACKWARD("p * (g - shared)", "g - shared")),
        "no brackets": ("factor-missing", BACKWARD("(g - shared)", "g - shared")),
        "reversed": ("wrong-sign", BACKWARD("g - shared", "shared - g")),
        "p as scores": (
            "softmax-again",
            BACKWARD(
                "    shared =", "    p = np.exp(p) / np.exp(p).sum(-1)[..., None]\n    shared ="
            ),
        ),
        "whole array": ("wrong-axis", BACKWARD("axis=-1, ", "")),
        "no keepdims": ("missing-keepdims", BACKWARD(", keepdims=True", "")),
        "no temperature": ("temperature-factor", BACKWARD(" / t", "")),
        "times temperature": ("temperature-factor", BACKWARD("/ t", "* t")),
        "16 bits": ("narrow-arithmetic", BACKWARD(".astype(np.float64)", "")),
        "squared temperature": (None, BACKWARD("/ t", "/ t**2")),
    },
    "smoothed_loss": {
        **of_both(LOSS),
        "unsmoothed": ("smoothing-ignored", LOSS("(1 - s) * own + s * spread", "own")),
        "V - 1": (
            "shared-among-others",
            LOSS("-log_p.mean(axis=1)", "(-log_p.sum(axis=1) - own) / (z.shape[1] - 1)"),
        ),
        "undivided": ("smoothing-not-divided", LOSS("log_p.mean", "log_p.sum")),
        "whole target": ("target-not-reduced", LOSS("(1 - s) * ", "")),
        "0 for no rows": ("no-rows-left", LOSS("np.nan", "0.0")),
        "times 0": (
            "padding-multiplied",
            LOSS("return rows", "return 0 * scores[~keep].sum() + rows"),
        ),
        "unshifted": ("no-shift", LOSS("z = z - z.max(axis=1, keepdims=True)", "pass")),
        "log of softmax": (
            "far-scores",
            LOSS("    own =", "    log_p = np.log(np.exp(log_p))\n    own ="),
        ),
        "0 times inf": ("mask", LOSS(" if s else 0", "")),
        "uphill": (None, LOSS("return rows", "return -rows")),
    },
    "smoothed_loss_gradient": {
        **of_both(GRADIENT),
        "reversed": ("wrong-sign", GRADIENT("p - q", "q - p")),
        "softmax alone": ("no-target", GRADIENT("(p - q)", "p")),
        "unsmoothed": ("smoothing-ignored", GRADIENT("    q = ", "    s = 0.0\n    q = ")),
        "assigned": ("shared-among-others", GRADIENT("+= 1", "= 1")),
        "undivided": ("smoothing-not-divided", GRADIENT("s / z.shape[1]", "s")),
        "whole target": ("target-not-reduced", GRADIENT("1 - s", "1")),
        "0 / 0": ("no-rows-left", GRADIENT("slopes.astype", "(slopes / keep.any()).astype")),
        "unshifted": ("no-shift", GRADIENT(" - z.max(axis=1, keepdims=True)", "")),
        "through the log": ("far-scores", GRADIENT("(p - q)", "(p - q / p * p)")),
        "masks get 0": ("mask", GRADIENT("(p - q)", "(p - q * (z > -np.inf))")),
        "float64 result": ("wrong-dtype", GRADIENT("slopes.astype(scores.dtype)", "slopes")),
    },
}
