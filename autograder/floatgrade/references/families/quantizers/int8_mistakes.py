"""The known ways to get per-channel INT8 wrong."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from floatbook.checks import ANYTHING, Array, Expect, Mistake, Sign, sections
from floatgrade.references.families.quantizers.oracles import (
    by_channel,
    floats,
    in_steps,
    int8_answer,
)

Imitation = Callable[[Array, int], tuple[Any, Any]]

_ROWS = [(floats([[1.27, -0.507, 0.104, 0.256]]), 0), (floats([[-254, 3.5, 100.5, -7.2]]), 0)]
_MATRIX = floats([[1.27, -0.5, 0.104], [30, -254, 101.5], [9, 8, -7]])
_BOTH_AXES = [(_MATRIX, 0), (_MATRIX, 1), (_MATRIX[:2], 1)]


def _scales(weights: Array, axis: int) -> Array:
    scales: Array = int8_answer(weights, axis)[1].value
    return scales


def _scaled_by(scales: Callable[[Array], Array]) -> Imitation:
    """`scales` gets one row for each channel."""
    return lambda weights, axis: (ANYTHING, scales(by_channel(weights, axis)))


def _rounded_by(whole: Callable[[Array], Array]) -> Imitation:
    def imitation(weights: Array, axis: int) -> tuple[Any, Any]:
        scales = _scales(weights, axis)
        ratios = in_steps(weights, axis, scales)
        # A ratio that is all but whole may have been computed on either side.
        low, high = whole(ratios - 1e-4), whole(ratios + 1e-4)
        return Expect(whole(ratios), np.maximum(high - low, 0)), scales

    return imitation


def _scales_keep_axes(weights: Array, axis: int, *, in_front: bool) -> list[Sign]:
    shape = np.ones(2 if in_front else weights.ndim, int)
    shape[0 if in_front else axis] = -1
    right = int8_answer(weights, axis)[1]
    scales, is_zero = right.value.reshape(shape), np.reshape(right.unjudged, shape)
    return [Sign((weights, axis), (ANYTHING, Expect(scales, scales * 1e-5, unjudged=is_zero)))]


def _one_scale(weights: Array, axis: int, *, shape: tuple[int, ...]) -> list[Sign] | None:
    """With one channel, a shared scale can be at fault only through its shape."""
    if weights.shape[axis] == 1 and shape in [(1,), (3,)]:
        return None
    return [Sign((_MATRIX, 0), (ANYTHING, np.full(shape, 2, np.float32)))]


def _zero_scale(weights: Array, axis: int) -> list[Sign] | None:
    in_use = by_channel(weights, axis).any(axis=1)
    zeros = Expect(np.zeros(in_use.shape), unjudged=in_use)
    return None if in_use.all() else [Sign((weights, axis), (ANYTHING, zeros))]


def _has_a_floor(weights: Array, axis: int) -> list[Sign]:
    """The tiniest peak gets the code 0, and the same weights pass with every peak made large."""
    enlarged = floats(in_steps(weights, axis, _scales(weights, axis)) * 1e6)
    return [Sign((floats([[1e-30]]), 0), (Expect([[0]]), ANYTHING)), Sign((enlarged, axis))]


MISTAKES = [
    *(
        Mistake(
            "scales-keep-axes",
            "The scales are right, but still have the axes that `keepdims` left. Return them "
            "flat, one for each channel.",
            signs=partial(_scales_keep_axes, in_front=in_front),
            section=sections.CHANNELS,
        )
        for in_front in (False, True)
    ),
    *(
        Mistake(
            "per-tensor",
            "One scale serves the whole tensor, so its largest weight sets the step for all. Find "
            "a peak for each channel.",
            signs=partial(_one_scale, shape=shape),
            section=sections.CHANNELS,
        )
        for shape in [(), (1,), (1, 1), (3,), (3, 1)]
    ),
    Mistake(
        "reduces-the-channel-axis",
        "The peak is taken along `axis`. That is the axis to keep: take it over all the others.",
        like=lambda weights, axis: (ANYTHING, _scales(weights, 1 - axis % 2)),
        probes=_BOTH_AXES,
        section=sections.CHANNELS,
    ),
    Mistake(
        "axis-ignored",
        "The channels are always the rows. Use `axis`.",
        like=lambda weights, axis: (ANYTHING, _scales(weights, 0)),
        probes=_BOTH_AXES,
        section=sections.CHANNELS,
    ),
    Mistake(
        "negative-axis",
        "The same axis works when it is counted from the front. -1 is the last axis, and "
        "`axis % weights.ndim` converts it.",
        signs=lambda w, axis: [Sign((w, axis + w.ndim))] if axis < 0 else None,
        section=sections.CHANNELS,
    ),
    *(
        Mistake(name, message, like=_scaled_by(scales), probes=_ROWS)
        for name, message, scales in [
            (
                "signed-peak",
                "The scale comes from the largest weight, not the largest magnitude. Take `abs` "
                "first, or a large negative weight will not fit.",
                lambda rows: rows.max(axis=1) / 127,
            ),
            (
                "wrong-top-code",
                "The peak is divided by 128, and int8 has no +128. Send the peak to 127.",
                lambda rows: _scales(rows, 0) * 127 / 128,
            ),
            (
                "wrong-top-code",
                "The peak is divided by 127.5, so it lies half a step past the last code. Send it "
                "to 127.",
                lambda rows: _scales(rows, 0) * 127 / 127.5,
            ),
            (
                "span-for-peak",
                "The scale spreads the span from minimum to maximum, which needs a zero point. "
                "With none, use the largest magnitude and 127.",
                lambda rows: np.ptp(rows, axis=1) / 255,
            ),
            (
                "inverse-scale",
                "The scale is upside down. A code times its scale should give the weight back.",
                lambda rows: 1 / _scales(rows, 0),
            ),
            (
                "peak-for-scale",
                "The peak is returned as the scale. The scale is one step: the peak over 127.",
                lambda rows: _scales(rows, 0) * 127,
            ),
        ]
    ),
    *(
        Mistake(name, message, like=imitation, probes=_ROWS)
        for name, message, imitation in [
            (
                "truncates",
                "The fraction is cut off, as `astype` does, so every weight shrinks. Round first.",
                _rounded_by(np.trunc),
            ),
            ("rounds-down", "Every code is rounded down. Take the nearest.", _rounded_by(np.floor)),
            (
                "half-added",
                "Adding 0.5 and cutting off the fraction fails for negative numbers. Use `rint`.",
                _rounded_by(lambda ratios: np.trunc(ratios + 0.5)),
            ),
            (
                "not-rounded",
                "The codes are not whole numbers. Round each one to the nearest.",
                _rounded_by(lambda ratios: ratios),
            ),
        ]
    ),
    Mistake(
        "zero-scale",
        "A channel of zeros gets a scale of 0, and 0 / 0 is NaN, which has no int8 code. Give such "
        "a channel any positive scale before you divide.",
        signs=_zero_scale,
        section=sections.CHANNELS,
    ),
    Mistake(
        "narrow-arithmetic",
        "The same weights are quantised correctly in float32. In 16 bits the scale and the ratios "
        "are too coarse, and a small scale underflows. Convert first.",
        signs=lambda w, axis: [Sign((floats(w), axis))] if w.itemsize == 2 else None,
    ),
    Mistake(
        "scale-floor",
        "Small channels get too large a scale, as from an added epsilon or a lower limit, and so "
        "use few of the codes. Treat only a peak of exactly 0 specially.",
        signs=_has_a_floor,
    ),
]
