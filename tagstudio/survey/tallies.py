"""Detections per recorded hour, by site, hour of the day or date."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from tagstudio.dataset import PRESENT
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.survey.detections import Detection, Effort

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
    grouping: str, species: Sequence[str], found: Sequence[Detection], efforts: Sequence[Effort]
) -> dict[str, list[Tally]]:
    """For each species, one tally per bucket. A bucket without audio has zero hours."""
    hours: defaultdict[str, float] = defaultdict(float)
    for effort in efforts:
        for start_s, end_s in _within_clock_hours(effort):
            hours[_bucket(grouping, effort, start_s)] += (end_s - start_s) / 3600
    effort_of = {effort.recording_id: effort for effort in efforts}
    counts = Counter(
        (d.label, _bucket(grouping, effort_of[d.recording_id], d.start_s), d.verdict == PRESENT)
        for d in found
    )
    buckets = _all_buckets(grouping, {*hours, *(bucket for _, bucket, _ in counts)})
    return {
        name: [Tally(b, hours[b], counts[name, b, True], counts[name, b, False]) for b in buckets]
        for name in species
    }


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


def _bucket(grouping: str, effort: Effort, at_s: float) -> str:
    """Times are those of the recorder's own clock."""
    if grouping == "site":
        return effort.site or NO_SITE
    if effort.started is None:
        return NO_TIME
    moment = effort.started + timedelta(seconds=at_s)
    return f"{moment.hour:02}:00" if grouping == "hour" else moment.date().isoformat()


def _within_clock_hours(effort: Effort) -> Iterator[tuple[float, float]]:
    start_s, end_s = 0.0, effort.seconds
    if began := effort.started:
        end_s = 3600 - (began.minute * 60 + began.second + began.microsecond / 1e6)
    while start_s < effort.seconds:
        yield start_s, min(end_s, effort.seconds)
        start_s, end_s = end_s, end_s + 3600


def _all_buckets(grouping: str, used: set[str]) -> list[str]:
    known = sorted(used - {NO_SITE, NO_TIME})
    if grouping == "hour" and known:
        known = [f"{hour:02}:00" for hour in range(24)]
    elif grouping == "date" and known:
        first, last = date.fromisoformat(known[0]), date.fromisoformat(known[-1])
        if (days := (last - first).days) <= _LONGEST_SEASON_DAYS:
            known = [(first + timedelta(days=day)).isoformat() for day in range(days + 1)]
    return known + sorted(used & {NO_SITE, NO_TIME})
