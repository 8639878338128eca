"""Count hits, found and true, so that counts of several recordings add up before F is taken."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from tagstudio.parts import Array
from tagstudio.segments import Segment

LEAST_IOU = 0.3
FRAME_S = 0.01


def box_counts(found: Sequence[Segment], true: Sequence[Segment]) -> Array:
    """Boxes are matched one to one, by the overlap of their areas in seconds and hertz."""
    a, b = (
        np.array([(s.start_s, s.low_hz, s.end_s, s.high_hz) for s in boxes]).reshape(-1, 2, 2)
        for boxes in (found, true)
    )
    sides = np.minimum(a[:, None, 1], b[:, 1]) - np.maximum(a[:, None, 0], b[:, 0])
    shared = np.maximum(sides, 0).prod(axis=2)
    either = (a[:, 1] - a[:, 0]).prod(axis=1)[:, None] + (b[:, 1] - b[:, 0]).prod(axis=1) - shared
    matches = shared >= LEAST_IOU * either
    hits = matches[linear_sum_assignment(matches, maximize=True)].sum()
    return np.array([hits, len(found), len(true)])


def time_counts(found: Sequence[Segment], true: Sequence[Segment]) -> Array:
    """Boxes are matched one to one, by their overlap in time alone."""
    a, b = ([Segment(s.start_s, s.end_s, 0, 1) for s in boxes] for boxes in (found, true))
    return box_counts(a, b)


def frame_counts(found: Sequence[Segment], true: Sequence[Segment], seconds: float) -> Array:
    """A frame is marked if its centre lies in any box."""
    centres_s = np.arange(FRAME_S / 2, seconds, FRAME_S)
    marks = np.zeros((2, len(centres_s)), bool)
    for marked, boxes in zip(marks, (found, true), strict=True):
        for box in boxes:
            marked |= (box.start_s <= centres_s) & (centres_s < box.end_s)
    return np.array([marks.all(axis=0).sum(), *marks.sum(axis=1)])


def f_score(counts: Array) -> float:
    hits, found, true = counts
    return float(2 * hits / max(found + true, 1))
