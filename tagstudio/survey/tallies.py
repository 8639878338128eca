"""Detections per recorded hour, by site, hour of the day or date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from tagstudio.dataset import PRESENT
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.parts import Array
from tagstudio.survey.detections import Detections
from tagstudio.survey.effort import Efforts

GROUPINGS = {"site": "Site", "hour": "Hour of the day", "date": "Date"}
NOT_RECORDED = "not recorded"
NO_SITE, NO_TIME = "no site", "time unknown"
_LONGEST_SEASON_DAYS = 1500
"""Past this, a recorder's clock was probably unset, and the days between are not listed."""


@dataclass(frozen=True)
class Tally:
    bucket: str
    hours: float
    verified: int
    unverified: int


def tallies(
    grouping: str, found: Iterable[tuple[str, Detections]], efforts: Efforts
) -> dict[str, list[Tally]]:
    """For each species, one tally per bucket. A bucket without audio has zero hours."""
    rows, clock, seconds = efforts.by_clock_hour
    if grouping == "site":
        names, pieces = [site or NO_SITE for site in efforts.sites], efforts.site[rows]
    elif grouping == "hour":
        names, pieces = [*(f"{hour:02}:00" for hour in range(24)), NO_TIME], _hour_of_day(clock)
    else:
        names = [*map(str, efforts.dates), NO_TIME]
        pieces = np.searchsorted(efforts.dates, clock.astype("datetime64[D]"))
    buckets = _all_buckets(grouping, {names[index] for index in np.unique(pieces).tolist()})

    def totals(indexes: Array, weights: Array | None = None) -> list[Any]:
        by_name = dict(zip(names, np.bincount(indexes, weights).tolist(), strict=False))
        return [by_name.get(bucket, 0) for bucket in buckets]

    hours, counted = totals(pieces, seconds / 3600), {}
    for name, own in found:
        if grouping == "hour":
            indexes = _hour_of_day(efforts.clock_of(own))
        else:
            indexes = efforts.site_of(own) if grouping == "site" else efforts.date_of(own)
        yes = own.verdict == PRESENT
        counted[name] = list(
            map(Tally, buckets, hours, totals(indexes[yes]), totals(indexes[~yes]))
        )
    return counted


def tally_table(
    grouping: str,
    by_species: Mapping[str, Sequence[Tally]],
    source: str,
    thresholds: Mapping[str, str],
) -> Sheet:
    header = (
        "Species",
        GROUPINGS[grouping],
        "Recorded hours",
        "Verified",
        "Unverified",
        "Verified per hour",
        "All per hour",
        "Threshold",
        "Model",
    )
    rows = []
    for name, each in by_species.items():
        for tally in each:
            cells: tuple[Cell, ...] = (NOT_RECORDED,) * 4
            if tally.hours:
                rates = (
                    n / tally.hours for n in (tally.verified, tally.verified + tally.unverified)
                )
                cells = (tally.verified, tally.unverified, *rates)
            rows.append((name, tally.bucket, tally.hours, *cells, thresholds.get(name, ""), source))
    return Sheet(header, rows)


def _hour_of_day(clock: Array) -> Array:
    """24 where the time is unknown."""
    return np.where(np.isnat(clock), 24, clock.astype("datetime64[h]").view(np.int64) % 24)


def _all_buckets(grouping: str, used: set[str]) -> list[str]:
    known = sorted(used - {NO_SITE, NO_TIME})
    if grouping == "hour" and known:
        known = [f"{hour:02}:00" for hour in range(24)]
    elif grouping == "date" and known:
        first, last = date.fromisoformat(known[0]), date.fromisoformat(known[-1])
        if (days := (last - first).days) <= _LONGEST_SEASON_DAYS:
            known = [(first + timedelta(days=day)).isoformat() for day in range(days + 1)]
    return known + sorted(used & {NO_SITE, NO_TIME})
