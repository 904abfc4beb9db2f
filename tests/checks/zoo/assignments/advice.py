"""Wrong functions of scores, with words of their advice and the edit that follows those words."""

from typing import NamedTuple

from tests.checks.zoo.assignments.template import Template

_TEXT = """
def solution(z, t=None):
    pick = lambda a: a[np.arange(len(t)), t]
    x = z.astype(np.float64)
    m = x.max(axis=-1, keepdims=True)
    e = np.exp(x - m)
    s = e.sum(axis=-1, keepdims=True)
    out = {}
    return np.asarray(out).astype(z.dtype)
"""
SOFTMAX, LSE = "e / s", "(m + np.log(s))[..., 0]"
LOSS = "np.mean(np.log(s)[:, 0] - pick(x - m))"
FORMULAS = {"softmax": SOFTMAX, "logsumexp": LSE, "cross_entropy": LOSS}
TEMPLATES = {name: Template(_TEXT.format(formula)) for name, formula in FORMULAS.items()}
MAXIMUM, WIDEN, SUM = "x.max(axis=-1, keepdims=True)", "z.astype(np.float64)", "e.sum(axis=-1"


class Advice(NamedTuple):
    """`wrong` edits the template. `followed` edits the result, or else `wrong` is undone."""

    mistake: str
    words: str
    wrong: tuple[str, ...]
    followed: tuple[str, ...] | None = None


def shifting(mistake, words, shift, *edits):
    """Only the shift is put right: any other edit stays."""
    shift = f"m = np.zeros_like({MAXIMUM}) + {shift}"
    return Advice(mistake, words, (f"m = {MAXIMUM}", shift, *edits), (shift, f"m = {MAXIMUM}"))


def instead(formula, *rows):
    return [Advice(mistake, words, (formula, wrong)) for mistake, words, wrong in rows]


SHARED = [
    shifting("no-shift", "Subtract each row's maximum", "0", WIDEN, "z"),
    shifting("wider-dtype", "Subtract each row's maximum", "0"),
    shifting("constant-shift", "Subtract each row's maximum", "50"),
    shifting("minimum-shift", "Subtract the maximum", "x.min(-1, keepdims=True)"),
    shifting("mean-shift", "Only the maximum", "x.mean(-1, keepdims=True)"),
    shifting("other-shift", "Only the maximum", "x[..., -1:]"),
    shifting("index-shift", "Subtract the score itself", "x.argmax(-1, keepdims=True)"),
    shifting("global-maximum", "z.max(axis=-1, keepdims=True)", "x.max()"),
    shifting("partial-shift", "Subtract it always", "x.max(-1, keepdims=True).clip(0)"),
    Advice("narrow-dtype", "never narrow", (WIDEN, "z.astype(np.float32)")),
    Advice("narrow-sum", "add up in float32 or wider", (WIDEN, "z"), (SUM, f"{SUM}, dtype=float")),
    Advice("clipping", "clipped", (WIDEN, f"{WIDEN}.clip(-50, 50)")),
    Advice("epsilon", "remove the epsilon", ("    out =", "    s = s + 1e-8\n    out =")),
    Advice(
        "nan-hidden",
        "let a NaN score come through",
        ("asarray(out)", "asarray(np.nan_to_num(out))"),
    ),
    Advice("mask", "-inf needs no special care", ("    m =", "    x[x == -np.inf] = 0\n    m =")),
    Advice("missing-keepdims", "keepdims=True", ("x - m", "x - m[..., 0]")),
]
ADVICE = {
    "softmax": [
        *SHARED,
        Advice("wrong-axis", "`axis=-1`", ("axis=-1", "axis=0")),
        Advice("wrong-sign", "z - max, not max - z", ("x - m", "m - x")),
        Advice("wrong-base", "Use `np.exp`", ("np.exp", "np.exp2")),
        Advice("no-exp", "Take `exp` of them", ("np.exp", "")),
        Advice("scaled", "Only subtracting", ("x - m", "x / m")),
        Advice("not-normalised", "Divide each row by its sum", (SOFTMAX, "e")),
        *instead(
            SOFTMAX,
            ("half-shifted", "the same exponentials", "np.exp(x) / s"),
            ("log-probabilities", "Return the probabilities", "np.log(e / s)"),
            ("softmax-twice", "Once is enough", "np.exp(e / s) / np.exp(e / s).sum(-1)[..., None]"),
            ("epsilon", "remove the epsilon", "e / s + 1e-6"),
            ("clipping", "nothing needs clipping", "(e / s).clip(1e-7)"),
            ("offset-cancels", "never add it back", "np.exp(x - (m + np.log(s)))"),
        ),
    ],
    "logsumexp": [
        *SHARED,
        Advice("wrong-axis", "`axis=-1`", ("axis=-1", "axis=0", "[..., 0]", "[0]")),
        Advice("axis-kept", "`[..., 0]`", ("[..., 0]", "")),
        *instead(
            "m + np.log(s)",
            ("maximum-not-added", "max + ln(sum", "np.log(s)"),
            ("maximum-misplaced", "outside the logarithm", "np.log(s + m)"),
            ("wrong-sign", "max + ln(sum", "np.log(s) - m"),
            ("wrong-base", "Use `np.log`", "m + np.log2(s)"),
            ("mean-for-sum", "Add them up", "m + np.log(s / x.shape[-1])"),
            ("no-log", "max + ln(sum", "m + s"),
            ("only-maximum", "ln(sum", "m"),
        ),
    ],
    "cross_entropy": [
        *SHARED,
        shifting("target-shift", "Only the row's maximum", "pick(x)[:, None]"),
        Advice(
            "wrong-axis",
            "`axis=-1`",
            (LOSS, "-np.log(pick(e / s)).mean()", "axis=-1", "axis=0"),
            ("axis=0", "axis=-1"),
        ),
        Advice("sum-for-mean", "Return their mean", ("np.mean", "np.sum")),
        Advice("no-mean", "Return their mean", ("np.mean", "")),
        Advice("wrong-indexing", "z[np.arange(len(t)), t]", ("np.arange(len(t)), t", ":, t")),
        Advice("wrong-base", "`np.log`", (LOSS, "-np.log2(pick(e / s)).mean()"), ("log2", "log")),
        Advice("maximum-not-added", "from the target's score too", ("pick(x - m)", "pick(x)")),
        Advice("maximum-added-twice", "from the same scores", ("np.log(s)", "(m + np.log(s))")),
        Advice(
            "softmax-twice",
            "Start from the raw scores",
            ("    m =", "    x = np.exp(x) / np.exp(x).sum(1)[:, None]\n    m ="),
        ),
        Advice(
            "tiny-loss-lost",
            "without the maximum's own 1, and use `np.log1p`",
            (),
            ("np.log(s)[:, 0]", "np.log1p(np.sort(e)[:, :-1].sum(1))"),
        ),
        *instead(
            LOSS,
            ("wrong-divisor", "divide by B", f"{LOSS} * len(t) / x.size"),
            ("wrong-sign", "lse(z) - z_t", f"-{LOSS}"),
            ("no-softmax", "lse(z) - z_t", "-pick(x).mean()"),
            ("no-log", "Take -ln p for each row", "-np.log(pick(e / s).mean())"),
            ("log-of-softmax", "stay with logarithms", "-np.log(pick(e / s)).mean()"),
            ("epsilon", "stay with logarithms", "-np.log(pick(e / s) + 1e-6).mean()"),
            ("epsilon", "stay with logarithms", "-np.log(pick(e / s) + 1e-12).mean()"),
            ("clipping", "stay with logarithms", "-np.log(pick(e / s).clip(1e-7, 1)).mean()"),
            (
                "clipping",
                "stay with logarithms",
                "-np.log(pick(e / s).clip(1e-7, 1 - 1e-7)).mean()",
            ),
            ("clipping", "stay with logarithms", "-np.log(np.maximum(pick(e / s), 1e-300)).mean()"),
            (
                "one-hot",
                "by index",
                "-(np.equal.outer(t, range(x.shape[1])) * (x - m - np.log(s))).sum(1).mean()",
            ),
            ("offset-cancels", "never add it back", "np.mean((m + np.log(s))[:, 0] - pick(x))"),
        ),
    ],
}
