"""The band of an example: as it was drawn, or else where its sound stands out."""

import numpy as np

from tagstudio.search.examples import Example
from tagstudio.search.picture import BANDS, Scale, Spectrogram

_FAINTEST = 1e-11
"""The mean square of a box that holds no sound: under the rounding of 16-bit samples"""


def band_of(example: Example) -> tuple[float, float]:
    """In hertz. Raises `ExampleError` if there is no sound in it."""
    box, top_hz = example.segment, example.reader.info.rate_hz / 2
    low_hz, high_hz = max(box.low_hz or 0.0, 0.0), min(box.high_hz or top_hz, top_hz)
    if high_hz <= low_hz:
        raise example.error("has no height. Draw a box around the sound")
    scale = Scale(min(box.seconds / 4, 256 / (high_hz - low_hz)), low_hz, high_hz, 256)
    spectrogram = Spectrogram(scale, example.reader, box.channel)
    first, last = (int(s / spectrogram.hop_s) for s in example.span_s)
    power, noise = spectrogram.with_noise(first, max(last, first + 1))
    edges = scale.hz(np.arange(BANDS + 1.0))
    if power.mean(axis=0) @ np.diff(edges) < _FAINTEST:
        raise example.error("holds no sound")
    if box.high_hz:
        return low_hz, high_hz
    excess = np.log1p(power / noise).mean(axis=0)
    excess = np.maximum(excess - np.median(excess), 0) ** 2 + 1e-9
    shares = np.concatenate([[0], np.cumsum(excess) / excess.sum()])
    low_hz, high_hz = np.interp([0.05, 0.95], shares, edges)
    return low_hz, high_hz
