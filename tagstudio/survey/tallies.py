"""Detections and searched hours, for each site on each date and at each hour of the day."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.parts import Array
from tagstudio.survey.detections import UNREVIEWED, Detections
from tagstudio.survey.effort import Efforts
from tagstudio.survey.queues import Scope

KINDS = ("confirmed", "unsure", "unreviewed")
"""The last axis of counts. Rejected detections are not counted."""
UNKNOWN_HOUR = 24


@dataclass(frozen=True, eq=False)
class Counts:
    """One cell for each site and time at which anything was searched, in that order."""

    site: Array
    """Indexes into the sites of the `Tallies`"""
    when: Array
    hours: Array
    recording_id: Array
    """Of one of the cell's recordings"""
    counts: Array
    """int32 (labels, cells, kinds)"""

    def only(self, labels: slice, site: int | None) -> "Counts":
        cells = (
            slice(None) if site is None else slice(*np.searchsorted(self.site, [site, site + 1]))
        )
        columns = (self.site - (site or 0), self.when, self.hours, self.recording_id)
        of_site, when, hours, ids = (column[cells] for column in columns)
        return Counts(of_site, when, hours, ids, self.counts[labels, cells])


@dataclass(frozen=True, eq=False)
class Tallies:
    """Times are those of each recorder's own clock. A detection counts where it begins."""

    labels: tuple[str, ...]
    """Those that were detected"""
    sites: tuple[str, ...]
    by_date: Counts
    """`when` is datetime64[D], and NaT where it is unknown."""
    by_hour: Counts
    """`when` is the hour of the day, or `UNKNOWN_HOUR`."""
    scope: Scope = field(default_factory=Scope)
    """What they have been narrowed to"""

    def only(self, label: str | None = None, site: str | None = None) -> "Tallies":
        """`None`, or a name that is not among them, stands for all."""
        labels, sites, at, scope = slice(None), self.sites, None, self.scope
        if label in self.labels:
            labels = slice(first := self.labels.index(label), first + 1)
            scope = replace(scope, labels=self.labels[labels])
        if site in self.sites:
            at = self.sites.index(site)
            scope = replace(scope, sites=(sites := self.sites[at : at + 1]))
        by_date, by_hour = self.by_date.only(labels, at), self.by_hour.only(labels, at)
        return Tallies(self.labels[labels], sites, by_date, by_hour, scope)

    def count(self, scope: Scope) -> int:
        """The detections of its labels and sites, at its hour or else on its dates."""
        cells = self.by_date if scope.hour is None else self.by_hour
        inside = _among(self.sites, scope.sites)[cells.site]
        if scope.hour is not None:
            inside &= cells.when == scope.hour
        elif scope.dates:
            inside &= np.isin(cells.when, np.array(scope.dates, "datetime64[D]"))
        return int(cells.counts[np.ix_(_among(self.labels, scope.labels), inside)].sum())


def tally(found: Iterable[tuple[str, Detections]], efforts: Efforts) -> Tallies:
    """`found` has each label's detections that count."""
    rows, clock, _ = efforts.by_clock_hour
    days = np.searchsorted(efforts.dates, clock.astype("datetime64[D]"))
    by_date, date_cells = _cells(efforts, days, np.append(efforts.dates, np.datetime64("NaT")))
    by_hour, hour_cells = _cells(efforts, _hour_of_day(clock), np.arange(UNKNOWN_HOUR + 1))
    # A recording's pieces follow one another, so a detection's piece is a sum away.
    first = np.searchsorted(rows, np.arange(len(efforts) + 1))
    into_hour = efforts.started - efforts.started.astype("datetime64[h]")
    # Half a millisecond, since `Efforts.clock_of` rounds.
    origin_s = 3600 * first[:-1] + np.nan_to_num(into_hour / np.timedelta64(1, "s")) + 0.0005
    labels, dated, hourly, last = [], [], [], first[1:] - 1
    for label, own in found:
        at = efforts.rows_of(own)
        pieces = ((origin_s.take(at) + own.start_s.clip(0)) / 3600).astype(np.intp)
        np.minimum(pieces, last.take(at), out=pieces)
        judged = np.flatnonzero(own.verdict != UNREVIEWED)
        labels.append(label)
        dated.append(_count(date_cells.take(pieces), len(by_date.site), judged, own.verdict))
        hourly.append(_count(hour_cells.take(pieces), len(by_hour.site), judged, own.verdict))

    def filled(cells: Counts, counts: list[Array]) -> Counts:
        shape = (len(labels), len(cells.site), len(KINDS))
        return replace(cells, counts=np.array(counts, np.int32).reshape(shape))

    return Tallies(tuple(labels), efforts.sites, filled(by_date, dated), filled(by_hour, hourly))


def searched_in(scope: Scope, efforts: Efforts) -> list[int]:
    """The ids of the recordings that have audio at its sites, dates and hour, in order of time."""
    rows, clock, _ = efforts.by_clock_hour
    inside = _among(efforts.sites, scope.sites)[efforts.site[rows]]
    if scope.dates:
        inside &= np.isin(clock.astype("datetime64[D]"), np.array(scope.dates, "datetime64[D]"))
    if scope.hour is not None:
        inside &= _hour_of_day(clock) == scope.hour
    rows = np.unique(rows[inside])
    ids: list[int] = efforts.recording_id[rows[np.argsort(efforts.started[rows])]].tolist()
    return ids


def _among(names: tuple[str, ...], wanted: tuple[str, ...]) -> Array:
    return np.array([not wanted or name in wanted for name in names], bool)


def _hour_of_day(clock: Array) -> Array:
    return np.where(np.isnat(clock), UNKNOWN_HOUR, clock.view(np.int64) % 24)


def _cells(efforts: Efforts, time: Array, times: Array) -> tuple[Counts, Array]:
    """Cells without counts, and the cell of each piece of audio. `time` indexes into `times`."""
    rows, _, seconds = efforts.by_clock_hour
    keys = efforts.site[rows].astype(np.int64) * len(times) + time
    used, first, cells = np.unique(keys, return_index=True, return_inverse=True)
    hours, ids = np.bincount(cells, seconds) / 3600, efforts.recording_id[rows[first]]
    return Counts(used // len(times), times[used % len(times)], hours, ids, np.empty(0)), cells


def _count(cells: Array, size: int, judged: Array, verdicts: Array) -> Array:
    """(size, kinds). Few detections have a verdict, and `judged` are their rows."""
    total, said = np.bincount(cells, minlength=size), verdicts[judged]
    yes, unsure = (
        np.bincount(cells[judged[said == v]], minlength=size) for v in (PRESENT, UNKNOWN)
    )
    return np.column_stack([yes, unsure, total - yes - unsure]).astype(np.int32)
