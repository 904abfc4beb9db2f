"""What smoothed_loss and smoothed_loss_gradient should give, and what mistakes give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from floatbook.checks import Array, Expect
from floatgrade.references.families.scores import roundoff, shifted, wide


@dataclass(frozen=True)
class Recipe:
    """The parts of the loss. Each default is right, and a mistake replaces one."""

    # The wanted probabilities of the target and of any other class, from the smoothing and V.
    shares: Callable[[float, int], tuple[float, float]] = lambda s, v: (1 - s + s / v, s / v)
    kept: Callable[[Array, int], Array] = lambda t, ignore_index: t != ignore_index
    divisor: Callable[[Array], Any] = np.count_nonzero

    def parts(
        self, z: Array, t: Array, smoothing: float = 0.0, ignore_index: int = -100
    ) -> tuple[Array, Array, Array]:
        """Which rows count, and for those the log-probabilities and the wanted probabilities."""
        kept = self.kept(t, ignore_index)
        gaps = shifted(z[kept])
        own, other = self.shares(smoothing, z.shape[1])
        wanted = np.full(gaps.shape, other)
        wanted[np.arange(len(gaps)), t[kept]] = own
        return kept, gaps - np.log(np.exp(gaps).sum(axis=1, keepdims=True)), wanted

    def loss(self, *args: Any) -> Any:
        kept, log_p, wanted = self.parts(*args)
        return -np.where(wanted == 0, 0, wanted * log_p).sum() / self.divisor(kept)

    def gradient(self, *args: Any) -> Array:
        kept, log_p, wanted = self.parts(*args)
        slopes = np.zeros(args[0].shape)
        slopes[kept] = (np.exp(log_p) - wanted) / self.divisor(kept)
        return slopes


RIGHT = Recipe()


def _work_unit(z: Array) -> float:
    """16-bit scores are worked on in float32."""
    return min(roundoff(z)[0], 2.0**-24)


def loss(z: Array, t: Array, smoothing: float = 0.0, ignore_index: int = -100) -> Expect:
    """`lse(z) - z_t` rounds at the size of the scores, and a plain sum once for each term."""
    kept, log_p, wanted = RIGHT.parts(z, t, smoothing, ignore_index)
    value = RIGHT.loss(z, t, smoothing, ignore_index)
    size = 1 + value + np.where(wanted + np.exp(log_p) > 0, np.abs(wide(z[kept])), 0).max(initial=0)
    return Expect(value, 2 * roundoff(z)[0] * value + _work_unit(z) * (sum(z.shape) + 16) * size)


def gradient(z: Array, t: Array, smoothing: float = 0.0, ignore_index: int = -100) -> Expect:
    unit, step = roundoff(z)
    kept, log_p, wanted = RIGHT.parts(z, t, smoothing, ignore_index)
    value = RIGHT.gradient(z, t, smoothing, ignore_index)
    p, top = np.exp(log_p), np.abs(wide(z[kept]).max(axis=1, keepdims=True))
    errors = p * (z.shape[1] + 2 + top - np.where(p > 0, log_p, 0)) + wanted
    tolerance = np.zeros(z.shape)
    tolerance[kept] = 8 * _work_unit(z) * errors / kept.sum() + 4 * step
    return Expect(value, tolerance + 2 * unit * np.abs(value))
