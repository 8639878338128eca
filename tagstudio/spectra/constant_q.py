"""The constant-Q transform, whose windows lengthen towards the bass to keep semitones apart.

The audio is halved in rate for each lower octave, so that one small kernel serves them all
(Schörkhuber and Klapuri, 2010).
"""

import math
from functools import cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from tagstudio.parts import Array
from tagstudio.spectra.notes import note_at, note_hz

LOWEST_NOTE, HIGHEST_NOTE = 21, 120
"""A0, the piano's lowest, and C9"""
_BINS_PER_NOTE = 3
_OCTAVE_BINS = 12 * _BINS_PER_NOTE
BINS = (HIGHEST_NOTE - LOWEST_NOTE) * _BINS_PER_NOTE + 1
BINS_HZ = note_hz(np.linspace(LOWEST_NOTE, HIGHEST_NOTE, BINS))
PERIODS = 34
"""The length of each bin's window. The next semitone falls on its first null."""

_TOP_OF_RATE = 0.42
"""The resampler passes frequencies up to this share of its rate."""
_KERNEL_SIZE = 2 * math.ceil(PERIODS / _TOP_OF_RATE)
_LONGEST_HOP, _MARGIN = 32, 128
"""In samples at an octave's own rate"""


def bin_at(hz: ArrayLike) -> Array:
    return (note_at(hz) - LOWEST_NOTE) * _BINS_PER_NOTE


def highest_hz(rate_hz: float) -> float:
    return min(_TOP_OF_RATE * rate_hz, float(BINS_HZ[-1]))


class ConstantQ:
    """For audio at one rate. Bins above `highest_hz` stay empty."""

    def __init__(self, rate_hz: int) -> None:
        self._first = max(math.floor(math.log2(_TOP_OF_RATE * rate_hz / BINS_HZ[-1])), 0)
        """How often the rate is halved for the highest octave"""
        top_rate_hz = rate_hz / (1 << self._first)
        self._top = math.floor(bin_at(_TOP_OF_RATE * top_rate_hz))
        self._kernel = _kernel(self._top, top_rate_hz)
        self._last = self._first + self._top // _OCTAVE_BINS
        self.margin = _MARGIN << self._last
        """The samples that `power` needs on either side"""

    def power(self, samples: Array, column: int) -> Array:
        """float32 (columns, bins), the greatest in every `column` samples. A full sine gives 1.

        `column` is a power of two, and `samples` has a `margin` at each end.
        """
        columns = (len(samples) - 2 * self.margin) // column
        # The first and the last octave may reach past the bins.
        power = np.zeros((columns, BINS + 2 * _OCTAVE_BINS), np.float32)
        for halvings in range(self._last + 1):
            if halvings:
                samples = soxr.resample(samples, 2, 1)
            if halvings < self._first:
                continue
            hop = min(column, _LONGEST_HOP << halvings)
            centres = self.margin + hop * (np.arange(columns * column // hop) + 0.5)
            starts = np.rint(centres / (1 << halvings)).astype(int) - _KERNEL_SIZE // 2
            parts = np.square(sliding_window_view(samples, _KERNEL_SIZE)[starts] @ self._kernel)
            frames = parts[:, :_OCTAVE_BINS] + parts[:, _OCTAVE_BINS:]
            low = self._top + 1 - (halvings - self._first) * _OCTAVE_BINS
            power[:, low : low + _OCTAVE_BINS] = frames.reshape(columns, -1, _OCTAVE_BINS).max(1)
        return power[:, _OCTAVE_BINS:-_OCTAVE_BINS]


@cache
def _kernel(top_bin: int, rate_hz: float) -> Array:
    """float32 (samples, 72): windowed cosines, then sines, for the octave up to `top_bin`."""
    bins = np.arange(top_bin + 1 - _OCTAVE_BINS, top_bin + 1)
    hz = note_hz(LOWEST_NOTE + bins / _BINS_PER_NOTE)
    periods = np.outer(np.arange(_KERNEL_SIZE) - _KERNEL_SIZE // 2, hz / rate_hz)
    windows = np.cos(np.pi * periods / PERIODS) ** 2 * (np.abs(periods) < PERIODS / 2)
    waves = np.exp(2j * np.pi * periods) * 2 * windows / windows.sum(axis=0)
    return np.hstack([waves.real, waves.imag]).astype(np.float32)
