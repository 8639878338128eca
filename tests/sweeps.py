"""Synthetic recordings with known sweeps, for tests of searches by example."""

import numpy as np
from scipy.signal import chirp

from tagstudio.segments import Segment
from tests.support import hiss, write_wav

UP, DOWN = (2000, 4000), (4000, 2000)
SECONDS = 0.1


def write_sweeps(path, ups, downs=(), seconds=8, rate_hz=16000, seed=0):
    """Rising sweeps that start at the times `ups`, and falling ones at `downs`, in noise."""
    samples, size = hiss(seconds, rate_hz, 0.005, seed), round(SECONDS * rate_hz)
    for starts_s, (from_hz, to_hz) in ((ups, UP), (downs, DOWN)):
        sweep = chirp(np.arange(size) / rate_hz, from_hz, SECONDS, to_hz) * np.hanning(size) ** 0.25
        for start_s in starts_s:
            samples[round(start_s * rate_hz) :][:size] += 0.15 * sweep
    return write_wav(path, samples, rate_hz)


def sweep_box(start_s, label="up"):
    return Segment(start_s, start_s + SECONDS, *UP, label)


def write_examples(path, rows):
    """A table of (file, start, label)."""
    lines = (f"{file},{at},{at + SECONDS},2000,4000,{label}\n" for file, at, label in rows)
    path.write_text("file,start,end,low_hz,high_hz,label\n" + "".join(lines))
    return path
