"""Solutions for mixed_precision. A wrong one is a right one with some of its text replaced."""

from tests.checks.zoo.assignments.template import Template

STEP = Template("""
def solution(w, g, rate, scale, max_norm=None):
    bad = not np.isfinite(g).all()
    if bad: return w, w.astype(np.float16), True
    true = g.astype(np.float32) / scale
    new = w - rate * true
    return new, new.astype(np.float16), False
""")
LOOP = Template("""
def solution(w, g, rate, scale):
    new, skip = w.copy(), any(not math.isfinite(x) for x in g.flat)
    for index in np.ndindex(w.shape):
        if not skip: new[index] = float(w[index]) - rate * float(g[index]) / scale
    return [new, np.float16(new), np.bool_(skip)]
""")
SCALER = Template("""
def solution(scale, steps, overflowed, interval=2000, up=2.0, down=0.5):
    if overflowed: return scale * down, 0
    steps += 1
    if steps == interval: return scale * up, 0
    return scale, steps
""")
BAD, TRUE, WIDE = (
    "not np.isfinite(g).all()",
    "g.astype(np.float32) / scale",
    "np.float64(g) / scale",
)
RESULT = "new, new.astype(np.float16)"

RIGHT = {
    "master_step": {
        "float32": STEP(),
        "loop": LOOP(),
        "float64": STEP(TRUE, WIDE, "w - rate * true", "np.float32(w - rate * true)"),
        "inverse scale": STEP("/ scale", "* np.float32(1 / scale)"),
        "one factor": STEP("rate * true", "np.float32(rate / scale) * g"),
        "scaled master": STEP("w - rate * true", "(w * scale - rate * np.float32(g)) / scale"),
        "wide sum as the test": STEP(BAD, "not np.isfinite(g.sum(dtype=np.float64))"),
    },
    "update_loss_scale": {
        "branches": SCALER(),
        "at least": SCALER("==", ">="),
        "float32": SCALER("scale *", "np.float32(scale) *"),
        "array": SCALER("scale, steps\n", "[np.array(scale), np.int32(steps)]\n"),
        "remainder": SCALER("steps == interval", "not steps % interval"),
    },
}
WRONG = {
    "master_step": {
        "uphill": ("uphill", STEP("w - rate", "w + rate")),
        "no rate": ("no-learning-rate", STEP("rate * true", "true")),
        "not unscaled": ("not-unscaled", STEP(" / scale", "")),
        "multiplied": ("not-unscaled", STEP("/ scale", "* scale")),
        "divided in float16": ("update-in-float16", STEP(TRUE, "np.float32(g / scale)")),
        "never converted": ("update-in-float16", STEP(TRUE, "g / scale")),
        "rate first": ("update-in-float16", STEP("rate * true", "rate * g / scale")),
        "update cast": ("update-in-float16", STEP("rate * true", "np.float16(rate * true)")),
        "master rounded": ("master-rounded", STEP("w - rate", "np.float16(w) - rate")),
        "stale copy": ("stale-working-copy", STEP("new.astype", "w.astype")),
        "own update": ("working-copy-updated", STEP("new.a", "(np.float16(w) - rate * true).a")),
        "both from float64": (
            "working-from-float64",
            STEP(TRUE, WIDE, RESULT, "np.float32(new), np.float16(new)"),
        ),
        "no skip": ("no-skip", STEP(BAD, "False")),
        "all bad": ("no-skip", STEP(".all()", ".any()")),
        "zeroed": ("partial-skip", STEP(BAD, "False; g = np.where(np.isfinite(g), g, 0)")),
        "only inf": ("overflow-missed", STEP(BAD, "np.isinf(g).any()")),
        "only NaN": ("overflow-missed", STEP(BAD, "np.isnan(g).any()")),
        "maximum": ("overflow-missed", STEP(BAD, "not np.isfinite(g.max())")),
        "float16 sum": ("false-alarm", STEP(BAD, "not np.isfinite(g.sum())")),
        "flag": ("flag-reversed", STEP("True", "not bad", "False", "True")),
        "in place": ("changed-input", STEP("new = w - rate * true", "w -= rate * true; new = w")),
        "float64 master": ("wrong-dtype", STEP(TRUE, WIDE)),
        "float32 copy on a skip": ("working-not-rounded", STEP(" w.astype(np.float16)", " w")),
        "no flag": ("wrong-type", STEP(", True", "", ", False", "")),
        "65504 is bad": (None, STEP(BAD, "not (np.abs(g) < 65504).all()")),
    },
    "update_loss_scale": {
        "never counts": ("never-counts", SCALER("scale, steps\n", "scale, steps - 1\n")),
        "always grows": ("grows-every-step", SCALER("steps == interval", "True")),
        "never grows": ("never-grows", SCALER(" * up", "")),
        "late": ("grows-late", SCALER("==", ">")),
        "early": ("grows-early", SCALER("== interval", ">= interval - 1")),
        "2000": ("fixed-interval", SCALER("== interval", "== 2000")),
        "no restart": ("count-survives-growth", SCALER("up, 0", "up, steps")),
        "not in a row": ("count-survives-overflow", SCALER("down, 0", "down, steps")),
        "divides": ("backoff-divides", SCALER("* down", "/ down")),
        "no backoff": ("no-backoff", SCALER(" * down", "")),
        "doubles": ("factor-ignored", SCALER("* up", "* 2")),
        "halves": ("factor-ignored", SCALER("* down", "/ 2")),
        "undoes growth": ("factor-ignored", SCALER("* down", "/ up")),
        "other interval": ("defaults-changed", SCALER("=2000", "=1000")),
        "other growth": ("defaults-changed", SCALER("=2.0", "=4.0")),
        "other backoff": ("defaults-changed", SCALER("=0.5", "=0.25")),
        "floor": ("limited", SCALER("scale * down", "max(scale * down, 1.0)")),
        "cap": ("limited", SCALER("scale * up", "min(scale * up, 2.0**24)")),
        "whole scale": (None, SCALER("scale * down", "int(scale * down)")),
        "growth first": (None, SCALER("if overflowed", "if overflowed and steps + 1 < interval")),
    },
}
