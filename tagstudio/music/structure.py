"""Find the sections of a piece, and give repeats the same letter.

Boundaries divide the self-similarity matrix into the most uniform blocks, at a fixed price for
each block. The similarity is that of timbre and harmony, and of the lags at which the music
repeats (Serrà and others, 2014).
"""

from itertools import pairwise

import numpy as np

from tagstudio.music.frames import Frames
from tagstudio.music.sections import Sections, between, letter
from tagstudio.music.similarity import STEP_S, Sound, motion, smoothed, unit
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels

# Lengths are in steps.
_SHORTEST = 10
_AT_ONCE = 720
"""A longer piece is divided a stretch at a time, which bounds the matrices."""
_PHRASE, _LEAST_LAG, _LEAST_OVERLAP = 13, 16, 24
_LONGEST_LOOP = 34

_PRICE = 6.0
_REPETITION_WEIGHT, _EVEN_REPETITION_WEIGHT, _TUNE_WEIGHT = 0.25, 1.5, 0.4
_EVEN_BELOW = 0.07
"""The mean likeness of moments that lie 2 to 6 s apart"""
_REPEATS_FROM = 0.25
"""The mean likeness of two phrases from which one counts as a repeat of the other"""
_SAME_LETTER = 0.4
"""The least likeness of two sections with one letter"""
_ALWAYS_SAME, _NEVER_SAME = 0.12, 0.8
"""Squared distances between two sections, in units of the variance within them"""
_SAME_SPECTRUM_DB, _SAME_NOTES = 1.0, 0.97
_LOOP_MISMATCH = 0.5
"""The most that any phrase of a loop differs from its repeat, in units of the variance"""
_FADED_DB = 35


def find_sections(frames: Frames, beats_s: Array) -> Sections:
    """They cover the piece. A boundary that has a beat close by is put on it."""
    sound, whole = Sound.of(frames), between([0, frames.seconds], [letter(0)])
    if len(sound) < 2 * _SHORTEST:
        return whole
    # The silence before and after the music belongs to the first and the last section.
    heard = np.flatnonzero(sound.level_db >= np.quantile(sound.level_db, 0.75) - _FADED_DB)
    first = heard[0] if heard[-1] - heard[0] >= _SHORTEST else 0
    sound = sound[first : max(heard[-1] + 1, first + _SHORTEST)]
    if _is_loop(sound):
        return whole
    edges = _edges(sound)
    groups = _groups(sound, edges)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    inner_s = [_on_beat((first + edge) * STEP_S, beats_s) for edge in edges[starts[1:]]]
    numbers = {group: n for n, group in enumerate(dict.fromkeys(groups.tolist()))}
    return between([0, *inner_s, frames.seconds], [letter(numbers[g]) for g in groups[starts]])


def _on_beat(at_s: float, beats_s: Array) -> float:
    near_s = beats_s[np.abs(beats_s - at_s) <= STEP_S]
    return float(near_s[np.abs(near_s - at_s).argmin()]) if len(near_s) else at_s


def _is_loop(sound: Sound) -> bool:
    """Whether it is one short figure, played at least three times without any change."""
    blocks = (smoothed(block, 3) for block in (sound.notes, sound.bands_db))
    values = np.hstack([block / np.sqrt(2 * block.var(axis=0).sum() + 1e-9) for block in blocks])
    lags = range(_LEAST_LAG, min(_LONGEST_LOOP, len(sound) // 3) + 1)
    errors = (np.square(values[n:] - values[:-n]).sum(axis=1, keepdims=True) for n in lags)
    return any(smoothed(each, _PHRASE).max() < _LOOP_MISMATCH for each in errors)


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
    directions = unit(np.hstack([timbre, harmony]))
    phrases, inside = _phrases_by_lag(np.hstack([timbre, 2 * harmony]))
    by_tunes = sound.has_tune and _is_even(directions)
    weight = _EVEN_REPETITION_WEIGHT if by_tunes else _REPETITION_WEIGHT
    lags = np.clip(phrases / _REPEATS_FROM - 1, 0, 1)
    # About each lag's own mean, so that what repeats throughout shows no change.
    lags = (lags - lags.sum(axis=0) / inside.sum(axis=0, dtype=np.float32)) * inside
    lags /= np.sqrt(np.square(lags).sum(axis=1, keepdims=True) + 1)
    return np.asarray(directions @ directions.T + weight * (lags @ lags.T))


def _phrases_by_lag(vectors: Array) -> tuple[Array, Array]:
    """(steps, lags): how like each phrase is to earlier and later ones, and which exist."""
    moves, steps = motion(vectors), len(vectors)
    alike = np.pad(moves @ moves.T, _PHRASE // 2)
    phrases = sum(alike[n : n + steps, n : n + steps] for n in range(_PHRASE)) / _PHRASE
    forwards = np.arange(_LEAST_LAG, steps - _LEAST_OVERLAP)
    others = np.arange(steps)[:, None] + np.concatenate([-forwards, forwards])
    inside = (others >= 0) & (others < steps)
    return np.take_along_axis(phrases, others.clip(0, steps - 1), axis=1) * inside, inside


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
    """(sections, sections): how alike they sound. The same tune adds to it."""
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
    tunes = _same_tune(harmony, edges)
    # A neighbour with the same notes is as likely to lie on the same accompaniment.
    distant = np.triu(tunes.clip(0), 2)
    same = (apart < _ALWAYS_SAME) | _same_spectrum(sound, edges)
    likeness = np.where(same, 1, likeness + _TUNE_WEIGHT * (distant + distant.T))
    if sound.has_tune and _is_even(unit(vectors)):
        recurs = tunes.max(axis=1) >= _SAME_LETTER
        return np.where(recurs[:, None] | recurs, tunes, likeness)
    return likeness


def _same_spectrum(sound: Sound, edges: Array) -> Array:
    """(sections, sections): whether their mean spectra and notes are too close to tell apart.

    A machine's exact loop moves so little that the least drift would otherwise stand out.
    """
    power = np.add.reduceat(10 ** (sound.bands_db / 10), edges[:-1]) / np.diff(edges)[:, None]
    notes, bands_db = unit(np.add.reduceat(sound.notes, edges[:-1])), decibels(power)
    apart_db = np.array([np.abs(bands_db - each).mean(axis=1) for each in bands_db])
    return np.asarray((apart_db < _SAME_SPECTRUM_DB) & (notes @ notes.T > _SAME_NOTES))


def _same_tune(harmony: Array, edges: Array) -> Array:
    """(sections, sections): how well the middle phrase of either is found in the other."""
    moves = np.pad(motion(harmony), ((_PHRASE // 2, _PHRASE // 2), (0, 0)))
    middles, steps = (edges[:-1] + edges[1:]) // 2, len(harmony)
    matches = sum(moves[middles + n] @ moves[n : n + steps].T for n in range(_PHRASE)) / _PHRASE
    best = np.maximum.reduceat(matches, edges[:-1], axis=1)
    np.fill_diagonal(best, 0)
    return np.asarray(np.minimum(best, best.T))


def _is_even(directions: Array) -> bool:
    """Whether the sound hardly changes, as of one instrument. Then only tunes tell parts apart."""
    lags = range(4, min(12, len(directions)))
    return bool(
        np.mean([np.vdot(directions[n:], directions[:-n]) for n in lags])
        < _EVEN_BELOW * len(directions)
    )
