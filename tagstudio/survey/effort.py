"""The recordings that were searched: how long each is, and where and when it was made."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from tagstudio.parts import Array
from tagstudio.survey.detections import Detections, expand_ranges

_HOUR_MS, _DAY_S = 3_600_000, 86_400
_UNKNOWN = np.iinfo(np.int64).min
"""NaT, as an integer"""
_EPOCH_DAY = datetime(1970, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class Efforts:
    """Columns with one row for each recording. Times are those of each recorder's own clock."""

    recording_id: Array
    seconds: Array
    sites: tuple[str, ...]
    """Sorted. Empty text stands for no site."""
    site: Array
    """Indexes into `sites`"""
    started: Array
    """datetime64[ms], NaT where it is unknown"""

    @staticmethod
    def of(recordings: Iterable[tuple[int, float, str, datetime | None]]) -> "Efforts":
        """From each recording's id, seconds, site and start."""
        ids, seconds, sites, starts = list(zip(*recordings, strict=True)) or ((), (), (), ())
        index = {site: n for n, site in enumerate(sorted(set(sites)))}
        return Efforts(
            np.array(ids, np.int32),
            np.array(seconds, float),
            tuple(index),
            np.array([index[site] for site in sites], np.int32),
            np.array(list(map(_milliseconds, starts)), np.int64).view("datetime64[ms]"),
        )

    def __len__(self) -> int:
        return len(self.recording_id)

    def rows_of(self, found: Detections) -> Array:
        """The row of each detection's recording, which must be one of these."""
        return self._row_by_id.take(found.recording_id)

    def site_of(self, found: Detections) -> Array:
        """Indexes into `sites`."""
        return self.site.take(self.rows_of(found))

    def clock_of(self, found: Detections) -> Array:
        """When each began, as datetime64[ms]."""
        after = np.rint(found.start_s * 1000).astype(np.int64).view("timedelta64[ms]")
        clock: Array = self.started.take(self.rows_of(found)) + after
        return clock

    def date_of(self, found: Detections) -> Array:
        """Indexes into `dates`, or its length where the time is unknown."""
        rows, (first, last, midnight_s) = self.rows_of(found), self._days
        dates = first.take(rows)
        late = np.flatnonzero(found.start_s >= midnight_s.take(rows))
        more = 1 + (found.start_s[late] - midnight_s[rows[late]]) // _DAY_S
        dates[late] = np.minimum(dates[late] + more, last[rows[late]])
        return dates

    @cached_property
    def dates(self) -> Array:
        """The dates that have any of the audio, as sorted datetime64[D]."""
        hours = self.by_clock_hour[1]
        return np.unique(hours[~np.isnat(hours)].view(np.int64) // 24).view("datetime64[D]")

    @cached_property
    def by_clock_hour(self) -> tuple[Array, Array, Array]:
        """The audio, cut at each full hour: each piece's row, hour (datetime64[h]) and seconds.

        A recording whose start is unknown is one piece, at NaT.
        """
        known = ~np.isnat(self.started)
        first, past_ms = np.divmod(np.where(known, self.started.view(np.int64), 0), _HOUR_MS)
        end_ms = past_ms + np.rint(self.seconds * 1000).astype(np.int64)
        pieces = np.where(known, np.maximum(-(-end_ms // _HOUR_MS), 1), 1)
        rows, nth = expand_ranges(np.zeros_like(pieces), pieces)
        from_s = nth * 3600 - past_ms[rows] / 1000
        to_s = np.where(nth + 1 < pieces[rows], from_s + 3600, self.seconds[rows])
        hours = np.where(known[rows], first[rows] + nth, _UNKNOWN).view("datetime64[h]")
        return rows, hours, to_s - np.maximum(from_s, 0)

    @cached_property
    def _row_by_id(self) -> Array:
        rows = np.zeros(self.recording_id.max(initial=0) + 1, np.intp)
        rows[self.recording_id] = np.arange(len(self))
        return rows

    @cached_property
    def _days(self) -> tuple[Array, Array, Array]:
        """Each recording's first and last index into `dates`, and its seconds until midnight."""
        rows, hours, _ = self.by_clock_hour
        days = self.started.astype("datetime64[D]")
        first, last = np.searchsorted(self.dates, days), np.zeros(len(self), np.intp)
        np.maximum.at(last, rows, np.searchsorted(self.dates, hours.astype("datetime64[D]")))
        # Less half a millisecond, since `clock_of` rounds.
        return first, last, _DAY_S - (self.started - days) / np.timedelta64(1, "s") - 0.0005


def _milliseconds(moment: datetime | None) -> int:
    """Since 1970 on the moment's own clock. numpy's conversion takes ten times as long."""
    if moment is None:
        return _UNKNOWN
    minutes = ((moment.toordinal() - _EPOCH_DAY) * 24 + moment.hour) * 60 + moment.minute
    return (minutes * 60 + moment.second) * 1000 + moment.microsecond // 1000
