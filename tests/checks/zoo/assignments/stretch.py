"""Answers that earn the core points, each with a stretch goal that it misses, and why."""

from tests.checks.zoo.assignments import mixed_precision, patterns, quantizers


def clipping(text):
    return mixed_precision.STEP("    new =", f"    if max_norm: {text}\n    new =")


def ceiling(test):
    return mixed_precision.SCALER("scale * up", f"scale * up if scale * up {test} else scale")


def mx(*edits):
    """Edits to a solution that meets both stretch goals."""
    nan = "    if np.isnan(peak): return np.zeros(len(block), int), 255\n    if peak == 0"
    round_up = "    if round_up and peak > 6 * 2.0**shared: shared += 1\n    size ="
    return quantizers.MX("    if peak == 0", nan, "    size =", round_up, *edits)


NORM = "np.linalg.norm(true)"
LARGEST = "float(np.finfo(np.float32).max)"


STRETCH = [
    ("decode_pattern", "no_inf", "option-ignored", patterns.DECODE()),
    ("encode_nearest", "no_inf", "option-ignored", patterns.ENCODE()),
    ("encode_nearest", "wide", "log-rounds-up", patterns.RIGHT["encode_nearest"]["log2"]),
    ("master_step", "clipping", "option-ignored", mixed_precision.STEP()),
    (
        "master_step",
        "clipping",
        "clips-each-entry",
        clipping("true = true.clip(-max_norm, max_norm)"),
    ),
    ("master_step", "clipping", "always-rescales", clipping(f"true *= max_norm / {NORM}")),
    (
        "master_step",
        "clipping",
        "clips-scaled-gradients",
        clipping(f"true /= max(1, {NORM} * scale / max_norm)"),
    ),
    ("update_loss_scale", "ceiling", "no-ceiling", mixed_precision.SCALER()),
    (
        "master_step",
        "clipping_together",
        None,
        clipping(f"true /= max(1, ({NORM} + 2e-5) / max_norm)"),
    ),
    ("update_loss_scale", "ceiling_edge", "ceiling-too-low", ceiling("<= 3.4e38")),
    ("update_loss_scale", "ceiling_edge", "ceiling-too-low", ceiling(f"< {LARGEST}")),
    (
        "quantize_mx_block",
        "round_up_tiny",
        "round-up-at-the-bottom",
        mx("6 * 2.0**shared", "6 * 2.0**(power - 2)"),
    ),
    (
        "quantize_mx_block",
        "round_up_tiny",
        "round-up-at-the-bottom",
        mx("round_up and", "round_up and shared > -127 and"),
    ),
    (
        "quantize_mx_block",
        "nan_round_up",
        "nan-unmarked",
        mx("isnan(peak)", "isnan(peak) and not round_up"),
    ),
    (
        "quantize_mx_block",
        "nan",
        "nan-without-codes",
        mx("np.zeros(len(block), int), 255", "[], 255"),
    ),
    ("quantize_int8", "halves", "narrow-arithmetic", quantizers.INT8()),
    ("quantize_mx_block", "round_up", "option-ignored", quantizers.MX()),
    ("quantize_mx_block", "nan", "nan-unmarked", quantizers.MX()),
]
