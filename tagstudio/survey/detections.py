"""Detections, one at a time and as columns."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.parts import Array

SLACK_S = 0.01
"""Stretches this close count as touching, and ends this close as the same."""
UNREVIEWED = -2
"""In a column of verdicts, where there is none. It is less than any verdict."""

VERDICT_WORDS = {PRESENT: "yes", ABSENT: "no", UNKNOWN: "unsure", None: ""}
VERDICT_NAMES = {PRESENT: "confirmed", ABSENT: "rejected", UNKNOWN: "unsure", None: "unreviewed"}
"""As exports write them"""

_KIND_OF_SOUND = re.compile(r"[\s_:,(-]+(calls?|songs?|drum(ming)?|alarm)\)?$", re.IGNORECASE)
_COLUMNS = ("recording_id", "start_s", "end_s", "score", "verdict")
_ROWS_AT_ONCE = 2000
_ZEROS = np.broadcast_to(np.int32(0), 2**31 - 1)


@dataclass(frozen=True, slots=True)
class Detection:
    recording_id: int
    start_s: float
    end_s: float
    label: str
    probability: float | None
    """`None` where no model proposed it"""
    verdict: int | None = None
    """`PRESENT`, `ABSENT`, `UNKNOWN` for unsure, or `None` until someone has listened"""
    band_hz: tuple[float, float] | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Detections:
    """Detections as columns of equal length. They are "in order" by label, recording and start."""

    labels: tuple[str, ...]
    """Sorted"""
    label: Array
    """Indexes into `labels`"""
    recording_id: Array
    start_s: Array
    end_s: Array
    score: Array
    """NaN where no model proposed it"""
    verdict: Array
    """`PRESENT`, `ABSENT`, `UNKNOWN` for unsure, or `UNREVIEWED`"""
    band_hz: Array | None = None
    """(rows, 2), NaN for a row that has no band. `None` if no row has one."""

    @staticmethod
    def of(items: Iterable[Detection]) -> "Detections":
        rows = list(items)
        index = {label: n for n, label in enumerate(sorted({row.label for row in rows}))}
        banded = any(row.band_hz for row in rows)
        return Detections(
            tuple(index),
            np.array([index[row.label] for row in rows], np.int32),
            np.array([row.recording_id for row in rows], np.int32),
            np.array([row.start_s for row in rows], float),
            np.array([row.end_s for row in rows], float),
            np.array([row.probability for row in rows], float),
            np.array([UNREVIEWED if r.verdict is None else r.verdict for r in rows], np.int8),
            np.array([row.band_hz or (None, None) for row in rows], float) if banded else None,
        )

    @staticmethod
    def of_label(
        label: str,
        recording_id: Array,
        start_s: Array,
        end_s: Array,
        score: Array,
        band_hz: Array | None = None,
    ) -> "Detections":
        """Without verdicts."""
        verdict = np.full(len(score), UNREVIEWED, np.int8)
        columns = (recording_id, start_s, end_s, score, verdict, band_hz)
        return Detections((label,), _zeros(len(score)), *columns)

    def __len__(self) -> int:
        return len(self.start_s)

    def __getitem__(self, rows: Array | slice) -> "Detections":
        """The rows of a slice, a mask or an array of indexes."""
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = slice(None) if rows.all() else np.flatnonzero(rows)
        score = self.score[rows]
        label = self.label[rows] if self.labels[1:] else _zeros(len(score))
        places = (self.recording_id[rows], self.start_s[rows], self.end_s[rows])
        band_hz = None if self.band_hz is None else self.band_hz[rows]
        return Detections(self.labels, label, *places, score, self.verdict[rows], band_hz)

    def __iter__(self) -> Iterator[Detection]:
        return starmap(Detection, self.tuples())

    def tuples(self) -> Iterator[tuple[Any, ...]]:
        """The fields of each row's `Detection`."""
        for first in range(0, len(self), _ROWS_AT_ONCE):
            part = self[first : first + _ROWS_AT_ONCE]
            bands = [(math.nan, 0)] * len(part) if part.band_hz is None else part.band_hz.tolist()
            yield from zip(
                part.recording_id.tolist(),
                part.start_s.tolist(),
                part.end_s.tolist(),
                [self.labels[index] for index in part.label.tolist()],
                [None if math.isnan(score) else score for score in part.score.tolist()],
                [None if said == UNREVIEWED else said for said in part.verdict.tolist()],
                [None if math.isnan(low) else (low, high) for low, high in bands],
                strict=True,
            )

    def item(self, row: int) -> Detection:
        return next(iter(self[row : row + 1]))

    def same_as(self, other: "Detections") -> bool:
        if self.labels != other.labels or (self.band_hz is None) != (other.band_hz is None):
            return False
        names = ("label", *_COLUMNS, *(() if self.band_hz is None else ("band_hz",)))
        pairs = ((getattr(self, name), getattr(other, name)) for name in names)
        return all(one.tobytes() == two.tobytes() for one, two in pairs)  # so NaN equals NaN

    def named(self, label: str) -> "Detections":
        """The same rows, all with this label."""
        return replace(self, labels=(label,), label=_zeros(len(self)))

    def in_order(self) -> "Detections":
        ids, later = self.recording_id, self.start_s[1:] >= self.start_s[:-1]
        if not self.labels[1:] and ((ids[1:] > ids[:-1]) | (self._continues() & later)).all():
            return self
        return self[np.argsort(self._keys(self.start_s), kind="stable")]

    def by_label(self) -> dict[str, "Detections"]:
        """Views of rows that are in order."""
        edges = np.searchsorted(self.label, np.arange(len(self.labels) + 1, dtype=np.int32))
        return {
            label: self[first:last].named(label)
            for label, (first, last) in zip(self.labels, pairwise(edges.tolist()), strict=True)
            if first < last
        }

    def rows_in(self, recording_ids: Array) -> Array:
        """The rows in these recordings, among one label's rows that are in order."""
        ids = np.unique(recording_ids).astype(self.recording_id.dtype)
        first, last = (np.searchsorted(self.recording_id, ids, side) for side in ("left", "right"))
        return expand_ranges(first, last)[1]

    def merged(self) -> "Detections":
        """Join the touching stretches of each label, among rows that are in order.

        Each keeps its highest score, and any yes.
        """
        same = self._continues()
        reach_s = self._reach_s(same)
        joins = same & (self.start_s[1:] <= reach_s[:-1] + SLACK_S)
        if not joins.any():
            return self
        first, later = np.flatnonzero(np.r_[True, ~joins]), np.flatnonzero(joins) + 1
        runs, into = self[first], later - np.arange(1, len(later) + 1)
        np.maximum.at(runs.end_s, into, self.end_s[later])
        np.fmax.at(runs.score, into, self.score[later])
        np.maximum.at(runs.verdict, into, self.verdict[later])
        if runs.band_hz is not None and self.band_hz is not None:
            runs.band_hz[:, 0] = np.minimum.reduceat(self.band_hz[:, 0], first)
            runs.band_hz[:, 1] = np.maximum.reduceat(self.band_hz[:, 1], first)
        return runs

    def near(self, others: "Detections") -> tuple[Array, Array]:
        """Pairs of a row of these, which are in order, and a row of `others` with the same label.

        Every pair that overlaps or touches is among them.
        """
        index = {label: n for n, label in enumerate(self.labels)}
        codes = np.array([index.get(label, -1) for label in others.labels], np.int32)
        others = replace(others, label=codes[others.label])
        reach = self._keys(self._reach_s(self._continues()))
        first = np.searchsorted(reach, others._keys(others.start_s - SLACK_S))
        last = np.searchsorted(self._keys(self.start_s), others._keys(others.end_s + SLACK_S))
        theirs, own = expand_ranges(first, np.maximum(first, last))
        return own, theirs

    def _keys(self, at_s: Array) -> Array:
        """Complex numbers sort by their real part first, so these sort in order, and exactly."""
        keys = np.empty(len(self), complex)
        keys.real, keys.imag = self.label * 2.0**32 + self.recording_id, at_s
        return keys

    def _continues(self) -> Array:
        """For each row but the first, whether it has the label and recording of the one before."""
        same: Array = self.recording_id[1:] == self.recording_id[:-1]
        return same & (self.label[1:] == self.label[:-1]) if self.labels[1:] else same

    def _reach_s(self, continues: Array) -> Array:
        """For each row, the latest end so far with its label in its recording."""
        if (continues & (self.end_s[1:] < self.end_s[:-1])).any():
            return np.maximum.accumulate(self._keys(self.end_s)).imag
        return self.end_s


NO_DETECTIONS = Detections.of(())


def concatenate(parts: Iterable[Detections]) -> Detections:
    filled = [part for part in parts if len(part)]
    if len(filled) < 2:
        return filled[0] if filled else NO_DETECTIONS
    index = {name: n for n, name in enumerate(sorted({x for part in filled for x in part.labels}))}
    label = _zeros(sum(map(len, filled)))
    if len(index) > 1:
        codes = (np.array([index[x] for x in part.labels], np.int32)[part.label] for part in filled)
        label = np.concatenate(list(codes))
    band_hz = None
    if any(part.band_hz is not None for part in filled):
        band_hz = np.concatenate(
            [np.full((len(p), 2), np.nan) if p.band_hz is None else p.band_hz for p in filled]
        )
    columns = {name: np.concatenate([getattr(part, name) for part in filled]) for name in _COLUMNS}
    return Detections(tuple(index), label, band_hz=band_hz, **columns)


def _zeros(length: int) -> Array:
    """The column of a table that has one label. It takes no memory."""
    return _ZEROS[:length]


def expand_ranges(first: Array, last: Array) -> tuple[Array, Array]:
    """Every number from each `first` to before its `last`: its range's index, and the number."""
    counts = last - first
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (last - np.cumsum(counts))[ranges]


def species_of(label: str) -> str:
    """The species of a label: `Erirub` for both `Erirub_call` and `Erirub (song)`."""
    return _KIND_OF_SOUND.sub("", label) or label


def labels_by_species(labels: Sequence[str]) -> dict[str, list[str]]:
    """In alphabetical order of species."""
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(species_of(label), []).append(label)
    return dict(sorted(groups.items()))
