"""Synthetic cadences and clicks, whose key, tuning and tempo are known."""

import numpy as np

from tagstudio.audio.reader import ArrayReader
from tagstudio.music.frames import read_frames
from tagstudio.music.keys import KEYS
from tests.support import hiss

RATE_HZ = 16000


def cadence(key, tempo_bpm=100, seconds=12, a4_hz=440, partials=(1, 0.5, 0.3, 0.2), bass=True):
    """Tonic, subdominant, dominant and tonic, each struck for two beats."""
    minor, tonic = divmod(KEYS.index(key), 12)
    third = 4 - minor
    chords = ((0, third, 7), (5, 5 + third, 12), (7, 11, 14), (0, third, 7))
    t = np.arange(round(60 / tempo_bpm * RATE_HZ), dtype=np.float32) / RATE_HZ
    envelope, beats = np.exp(-4 * t) * np.minimum(200 * np.minimum(t, t[::-1]), 1), []
    for chord in chords:
        notes = 48 + tonic + np.array([*chord, *[chord[0] - 12] * bass])
        pitches_hz = a4_hz * 2 ** ((notes - 69) / 12)
        tones = (
            level * np.sin(2 * np.pi * n * hz * t)
            for hz in pitches_hz
            for n, level in enumerate(partials, 1)
        )
        beats += [0.08 * envelope * sum(tones)] * 2
    return np.resize(np.concatenate(beats), seconds * RATE_HZ)


def clicks(tempo_bpm, seconds=20):
    since_s = np.arange(seconds * RATE_HZ) / RATE_HZ % (60 / tempo_bpm)
    return hiss(seconds, level=0.2) * np.exp(-80 * since_s)


def frames(samples):
    return read_frames(ArrayReader(samples, RATE_HZ))
