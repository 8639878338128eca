"""Tallies laid out in rows and columns, for a heat map, a table or a detection history."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.parts import Array
from tagstudio.survey.queues import Scope
from tagstudio.survey.tallies import KINDS, UNKNOWN_HOUR, Tallies

NOT_SEARCHED, NO_SITE, NO_TIME = "not searched", "no site", "time unknown"
Across = Literal["Date", "Site", "Hour"]
_LONGEST_SEASON_DAYS = 1500
"""Past this, a recorder's clock was probably unset, and the days between are not listed."""


@dataclass(frozen=True, eq=False)
class CountGrid:
    across: Across
    rows: list[tuple[str, ...]]
    """Each a species, and then a site if the rows are by site"""
    columns: list[str]
    column_scopes: list[Scope]
    hours: Array
    """(rows, columns)"""
    searched: Array
    """bool (rows, columns). Elsewhere a count of zero says nothing."""
    counts: Array
    """(rows, columns, kinds)"""

    @cached_property
    def totals(self) -> Array:
        totals: Array = self.counts @ np.ones(len(KINDS), np.int32)
        return totals

    @cached_property
    def rates(self) -> Array:
        """Detections per searched hour"""
        rates: Array = self.totals / np.where(self.hours > 0, self.hours, np.inf)
        return rates

    @cached_property
    def shades(self) -> Array:
        """The rates from 0 to 1, on a logarithmic scale. Only a cell without detections has 0."""
        found = self.rates > 0
        levels = np.log(self.rates[found])
        low, high = np.quantile(levels, (0, 0.99)) if len(levels) else (0, 0)
        shades = np.zeros(self.rates.shape)
        shades[found] = np.interp(levels, (low, max(high, low + 1)), (0.15, 1))
        return shades

    def hourly_rates(self) -> tuple[Array, Array, Array]:
        """Of a grid across hours, with its rows summed: the confirmed and the other detections
        per searched hour, and whether that hour was searched. Each is (24,)."""
        day = slice(UNKNOWN_HOUR)
        hours, counts = self.hours[:, day].max(axis=0, initial=0), self.counts[:, day].sum(axis=0)
        rates = counts / np.where(hours > 0, hours, np.inf)[:, None]
        return rates[:, 0], rates[:, 1:].sum(axis=1), hours > 0

    def row_names(self, row: int) -> tuple[str, ...]:
        return tuple(name or NO_SITE for name in self.rows[row])

    def scope(self, row: int, column: int) -> Scope:
        """What a cell counts. For one whose time is unknown, that is all times."""
        (label, *site), scope = self.rows[row], self.column_scopes[column]
        return replace(scope, labels=(label,), sites=tuple(site) or scope.sites)

    def describe(self, row: int, column: int) -> str:
        place = ", ".join((*self.row_names(row), self.columns[column]))
        if not self.searched[row, column]:
            return f"{place}: {NOT_SEARCHED}"
        counts = zip(self.counts[row, column].tolist(), KINDS, strict=True)
        found = ", ".join(f"{count:,} {kind}" for count, kind in counts if count) or "none"
        return f"{place}: {found} in {self.hours[row, column]:.2f} searched hours"

    def sheet(self, source: str, thresholds: Mapping[str, str]) -> Sheet:
        """One row for each cell, row by row."""
        by_site = any(row[1:] for row in self.rows)
        header = ("Species", *["Site"] * by_site, self.across, "Searched hours")
        header += (*map(str.title, KINDS), "Per hour", "Threshold", "Source")
        nothing, lines = (NOT_SEARCHED,) * (len(KINDS) + 1), list[tuple[Cell, ...]]()
        for row, (label, *_) in enumerate(self.rows):
            names, end = self.row_names(row), (thresholds.get(label, ""), source)
            values = (self.hours, self.searched, self.counts, self.rates)
            cells = zip(self.columns, *(each[row].tolist() for each in values), strict=True)
            lines += [
                (*names, column, hours, *((*counts, rate) if searched else nothing), *end)
                for column, hours, searched, counts, rate in cells
            ]
        return Sheet(header, lines)


def count_grid(
    tallies: Tallies, across: Across, *, by_site: bool = False, days: int = 1
) -> CountGrid:
    """A row for each species, or for each species and site. A column of dates spans `days`."""
    cells, scope = tallies.by_hour if across == "Hour" else tallies.by_date, tallies.scope
    if across == "Site":
        names, column = [site or NO_SITE for site in tallies.sites], cells.site
        scopes = [Scope(sites=(site,)) for site in tallies.sites]
    elif across == "Hour":
        names, column = [f"{hour:02}:00" for hour in range(UNKNOWN_HOUR)], cells.when
        scopes = [replace(scope, hour=hour) for hour in range(UNKNOWN_HOUR)]
    else:
        starts = _period_starts(cells.when, days)
        names, column = [*map(str, starts)], np.searchsorted(starts, cells.when, "right") - 1
        column[np.isnat(cells.when)] = len(starts)
        scopes = [replace(scope, dates=tuple((at + np.arange(days)).tolist())) for at in starts]
    if (column == len(names)).any():
        names, scopes = [*names, NO_TIME], [*scopes, scope]
    sites = [(site,) for site in tallies.sites] if by_site else [()]
    rows, size = [(label, *site) for label in tallies.labels for site in sites], len(names)
    into = cells.site * size * by_site + column
    counts = np.zeros((len(tallies.labels), len(sites) * size, len(KINDS)), np.int32)
    np.add.at(counts.swapaxes(0, 1), into, cells.counts.swapaxes(0, 1))
    hours, searched = (
        np.tile(np.bincount(into, weights, len(sites) * size), len(tallies.labels))
        for weights in (cells.hours, None)
    )
    shape = (len(rows), size)
    arrays = hours.reshape(shape), searched.reshape(shape) > 0, counts.reshape(*shape, len(KINDS))
    return CountGrid(across, rows, names, scopes, *arrays)


def _period_starts(dates: Array, days: int) -> Array:
    """The first date of each period of `days`, from the first of `dates` to the last."""
    if not len(known := np.unique(dates[~np.isnat(dates)])):
        return known
    periods = (known - known[0]).astype(int) // days
    if periods[-1] * days <= _LONGEST_SEASON_DAYS:
        periods = np.arange(periods[-1] + 1)
    starts: Array = known[0] + days * np.unique(periods)
    return starts
