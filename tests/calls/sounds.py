"""Synthetic calls with known boxes, over noise."""

import numpy as np

from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tests.support import hiss

RATE_HZ = 22050


def sweep(from_hz, to_hz, seconds, rate_hz=RATE_HZ, level=0.1):
    """Linear in frequency, at an even level but for the first and last twentieth."""
    t = np.arange(round(seconds * rate_hz)) / rate_hz
    phase = 2 * np.pi * (from_hz * t + (to_hz - from_hz) * t**2 / (2 * seconds))
    fade = np.minimum(np.minimum(t, t[::-1]) / (0.05 * seconds), 1)
    return (level * fade * np.sin(phase)).astype(np.float32)


def scene(seconds, calls, rate_hz=RATE_HZ, noise=0.005, seed=0):
    """`calls` holds pairs of a start in seconds and samples."""
    track = hiss(seconds, rate_hz, noise, seed)
    for start_s, call in calls:
        start = round(start_s * rate_hz)
        track[start : start + len(call)] += call
    return track


def boxes_in(track, rate_hz=RATE_HZ, detector=None, span_s=None, **settings):
    reader = ArrayReader(track, rate_hz)
    calls = (detector or default_detector()).find_calls(
        reader, FindSettings(**settings), span_s=span_s
    )
    return [call.segment for call in calls]
