"""The spectrogram of one box and the noise around it, for measuring and describing."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.grid import SILENCE, one_channel
from tagstudio.calls.settings import LARGEST_WINDOW, SMALLEST_WINDOW
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import power_blocks, window_size

_WINDOW_S = 0.0116
_ULTRASOUND_WINDOW_S = 0.002
_ULTRASOUND_HZ = 20_000
_MOST_COLUMNS = 2048
_FRAMES_AT_ONCE = 512
_MOST_CELLS = 1 << 19
_SAMPLES_AT_ONCE = 1 << 18
_FLANK_FRAMES = 32
_FLANK_SAMPLES = 1 << 21
_LEAST_CELLS = 4
_MOST_BINS = 1024
_SPARE_BINS = 4
_QUIET_SHARE = 0.3

_window_size = cache(window_size)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Frames overlap by half. A column is one frame, or in a very long box the mean of several."""

    power: Array
    """float32 (columns, bins), at the frequencies of the box and around it"""
    strongest: Array
    """(bins,) the greatest power in any frame"""
    noise: Array
    """(bins,) the background's mean power, above zero"""
    hz: Array
    """(bins,)"""
    band: slice
    """The bins in the box: at least one"""
    column_s: float
    window_size: int

    @property
    def seconds(self) -> float:
        return len(self.power) * self.column_s


def band_of(segment: Segment, rate_hz: int) -> tuple[float, float]:
    """The part of its band that the recording holds."""
    high_hz = rate_hz / 2 if segment.high_hz is None else min(segment.high_hz, rate_hz / 2)
    return min(segment.low_hz or 0.0, high_hz), high_hz


def fitting_window_size(reader: Reader, segment: Segment) -> int:
    """The power of two that cuts the box into about as many frames as bins.

    That is also the window under which a sweep across the box is sharpest.
    """
    rate_hz = reader.info.rate_hz
    low_hz, high_hz = band_of(segment, rate_hz)
    height_hz = max(high_hz - low_hz, high_hz / 100, 0.1)
    seconds = min(segment.end_s, reader.info.seconds) - max(segment.start_s, 0)
    cells = max(seconds * height_hz, _LEAST_CELLS)
    bins = min(1.5 * math.sqrt(cells), _MOST_BINS)
    size = 2 ** round(math.log2(bins * rate_hz / height_hz))
    return int(min(max(size, SMALLEST_WINDOW), LARGEST_WINDOW))


def is_ultrasound(segment: Segment, rate_hz: int) -> bool:
    low_hz = segment.low_hz or 0.0
    high_hz = rate_hz / 2 if segment.high_hz is None else segment.high_hz
    return low_hz > _ULTRASOUND_HZ / 2 and (low_hz + high_hz) / 2 > _ULTRASOUND_HZ


def common_window_size(reader: Reader, segment: Segment) -> int:
    """One for all audible boxes and one for ultrasound, so that their descriptions compare."""
    rate_hz = reader.info.rate_hz
    seconds = _ULTRASOUND_WINDOW_S if is_ultrasound(segment, rate_hz) else _WINDOW_S
    return _window_size(seconds, rate_hz)


def cut_excerpt(
    reader: Reader, segment: Segment, margin: float = 0.0, size: int | None = None
) -> Excerpt:
    """The part of the box that is in the file, with `margin` times its length on each side.

    Without a `size` the window is the common one, and every frequency is kept.
    """
    rate_hz, total = reader.info.rate_hz, reader.info.frames
    is_common, size = size is None, size or common_window_size(reader, segment)
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    band = bins_in(hz, *band_of(segment, rate_hz))
    spare = len(hz) if is_common else round(margin * (band.stop - band.start)) + _SPARE_BINS
    kept = slice(max(band.start - spare, 0), band.stop + spare)
    hz, band = hz[kept], slice(band.start - kept.start, band.stop - kept.start)
    hop = size // 2
    start, stop = (min(max(s * rate_hz, 0), total) for s in (segment.start_s, segment.end_s))
    frames = max(round((stop - start) * (1 + 2 * margin) / hop), 1)
    columns_at_most = min(max(_MOST_CELLS // len(hz), 64), _MOST_COLUMNS)
    pooled = -(-frames // (_MOST_COLUMNS if is_common else columns_at_most))
    frames -= frames % pooled
    origin = round((start + stop - (frames + 1) * hop) / 2)

    def spectra(first: int, last: int) -> Array:
        samples = reader.read(origin + first * hop, (last - first + 1) * hop)
        mono = one_channel(reader, samples, segment.channel)
        return np.concatenate([block[:, kept].copy() for block in power_blocks(mono, size, hop)])

    # The flanks are read with the box, as a seek in a compressed file costs more than the rest.
    flank = min(_FLANK_FRAMES, _FLANK_SAMPLES // hop)
    lead = min(flank, max(origin // hop, 0))
    trail = min(flank, max((total - origin) // hop - frames - 1, 0))
    at_once = _FRAMES_AT_ONCE if is_common else min(_FRAMES_AT_ONCE, -(-_SAMPLES_AT_ONCE // hop))
    power = np.zeros((frames // pooled, len(hz)), np.float32)
    strongest, flanks = np.zeros(len(hz), np.float32), []
    for first in range(0, frames, at_once):
        last = min(first + at_once, frames)
        before, after = lead * (first == 0), trail * (last == frames)
        block = spectra(first - before, last + after)
        inside = block[before : len(block) - after]
        if before or after:
            flanks += [block[:before], block[len(block) - after :]]
        np.maximum(strongest, inside.max(axis=0), out=strongest)
        if pooled == 1:
            power[first:last] = inside
        else:
            columns, starts = np.unique(np.arange(first, last) // pooled, return_index=True)
            power[columns] += np.add.reduceat(inside, starts) / pooled
    around = np.concatenate(flanks) if lead + trail >= flank // 2 else power
    if len(reader.gaps) and (recorded := around.any(axis=1)).any() and not recorded.all():
        around = around[recorded]
    noise = background(around, is_averaged=around is power and pooled > 1)
    noise = np.maximum(noise, max(float(strongest.max()) * 1e-9, SILENCE))
    return Excerpt(power, strongest, noise, hz, band, pooled * hop / rate_hz, size)


def background(power: Array, *, is_averaged: bool) -> Array:
    """Each bin's mean power without calls, from a low quantile that other calls hardly move."""
    quiet = np.sort(power, axis=0)[int(_QUIET_SHARE * len(power))]
    quiet[1:-1] = (quiet[:-2] + quiet[1:-1] + quiet[2:]) / 3
    # The power of noise in one frame and bin is exponentially distributed.
    return quiet if is_averaged else quiet / -math.log1p(-_QUIET_SHARE)


def bins_in(hz: Array, low_hz: float, high_hz: float) -> slice:
    first, last = int(np.searchsorted(hz, low_hz)), int(np.searchsorted(hz, high_hz, "right"))
    if first >= last:
        first = int(np.abs(hz - (low_hz + high_hz) / 2).argmin())
    return slice(first, max(last, first + 1))
