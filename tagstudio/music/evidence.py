"""Signs that a recording is music, and not speech, noise or a single tone."""

import numpy as np

from tagstudio.music.frames import BINS_PER_NOTE, STEP_S, Frames
from tagstudio.music.pitch import chroma
from tagstudio.parts import Array

_MOST_STEPS = round(600 / STEP_S)
_HELD_STEPS = 3
"""Steps this far apart share no samples."""


def steadiness(frames: Frames) -> float:
    """How alike the peaks are 0.3 s apart: near one for held notes, and zero for noise."""
    every = len(frames.peaks) // _MOST_STEPS + 1
    pair = (frames.peaks[:-_HELD_STEPS:every], frames.peaks[_HELD_STEPS::every])
    before, after = (_sharpened(peaks[:, 12 * BINS_PER_NOTE :]) for peaks in pair)
    return float((before * after).sum() / (np.linalg.norm(before) * np.linalg.norm(after) + 1e-12))


def intonation(frames: Frames) -> float:
    """How closely the peaks keep to one grid of semitones, discounted below 20 s."""
    heights = frames.peaks[:, 24 * BINS_PER_NOTE :].sum(axis=0, dtype=float)
    turns = np.exp(2j * np.pi * np.arange(len(heights)) / BINS_PER_NOTE)
    return float(abs(heights @ turns) / (heights.sum() + 1e-9) * min(frames.seconds / 20, 1) ** 0.5)


def choppiness_db(frames: Frames) -> float:
    """The mean change of level in 0.1 s, which syllables and pauses make large."""
    return float(np.abs(np.diff(frames.timbre_db.mean(axis=1))).mean())


def is_one_note(frames: Frames) -> bool:
    second, first = np.sort(chroma(frames).mean(axis=0))[-2:]
    return bool(second < 0.05 * first)


def _sharpened(peaks: Array) -> Array:
    """Each bin's height above those two thirds of a semitone away."""
    heights = peaks.astype(np.float32)
    return np.asarray(heights[:, 2:-2] - (heights[:, :-4] + heights[:, 4:]) / 2)
