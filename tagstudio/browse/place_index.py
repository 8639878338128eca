"""Recordings' sites and starts as arrays, to filter a season at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from tagstudio.browse.text_index import natural_key
from tagstudio.parts import Array


@dataclass(frozen=True)
class PlaceFilter:
    """`None` lets everything through. Dates and hours are those of each recording's start."""

    site: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    from_hour: int | None = None
    until_hour: int | None = None
    """If it is not after `from_hour`, the hours run over midnight."""


class PlaceIndex:
    def __init__(self, sites: Sequence[str], starts: Sequence[datetime | None]) -> None:
        self.sites = sorted(set(sites), key=natural_key)
        numbers = {site: number for number, site in enumerate(self.sites)}
        self._sites = np.array([numbers[site] for site in sites], int)
        self._days = np.array([s.toordinal() if s else np.nan for s in starts], float)
        self._hours = np.array([s.hour if s else np.nan for s in starts], float)
        self.days = sorted({start.date() for start in starts if start})

    def passing(self, wanted: PlaceFilter) -> Array:
        """bool (recordings,). One without a start passes no filter of dates or hours."""
        kept = np.ones(len(self._sites), bool)
        if wanted.site is not None:
            kept &= self._sites == (
                self.sites.index(wanted.site) if wanted.site in self.sites else -1
            )
        if wanted.first_day:
            kept &= self._days >= wanted.first_day.toordinal()
        if wanted.last_day:
            kept &= self._days <= wanted.last_day.toordinal()
        if (wanted.from_hour, wanted.until_hour) != (None, None):
            first, stop = wanted.from_hour or 0, wanted.until_hour or 24
            after, before = self._hours >= first, self._hours < stop
            kept &= after & before if first < stop else after | before
        return kept
