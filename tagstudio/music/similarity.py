"""How alike any two moments of a piece sound."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagstudio.music.frames import NOTES, ONSET_STEP_S, Frames
from tagstudio.music.frames import STEP_S as FRAME_STEP_S
from tagstudio.music.pitch import note_strengths
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels

STEP_S = 0.5
ASPECTS = ("timbre and harmony", "timbre", "harmony")

_RANGE_DB = 70
_HARMONY_WEIGHT = 0.85
_PASSING_STEPS = 3
"""Whatever changes within this many steps is taken for the music's own motion."""
_SHRINKAGE = 0.5
_CONTEXT_STEPS = 17
_PICTURE_CELLS = 600


@dataclass(frozen=True)
class Sound:
    """Row `i` of each array describes the `STEP_S` from `i` times that."""

    timbre: tuple[Array, ...]
    """Mel bands in bels, the mean and the power of onsets, and the pitched sound by octave"""
    notes: Array
    level_db: Array

    @classmethod
    def of(cls, frames: Frames) -> Self:
        each, onsets_each = round(STEP_S / FRAME_STEP_S), round(STEP_S / ONSET_STEP_S)
        steps = max(len(frames.onsets) // onsets_each, 1)

        def pooled(rows: Array, size: int) -> Array:
            """Under overlapping windows, or a steady pulse would beat against the steps."""
            rows = np.pad(rows, ((size // 2, 2 * size), (0, 0)), "edge")[: (steps + 1) * size]
            rising = (np.arange(size, dtype=np.float32) + 0.5) / size**2
            halves = rows.reshape(steps + 1, size, -1)
            return np.asarray(rising @ halves[:-1] + rising[::-1] @ halves[1:])

        bands_db = decibels(pooled(10 ** (frames.timbre_db / 10), each))
        level_db = bands_db.max(axis=1)
        notes = pooled(note_strengths(frames), each)
        octaves = notes.reshape(steps, NOTES // 12, 12).mean(axis=2)
        timbre = (
            np.maximum(bands_db, np.quantile(level_db, 0.9) - _RANGE_DB) / 10,
            np.log(pooled(frames.onsets, onsets_each) + 0.02),
            np.log(pooled(np.square(frames.onsets), onsets_each) + 0.001) / 2,
            np.log(octaves + 0.3 * notes.mean() + 1e-9),
        )
        return cls(timbre, unit(notes), level_db)

    def __len__(self) -> int:
        return len(self.notes)

    def __getitem__(self, steps: slice) -> Self:
        timbre = tuple(block[steps] for block in self.timbre)
        return type(self)(timbre, self.notes[steps], self.level_db[steps])

    @property
    def bands_db(self) -> Array:
        return 10 * self.timbre[0]

    @property
    def has_tune(self) -> bool:
        """Whether its notes change, as those of a drone or a metronome do not."""
        moves = self.notes - smoothed(self.notes, min(_CONTEXT_STEPS, len(self) - 1))
        return bool(np.linalg.norm(moves, axis=1).mean() > 0.15)

    def vectors(self) -> tuple[Array, Array]:
        """Timbre and harmony, each (steps, values), about their means.

        They are scaled so that the music's own motion has a length of about one in either.
        """
        blocks = [block / (np.diff(block, axis=0).std() + 0.05) for block in self.timbre]
        notes = self.notes / (np.diff(self.notes, axis=0).std() + 0.01)
        return _whitened(np.hstack(blocks)), _HARMONY_WEIGHT * _whitened(notes)


def self_similarity(frames: Frames, aspect: str = ASPECTS[0]) -> tuple[Array, float]:
    """float32 (cells, cells) from 0 to 1, and the seconds that it spans. Empty under 5 s."""
    if len(sound := Sound.of(frames)) < 10:
        return np.zeros((0, 0), np.float32), 0.0
    timbre, harmony = sound.vectors()
    vectors = {"timbre": timbre, "harmony": harmony}.get(aspect, np.hstack([timbre, harmony]))
    pooled = -(-len(vectors) // _PICTURE_CELLS)
    cells = unit(smoothed(unit(vectors), max(pooled, 2))[pooled // 2 :: pooled])
    return (cells @ cells.T).clip(0, 1), len(cells) * pooled * STEP_S


def motion(vectors: Array) -> Array:
    """How each step differs from its surroundings, at unit length. Only repeats share that."""
    return unit(vectors - smoothed(vectors, min(_CONTEXT_STEPS, len(vectors) - 1)))


def unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-6))


def smoothed(rows: Array, steps: int) -> Array:
    """The moving mean."""
    padded = np.pad(rows, ((steps // 2 + 1, (steps - 1) // 2), (0, 0)), "reflect")
    sums = padded.cumsum(axis=0, dtype=float)
    return np.asarray((sums[steps:] - sums[:-steps]) / steps, np.float32)


def _whitened(rows: Array) -> Array:
    """Shrinks the directions in which the music moves anyway, from beat to beat."""
    rows, size = rows - rows.mean(axis=0), rows.shape[1]
    means = smoothed(rows, _PASSING_STEPS)
    changes = means[_PASSING_STEPS:] - means[:-_PASSING_STEPS]
    spread = changes.std(axis=0)
    # The constants keep a steady tone's rounding errors from passing for music.
    spread += 0.3 * spread.mean() + 0.2
    covariance = np.cov(changes / spread, rowvar=False)
    usual = max(np.trace(covariance) / size, 0.1)
    variances, axes = np.linalg.eigh((1 - _SHRINKAGE) * covariance)
    scaling = axes / np.sqrt((variances + _SHRINKAGE * usual) * size) / spread[:, None]
    return np.asarray(rows @ scaling.astype(np.float32))
