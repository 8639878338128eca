"""Joint time-frequency modulations: how strongly a spectrogram ripples, sweeps and pulses.

Each filter is a Gabor wavelet along time multiplied by one along frequency. The magnitude of
its output is smooth, so it can be sampled at a stride as coarse as the filter is wide.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.parts import Array, Part

_WIDTH_PER_PERIOD = 0.45
_SMOOTHING_FRAMES = 3.0
_SMOOTHING_BANDS = 2.0
_FLOOR = 0.05


@dataclass(frozen=True, eq=False)
class ModulationBank(Part, kind="modulation-bank"):
    time_filters: tuple[Array, ...]
    """Each (2, taps): real and imaginary parts. The longest is last."""
    strides: tuple[int, ...]
    band_filters: Array
    """complex64 (bands, channels): every ripple period and direction at every position"""
    pooling: Array
    """(channels, cells): averages neighbouring positions. Cells run from low to high."""

    def magnitudes(self, image: Array) -> list[Array]:
        """For each time filter, (steps, channels) from a (frames, bands) image."""
        margin = self.time_filters[-1].shape[1] // 2
        padded = np.pad(image, ((margin, margin), (0, 0)), mode="reflect")
        result = []
        for taps, stride in zip(self.time_filters, self.strides, strict=True):
            spare = margin - taps.shape[1] // 2
            spans = sliding_window_view(padded[spare : len(padded) - spare], taps.shape[1], axis=0)
            parts = taps @ spans[::stride].transpose(0, 2, 1)
            filtered = np.empty((len(parts), image.shape[1]), np.complex64)
            filtered.real, filtered.imag = parts[:, 0], parts[:, 1]
            result.append(np.abs(filtered @ self.band_filters))
        return result

    def statistics(self, image: Array) -> Array:
        """(cells, time filters, 3): logarithms of the mean, deviation and peak over time."""
        summary = np.array([_summarise(values) for values in self.magnitudes(image)])
        return np.log(summary @ self.pooling + _FLOOR).transpose(2, 0, 1)


def modulation_bank(
    bands: int, *, periods_frames: tuple[int, ...], periods_bands: tuple[int, ...], regions: int
) -> ModulationBank:
    """Filters for each pair of periods, rising and falling, plus plain smoothing on each axis.

    Each ripple period is pooled into at most `regions` ranges of frequency.
    """
    time_filters, strides = [], []
    for period in (0, *periods_frames):
        width = period * _WIDTH_PER_PERIOD or _SMOOTHING_FRAMES
        reach = int(2.5 * width)
        taps = _gabor(np.arange(-reach, reach + 1), width, period)
        time_filters.append(np.array([taps.real, taps.imag], np.float32))
        strides.append(max(1, int(1.2 * width)))

    channels: list[Array] = []
    cells: list[tuple[float, Array]] = []
    for period in (0, *periods_bands, *(-period for period in periods_bands)):
        width = abs(period) * _WIDTH_PER_PERIOD or _SMOOTHING_BANDS
        count = max(2, round(bands / (1.6 * width)))
        centres = (np.arange(count) + 0.5) * bands / count - 0.5
        for members in np.array_split(np.arange(count), min(count, regions if period else count)):
            cells.append((centres[members].mean(), members + len(channels)))
        channels += [_gabor(np.arange(bands) - centre, width, period) for centre in centres]
    pooling = np.zeros((len(channels), len(cells)), np.float32)
    for cell, (_, members) in enumerate(sorted(cells, key=lambda cell: cell[0])):
        pooling[members, cell] = 1 / len(members)
    band_filters = np.stack(channels, axis=1).astype(np.complex64)
    return ModulationBank(tuple(time_filters), tuple(strides), band_filters, pooling)


def _gabor(offsets: Array, width: float, period: int) -> Array:
    """A wavelet that ignores a constant input. A period of 0 gives a smoothing filter."""
    envelope = np.exp(-0.5 * (offsets / width) ** 2)
    # The far tails would round to subnormal numbers, which slow matrix products down.
    envelope[envelope < 1e-9] = 0
    envelope /= envelope.sum()
    if period == 0:
        return envelope
    wave = np.exp(2j * np.pi * offsets / period)
    return envelope * (wave - envelope @ wave)


def _summarise(values: Array) -> tuple[Array, Array, Array]:
    mean = values.mean(axis=0)
    centred = values - mean
    deviation = np.sqrt(np.einsum("tc,tc->c", centred, centred) / len(values))
    return mean, deviation, values.max(axis=0)
