"""Split and merge boxes, and tell whether two are the same call."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.segments import Segment

_SAME_CALL = 0.5
_MEASURED = re.compile(r"\((s|Hz|kHz|Hz/ms|dB.*|U|bits)\)$")


def split(segment: Segment, at_s: float) -> tuple[Segment, Segment]:
    """At a moment inside it, or else in the middle."""
    if not segment.start_s < at_s < segment.end_s:
        at_s = (segment.start_s + segment.end_s) / 2
    return replace(segment, end_s=at_s), replace(segment, start_s=at_s)


def merged(segments: Sequence[Segment]) -> Segment:
    """The box around them all, with their most common label and the first of each column."""
    edges = corners(segments)
    low_hz, high_hz = float(edges[:, 2].min()), float(edges[:, 3].max())
    labels = Counter(segment.label for segment in segments if segment.label)
    return replace(
        segments[0],
        start_s=float(edges[:, 0].min()),
        end_s=float(edges[:, 1].max()),
        low_hz=low_hz if np.isfinite(high_hz) else None,
        high_hz=high_hz if np.isfinite(high_hz) else None,
        label=labels.most_common(1)[0][0] if labels else "",
        extra={key: text for item in segments[::-1] for key, text in item.extra.items()}
        | {key: text for item in segments[::-1] for key, text in item.extra.items() if text},
    )


def is_measured(title: str) -> bool:
    """Whether a column's title ends in a unit, as those of Raven's measurements do."""
    return bool(_MEASURED.search(title))


def without_measurements(segment: Segment, own: Container[str] = ()) -> Segment:
    """For a box that has changed: columns such as Peak Freq (Hz) were measured in the old one.

    The person's `own` columns stay, whatever their titles.
    """
    kept = {key: text for key, text in segment.extra.items() if key in own or not is_measured(key)}
    return replace(segment, extra=kept)


def corners(segments: Sequence[Segment]) -> Array:
    """(segments, 4): start, end, low and high. A segment without a band spans every frequency."""
    rows = [(s.start_s, s.end_s, s.low_hz or 0, s.high_hz or np.inf) for s in segments]
    return np.array(rows, float).reshape(-1, 4)


def overlap_with(segment: Segment, others: Array) -> Array:
    """(others,) the shared part of their joint time, or zero where the bands hardly overlap."""
    (own,) = corners([segment])
    shared_s = np.minimum(others[:, 1], own[1]) - np.maximum(others[:, 0], own[0])
    joint_s = np.maximum(others[:, 1], own[1]) - np.minimum(others[:, 0], own[0])
    shared_hz = np.minimum(others[:, 3], own[3]) - np.maximum(others[:, 2], own[2])
    least_hz = np.minimum(others[:, 3] - others[:, 2], own[3] - own[2])
    return np.where(shared_hz >= _SAME_CALL * least_hz, shared_s.clip(0) / joint_s, 0)


def is_covered(segment: Segment, others: Array) -> bool:
    """Whether it shares half of the smaller box with any of `others`, given as `corners`."""
    (own,) = corners([segment])
    near = others[(others[:, 0] < own[1]) & (own[0] < others[:, 1])]
    with np.errstate(invalid="ignore"):
        shared = np.minimum(near[:, 1::2], own[1::2]) - np.maximum(near[:, ::2], own[::2])
        areas = (near[:, 1::2] - near[:, ::2]).prod(axis=1)
        least = np.minimum(areas, (own[1::2] - own[::2]).prod())
        return bool((np.maximum(shared, 0).prod(axis=1) >= _SAME_CALL * least).any())
