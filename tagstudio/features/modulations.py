"""Spectro-temporal modulation features: a bank of 2-D Gabor filters on a spectrogram.

Each filter is a Gabor wavelet along time multiplied by one along frequency. The magnitude of
its output is smooth, so it can be sampled at a stride as coarse as the filter is wide.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.parts import Array, Part

_WIDTH_PER_PERIOD = 0.45
_SMOOTHING_FRAMES = 3.0
_SMOOTHING_BANDS = 2.0
_FLOOR = 0.05


@dataclass(frozen=True, eq=False)
class ModulationBank(Part, kind="modulation-bank"):
    """Separable Gabor filters, and the pooling of their outputs over frequency."""

    time_filters: tuple[Array, ...]
    """Each (2, taps): real and imaginary parts. The longest is last."""
    strides: tuple[int, ...]
    band_filters: Array
    """complex64 (bands, channels): every ripple period and direction at every position"""
    pooling: Array
    """(channels, cells): averages neighbouring positions. Cells run from low to high."""

    def magnitudes(self, image: Array) -> list[Array]:
        """For each time filter, (steps, channels) from a (frames, bands) image."""
        pair, edges = self._paired_magnitudes(image)
        return np.split(np.hstack([*pair])[:, self._conjugate_pairs[2]], edges[1:-1])

    def statistics(self, image: Array) -> Array:
        """(cells, time filters, 3): logarithms of the mean, deviation and peak over time."""
        summary = _summarise(*self._paired_magnitudes(image))
        return np.log((summary @ self._paired_pooling).sum(axis=1) + _FLOOR).transpose(2, 1, 0)

    def _paired_magnitudes(self, image: Array) -> tuple[Array, list[int]]:
        """(2, steps, pairs): of each band filter, and of its conjugate. The steps of all time
        filters are end to end, and the list holds their edges.
        """
        for_real, for_imaginary, _ = self._conjugate_pairs
        margin, count = self.time_filters[-1].shape[1] // 2, len(image)
        padded = image.take(_reflected(count, margin), axis=0)
        spans = sliding_window_view(padded, 2 * margin + 1, axis=0).transpose(0, 2, 1)
        edges = [0, *accumulate(-(-count // stride) for stride in self.strides)]
        parts = np.empty((edges[-1], 2, image.shape[1]), np.float32)
        for taps, stride, steps in zip(
            self.time_filters, self.strides, pairwise(edges), strict=True
        ):
            spare = margin - taps.shape[1] // 2
            np.matmul(taps, spans[::stride, spare : spare + taps.shape[1]], parts[slice(*steps)])
        real = (parts[:, 0] @ for_real).view(np.complex64)
        imaginary = (parts[:, 1] @ for_imaginary).view(np.complex64)
        pair = np.empty((2, *real.shape), np.float32)
        np.abs(real + imaginary, out=pair[0])
        np.abs(np.subtract(real, imaginary, out=real), out=pair[1])
        return pair, edges

    @cached_property
    def _paired_pooling(self) -> Array:
        """`pooling` as (2, pairs, cells), for the channels as `_paired_magnitudes` has them."""
        for_real, _, order = self._conjugate_pairs
        pooling = np.zeros((for_real.shape[1], self.pooling.shape[1]), np.float32)
        np.add.at(pooling, order, self.pooling)
        return pooling.reshape(2, -1, pooling.shape[1])

    @cached_property
    def _conjugate_pairs(self) -> tuple[Array, Array, Array]:
        """One filter of each conjugate pair as float32 (bands, 2 * pairs), the same times `1j`,
        and each channel's index among the filters followed by their conjugates.

        A rising ripple's filter is the conjugate of the falling one's, so they share products.
        """
        filters = self.band_filters.T
        flipped = filters.imag[np.arange(len(filters)), np.abs(filters.imag).argmax(axis=1)] < 0
        upright = np.where(flipped[:, None], filters.conj(), filters) + 0  # no negative zeros
        _, first, pair = np.unique([row.tobytes() for row in upright], True, True)
        distinct = np.ascontiguousarray(upright[first].T, np.complex64)
        order = pair + len(first) * flipped
        return distinct.view(np.float32), (1j * distinct).view(np.float32), order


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


@lru_cache(16)
def _reflected(count: int, margin: int) -> Array:
    """The indexes of `count` frames, mirrored beyond either end."""
    return np.pad(np.arange(count), margin, mode="reflect")


def _summarise(values: Array, edges: list[int]) -> Array:
    """(3, 2, runs, pairs): the mean, standard deviation and maximum over each run of steps.

    `values` is (2, steps, pairs), and is overwritten.
    """
    counts = np.diff(edges)
    averager = np.diag(1 / counts).astype(np.float32).repeat(counts, axis=1)
    summary = np.empty((3, 2, len(counts), values.shape[2]), np.float32)
    mean = np.matmul(averager, values, summary[0])
    for run, (first, last) in enumerate(pairwise(edges)):
        np.maximum.reduce(values[:, first:last], axis=1, out=summary[2, :, run])
    values -= mean.repeat(counts, axis=1)
    np.sqrt(averager @ np.square(values, out=values), out=summary[1])
    return summary
