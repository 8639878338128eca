"""Propose boxes: where a template fits best, and where the examples' band swells and fades."""

from typing import NamedTuple

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.arrays import local_max, running_sum
from tagstudio.search.picture import BandImage
from tagstudio.search.templates import Templates, column_frames, columns, sharpened

_LEAST_FIT = 0.05
_LEAST_SWELL = 0.1
_MOST_SHARED = 0.4


class FittedBoxes(NamedTuple):
    starts: Array
    """In the picture's frames"""
    ends: Array
    bands_hz: Array
    """(boxes, 2): that of the template that fits best"""
    fits: Array
    """(boxes, examples)"""


def propose(picture: BandImage, templates: Templates, profile: Array) -> FittedBoxes:
    """Many of them overlap. `profile` is (BANDS,): the examples' share of sound in each."""
    step = column_frames(templates.scale)
    levels, length = columns(picture, templates.scale), picture.length / step
    fits = templates.fits(sharpened(levels, length))
    by_example, by_template = fits.max(axis=1).T, fits.reshape(-1, len(levels))
    best = by_example.max(axis=1)
    least = -1 if templates.scale.is_passage and picture.power.any() else _LEAST_FIT
    peaks = np.flatnonzero((best == local_max(best, int(length / 2))) & (best > least))
    lengths = templates.variant_lengths()[by_template[:, peaks].argmax(axis=0)]
    before, peak, after = np.pad(best, 1, "edge")[peaks + np.arange(3)[:, None]]
    starts = peaks + 0.5 + (after - before) / (4 * peak - 2 * (before + after) + 1e-6) - lengths / 2
    if not templates.scale.is_passage:
        shortest = max(0.4 * templates.lengths.min(), length / 6, 2)
        longest = max(min(2 * templates.lengths.max(), 5 * length), shortest)
        swells = _swells(levels @ profile, shortest, longest)
        starts, lengths = np.concatenate([(starts, lengths), swells], axis=1)
    middles = (starts + lengths / 2).astype(int).clip(0, len(levels) - 1)
    return FittedBoxes(
        starts * step,
        (starts + lengths) * step,
        templates.variant_bands_hz()[by_template[:, middles].argmax(axis=0)],
        local_max(by_example, int(length / 12))[middles],
    )


def _swells(envelope: Array, shortest: float, longest: float) -> tuple[Array, Array]:
    """The starts and lengths of the stretches that are louder than both their flanks."""
    ladder = np.exp(np.arange(np.log(shortest), np.log(longest) + 0.01, 0.22))
    lengths, room = np.unique(ladder.round().astype(int)), int(longest) + 4
    sums = running_sum(np.pad(envelope.astype(float), room))
    strengths, nearby = np.empty((2, len(lengths), len(envelope)), np.float32)
    for row, length in enumerate(lengths):
        flank = max(round(0.3 * length), 2)
        places = room - length // 2 + np.array([-flank, 0, length, length + flank])
        a, b, c, d = (sums[place : place + len(envelope)] for place in places)
        before, after = (b - a) / flank, (d - c) / flank
        around = (before + after) / 4 + np.maximum(before, after) / 2
        strengths[row] = ((c - b) / length - around) * length**0.3
        nearby[row] = local_max(strengths[row], length // 2)
    rows, middles = np.nonzero((strengths == local_max(nearby, 2)) & (strengths > _LEAST_SWELL))
    return middles - lengths[rows] // 2, lengths[rows]


def best_apart(starts: Array, ends: Array, scores: Array) -> Array:
    """The rows, in order of start, that are left when each box removes worse ones under it."""
    order = np.argsort(starts, kind="stable")
    starts, ends, ranks = starts[order], ends[order], scores[order].argsort(kind="stable").argsort()
    counts = np.searchsorted(starts, ends) - np.arange(len(order)) - 1
    left = np.repeat(np.arange(len(order)), counts)
    right = left + 1 + np.arange(len(left)) - np.repeat(np.cumsum(counts) - counts, counts)
    shared, lengths = np.minimum(ends[left], ends[right]) - starts[right], ends - starts
    clashes = shared > _MOST_SHARED * np.minimum(lengths[left], lengths[right])
    worse, better = np.where(ranks[left] < ranks[right], (left, right), (right, left))[:, clashes]
    kept = np.ones(len(order), bool)
    while len(worse):
        kept[worse[~np.isin(better, worse)]] = False
        undecided = kept[worse] & kept[better]
        worse, better = worse[undecided], better[undecided]
    return order[kept]
