"""The spectrogram that a search looks at, at its examples' scale and above the local noise."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array, Part
from tagstudio.spectra.stft import power_blocks

BANDS = 48
LONGEST_WINDOW_S = 8.0
_SILENCE = 1e-20
_LEAST_TILE = 256
_PIECE_SAMPLES = 1 << 17
_NOISE_QUANTILE = 0.3
_DEPTH = 1e-6
"""No noise is taken to be fainter than this share of the loudest cell near it."""


@dataclass(frozen=True)
class Resolution(Part, kind="search-scale"):
    """A spectrogram's settings in seconds and hertz, so that they serve at any sample rate."""

    seconds: float
    """The examples' usual length"""
    window_s: float
    low_hz: float
    high_hz: float
    is_passage: bool = False
    """The examples are stretches of a sound that goes on, such as music or rain, and not calls."""

    def hz(self, rows: Array) -> Array:
        """The frequency at each place on the axis on which band `i` runs from `i` to `i + 1`."""
        knee = (self.high_hz - self.low_hz) / 8
        low, high = self.low_hz + knee, self.high_hz + knee
        return low * (high / low) ** (rows / BANDS) - knee

    def rows(self, hz: Array) -> Array:
        places = np.arange(BANDS + 1.0)
        return np.interp(hz, self.hz(places), places)

    def pitch_shift(self, ratio: float) -> Array:
        """(BANDS, BANDS): a frame times this is the frame with its frequencies times `ratio`."""
        centres = np.arange(BANDS) + 0.5
        sources = self.rows(self.hz(centres) / ratio).clip(0.5, BANDS - 0.5)
        return np.maximum(1 - np.abs(centres[:, None] - sources), 0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class BandImage:
    """Some frames of a file. The arrays are float32 (frames, BANDS)."""

    first: int
    hop_s: float
    length: float
    """The examples' usual length, in frames"""
    levels: Array
    """The logarithm of how far the sound stands above the background's peaks, or zero"""
    power: Array
    noise: Array

    def places(self, seconds: ArrayLike) -> Array:
        return np.asarray(seconds) / self.hop_s - self.first

    def seconds(self, places: Array) -> Array:
        return (places + self.first) * self.hop_s


class _Filters(NamedTuple):
    bins: slice
    weights: Array
    """(bins, BANDS) triangles that give power per hertz"""
    peaks: Array
    """(BANDS,) how far steady noise often rises above its low quantile"""


@lru_cache(64)
def _filters(scale: Resolution, rate_hz: int, size: int) -> _Filters:
    edges = scale.hz(np.arange(BANDS + 1.0))
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.maximum(np.diff(edges), rate_hz / size)
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    bins = slice(*np.searchsorted(hz, [centres[0] - widths[0], centres[-1] + widths[-1]]))
    weights = np.maximum(1 - np.abs(hz[bins, None] - centres) / widths, 0)
    # A band's noise is a sum of independent bins, whose cube root is nearly normal.
    independent = np.maximum(weights.sum(0) ** 2 / (1.9 * (weights**2).sum(0) + 1e-9) + 0.4, 1)
    mean, spread = 1 - 1 / (9 * independent), (9 * independent) ** -0.5
    peaks = np.maximum(((mean + 0.8 * spread) / (mean - 0.524 * spread)) ** 3, 2)
    return _Filters(bins, (weights / (widths * size**2)).astype("f4"), peaks.astype("f4"))


class Pictures:
    """One channel's spectrogram, in which frame `i` lasts from `i * hop_s` to `(i + 1) * hop_s`.

    It is computed in pieces that lie at fixed places in the file, so no value depends on what
    was asked for before.
    """

    def __init__(self, scale: Resolution, reader: Reader, channel: int | None) -> None:
        if channel is not None and not 0 <= channel < reader.info.channels:
            raise FileError(reader.path, f"There is no channel {channel + 1}.")
        self.scale, self._reader, self._channel = scale, reader, channel
        rate_hz = reader.info.rate_hz
        self._hop = max(round(scale.window_s * rate_hz / 2), 2)
        self._size = 2 * _quick_size(self._hop)
        self.hop_s = self._hop / rate_hz
        self.length = scale.seconds / self.hop_s
        self.tile = max(_LEAST_TILE, round(2 * self.length))
        """The noise is estimated once in so many frames, from them and as many on either side."""
        self._filters = _filters(scale, rate_hz, self._size)
        self.frames = math.ceil(reader.info.frames / self._hop)
        self._piece_frames = max(_PIECE_SAMPLES // self._hop, 1)
        self._pieces: dict[int, Array] = {}
        self._tail: tuple[int, Array] | None = None

    def _power(self, first: int, last: int) -> Array:
        """float32 (last - first, BANDS), for frames inside the file."""
        step, kept = self._piece_frames, self._pieces
        self._pieces = {
            index: kept[index] if index in kept else self._piece(index)
            for index in range(first // step, (last - 1) // step + 1)
        }
        return np.concatenate([*self._pieces.values()])[first % step :][: last - first]

    def _piece(self, index: int) -> Array:
        size, hop, first = self._size, self._hop, index * self._piece_frames
        frames = min(self._piece_frames, self.frames - first)
        start, overlap = first * hop - (size - hop) // 2, size - hop
        # The overlap is carried over, since a step back in a compressed file is slow.
        if self._tail is None or self._tail[0] != index:
            self._tail = index, self._reader.read(start, overlap)
        samples = np.hstack([self._tail[1], self._reader.read(start + overlap, frames * hop)])
        self._tail = index + 1, samples[:, -overlap:]
        mono = mix(samples) if self._channel is None else samples[self._channel]
        bins, weights, _ = self._filters
        return np.concatenate([block[:, bins] @ weights for block in power_blocks(mono, size, hop)])

    def _with_noise(self, first: int, last: int) -> tuple[Array, Array]:
        """The power and the background's power, both (last - first, BANDS), inside the file."""
        size = self.tile
        tiles = range(max(first // size - 1, 0), min(last // size + 2, -(-self.frames // size)))
        origin = max(min((tiles[0] - 1) * size, self.frames - 3 * size), 0)
        power = self._power(origin, min(max(tiles[-1] + 2, 3) * size, self.frames))
        levels = np.empty((len(tiles), BANDS), np.float32)
        for level, tile in zip(levels, tiles, strict=True):
            start = max(min((tile - 1) * size, self.frames - 3 * size), 0) - origin
            level[:] = _noise(power[start : start + 3 * size : max(size // 64, 1)])
        place = np.clip((np.arange(first, last) + 0.5) / size - 0.5, tiles[0], tiles[-1]) - tiles[0]
        before = place.astype(int)
        slopes = np.diff(levels, axis=0, append=levels[-1:])
        noise = levels[before] + slopes[before] * (place - before).astype(np.float32)[:, None]
        return power[first - origin : last - origin], np.maximum(noise, _SILENCE)

    def picture(self, first: int, last: int) -> BandImage:
        """The frames between these two that are in the file."""
        first, last = max(first, 0), min(last, self.frames)
        power, noise = self._with_noise(first, last)
        if self.frames < 3 * self.length and not self.scale.is_passage:
            # A clip that is cut to the call has no pauses in which to hear the background.
            noise = np.minimum(noise, np.median(noise, axis=1, keepdims=True))
        levels = np.log(np.maximum(power / (noise * self._filters.peaks), 1))
        return BandImage(first, self.hop_s, self.length, levels, power, noise)


def _quick_size(least: int) -> int:
    """The next number whose factors the FFT handles quickly."""
    odd = (1, 3, 5, 9, 15, 25, 27, 45)
    return min(factor << ((least - 1) // factor).bit_length() for factor in odd)


def _noise(power: Array) -> Array:
    """(BANDS,) a low quantile of the frames that are not digital silence."""
    recorded = power[power.any(axis=1)]
    if len(recorded) <= len(power) * _NOISE_QUANTILE:
        recorded = power
    ranked = np.sort(recorded.T.copy())
    return np.maximum(ranked[:, int(_NOISE_QUANTILE * len(recorded))], ranked.max() * _DEPTH)
