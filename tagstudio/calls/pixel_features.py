"""What the detector sees of each pixel: its neighbourhood at several sizes, above the floor.

Every feature is a difference of levels, so the recording's gain has no effect.
"""

from collections.abc import Callable

import numpy as np

from tagstudio.calls.noise_floor import REACH_FRAMES, STEP_FRAMES, floor_and_peak
from tagstudio.parts import Array

FEATURES = 30

_UNIT_DB = 10.0
_EDGE = STEP_FRAMES
MARGIN_FRAMES = REACH_FRAMES + _EDGE
_HIGHEST_BAND = 60


def pixel_features(levels: Array) -> Array:
    """float32 (FEATURES, bands, frames) from dB levels with `MARGIN_FRAMES` more on each side."""
    floor, peak = floor_and_peak(levels)
    above = np.clip((levels[:, REACH_FRAMES:-REACH_FRAMES] - floor) / _UNIT_DB, -0.5, 6)
    bands, frames = len(above), above.shape[1] - 2 * _EDGE

    def at(values: Array, shift: int = 0) -> Array:
        """The frames asked for, or those `shift` later, from values with equal margins."""
        start = (values.shape[1] - frames) // 2 + shift
        return values[:, start : start + frames]

    def over_bands(weights: Array, values: Array) -> Array:
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32) @ at(values)

    mean_3 = _triple(np.add, above, 1) / 3
    mean_9 = _triple(np.add, mean_3, 3) / 3
    mean_27 = _triple(np.add, mean_9, 9) / 3
    mean_81 = _triple(np.add, mean_27, 27) / 3
    most_9 = _triple(np.maximum, _triple(np.maximum, mean_3, 1), 3)
    most_27 = _triple(np.maximum, most_9, 9)
    least_27 = _triple(np.minimum, _triple(np.minimum, mean_3, 3), 9)
    flutter = np.abs(above[:, 2:] - above[:, :-2])
    flutter_9 = _triple(np.add, _triple(np.add, flutter, 1), 3) / 9

    band = np.arange(bands)
    offset = band - band[:, None]
    near, wide = np.abs(offset) <= 1, np.abs(offset) <= 4
    # The bells level off, as their tails would be subnormal numbers, which are slow.
    lower, higher = (np.exp(-0.5 * np.square(offset / 2.5 + side).clip(0, 50)) for side in (2, -2))
    level = at(mean_3) + at(floor) / _UNIT_DB
    # Rumble is often the loudest thing in a recording, and says nothing about the calls.
    audible = slice(min(8, bands - 1), None)

    features = [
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
    result = np.empty((FEATURES, bands, frames), np.float32)
    for row, feature in zip(result, features, strict=True):
        row[:] = feature
    return result


def above_floor_db(features: Array) -> Array:
    """(bands, frames): the level above the floor, smoothed over three frames."""
    return features[1] * _UNIT_DB


def _triple(combine: Callable[[Array, Array], Array], values: Array, step: int) -> Array:
    """Each frame with those `step` before and after it. The result is `2 * step` shorter."""
    return combine(combine(values[:, : -2 * step], values[:, step:-step]), values[:, 2 * step :])
