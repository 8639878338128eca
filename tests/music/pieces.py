"""Synthetic pieces of a known form."""

import numpy as np

from tests.support import hiss

RATE_HZ, BEAT_S = 16_000, 0.48
_SOUNDS = {"A": (1, 0.5, 0.3), "B": (1, 0, 0.6, 0, 0.5, 0, 0.4), "C": (0.3, 1, 0.2, 0.8, 0.1)}
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12])


def piece(form, beats=24, *, one_sound=False, beat_s=BEAT_S):
    """Each letter has its own tune in C major, and unless `one_sound` its own instrument."""
    t, notes = np.arange(round(beat_s * RATE_HZ)) / RATE_HZ, []
    for letter in form:
        partials = _SOUNDS["A" if one_sound else letter]
        for step in np.random.default_rng(ord(letter)).choice(_SCALE, beats):
            phase = 2 * np.pi * 261.63 * 2 ** (step / 12) * t
            tone = sum(level * np.sin(n * phase) for n, level in enumerate(partials, 1))
            notes.append(0.15 * tone * np.exp(-5 * t))
    samples = np.concatenate(notes)
    return samples + hiss(len(samples) / RATE_HZ + 1, level=0.002)[: len(samples)]
