"""The pixels that detection works on: frames of 10 ms, and bands that widen with frequency.

Both are fixed in seconds and hertz, so one classifier serves every sample rate. For much faster or
slower sounds, the grid is that of the recording played at another speed.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels, power_blocks, window_size

SILENCE = 1e-20
"""A power far below the quietest that a recorder can write"""

_FRAME_S = 0.01
_WINDOW_S = 0.017
_STRIP_BANDS = 32
_KNEE_HZ = 2000.0
_BANDS_PER_E_FOLD = 22.0


def to_band(hz: Array | float) -> Array:
    """Band `i` reaches from `i` to `i + 1` on this scale."""
    return _BANDS_PER_E_FOLD * np.log1p(np.asarray(hz) / _KNEE_HZ)


def to_hz(band: Array | float) -> Array:
    return _KNEE_HZ * np.expm1(np.asarray(band) / _BANDS_PER_E_FOLD)


def one_channel(reader: Reader, samples: Array, channel: int | None) -> Array:
    """(frames,) from the (channels, frames) that `reader` gave. `None` is their mix."""
    if channel is None:
        return mix(samples)
    if not 0 <= channel < len(samples):
        raise FileError(reader.path, f"There is no channel {channel + 1}.")
    return samples[channel]


@dataclass(frozen=True, eq=False)
class Grid:
    """Frame `i` stands for the samples from `i * hop` to `(i + 1) * hop`."""

    rate_hz: int
    size: int
    hop: int
    edges_hz: Array
    """(bands + 1,)"""
    weights: Array
    """(bands, size // 2 + 1), each row summing to one"""

    @property
    def frame_s(self) -> float:
        return self.hop / self.rate_hz

    def frames(self, reader: Reader) -> int:
        return -(-reader.info.frames // self.hop)

    def bands(self, low_hz: float | None, high_hz: float | None) -> slice:
        """The bands that overlap a range of frequencies."""
        first = np.searchsorted(self.edges_hz[1:], low_hz or 0, "right")
        last = np.searchsorted(self.edges_hz[:-1], np.inf if high_hz is None else high_hz)
        return slice(int(first), int(last))

    def read(self, reader: Reader, first: int, last: int, channel: int | None) -> Array:
        """The samples under the windows of some frames.

        The file's ends are mirrored, as a step down to silence would look like a click.
        """
        start = first * self.hop - (self.size - self.hop) // 2
        stop = start + (last - first - 1) * self.hop + self.size
        before, after = max(-start, 0), max(stop - reader.info.frames, 0)
        samples = reader.read(start + before, stop - after - start - before)
        mono = one_channel(reader, samples, channel)
        return np.pad(mono, (before, after), "reflect") if before or after else mono

    def levels(self, samples: Array) -> Array:
        """float32 (bands, frames) in dB, from what `read` gave."""
        power = np.empty(
            (len(self.weights), (len(samples) - self.size) // self.hop + 1), np.float32
        )
        first = 0
        for block in power_blocks(samples, self.size, self.hop):
            frames = slice(first, first + len(block))
            for bands, bins, weights in self._strips:
                np.matmul(weights, block[:, bins].T, out=power[bands, frames])
            first = frames.stop
        return decibels(power, SILENCE)

    @cached_property
    def _strips(self) -> list[tuple[slice, slice, Array]]:
        """The weights of a few bands at a time, without the bins in which all of them are zero."""
        strips = []
        for first in range(0, len(self.weights), _STRIP_BANDS):
            bands = slice(first, first + _STRIP_BANDS)
            used = np.flatnonzero(self.weights[bands].any(axis=0))
            bins = slice(used[0], used[-1] + 1)
            strips.append((bands, bins, self.weights[bands, bins].copy()))
        return strips


@cache
def grid_for(rate_hz: int, speed: float = 1) -> Grid:
    """At `speed` 8, frames are 8 times as long and bands 8 times as narrow."""
    played_hz = round(rate_hz * speed)
    size, count = window_size(_WINDOW_S, played_hz), max(round(float(to_band(played_hz / 2))), 1)
    edges_hz = np.append(to_hz(np.arange(count)).round() / speed, rate_hz / 2)
    bins = to_band(np.fft.rfftfreq(size, 1 / played_hz))
    weights = np.maximum(1 - np.abs(bins - np.arange(count)[:, None] - 0.5), 0)
    weights /= weights.sum(axis=1, keepdims=True)
    hop = max(round(_FRAME_S * played_hz), 1)
    return Grid(rate_hz, size, hop, edges_hz, weights.astype(np.float32))
