"""The arguments of a step and of a loss scaler, in the types that a learner is promised."""

from typing import Any

import numpy as np

Step = tuple[Any, ...]
Turn = tuple[float, int, bool, int, float, float]


def case(master: Any, gradients: Any, *numbers: float) -> Step:
    return np.array(master, np.float32), np.array(gradients, np.float16), *map(float, numbers)


def turn(
    scale: float, steps: int, overflowed: bool, interval: int, up: float = 2, down: float = 0.5
) -> Turn:
    return float(scale), steps, overflowed, interval, float(up), float(down)
