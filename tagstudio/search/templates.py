"""Slide the examples' pictures along a spectrogram, at other pitches and lengths too."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.parts import Array, Part
from tagstudio.search.arrays import blur, means, running_sum, smooth, unit
from tagstudio.search.examples import LONGEST_S, MOST_EXAMPLES
from tagstudio.search.picture import BANDS, LONGEST_WINDOW_S, BandImage, Resolution

LONGEST = 4
"""Of a longer example only the middle is used: this many times the usual length."""
_MARGIN = 0.15
_PITCHES = 1.032 ** np.array([0, -1, 1, -2, 2, -3, 3])
_VARIANTS = [(stretch, pitch) for stretch in (1, 0.85, 1.18) for pitch in _PITCHES]
_VARIANTS += [(0.7, 1), (1.45, 1)]
_FAINT = 0.02
"""Added to each cell's energy, so that a speck in silence fits no template."""


def column_frames(scale: Resolution) -> int:
    """Templates are matched on columns of this many frames."""
    return max(round(2 * scale.seconds / scale.window_s / 32), 1)


def columns(picture: BandImage, scale: Resolution) -> Array:
    step, levels = column_frames(scale), picture.levels
    if step == 1:
        return levels
    return np.pad(levels, ((0, -len(levels) % step), (0, 0))).reshape(-1, step, BANDS).mean(axis=1)


def sharpened(levels: Array, length: float) -> Array:
    """Columns with their loud parts stressed, and with part of their surroundings taken away."""
    loud = smooth(5 * np.expm1(levels / 5) @ blur(BANDS, 0.5), int(length / 32))
    return loud - smooth(loud, int(0.35 * length)) @ (blur(BANDS, 3) / 2)


def cut_shape(
    picture: BandImage, scale: Resolution, start: float, end: float
) -> tuple[Array, float]:
    """An example's sharpened columns with a margin, and its own length in columns."""
    step = column_frames(scale)
    length = min(end - start, LONGEST * picture.length) / step
    reach = int(length * (0.5 + _MARGIN)) + 2
    sums = running_sum(sharpened(columns(picture, scale), picture.length / step))
    return means(sums, (start + end) / 2 / step + np.arange(-reach, reach + 2) - 0.5), length


@dataclass(frozen=True, eq=False)
class Templates(Part, kind="search-templates"):
    scale: Resolution
    shapes: tuple[Array, ...]
    """Each example's (columns, BANDS), from `cut_shape`"""
    lengths: Array
    """(examples,) in columns"""
    bands_hz: Array
    """(examples, 2)"""

    def validate(self) -> None:
        """Raise `ValueError` unless all that sets the size of an array is within bounds."""
        scale, count = self.scale, len(self.shapes)
        if not 1 <= count <= MOST_EXAMPLES or self.bands_hz.shape != (count, 2):
            raise ValueError("its examples do not match their bands")
        for low_hz, high_hz in (scale.low_hz, scale.high_hz), *self.bands_hz:
            if not 0 <= low_hz < high_hz <= 1e6:
                raise ValueError("an impossible band")
        if not (0 < scale.window_s <= LONGEST_WINDOW_S and 1e-6 <= scale.seconds <= LONGEST_S):
            raise ValueError("an impossible length")
        if not 3 <= scale.seconds / scale.window_s <= 1e4:
            raise ValueError("an impossible scale")
        if self.lengths.shape != (count,) or not 0 < min(self.lengths) <= max(self.lengths) < 256:
            raise ValueError("an impossible template")

    def masks(self) -> Array:
        """(examples, BANDS): one in each example's band, and fading to zero just outside."""
        low, high = self.scale.rows(self.bands_hz).T[:, :, None]
        rows = np.arange(BANDS) + 0.5
        return np.clip(np.minimum(rows - low, high - rows) / 2 + 1.25, 0, 1).astype(np.float32)

    def variant_lengths(self) -> Array:
        """(examples * variants,) in columns"""
        return np.outer(self.lengths, np.array(_VARIANTS)[:, 0]).ravel()

    def variant_bands_hz(self) -> Array:
        """(examples * variants, 2)"""
        return (self.bands_hz[:, None] * np.array(_VARIANTS)[:, 1:]).reshape(-1, 2)

    def fits(self, sharp: Array) -> Array:
        """(examples, variants, columns): the cosine with each template centred on each column."""
        bank = _bank(self)
        size, reach, count = 2 * (len(bank.spectra) - 1), bank.reaches.max(), len(sharp)
        stride = size - 2 * reach
        padded = np.pad(sharp, ((reach, -count % stride + reach), (0, 0)))
        # With its default scaling numpy computes in float64.
        spectra = np.fft.rfft(sliding_window_view(padded, size, axis=0)[::stride], norm="ortho")
        products = np.ascontiguousarray(spectra.transpose(2, 0, 1)) @ bank.spectra
        fits = np.fft.irfft(np.ascontiguousarray(products.T), norm="ortho")[..., :stride]
        energy, fits = np.square(padded) + _FAINT, fits.reshape(len(fits), -1)[:, :count]
        for own in np.unique(bank.reaches):
            rows = bank.reaches == own
            nearby = smooth(energy @ bank.masks[rows].T, own)[reach : reach + count]
            fits[rows] /= np.sqrt(nearby.T * np.float32(2 * own + 1))
        return fits.reshape(len(self.shapes), len(_VARIANTS), count)


class _Bank(NamedTuple):
    spectra: Array
    """(frequencies, BANDS, templates), along time"""
    reaches: Array
    masks: Array


@lru_cache(8)
def _bank(templates: Templates) -> _Bank:
    reaches = (templates.variant_lengths() * (0.5 + _MARGIN)).astype(int) + 1
    longest = reaches.max()
    masks: list[Array] = []
    kernels = np.zeros((1 << int(6 * longest).bit_length(), BANDS, len(reaches)), np.float32)
    shifts = {pitch: templates.scale.pitch_shift(pitch) for pitch in _PITCHES}
    for shape, own_mask in zip(templates.shapes, templates.masks(), strict=True):
        sums = running_sum(shape * own_mask)
        for stretch, pitch in _VARIANTS:
            reach, mask = reaches[len(masks)], own_mask @ shifts[pitch]
            edges = len(shape) / 2 + (np.arange(-reach, reach + 2) - 0.5) / stretch
            kernel = unit((means(sums, edges) @ shifts[pitch]).ravel()).reshape(-1, BANDS)
            belief = 1 - 0.18 * abs(np.log(stretch)) - 0.8 * abs(np.log(pitch))
            kernels[longest - reach : longest + reach + 1, :, len(masks)] = belief * kernel * mask
            masks.append(mask**2 + 1e-6)
    spectra = np.fft.rfft(kernels, axis=0, norm="forward").conj() * len(kernels)
    return _Bank(np.ascontiguousarray(spectra), reaches, np.array(masks))
