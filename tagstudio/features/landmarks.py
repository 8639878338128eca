"""Find where two recordings hold the same audio, by constellations of spectral peaks.

The idea is Wang's (2003). Of two overlapping cuts from one source, each has an end inside the
other or holds it whole. So only the landmarks at the ends are indexed, and memory grows with the
number of recordings and not with their length.
"""

from collections.abc import Sequence

import numpy as np

from tagstudio.parts import Array
from tagstudio.spectra.stft import POWER_FLOOR, hann, power_blocks

RATE_HZ = 8000
HOP = 128
"""Samples between the frames in which landmarks are placed"""

_SIZE = 512
_PEAK_REACH = (4, 16)
"""A peak is the highest point within so many frames and bins."""
_ZONES = ((1, 16), (17, 32))
"""Frames after a peak. The strongest peak of each zone completes its landmark."""
_ZONE_BINS = 48
_FOLLOWING = 32
_AT_EACH_END = 128
_COMMONEST = 200
"""A hash that more ends have, as that of a steady tone, tells nothing."""
_LEAST_VOTES = 3
_LEAST_CORRELATION = 0.6
_LEAST_WHITENED = 0.2
"""Unrelated sounds of a second reach about 0.06."""


def landmarks(samples: Array) -> Array:
    """int32 (landmarks, 2) in order of time, of audio at `RATE_HZ`: a hash, and its frame."""
    padded = np.pad(samples, (0, max(_SIZE - len(samples), 0)))
    power = np.concatenate(list(power_blocks(padded, _SIZE, HOP)))[:, :-1]
    highest = _running_maximum(_running_maximum(power, _PEAK_REACH[0]).T, _PEAK_REACH[1]).T
    frames, bins = np.nonzero((power == highest) & (power > POWER_FLOOR))
    rows = np.arange(len(frames))
    later = np.minimum(rows[:, None] + np.arange(1, _FOLLOWING + 1), len(rows) - 1)
    waits, steps = frames[later] - frames[:, None], bins[later] - bins[:, None]
    strengths = power[frames, bins][later] * (np.abs(steps) <= _ZONE_BINS)
    hashes, complete = bins, np.ones(len(rows), bool)
    for first, last in _ZONES:
        in_zone = strengths * ((waits >= first) & (waits <= last))
        best = rows, in_zone.argmax(axis=1)
        hashes = hashes << 9 | (steps[best] + _ZONE_BINS) << 2 | (waits[best] - first) // 4
        complete &= in_zone[best] > 0
    return np.column_stack([hashes, frames])[complete].astype(np.int32)


def at_ends(found: Array) -> Array:
    """The first and the last few seconds' landmarks."""
    return np.delete(found, slice(_AT_EACH_END, -_AT_EACH_END), axis=0)


class EndIndex:
    """The landmarks at the ends of many recordings."""

    def __init__(self, ends: Sequence[Array]) -> None:
        owners = np.repeat(np.arange(len(ends), dtype=np.int32), [len(each) for each in ends])
        hashes, frames = np.concatenate(ends).T
        order = np.argsort(hashes)
        self._hashes, self._frames, self._owners = hashes[order], frames[order], owners[order]

    def matches(self, found: Array) -> Array:
        """Integer (matches, 3), for the recordings that may have an end among these landmarks.

        Each has its index, the frame here at which it would start, and the landmarks that agree.
        """
        first, stop = (np.searchsorted(self._hashes, found[:, 0], s) for s in ("left", "right"))
        counts = np.where(stop - first <= _COMMONEST, stop - first, 0)
        hits = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        starts = np.repeat(found[:, 1], counts) - self._frames[hits]
        keys = np.sort((self._owners[hits].astype(np.int64) << 32) + starts + (1 << 31))
        votes = np.searchsorted(keys, keys + 1, "right") - np.arange(len(keys))  # two frames wide
        strong = np.flatnonzero(votes >= _LEAST_VOTES)
        strong = strong[np.argsort(-votes[strong], kind="stable")]
        owners, best = np.unique(keys[strong] >> 32, return_index=True)
        chosen = strong[best]
        return np.column_stack([owners, (keys[chosen] & 0xFFFFFFFF) - (1 << 31), votes[chosen]])


def same_waveform(one: Array, other: Array) -> bool:
    """Whether two stretches at `RATE_HZ` are one sound, shifted by three frames at most.

    Both the loud part and the faint must agree. The plain correlation tells two calls over one
    background apart, and the whitened one two recordings of the same tone.
    """
    size = min(len(one), len(other))
    spectra = np.fft.rfft(np.array([one[:size], other[:size]]) * hann(size))
    spectra[:, : 20 * size // RATE_HZ] = 0
    levels = np.abs(spectra)
    cross, sizes = spectra[0] * spectra[1].conj(), levels.prod(axis=0)
    heard = sizes > 1e-7 * sizes.max()
    if not heard.any():
        return False
    lags = np.arange(-3 * HOP, 3 * HOP + 1)

    def correlation(spectrum: Array, total: float) -> Array:
        # The envelope, so that a filter's phase, or a shift by part of a sample, does not count.
        return np.abs(np.fft.ifft(spectrum, size, norm="forward")[lags]) / total

    whitened = correlation(np.divide(cross, sizes, 0 * cross, where=heard), heard.sum())
    plain = correlation(cross, np.linalg.norm(levels, axis=1).prod())
    lag = whitened.argmax()
    return bool(whitened[lag] >= _LEAST_WHITENED and plain[lag] >= _LEAST_CORRELATION)


def _running_maximum(values: Array, reach: int) -> Array:
    """Along the first axis, over `reach` places on each side. `reach` is a power of two."""
    highest, width = np.pad(values, ((reach, reach), (0, 0))), 1
    while width <= reach:
        highest, width = np.maximum(highest[:-width], highest[width:]), 2 * width
    return np.maximum(highest[:-1], highest[1:])
