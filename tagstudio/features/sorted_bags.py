"""Sorted bag-of-frames features: long frames, sorted within short bags, summarised over bags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.mfcc import at_standard_level
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.spectra.mel import cosine_basis, mel_filters
from tagstudio.spectra.stft import band_power, decibels, window_size

_FRAME_S = 0.128
_HOP_S = 0.02
_BANDS = 40
_COEFFICIENTS = 13
_FLOOR = 1e-6  # about 65 dB under an average band, so that digital silence is no outlier

_MOST_FEATURES = 4400
_INSPECTED_WINDOWS = 32


@dataclass(frozen=True, eq=False)
class MelAndMfcc(FrontEnd, kind="mel-and-mfcc"):
    """A front end of log mel bands, which `expand` extends by their MFCCs."""

    rate_hz: int
    hop: int
    filters: Array
    coefficients: int
    floor: float

    def frames(self, samples: Array) -> Array:
        """(frames, bands) in decibels."""
        return decibels(band_power(at_standard_level(samples), self.filters, self.hop), self.floor)

    def expand(self, frames: Array) -> Array:
        """(frames, coefficients + bands)"""
        return np.hstack([frames @ cosine_basis(len(self.filters), self.coefficients), frames])


def mel_and_mfcc(rate_hz: int) -> MelAndMfcc:
    """Frames of about 128 ms every 20 ms."""
    filters = mel_filters(rate_hz, window_size(_FRAME_S, rate_hz), _BANDS)
    return MelAndMfcc(rate_hz, round(_HOP_S * rate_hz), filters, _COEFFICIENTS, _FLOOR)


@dataclass(frozen=True, eq=False)
class SortedBags(Encoder, kind="sorted-bags"):
    """An encoder of order statistics over short, overlapping runs of frames."""

    size: int
    """Frames in a bag. Bags overlap by half."""
    ranks: Array
    """The places in a sorted bag that are kept, from 0."""

    def encode(self, frames: Array) -> Array:
        """(2 * values * ranks,): the mean over bags of each value at each rank, then deviations."""
        if len(frames) < self.size:
            frames = frames[np.arange(self.size) * len(frames) // self.size]
        bags = sliding_window_view(frames, self.size, axis=0)[:: max(self.size // 2, 1)]
        ordered = np.sort(np.ascontiguousarray(bags, np.float32))[..., self.ranks]
        return np.concatenate([ordered.mean(axis=0), ordered.std(axis=0)], axis=None)


def fit_sorted_bags(
    windows: Sequence[Array],
    _front_end: FrontEnd | None,
    *,
    bag_frames: int,
    seed: int,
    progress: Progress,
) -> SortedBags:
    """Choose bags no longer than the windows, and fewer ranks if the frames are very wide."""
    chosen = np.random.default_rng(seed).permutation(len(windows))[:_INSPECTED_WINDOWS].tolist()
    shapes = [windows[index].shape for index in progress.track(chosen, len(chosen))]
    longest, values = max(shapes)
    size = min(bag_frames, longest)
    count = min(size, max(_MOST_FEATURES // (2 * values), 1))
    return SortedBags(size, (2 * np.arange(count) + 1) * size // (2 * count))
