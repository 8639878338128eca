"""Notes and pitch classes over time, at the recording's own tuning."""

import numpy as np

from tagstudio.music.frames import BINS_PER_NOTE, NOTES, Frames
from tagstudio.parts import Array

_STEPS_AT_ONCE = 4096


def note_strengths(frames: Frames) -> Array:
    """float32 (steps, NOTES): the square root of each note's amplitude, from C1 upwards."""
    bins = (np.arange(NOTES * BINS_PER_NOTE) - BINS_PER_NOTE // 2) / BINS_PER_NOTE
    apart = bins[:, None] - np.arange(NOTES) - frames.tuning_cents / 100
    weights = np.square(np.cos(np.pi * apart.clip(-0.5, 0.5))).astype(np.float32)
    blocks = np.split(frames.peaks, range(_STEPS_AT_ONCE, len(frames.peaks), _STEPS_AT_ONCE))
    return np.concatenate([np.sqrt(np.square(b, dtype=np.float32) @ weights) for b in blocks])


def chroma(frames: Frames) -> Array:
    """float32 (steps, 12), from C upwards. Each step has a peak of one, or is zero in silence."""
    classes = np.square(note_strengths(frames)[:, 12:]).reshape(len(frames.peaks), -1, 12).sum(1)
    return classes / np.maximum(classes.max(axis=1, keepdims=True), 1e-5)
