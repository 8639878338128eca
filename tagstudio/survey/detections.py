"""Detections and verdicts, and how the two are combined."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from itertools import chain
from operator import attrgetter

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.spool import external_sort

SLACK_S = 0.01
"""Stretches this close count as touching, and ends this close as the same."""

_KIND_OF_SOUND = re.compile(r"[\s_:,(-]+(calls?|songs?|drum(ming)?|alarm)\)?$", re.IGNORECASE)

Span = tuple[int, float, float]
"""A recording's id, and a start and an end in seconds"""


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


detection_fields = attrgetter(*(each.name for each in fields(Detection)))
_START = attrgetter("start_s")
_BY_LABEL_AND_TIME = attrgetter("recording_id", "label", "start_s")


@dataclass(frozen=True)
class Effort:
    """A recording that was searched."""

    recording_id: int
    seconds: float
    site: str
    started: datetime | None


def species_of(label: str) -> str:
    """The species of a label: `Erirub` for both `Erirub_call` and `Erirub (song)`."""
    return _KIND_OF_SOUND.sub("", label) or label


class Verdicts:
    """An index of verdicts. Each covers only its own label and interval."""

    def __init__(self, verdicts: Iterable[Detection]) -> None:
        self._by_place: defaultdict[tuple[int, str], list[Detection]] = defaultdict(list)
        self._longest_s = 0.0
        for verdict in sorted(verdicts, key=lambda item: item.start_s):
            self._by_place[verdict.recording_id, verdict.label].append(verdict)
            self._longest_s = max(self._longest_s, verdict.end_s - verdict.start_s)

    def on(self, item: Detection) -> int | None:
        """The verdict on an item: a yes on an interval within it, or a no on one around it."""
        implied = None
        for said in self._near(item):
            within, around = _holds(item, said), _holds(said, item)
            if within and around:
                return said.verdict
            if within and said.verdict == PRESENT:
                implied = PRESENT
            elif around and said.verdict == ABSENT and implied is None:
                implied = ABSENT
        return implied

    def around(self, item: Detection) -> list[Detection]:
        """The verdicts whose intervals contain the item."""
        return (near := self._near(item)) and [said for said in near if _holds(said, item)]

    def apply(self, items: Iterable[Detection]) -> list[Detection]:
        return [replace(item, verdict=self.on(item)) for item in items]

    def _near(self, item: Detection) -> list[Detection]:
        if not (known := self._by_place.get((item.recording_id, item.label))):
            return []
        earliest_s = item.start_s - self._longest_s - SLACK_S
        first = bisect_left(known, earliest_s, key=_START)
        return known[first : bisect_left(known, item.end_s + SLACK_S, key=_START)]


def merge(items: Iterable[Detection]) -> list[Detection]:
    """Join touching stretches of one label. Each keeps its highest probability, and any yes."""
    return list(_merge_sorted(sorted(items, key=_BY_LABEL_AND_TIME)))


def _merge_sorted(items: Iterable[Detection]) -> Iterator[Detection]:
    items = iter(items)
    if (last := next(items, None)) is None:
        return
    for item in items:
        same = last.recording_id == item.recording_id and last.label == item.label
        if same and item.start_s <= last.end_s + SLACK_S:
            known = [p for p in (last.probability, item.probability) if p is not None]
            last = Detection(
                *(last.recording_id, last.start_s, max(last.end_s, item.end_s), last.label),
                probability=max(known, default=None),
                verdict=PRESENT if PRESENT in (last.verdict, item.verdict) else None,
                band_hz=_joined(last.band_hz, item.band_hz),
            )
        else:
            yield last
            last = item
    yield last


def above(windows: Iterable[Detection], threshold: float) -> list[Detection]:
    return [window for window in windows if (window.probability or 0) >= threshold]


def accepted_after_review(
    accepted: Sequence[Detection], verdicts: Sequence[Detection], *, by_species: bool = False
) -> list[Detection]:
    """The detections that count: accepted windows less the rejected, and all that were confirmed.

    `by_species` joins a species' calls and songs.
    """
    said = Verdicts(verdicts)
    kept = [window for window in accepted if said.on(window) != ABSENT]
    kept += [verdict for verdict in verdicts if verdict.verdict == PRESENT]
    if by_species:
        kept = [replace(item, label=species_of(item.label)) for item in kept]
    return merge(kept)


def as_reviewed(
    windows: Iterable[Detection], threshold: float, verdicts: Sequence[Detection]
) -> Iterator[Detection]:
    """One label's detections with their verdicts, including the rejected ones.

    Each verdict on any of the windows is one detection. Runs of the other windows that reach the
    threshold follow, so that no window counts twice.
    """
    said, best = Verdicts(verdicts), defaultdict(list)

    def unreviewed() -> Iterator[Detection]:
        for window in windows:
            around = said.around(window) if verdicts else ()
            for verdict in around:
                best[verdict].append(window)
            if not around and (window.probability or 0) >= threshold:
                yield window

    left = external_sort(
        unreviewed(), _BY_LABEL_AND_TIME, detection_fields, lambda values: Detection(*values)
    )
    judged = [
        replace(verdict, probability=top.probability, band_hz=top.band_hz)
        for verdict, held in best.items()
        for top in [max(held, key=lambda window: window.probability or 0)]
    ]
    return chain(judged, _merge_sorted(left))


VERDICT_WORDS = {PRESENT: "yes", ABSENT: "no", UNKNOWN: "unsure", None: ""}
VERDICT_NAMES = {PRESENT: "confirmed", ABSENT: "rejected", UNKNOWN: "unsure", None: "unreviewed"}
"""As exports write them"""


def _joined(
    one: tuple[float, float] | None, other: tuple[float, float] | None
) -> tuple[float, float] | None:
    return (min(one[0], other[0]), max(one[1], other[1])) if one and other else None


def _holds(outer: Detection, inner: Detection) -> bool:
    return outer.start_s - SLACK_S <= inner.start_s and inner.end_s <= outer.end_s + SLACK_S


def corrections(verdicts: Sequence[Detection], label: str) -> dict[Span, list[Detection]]:
    """For each span in which `label` was rejected, the labels that were confirmed instead."""
    rejected = {span_of(v) for v in verdicts if v.label == label and v.verdict == ABSENT}
    found: dict[Span, list[Detection]] = {}
    for verdict in verdicts:
        if verdict.verdict == PRESENT and span_of(verdict) in rejected:
            found.setdefault(span_of(verdict), []).append(verdict)
    return found


def span_of(item: Detection) -> Span:
    return item.recording_id, item.start_s, item.end_s
