"""The 38 descriptors of a segment that Briggs et al. (JASA 2012) classify birds by."""

import numpy as np

from tagstudio.calls.excerpt import Excerpt
from tagstudio.parts import Array

DESCRIPTORS = 38

_DIRECTIONS = 16
_LEAST_RATIO = 3.0
_SHARE_OF_PEAK = 0.003


def briggs_descriptors(excerpt: Excerpt) -> Array:
    """float32 (38,) of the mask inside the box, and of the whitened amplitudes under it.

    0-7: lowest and highest frequency and bandwidth (kHz), duration (s), area and perimeter
    (pixels), perimeter² / area, rectangularity. 8-19, each for the frequency and then the time
    profile: Gini index, mean, second to fourth central moments, peak position. 20-21: mean and
    deviation of the amplitudes, as shares of the greatest. 22-37: gradient directions.
    """
    ratio = excerpt.power[:, excerpt.band] / excerpt.noise[excerpt.band]
    blurred = _blur(ratio)
    peak = float(blurred.max())
    # A box with nothing above the noise is described by its upper half.
    mask = blurred >= min(max(_LEAST_RATIO, _SHARE_OF_PEAK * peak), peak / 2)
    times, bins = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    box = slice(times[0], times[-1] + 1), slice(bins[0], bins[-1] + 1)
    amplitudes = np.sqrt(ratio / max(float(ratio.max()), 1e-9)) + 1e-9
    padded = _with_border(amplitudes)
    across_time = (padded[2:, 1:-1] - padded[:-2, 1:-1])[mask]
    across_bins = (padded[1:-1, 2:] - padded[1:-1, :-2])[mask]
    turns = np.arctan2(across_bins, across_time) / (2 * np.pi)
    directions = np.rint(turns * _DIRECTIONS).astype(int) % _DIRECTIONS
    histogram = np.bincount(directions, np.hypot(across_time, across_bins), _DIRECTIONS)

    mask, amplitudes = mask[box], amplitudes[box]
    area = int(mask.sum())
    inner = mask[1:-1, 1:-1] & mask[2:, 1:-1] & mask[:-2, 1:-1] & mask[1:-1, 2:] & mask[1:-1, :-2]
    perimeter = area - int(inner.sum())
    low_khz, high_khz = excerpt.hz[excerpt.band][bins[[0, -1]]] / 1000
    shape = [low_khz, high_khz, high_khz - low_khz, len(mask) * excerpt.column_s]
    shape += [area, perimeter, perimeter**2 / area, area / mask.size]
    masked, inside = amplitudes * mask, amplitudes[mask]
    profiles = np.column_stack([_profile(masked.sum(axis=axis)) for axis in (0, 1)])
    values = (shape, profiles, inside.mean(), inside.std(), histogram / max(histogram.sum(), 1e-9))
    return np.concatenate(values, axis=None, dtype=np.float32)


def _profile(sums: Array) -> list[float]:
    shares = sums / sums.sum()
    places = (np.arange(len(shares)) + 0.5) / len(shares)
    mean = shares @ places
    moments = [shares @ (places - mean) ** order for order in (2, 3, 4)]
    return [1 - shares @ shares, mean, *moments, places[shares.argmax()]]


def _with_border(values: Array) -> Array:
    rows = np.vstack([values[:1], values, values[-1:]])
    return np.hstack([rows[:, :1], rows, rows[:, -1:]])


def _blur(values: Array) -> Array:
    padded = _with_border(values)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9
