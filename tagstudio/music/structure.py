"""Find the sections of a piece, and give repeats the same letter.

Boundaries divide the self-similarity matrix into the most uniform blocks, at a fixed price for
each block. The similarity is that of timbre and harmony, and of the lags at which the music
repeats (Serrà and others, 2014).
"""

from itertools import pairwise

import numpy as np

from tagstudio.music.frames import Frames
from tagstudio.music.sections import Sections, between, letter
from tagstudio.music.similarity import STEP_S, Sound, motion, unit
from tagstudio.parts import Array

# Lengths are in steps.
_SHORTEST = 10
_AT_ONCE = 720
"""A longer piece is divided a stretch at a time, which bounds the matrices."""
_PHRASE, _LEAST_LAG, _LEAST_OVERLAP = 13, 16, 24
_OPENING, _OPENING_SLACK = 16, 4

_PRICE = 6.0
_REPETITION_WEIGHT, _OPENING_WEIGHT = 0.25, 0.4
_REPEATS_FROM = 0.25
"""The mean likeness of two phrases from which one counts as a repeat of the other"""
_SAME_LETTER = 0.4
"""The least likeness of two sections with one letter"""
_ALWAYS_SAME, _NEVER_SAME = 0.12, 1.5
"""Squared distances between two sections, in units of the variance within them"""
_FADED_DB = 35


def find_sections(frames: Frames, beats_s: Array) -> Sections:
    """They cover the piece. A boundary that has a beat close by is put on it."""
    sound = Sound.of(frames)
    if len(sound) < 2 * _SHORTEST:
        return between([0, frames.seconds], [letter(0)])
    # The silence before and after the music belongs to the first and the last section.
    heard = np.flatnonzero(sound.level_db >= np.quantile(sound.level_db, 0.75) - _FADED_DB)
    first = heard[0] if heard[-1] - heard[0] >= _SHORTEST else 0
    sound = sound[first : max(heard[-1] + 1, first + _SHORTEST)]
    edges = _edges(sound)
    groups = _groups(sound, edges)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    inner_s = [_on_beat((first + edge) * STEP_S, beats_s) for edge in edges[starts[1:]]]
    numbers = {group: n for n, group in enumerate(dict.fromkeys(groups.tolist()))}
    return between([0, *inner_s, frames.seconds], [letter(numbers[g]) for g in groups[starts]])


def _on_beat(at_s: float, beats_s: Array) -> float:
    near_s = beats_s[np.abs(beats_s - at_s) <= STEP_S]
    return float(near_s[np.abs(near_s - at_s).argmin()]) if len(near_s) else at_s


def _edges(sound: Sound) -> Array:
    """The steps at which sections begin, and the end."""
    edges, start = [0], 0
    while len(sound) - start > _AT_ONCE:
        found = start + _divide(_similarity(sound[start : start + _AT_ONCE]))[1:]
        # The last quarter is divided again, together with what follows it.
        edges += found[found <= start + _AT_ONCE * 3 // 4].tolist()
        start = max(edges[-1], start + _AT_ONCE // 2)
    return np.array([*edges, *(start + _divide(_similarity(sound[start:]))[1:])])


def _similarity(sound: Sound) -> Array:
    timbre, harmony = sound.vectors()
    vectors, lags = (
        unit(np.hstack([timbre, harmony])),
        _repetition(np.hstack([timbre, 2 * harmony])),
    )
    return np.asarray(vectors @ vectors.T + _REPETITION_WEIGHT * (lags @ lags.T))


def _repetition(vectors: Array) -> Array:
    """(steps, lags): whether the phrase around each step comes again, earlier or later."""
    moves, steps = motion(vectors), len(vectors)
    alike = np.pad(moves @ moves.T, _PHRASE // 2)
    phrases = sum(alike[n : n + steps, n : n + steps] for n in range(_PHRASE)) / _PHRASE
    repeats = np.clip(phrases / _REPEATS_FROM - 1, 0, 1)
    forwards = np.arange(_LEAST_LAG, steps - _LEAST_OVERLAP)
    others = np.arange(steps)[:, None] + np.concatenate([-forwards, forwards])
    inside = (others >= 0) & (others < steps)
    lags = np.take_along_axis(repeats, others.clip(0, steps - 1), axis=1) * inside
    # About each lag's own mean, so that a loop that never changes shows no change.
    lags = (lags - lags.sum(axis=0) / inside.sum(axis=0, dtype=np.float32)) * inside
    return np.asarray(lags / np.sqrt(np.square(lags).sum(axis=1, keepdims=True) + 1))


def _divide(similarity: Array) -> Array:
    """The edges of the best division, by dynamic programming."""
    sums = np.pad(similarity.cumsum(axis=0, dtype=float).cumsum(axis=1), ((1, 0), (1, 0)))
    places, corners = np.arange(len(sums)), np.diag(sums)
    lengths = places[:, None] - places
    gains = (corners[:, None] + corners - 2 * sums) / np.maximum(lengths, 1) - _PRICE
    gains[lengths < _SHORTEST] = -np.inf
    best, previous = np.where(places, -np.inf, 0), np.zeros_like(places)
    for end in places[_SHORTEST::_SHORTEST]:  # none of so many ends can follow another
        options = gains[end : end + _SHORTEST, :end] + best[:end]
        best[end : end + _SHORTEST] = options.max(axis=1)
        previous[end : end + _SHORTEST] = options.argmax(axis=1)
    edges = [places[-1]]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return np.array(edges[::-1])


def _groups(sound: Sound, edges: Array) -> Array:
    """A number for each section, which repeats share. Groups join by their mean likeness."""
    likeness = _likeness(sound, edges)
    groups, sizes = np.arange(len(likeness)), np.diff(edges).astype(float)
    np.fill_diagonal(likeness, -np.inf)
    while likeness.max() >= _SAME_LETTER:
        kept, gone = pair = list(np.unravel_index(likeness.argmax(), likeness.shape))
        likeness[kept] = likeness[:, kept] = np.average(likeness[pair], 0, sizes[pair])
        likeness[gone] = likeness[:, gone] = -np.inf
        groups[groups == gone], sizes[kept] = kept, sizes[pair].sum()
    return groups


def _likeness(sound: Sound, edges: Array) -> Array:
    """(sections, sections): how alike they sound. Opening with the same notes adds to it."""
    timbre, harmony = sound.vectors()
    vectors = np.hstack([timbre, harmony])
    parts = [vectors[start:end] for start, end in pairwise(edges)]
    directions = unit(np.array([unit(part).mean(axis=0) for part in parts]))
    likeness = directions @ directions.T
    # Directions are relative to the piece, however little or much it changes as a whole.
    means = np.array([part.mean(axis=0) for part in parts])
    variances = np.array([part.var(axis=0).sum() for part in parts]) + 0.05
    squares = np.square(means).sum(axis=1)
    apart = (
        2 * (squares[:, None] + squares - 2 * means @ means.T) / (variances[:, None] + variances)
    )
    likeness = np.where(apart > _NEVER_SAME, np.minimum(likeness, 0), likeness)
    return np.where(
        apart < _ALWAYS_SAME, 1, likeness + _OPENING_WEIGHT * _same_opening(harmony, edges)
    )


def _same_opening(harmony: Array, edges: Array) -> Array:
    moves = motion(harmony)

    def openings(shift: int) -> Array:
        steps = edges[:-1, None] + np.arange(_OPENING) + shift
        return moves.take(steps, axis=0, mode="clip").reshape(len(steps), -1)

    shifts, own = range(-_OPENING_SLACK, _OPENING_SLACK + 1), openings(0)
    best = np.max([own @ openings(shift).T for shift in shifts], axis=0) / _OPENING
    # A neighbour that opens alike is as likely to lie on the same accompaniment.
    upper = np.triu(best.clip(0), 2)
    return np.asarray(upper + upper.T)
