"""The spectrogram that a search looks at, at its examples' scale and above the local noise."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array, Part
from tagstudio.spectra.stft import power_blocks

BANDS = 48
SILENCE = 1e-20
_PIECE_SAMPLES = 1 << 17
_NOISE_QUANTILE = 0.3
_DEPTH = 1e-6
"""No noise is taken to be fainter than this share of the loudest cell near it."""


@dataclass(frozen=True)
class Scale(Part, kind="search-scale"):
    """A spectrogram's settings in seconds and hertz, so that they serve at any sample rate."""

    window_s: float
    low_hz: float
    high_hz: float
    tile_frames: int
    """The noise is estimated once for each tile, from it and its two neighbours."""

    def hz(self, rows: Array) -> Array:
        """The frequency at each place on the axis on which band `i` runs from `i` to `i + 1`."""
        knee = (self.high_hz - self.low_hz) / 8
        low, high = self.low_hz + knee, self.high_hz + knee
        return low * (high / low) ** (rows / BANDS) - knee

    def rows(self, hz: Array) -> Array:
        places = np.arange(BANDS + 1.0)
        return np.interp(hz, self.hz(places), places)


@lru_cache(64)
def _filters(scale: Scale, rate_hz: int, size: int) -> tuple[slice, Array]:
    """The bins that matter, and (bins, BANDS) triangles that give power per hertz."""
    edges = scale.hz(np.arange(BANDS + 1.0))
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.maximum(np.diff(edges), rate_hz / size)
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    bins = slice(*np.searchsorted(hz, [centres[0] - widths[0], centres[-1] + widths[-1]]))
    weights = np.maximum(1 - np.abs(hz[bins, None] - centres) / widths, 0)
    return bins, (weights / (widths * size**2)).astype(np.float32)


class Spectrogram:
    """Frame `i` stands for the time from `i * hop_s` to `(i + 1) * hop_s`.

    It is computed in pieces that lie at fixed places in the file, so no value depends on what
    was asked for before.
    """

    def __init__(self, scale: Scale, reader: Reader, channel: int | None) -> None:
        from scipy.fft import next_fast_len  # SciPy would slow the start of every command

        if channel is not None and not 0 <= channel < reader.info.channels:
            raise FileError(reader.path, f"There is no channel {channel + 1}.")
        self.scale, self._reader, self._channel = scale, reader, channel
        rate_hz = reader.info.rate_hz
        self._hop = max(round(scale.window_s * rate_hz / 2), 2)
        self._size = 2 * next_fast_len(self._hop, real=True)
        self.hop_s = self._hop / rate_hz
        self.frames = math.ceil(reader.info.frames / self._hop)
        self._piece_frames = max(_PIECE_SAMPLES // self._hop, 1)
        self._pieces: dict[int, Array] = {}
        self._tail: tuple[int, Array] | None = None

    def power(self, first: int, last: int) -> Array:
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
        bins, weights = _filters(self.scale, self._reader.info.rate_hz, size)
        return np.concatenate([block[:, bins] @ weights for block in power_blocks(mono, size, hop)])

    def with_noise(self, first: int, last: int) -> tuple[Array, Array]:
        """The power and the background's power, both (last - first, BANDS), inside the file."""
        size = self.scale.tile_frames
        tiles = range(max(first // size - 1, 0), min(last // size + 2, -(-self.frames // size)))
        origin = max(min((tiles[0] - 1) * size, self.frames - 3 * size), 0)
        power = self.power(origin, min(max(tiles[-1] + 2, 3) * size, self.frames))
        levels = np.empty((len(tiles), BANDS), np.float32)
        for level, tile in zip(levels, tiles, strict=True):
            start = max(min((tile - 1) * size, self.frames - 3 * size), 0) - origin
            level[:] = _noise(power[start : start + 3 * size : max(size // 64, 1)])
        place = np.clip((np.arange(first, last) + 0.5) / size - 0.5, tiles[0], tiles[-1]) - tiles[0]
        before = place.astype(int)
        slopes = np.diff(levels, axis=0, append=levels[-1:])
        noise = levels[before] + slopes[before] * (place - before).astype(np.float32)[:, None]
        return power[first - origin : last - origin], np.maximum(noise, SILENCE)

    def picture(self, first: int, last: int) -> Array:
        """float32 (last - first, BANDS): how far sound stands out. Zero outside the file."""
        result = np.zeros((last - first, BANDS), np.float32)
        start, stop = max(first, 0), min(last, self.frames)
        if start < stop:
            power, noise = self.with_noise(start, stop)
            result[start - first : stop - first] = np.sqrt(np.sqrt(power / noise + 1)) - 1
        return result


def _noise(power: Array) -> Array:
    """(BANDS,) a low quantile of the frames that are not digital silence."""
    recorded = power[power.any(axis=1)]
    if len(recorded) <= len(power) * _NOISE_QUANTILE:
        recorded = power
    ranked = np.sort(recorded.T.copy())
    return np.maximum(ranked[:, int(_NOISE_QUANTILE * len(recorded))], ranked.max() * _DEPTH)
