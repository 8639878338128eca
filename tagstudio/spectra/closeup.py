"""A small spectrogram of one box and its surroundings, at the resolution that suits the box."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import Reader
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import decibels, power_blocks

_SHAPE = (96, 160)
_TIME_MARGIN, _BAND_MARGIN = 0.4, 0.25
_PASSAGE_MARGIN = 0.05
_PASSAGE_TOP_HZ = 14_000
_PASSAGE_BOTTOM_HZ, _KNEE_SHARE = 20, 0.05
"""The axis of a passage is linear below this share of its top, and logarithmic above."""
_WHOLE_BAND_HZ = (150, 12_000)
_BACKGROUND_ROWS, _NOISE_DB, _SILENT_DB, _HEADROOM_DB = 15, 3, 80, 4
_MOST_SAMPLES = 1 << 23
_LEAST_CONTRAST_DB, _MOST_CONTRAST_DB = 15, 60


@dataclass(frozen=True, eq=False)
class Closeup:
    levels: Array
    """uint8 (rows, columns). Row 0 is the highest frequency."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the picture"""
    seconds: float
    band_hz: tuple[float, float]
    """Of the whole picture, as is `seconds`"""


def draw_closeup(reader: Reader, segment: Segment, shape: tuple[int, int] = _SHAPE) -> Closeup:
    """A segment without a band gets a logarithmic frequency axis, and an even background."""
    height, columns = shape
    rate_hz, banded = reader.info.rate_hz, segment.high_hz is not None
    box_s = min(max(segment.seconds, 16 / rate_hz), _MOST_SAMPLES / rate_hz)
    margin = _TIME_MARGIN if banded else _PASSAGE_MARGIN
    hz, (top, bottom) = _frequencies(segment, rate_hz, height)
    # Under this window a sweep across the box is sharpest.
    window_s = (1.8 if banded else 2.5) * math.sqrt(box_s / (hz[0] - hz[-1]))
    size = 2 * max(round(window_s * rate_hz / 2), 8)
    size = size if size < 64 else 1 << round(math.log2(size))
    step = max(round(box_s * (1 + 2 * margin) * rate_hz / columns), 1)
    pooled = math.ceil(2 * step / size)
    hop = max(round(step / pooled), 1)
    shown = columns * pooled * hop
    first = round((segment.start_s + box_s / 2) * rate_hz - shown / 2)
    samples = reader.read(first - (size - hop) // 2, shown + size - hop)
    on_one = segment.channel is not None and segment.channel < len(samples)
    mono = samples[segment.channel] if on_one else mix(samples)
    power = np.concatenate(
        [_rows(block, hz * size / rate_hz) for block in power_blocks(mono, size, hop)]
    )
    level_db = decibels(power.reshape(columns, pooled, height).max(axis=1).T, 1e-20)
    if not banded:
        level_db = _above_background(level_db)
    left = max(0.5 - box_s * rate_hz / shown / 2, 0)
    rows = slice(int(top * height), int(bottom * height) + 1)
    inside = level_db[rows, int(left * columns) : int((1 - left) * columns) + 1]
    # In a passage, one click must not set the contrast.
    peak_db = inside.max() if banded else np.quantile(inside, 0.995) + _HEADROOM_DB
    floor_db = max(np.quantile(level_db, 0.3), peak_db - _MOST_CONTRAST_DB)
    shades = (level_db - floor_db) / max(peak_db - floor_db, _LEAST_CONTRAST_DB)
    levels, band_hz = np.rint(255 * shades.clip(0, 1)).astype(np.uint8), (hz[-1], hz[0])
    return Closeup(levels, (left, top, 1 - left, bottom), shown / rate_hz, band_hz)


def without_nominal_band(segment: Segment, rate_hz: int) -> Segment:
    """Drop a band that is just all that a detector listens to, as in BirdNET's Raven tables."""
    low_hz, high_hz = _WHOLE_BAND_HZ
    whole = (segment.low_hz or 0) <= low_hz and (segment.high_hz or 0) >= high_hz
    nominal = whole and segment.seconds >= 1 and rate_hz <= 96_000
    return replace(segment, low_hz=None, high_hz=None) if nominal else segment


def _above_background(level_db: Array) -> Array:
    """(rows, columns), without the slope of the noise, whose rumble would outshine a faint call.

    The background is a median over neighbouring rows too, so that a steady tone stays.
    """
    quiet_db = np.pad(np.quantile(level_db, 0.3, axis=1), _BACKGROUND_ROWS // 2, mode="edge")
    around = np.lib.stride_tricks.sliding_window_view(quiet_db, _BACKGROUND_ROWS)
    # Rows that are all but silent, as above a codec's limit, are not lifted.
    background_db = np.maximum(np.median(around, axis=1), level_db.max() - _SILENT_DB)
    above: Array = np.maximum(level_db - background_db[:, None], _NOISE_DB)
    return above


def _frequencies(segment: Segment, rate_hz: int, height: int) -> tuple[Array, tuple[float, float]]:
    """Each row's frequency from the top, and where the box's upper and lower edges lie."""
    if segment.high_hz is None:
        top_hz = rate_hz / 2 if rate_hz > 96_000 else min(rate_hz / 2, _PASSAGE_TOP_HZ)
        # Plain octaves would crowd a bird's song into the top rows.
        knee_hz, bottom_hz = _KNEE_SHARE * top_hz, min(_PASSAGE_BOTTOM_HZ, top_hz / 500)
        return np.geomspace(top_hz + knee_hz, bottom_hz + knee_hz, height) - knee_hz, (0, 1)
    high_hz = min(max(segment.high_hz, 1), rate_hz / 2)
    low_hz = min(segment.low_hz or 0, 0.98 * high_hz)
    more_hz = _BAND_MARGIN * (high_hz - low_hz)
    top_hz, bottom_hz = min(high_hz + more_hz, rate_hz / 2), max(low_hz - more_hz, 0)
    edges = (top_hz - high_hz) / (top_hz - bottom_hz), (top_hz - low_hz) / (top_hz - bottom_hz)
    return np.linspace(top_hz, bottom_hz, height), edges


def _rows(power: Array, bins: Array) -> Array:
    """(frames, rows) at fractional bins, which fall. A row that spans many takes their greatest."""
    below = np.minimum(bins.astype(int), power.shape[1] - 2)
    share = (bins - below).astype(np.float32)
    between = power[:, below] ** (1 - share) * power[:, below + 1] ** share
    spanned = np.maximum.reduceat(power[:, : below[0] + 1], below[::-1], axis=1)[:, ::-1]
    return np.where(np.diff(below, prepend=below[0]) < -1, spanned, between)
