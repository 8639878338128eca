"""The key of a recording, from its notes in each register, its triads and its bass line."""

from typing import NamedTuple

import numpy as np

from tagstudio.music.frames import NOTES, STEP_S, Frames
from tagstudio.music.keys import KEYS
from tagstudio.music.pitch import note_strengths
from tagstudio.music.scorer import scorers
from tagstudio.parts import Array

_REGISTERS = ((0, 24), (24, 36), (36, 48), (48, 60), (60, 84))
_HELD_REGISTERS = ((0, 24), (24, 48), (48, 84))
_ENVELOPE_NOTES, _COMPRESSION = 8, 0.7
_BASS_NOTES = 36
_CHORD_STEPS = 5
_TRIADS = np.array(
    [
        np.roll(np.bincount([0, third, 7], minlength=12), root) / np.sqrt(3)
        for third in (4, 3)
        for root in range(12)
    ],
    np.float32,
)
_FROM_TONIC = (np.arange(12)[:, None] + np.arange(12)) % 12
_PART_STEPS = round(600 / STEP_S)
_END_STEPS = round(15 / STEP_S)
_END_SHARE = 1 / 6


class Keys(NamedTuple):
    best: str
    probability: float
    second: str


def estimate_key(frames: Frames) -> Keys:
    """As it sounds at the tuning nearest to A = 440 Hz."""
    probabilities = scorers()["key"].probabilities(key_features(frames))
    best, second = np.argsort(-probabilities)[:2]
    return Keys(KEYS[best], float(probabilities[best]), KEYS[second])


def key_features(frames: Frames) -> Array:
    """(24, features): for each of `KEYS`, the profiles from its tonic up, in its mode's half."""
    notes = _whitened(note_strengths(frames))
    parts = np.array_split(notes, len(notes) // _PART_STEPS + 1)
    profiles = np.mean([_profiles(part) for part in parts], axis=0)
    if len(notes) > 4 * _END_STEPS:  # a whole piece modulates, but begins and ends at home
        ends = _profiles(notes[:_END_STEPS]) + _profiles(notes[-_END_STEPS:])
        profiles = (1 - 2 * _END_SHARE) * profiles + _END_SHARE * ends
    shares = 12 * profiles / (profiles.sum(axis=1, keepdims=True) + 1e-9)
    by_tonic = (np.sqrt(shares) - 1)[:, _FROM_TONIC].transpose(1, 0, 2).reshape(12, -1)
    return np.kron(np.eye(2), np.column_stack([by_tonic, np.ones(12)]))


def _whitened(notes: Array) -> Array:
    """In place, so that no register, note or moment counts for more just by being loud."""
    apart = np.arange(NOTES)[:, None] - np.arange(NOTES)
    nearness = np.exp(-0.5 * np.square(apart / _ENVELOPE_NOTES))
    envelope = np.sqrt(nearness @ np.square(notes).mean(axis=0) / nearness.sum(axis=1))
    notes /= np.sqrt(envelope + 0.01 * notes.mean() + 1e-9)
    notes **= _COMPRESSION
    notes /= np.linalg.norm(notes, axis=1, keepdims=True) + 1e-4
    return notes


def _profiles(notes: Array) -> Array:
    """(profiles, 12), never negative, from (steps, notes) of unit length."""
    amplitudes = np.square(notes)
    held = np.minimum(amplitudes[2:], amplitudes[:-2])
    chords = np.add.reduceat(amplitudes, range(0, len(notes), _CHORD_STEPS))
    classes = _fold(np.sqrt(chords[:, 12:72]))
    classes -= classes.mean(axis=1, keepdims=True)
    classes /= np.linalg.norm(classes, axis=1, keepdims=True) + 1e-6
    triads = np.exp(12 * classes @ _TRIADS.T)
    triads /= triads.sum(axis=1, keepdims=True)
    bass = np.square(_fold(chords[:, :_BASS_NOTES] * np.linspace(1, 0, _BASS_NOTES)))
    bass /= bass.sum(axis=1, keepdims=True) + 1e-5
    over_time = [
        *(_fold(amplitudes[:, low:high]) for low, high in _REGISTERS),
        *(_fold(held[:, low:high]) for low, high in _HELD_REGISTERS),
        *(triads[:, :12], triads[:, 12:], bass, _fold(notes[:, 12:72])),
    ]
    return np.array([values.mean(axis=0) for values in over_time])


def _fold(notes: Array) -> Array:
    return np.asarray(notes.reshape(len(notes), -1, 12).sum(axis=1))
