"""The classifier's input for each pixel: its neighbourhood at several sizes, above the floor.

Every feature is a difference of levels, so the recording's gain has no effect.
"""

from collections.abc import Sequence

import numpy as np

from tagstudio.calls.noise_floor import REACH_FRAMES, STEP_FRAMES, floor_and_peak
from tagstudio.parts import Array

FEATURES = 30

_UNIT_DB = 10.0
_EDGE = STEP_FRAMES
MARGIN_FRAMES = REACH_FRAMES + _EDGE
_HIGHEST_BAND = 60


class WhitenedTile:
    """A tile's levels above the noise floor, from levels with `MARGIN_FRAMES` more on each side."""

    def __init__(self, levels: Array) -> None:
        self._floor, self._peak = floor_and_peak(levels)
        inner = levels[:, REACH_FRAMES:-REACH_FRAMES]
        self._above = np.clip((inner - self._floor) / _UNIT_DB, -0.5, 6)
        self._mean_3 = _mean(self._above, 1)

    def above_db(self, margin: int = 0) -> Array:
        """(bands, frames + 2 * margin), smoothed over three frames."""
        skipped = _EDGE - 1 - margin
        return self._mean_3[:, skipped:-skipped] * _UNIT_DB

    def features(self) -> Array:
        """float32 (FEATURES, bands, frames)."""
        planes = _planes(self._above, self._mean_3, self._floor, self._peak, None)
        return np.stack(np.broadcast_arrays(*planes), dtype=np.float32)

    def features_at(self, pixels: Array, chosen: Array | None = None) -> Array:
        """float32 (FEATURES, pixels) at flat indices into (bands, frames), or the chosen frames."""
        planes = _planes(self._above, self._mean_3, self._floor, self._peak, chosen)
        # One plane at a time stays in the processor's cache, which all of them would not.
        whole = np.empty(planes[0].shape, np.float32)
        result = np.empty((FEATURES, len(pixels)), np.float32)
        for row, plane in zip(result, planes, strict=True):
            if plane.shape != whole.shape or not plane.flags.c_contiguous:
                whole[:] = plane
                plane = whole
            plane.take(pixels, out=row, mode="clip")
        return result


def above_floor_db(features: Array) -> Array:
    """(bands, frames): the level above the floor, smoothed over three frames."""
    return features[1] * _UNIT_DB


def _planes(
    above: Array, mean_3: Array, floor: Array, peak: Array, chosen: Array | None
) -> list[Array]:
    """Each feature, in a shape that broadcasts to (bands, frames). Levels are in `_UNIT_DB`."""
    bands, frames = len(above), above.shape[1] - 2 * _EDGE

    def at(values: Array, shift: int = 0) -> Array:
        """The frames asked for, or those `shift` later, from values with equal margins."""
        start = (values.shape[1] - frames) // 2 + shift
        return (
            values[:, start : start + frames]
            if chosen is None
            else values.take(start + chosen, axis=1)
        )

    def over_bands(weights: Array, values: Array) -> Array:
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32) @ at(values)

    mean_9 = _mean(mean_3, 3)
    mean_27 = _mean(mean_9, 9)
    mean_81 = _mean(mean_27, 27)
    most_9 = running(np.maximum, mean_3, (1, 3))
    most_27 = _triple(np.maximum, most_9, 9)
    least_27 = running(np.minimum, mean_3, (3, 9))
    flutter = np.abs(above[:, 2:] - above[:, :-2])
    flutter_9 = running(np.add, flutter, (1, 3)) / 9

    band = np.arange(bands)
    offset = band - band[:, None]
    near, wide = np.abs(offset) <= 1, np.abs(offset) <= 4
    # The bells level off, as their tails would be subnormal numbers, which are slow.
    lower, higher = (np.exp(-0.5 * np.square(offset / 2.5 + side).clip(0, 50)) for side in (2, -2))
    level = at(mean_3) + at(floor) / _UNIT_DB
    # Rumble is often the loudest thing in a recording, and says nothing about the calls.
    audible = slice(min(8, bands - 1), None)

    return [
        at(above),
        at(mean_3),
        at(mean_9),
        at(mean_27),
        at(mean_81),
        at(mean_3, -3),
        at(mean_3, 3),
        at(most_9, -6),
        at(most_9, 6),
        at(most_27, -20),
        at(most_27, 20),
        at(least_27),
        over_bands(near, flutter_9),
        over_bands(near, above),
        over_bands(near, mean_9),
        over_bands(wide, above),
        over_bands(wide, mean_9),
        over_bands(wide, mean_81),
        over_bands(wide, most_27),
        over_bands(lower, mean_3),
        over_bands(higher, mean_3),
        at(above).mean(axis=0),
        at(mean_27).mean(axis=0),
        at(mean_3)[:12].mean(axis=0),
        at(mean_3).max(axis=0),
        at(most_27).max(axis=0),
        np.maximum(level - level[audible].max(axis=0), -6),
        np.maximum(level - at(peak)[audible].max(axis=0) / _UNIT_DB, -6),
        np.clip(at(peak - floor) / _UNIT_DB, 0, 6),
        np.minimum(band, _HIGHEST_BAND)[:, None] / 15 - 2,
    ]


def running(combine: np.ufunc, values: Array, steps: Sequence[int]) -> Array:
    """`_triple` at each step in turn: a running sum or extreme, `2 * sum(steps)` frames shorter."""
    for step in steps:
        values = _triple(combine, values, step)
    return values


def _triple(combine: np.ufunc, values: Array, step: int) -> Array:
    """Each frame with those `step` before and after it. The result is `2 * step` shorter."""
    result = combine(values[:, : -2 * step], values[:, step:-step])
    return combine(result, values[:, 2 * step :], out=result)


def _mean(values: Array, step: int) -> Array:
    total = _triple(np.add, values, step)
    total /= 3
    return total
