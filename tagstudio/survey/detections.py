"""What a model found, what a person said of it, and the two put together."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN

SLACK_S = 0.01
"""Stretches this close count as touching, and ends this close as the same."""

_KIND_OF_SOUND = re.compile(r"[\s_:,(-]+(calls?|songs?|drum(ming)?|alarm)\)?$", re.IGNORECASE)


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


@dataclass(frozen=True)
class Effort:
    """A recording that was searched."""

    recording_id: int
    seconds: float
    site: str
    started: datetime | None


def species_of(label: str) -> str:
    """`Erirub` for both `Erirub_call` and `Erirub (song)`."""
    return _KIND_OF_SOUND.sub("", label) or label


class Verdicts:
    """A verdict covers only its own label and interval."""

    def __init__(self, verdicts: Iterable[Detection]) -> None:
        self._by_place: defaultdict[tuple[int, str], list[Detection]] = defaultdict(list)
        self._longest_s = 0.0
        for verdict in sorted(verdicts, key=lambda item: item.start_s):
            self._by_place[verdict.recording_id, verdict.label].append(verdict)
            self._longest_s = max(self._longest_s, verdict.end_s - verdict.start_s)

    def on(self, item: Detection) -> int | None:
        """A yes carries over to any stretch that holds its own, a no to any that its own holds."""
        known = self._by_place.get((item.recording_id, item.label), [])
        first = bisect_left(known, item.start_s - self._longest_s, key=lambda v: v.start_s)
        last = bisect_left(known, item.end_s, first, key=lambda v: v.start_s)
        implied = None
        for said in known[first:last]:
            within, around = _holds(item, said), _holds(said, item)
            if within and around:
                return said.verdict
            if within and said.verdict == PRESENT:
                implied = PRESENT
            elif around and said.verdict == ABSENT and implied is None:
                implied = ABSENT
        return implied

    def apply(self, items: Iterable[Detection]) -> list[Detection]:
        return [replace(item, verdict=self.on(item)) for item in items]


def merge(items: Iterable[Detection]) -> list[Detection]:
    """Join touching stretches of one label. Each keeps its highest probability, and any yes."""
    merged: list[Detection] = []
    for item in sorted(items, key=lambda item: (item.recording_id, item.label, item.start_s)):
        last = merged[-1] if merged else item
        same = merged and (last.recording_id, last.label) == (item.recording_id, item.label)
        if same and item.start_s <= last.end_s + SLACK_S:
            known = [p for p in (last.probability, item.probability) if p is not None]
            merged[-1] = replace(
                last,
                end_s=max(last.end_s, item.end_s),
                probability=max(known, default=None),
                verdict=PRESENT if PRESENT in (last.verdict, item.verdict) else None,
            )
        else:
            merged.append(item)
    return merged


def above(windows: Iterable[Detection], threshold: float) -> list[Detection]:
    return [window for window in windows if (window.probability or 0) >= threshold]


def standing(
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


VERDICT_WORDS = {PRESENT: "yes", ABSENT: "no", UNKNOWN: "unsure", None: ""}


def _holds(outer: Detection, inner: Detection) -> bool:
    return outer.start_s - SLACK_S <= inner.start_s and inner.end_s <= outer.end_s + SLACK_S
