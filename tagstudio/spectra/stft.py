"""The short-time Fourier transform that features and pictures share."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.parts import Array

POWER_FLOOR = 1e-10
"""Fixed, so that no value depends on the rest of the file."""

_BLOCK_SAMPLES = 1 << 16


@cache
def hann(size: int) -> Array:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def power_blocks(samples: Array, size: int, hop: int) -> Iterator[Array]:
    """float32 (frames, size // 2 + 1) power spectra, in blocks that fit the processor's cache.

    Frame `i` covers `samples[i * hop : i * hop + size]` under a Hann window.
    """
    frames = sliding_window_view(samples, size)[::hop]
    block, window = max(16, _BLOCK_SAMPLES // size), hann(size) * np.float32(size)
    for start in range(0, len(frames), block):
        # With its default scaling numpy computes in float64, which takes four times as long.
        parts = np.fft.rfft(frames[start : start + block] * window, norm="forward").view(np.float32)
        np.square(parts, out=parts)
        yield parts[:, ::2] + parts[:, 1::2]


def band_power(samples: Array, filters: Array, hop: int) -> Array:
    """float32 (1 + len(samples) // hop, bands), frame `i` centred on sample `i * hop`.

    `filters` is (bands, size // 2 + 1), and sets the window size.
    """
    size = 2 * (filters.shape[1] - 1)
    padded = np.pad(np.asarray(samples, np.float32), size // 2)
    weights = np.ascontiguousarray(filters.T)
    return np.concatenate([block @ weights for block in power_blocks(padded, size, hop)])


def decibels(power: Array, floor: float = POWER_FLOOR) -> Array:
    return 10 * np.log10(np.maximum(power, floor))


@cache
def window_size(seconds: float, rate_hz: int) -> int:
    """The number of samples closest to `seconds` that the FFT handles quickly."""
    sizes = (factor << power for factor in (4, 5, 6) for power in range(2, 16))
    return min(sizes, key=lambda size: abs(size - seconds * rate_hz))
