"""What master_step and update_loss_scale should give."""

import math
from typing import Any

import numpy as np

from floatbook.checks import Array, Expect
from floatbook.core import round_to

State = tuple[Any, Any]


def half(x: Any) -> Any:
    return round_to(np.asarray(x, np.float64), "float16")


def near(master: Array, change: Array, share: float = 2.0**-20) -> Expect:
    """Eight float32 roundings of the weight, and more of the change, which takes more steps."""
    return Expect(master + change, 2.0**-21 * np.abs(master) + share * np.abs(change))


def outcome(
    master: Array,
    gradients: Array,
    learning_rate: float,
    loss_scale: float,
    max_norm: float | None = None,
) -> tuple[Expect, Expect, bool]:
    if not np.isfinite(gradients).all():
        return Expect(master), Expect(half(master).astype(np.float16)), True
    true = gradients.astype(np.float64) / loss_scale
    if max_norm is None:
        new = near(master, -learning_rate * true)
    else:
        new = near(master, -learning_rate * true / max(1, norm(true) / max_norm), 1e-4)
    # Where the allowed error spans a rounding boundary, the float16 on either side is right.
    low, middle, high = (half(new.value + side * np.asarray(new.tolerance)) for side in (-1, 0, 1))
    spread = np.maximum(high - middle, middle - low)
    return Expect(np.float32(new.value), new.tolerance), Expect(np.float16(middle), spread), False


def norm(gradients: Array) -> float:
    return float(np.linalg.norm(gradients.astype(np.float64)))


def about(scale: float) -> Expect:
    """Float32 arithmetic, which PyTorch uses, is close enough."""
    return Expect(scale, scale * 2.0**-22)


def next_state(
    scale: float,
    good_steps: int,
    overflowed: bool,
    growth_interval: int = 2000,
    growth_factor: float = 2.0,
    backoff_factor: float = 0.5,
) -> State:
    grows, count = divmod(good_steps + 1, growth_interval)
    moved = scale * (backoff_factor if overflowed else growth_factor**grows)
    new_scale = moved if round_to(moved, "float32") < math.inf else scale
    return about(new_scale), count * (not overflowed)
