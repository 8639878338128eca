"""What was recorded at each site on each day, and what went wrong."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median

from tagstudio.audio.levels import Levels, measure_levels
from tagstudio.audio.wav_header import WavHeader
from tagstudio.browse.text_index import natural_key
from tagstudio.errors import FileError
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.formats.deployments import Deployment
from tagstudio.formats.recorders import read_recorder
from tagstudio.progress import SILENT, Progress
from tagstudio.project.deployments import list_deployments
from tagstudio.project.levels import read_levels, set_levels
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.running.batches import batches
from tagstudio.running.runner import run_on_files

_DAY = timedelta(days=1)
_LONGEST_PAUSE = 60 * _DAY
"""A longer time without recordings lies between two seasons, or after a clock that was not set."""
_LONGEST_DEPLOYMENT = 730 * _DAY


@dataclass(slots=True)
class SiteDay:
    """One site on one day. It is a gap if it has no recordings."""

    ids: list[int] = field(default_factory=list)
    seconds: float = 0.0
    """A recording that runs over midnight counts on both days, for its part of each."""
    silent: list[int] = field(default_factory=list)
    clipped: list[int] = field(default_factory=list)
    unreadable: list[int] = field(default_factory=list)
    short: bool = False
    """It has under half of the site's usual time, and is not its first or last day."""


@dataclass(frozen=True)
class RecordingCalendar:
    sites: Sequence[str] = ()
    days: Sequence[date] = ()
    cells: Mapping[tuple[str, date], SiteDay] = field(default_factory=dict)
    """For every day on which a site recorded, or should have"""
    undated: int = 0
    unmeasured: int = 0
    """Recordings that have not yet been checked for silence and clipping"""

    @property
    def gaps(self) -> int:
        return sum(not cell.ids for cell in self.cells.values())

    def sheet(self) -> Sheet:
        """One row for each cell."""
        rows: list[tuple[Cell, ...]] = [
            (
                *(site, day.isoformat(), len(cell.ids), f"{cell.seconds / 3600:.6f}"),
                *(len(cell.silent), len(cell.clipped), len(cell.unreadable)),
            )
            for site in self.sites
            for day in self.days
            if (cell := self.cells.get((site, day)))
        ]
        return Sheet(
            ("site", "date", "recordings", "recorded_hours", "silent", "clipped", "unreadable"),
            rows,
        )

    def troubled(self, kind: str) -> list[int]:
        """The recordings that are `silent`, `clipped` or `unreadable`."""
        return list({id_: None for cell in self.cells.values() for id_ in getattr(cell, kind)})


def read_calendar(
    project: Project, collection_id: int, known: Sequence[Recording]
) -> RecordingCalendar:
    levels, cells = (
        read_levels(project, collection_id),
        defaultdict[tuple[str, date], SiteDay](SiteDay),
    )
    undated, named_start = 0, WavHeader()
    for recording in known:
        site, started = recording.place.site, recording.place.started
        if recording.error and not started:  # a flat battery leaves only a name
            named = read_recorder(Path(recording.file), named_start)
            site, started = site or named.site, named.started
        if started is None:
            undated += 1
            continue
        own = levels.get(recording.id)
        for day, seconds in days_of(started, recording.seconds):
            cell = cells[site, day]
            cell.ids.append(recording.id)
            cell.seconds += seconds
            if recording.error and not recording.missing:
                cell.unreadable.append(recording.id)
            elif own and own.is_silent:
                cell.silent.append(recording.id)
            elif own and own.is_clipped:
                cell.clipped.append(recording.id)
    _add_gaps(cells, list_deployments(project, collection_id))
    return RecordingCalendar(
        sorted({site for site, _ in cells}, key=natural_key),
        sorted({day for _, day in cells}),
        dict(cells),
        undated,
        len(_unmeasured(known, levels)),
    )


def measure_recordings(
    project: Project, collection_id: int, known: Sequence[Recording], progress: Progress = SILENT
) -> None:
    """Check the dated recordings that have not been checked for silence and clipping.

    Every few seconds it stores what it has, and sends how many that were.
    """
    wanted = _unmeasured(known, read_levels(project, collection_id))
    outcomes = run_on_files(_measure, [recording.path for recording in wanted], progress)
    for batch in batches(zip(outcomes, wanted, strict=True), every_s=3, most=5000):
        set_levels(project, ((r.id, its) for its, r in batch if not isinstance(its, FileError)))
        progress.send(len(batch))


def days_of(started: datetime, seconds: float) -> Iterator[tuple[date, float]]:
    """Each date on which a recording runs, by its own clock, with its seconds then."""
    day, left_s = started.date(), 86_400 - second_of_day(started)
    while seconds > left_s + 1e-3:
        yield day, left_s
        day, seconds, left_s = day + _DAY, seconds - left_s, 86_400
    yield day, seconds


def second_of_day(moment: datetime) -> float:
    return 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6


def _measure(path: Path, progress: Progress) -> Levels:
    return measure_levels(path, progress.check)


def _unmeasured(known: Sequence[Recording], levels: Mapping[int, Levels]) -> list[Recording]:
    return [
        r for r in known if r.place.started and r.seconds and not r.error and r.id not in levels
    ]


def _add_gaps(cells: dict[tuple[str, date], SiteDay], deployments: Sequence[Deployment]) -> None:
    """A site should record throughout its deployments, or else from its first day to its last."""
    recorded, dated = defaultdict(list), set()
    for site, day in sorted(cells):
        recorded[site].append(day)
    spans = []
    for each in deployments:
        if each.start and each.end and each.end - each.start <= _LONGEST_DEPLOYMENT:
            spans.append((each.site, each.start.date(), (each.end - time.resolution).date()))
            dated.add(each.site)
    for site, days in recorded.items():
        usual_s = median(cells[site, day].seconds for day in days)
        for day in days[1:-1]:
            cells[site, day].short = cells[site, day].seconds < usual_s / 2
        if site not in dated:
            spans += [
                (site, *pair) for pair in pairwise(days) if pair[1] - pair[0] <= _LONGEST_PAUSE
            ]
    for site, first, last in spans:
        for number in range((last - first).days + 1):
            cells.setdefault((site, first + number * _DAY), SiteDay())
