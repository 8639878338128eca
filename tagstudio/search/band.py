"""What the examples' sound says of their band, and the scale that they set."""

import math
from collections.abc import Sequence

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.arrays import blur, running_sum
from tagstudio.search.examples import SoundExample
from tagstudio.search.picture import BANDS, LONGEST_WINDOW_S, Pictures, Resolution

_FAINTEST = 1e-12
"""The mean square of a box that holds no sound: well under the rounding of 16-bit samples"""
_LEAST_PASSAGE_S = 3.0
_PASSAGE_TOP_HZ = 7600.0
"""A passage without a band ends here, so that it compares with audio of 16 kHz and up."""
_ROOM = 1.5
"""The picture reaches this factor beyond the examples' bands."""


def _listen(example: SoundExample) -> tuple[float, float, bool]:
    """Its band in hertz, and whether it is a passage. Raises `ExampleError` if it is silent."""
    box, info = example.segment, example.reader.info
    low_hz, high_hz = max(box.low_hz or 0.0, 0.0), min(box.high_hz or math.inf, info.rate_hz / 2)
    if high_hz <= low_hz:
        raise example.error("has no height. Draw a box around the sound")
    scale = Resolution(box.seconds, min(box.seconds / 4, 384 / (high_hz - low_hz)), low_hz, high_hz)
    pictures = Pictures(scale, example.reader, box.channel)
    start, end = (seconds / pictures.hop_s for seconds in example.span_s)
    flank = math.ceil((end - start) * (2 if box.seconds < _LEAST_PASSAGE_S else 0.5))
    picture = pictures.picture(int(start) - flank, math.ceil(end) + flank)
    cuts = [int(start) - picture.first, math.ceil(end) - picture.first]
    edges = scale.hz(np.arange(BANDS + 1.0))
    if picture.power[cuts[0] : cuts[1]].mean(axis=0) @ np.diff(edges) < _FAINTEST:
        raise example.error("holds no sound")
    before, inside, after = np.split(picture.levels**2, cuts)
    spectrum = inside.mean(axis=0)
    around = (before.sum(axis=0) + after.sum(axis=0)) / max(len(before) + len(after), 1)
    excess = np.maximum(spectrum - 0.7 * around, 0) @ blur(BANDS, 0.7)
    excess = np.maximum(excess - 0.15 * excess.max(), 0) + 1e-9
    stands_out = len(before) + len(after) > flank / 2 and spectrum @ excess > 4 * around @ excess
    is_passage = box.seconds >= _LEAST_PASSAGE_S and low_hz < high_hz / 10 and not stands_out
    if box.high_hz:
        return low_hz, high_hz, is_passage
    if is_passage:
        return low_hz, min(high_hz, max(_PASSAGE_TOP_HZ, 2 * low_hz)), is_passage
    low_hz, high_hz = np.interp([0.04, 0.96], running_sum(excess) / excess.sum(), edges)
    return low_hz, high_hz, is_passage


def scale_of(examples: Sequence[SoundExample]) -> tuple[Resolution, Array]:
    """The scale, and the (examples, 2) bands in hertz: as drawn, or where the sound stands out."""
    heard = np.array([_listen(example) for example in examples])
    bands, is_passage = heard[:, :2], bool(heard[:, 2].mean() >= 0.5)
    seconds = float(np.median([np.diff(example.span_s) for example in examples]))
    room = 1 if is_passage else _ROOM
    top_hz = max(example.reader.info.rate_hz for example in examples) / 2
    low_hz, high_hz = float(bands.min() / room), float(min(bands.max() * room, top_hz))
    # A sweep across the box is sharpest under a window of about this length.
    window_s = min(3.2 * math.sqrt(seconds / (high_hz - low_hz)), seconds / 4, LONGEST_WINDOW_S)
    return Resolution(seconds, window_s, low_hz, high_hz, is_passage), bands
