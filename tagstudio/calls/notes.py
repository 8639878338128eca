"""Cut a call at pauses that are too short for the frames of the spectrogram."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.detector import Call
from tagstudio.calls.excerpt import band_of, bins_in
from tagstudio.calls.grid import SILENCE, one_channel
from tagstudio.calls.outline import Mask
from tagstudio.calls.regions import bounds
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import decibels, power_blocks, window_size

_WINDOW_S = 0.005
"""At speed 1"""
_HOPS_IN_WINDOW = 4
_FRAMES_AT_ONCE = 4096
_DIP_DB, _LEAST_DIP_DB = 18.0, 10.0
_DIP_SHARE = 0.6
"""Of the envelope's range, for a faint call whose pauses the noise fills"""
_EDGE_DB = 20.0
_TAIL_DB = 25.0
"""A bump this much fainter than its neighbour is part of the pause."""
_LEAKAGE = 0.2
"""The share of a window by which a note seems to reach into the pause beside it"""


def split_notes(reader: Reader, call: Call, gap_s: float, speed: float) -> list[Call]:
    """The notes between the pauses longer than `gap_s`, from the envelope in the call's band."""
    box, rate_hz = call.segment, reader.info.rate_hz
    size = window_size(_WINDOW_S * speed, rate_hz)
    hop = size // _HOPS_IN_WINDOW
    frame_s, leakage_s = hop / rate_hz, _LEAKAGE * size / rate_hz
    spans_s: list[list[float]] = []
    for first, last in _bumps(_envelope_db(reader, box, size, hop)):
        start_s = box.start_s + first * frame_s + leakage_s
        end_s = min(box.start_s + last * frame_s - leakage_s, box.end_s)
        if spans_s and start_s - spans_s[-1][1] <= gap_s:
            spans_s[-1][1] = end_s
        else:
            spans_s.append([start_s, end_s])
    return [note for a_s, b_s in spans_s if a_s < b_s and (note := _between(call, a_s, b_s))]


def _bumps(level_db: Array) -> Iterator[tuple[int, int]]:
    """The first and last frame, exclusive, of each sound between two dips of an envelope."""
    from scipy.signal import find_peaks  # slow to import

    dip_db = np.clip(_DIP_SHARE * np.ptp(level_db), _LEAST_DIP_DB, _DIP_DB)
    dips = find_peaks(-level_db, prominence=dip_db)[0].tolist()
    peaks_db = np.maximum.reduceat(level_db, [0, *dips])
    for index, (first, last) in enumerate(pairwise([0, *dips, len(level_db) - 1])):
        bump_db, peak_db = level_db[first : last + 1], peaks_db[index]
        if peak_db < peaks_db[max(index - 1, 0) : index + 2].max() - _TAIL_DB:
            continue
        # An echo may keep a pause shallow. Then the edge lies halfway down.
        depths_db = np.clip((peak_db - bump_db[[0, -1]]) / 2, _LEAST_DIP_DB / 2, _EDGE_DB)
        after_start, before_end = (np.flatnonzero(bump_db >= peak_db - db) for db in depths_db)
        yield first + int(after_start[0]), first + int(before_end[-1]) + 1


def _envelope_db(reader: Reader, box: Segment, size: int, hop: int) -> Array:
    """(frames,) the power in the box's band. Frame `i` stands for the `i`th hop of the box."""
    rate_hz = reader.info.rate_hz
    bins = bins_in(np.fft.rfftfreq(size, 1 / rate_hz), *band_of(box, rate_hz))
    origin = round(box.start_s * rate_hz) - (size - hop) // 2
    frames, powers = max(round(box.seconds * rate_hz / hop), 1), []
    for first in range(0, frames, _FRAMES_AT_ONCE):
        count = (min(_FRAMES_AT_ONCE, frames - first) - 1) * hop + size
        mono = one_channel(reader, reader.read(origin + first * hop, count), box.channel)
        powers += [block[:, bins].sum(axis=1) for block in power_blocks(mono, size, hop)]
    return decibels(np.concatenate(powers), SILENCE)


def _between(call: Call, start_s: float, end_s: float) -> Call | None:
    """The part of a call between two times, in the bands that it fills there."""
    assert call.mask
    box, times_s, edges_hz = call.segment, call.mask.times_s, call.mask.edges_hz
    first, last = times_s.searchsorted(start_s, "right") - 1, times_s.searchsorted(end_s)
    pixels = call.mask.pixels[:, first:last]
    # The frames at each end are smeared with the neighbouring notes.
    inner = pixels[:, 2:-2] if pixels[:, 2:-2].any() else pixels
    if not inner.any():
        return None
    bands = bounds(inner)[0]
    low_hz = float(edges_hz[bands.start - 1]) if bands.start else box.low_hz
    high_hz = float(edges_hz[bands.stop + 1]) if bands.stop < len(pixels) else box.high_hz
    mask = Mask(
        pixels[bands],
        times_s[first : last + 1].clip(start_s, end_s),
        edges_hz[bands.start : bands.stop + 1],
    )
    segment = replace(box, start_s=start_s, end_s=end_s, low_hz=low_hz, high_hz=high_hz)
    return Call(segment, call.score, mask)
