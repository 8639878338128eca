"""Give recordings their site, position and true time from a deployment table."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from tagstudio.browse.text_index import folded
from tagstudio.errors import FileError
from tagstudio.formats.deployments import Deployment, read_deployments
from tagstudio.formats.recorders import RecorderFacts, read_recorder
from tagstudio.progress import SILENT, Progress
from tagstudio.project import deployments as stored
from tagstudio.project.recordings import Place, Recording
from tagstudio.project.store import Project
from tagstudio.spool import chunked
from tagstudio.workflows.audio_files import ROWS_PER_TRANSACTION, current_recordings

_Rows = list[Deployment]


@dataclass
class Deployed:
    """What deployments said of a collection's recordings."""

    places: dict[int, Place] = field(default_factory=dict)
    outside: list[int] = field(default_factory=list)
    """Recordings of a deployed site or recorder that lie outside its dates"""
    unclear: list[int] = field(default_factory=list)
    """Those that fit rows which disagree"""
    unnamed: list[int] = field(default_factory=list)
    """Those that no row names"""
    idle_sites: list[str] = field(default_factory=list)
    """Sites that have no recordings yet"""
    problems: list[FileError] = field(default_factory=list)

    @property
    def left(self) -> list[int]:
        return [*self.outside, *self.unclear, *self.unnamed]

    def __str__(self) -> str:
        sites = len({place.site for place in self.places.values()})
        left = ", ".join(
            f"{len(ids):,} {why}"
            for ids, why in (
                (self.outside, "outside the dates of their deployment"),
                (self.unclear, "fitting rows that disagree"),
                (self.unnamed, "named by no row"),
            )
            if ids
        )
        idle = ", ".join(self.idle_sites[:6]) + ", …" * (len(self.idle_sites) > 6)
        return (
            f"Recordings placed by the deployment table: {len(self.places):,}. Sites: {sites:,}."
            + f" Left as they were: {left}." * bool(left)
            + f" No recordings yet: {idle}." * bool(idle)
        )


def import_deployments(
    project: Project, collection_id: int, table: Path, progress: Progress = SILENT
) -> Deployed:
    """Store a table's deployments and apply them, as one step of undo."""
    readings = read_deployments(table)
    known = current_recordings(project, collection_id, progress.part(0, 0.5))
    starts, facts_of = stored.stamped_starts(project, collection_id), cache(_recorder_of)
    matching = progress.part(0.5, 0.9)
    outcomes = [_match(each.deployments, known, starts, facts_of, matching) for each in readings]
    best: int | None = 0
    if len(readings) > 1:
        fits = [_fit(r.deployments, o, starts) for r, o in zip(readings, outcomes, strict=True)]
        best = next((n for n in (0, 1) if _is_clearly_better(fits[n], fits[1 - n])), None)
    if best is None:
        raise FileError(
            table, "Its dates could have the day or the month first. Write them as 2026-05-01."
        )
    outcome, reading = outcomes[best], readings[best]
    outcome.problems = [FileError(table, cause) for cause in reading.problems]
    with project.step(f"Import {table.name}"):
        stored.replace_deployments(project, collection_id, str(table), reading.deployments)
        _store(project, known, outcome.places)
    return outcome


def is_imported(project: Project, collection_id: int, table: Path) -> bool:
    """Whether the collection has all of a table's deployments already."""
    known = set(stored.list_deployments(project, collection_id))
    return any(known.issuperset(each.deployments) for each in read_deployments(table))


def deploy_new(
    project: Project, collection_id: int, ids: set[int], progress: Progress = SILENT
) -> Deployed | None:
    """Apply the stored deployments, if there are any, to recordings that were just added."""
    if not (ids and (rows := stored.list_deployments(project, collection_id))):
        return None
    new = [r for r in current_recordings(project, collection_id, progress) if r.id in ids]
    starts = stored.stamped_starts(project, collection_id)
    outcome = _match(rows, new, starts, _recorder_of, progress.muted())
    outcome.idle_sites = []
    _store(project, new, outcome.places)
    return outcome


def _fit(rows: _Rows, outcome: Deployed, starts: Mapping[int, datetime]) -> float:
    """From 0 to 1: how well the table's span of dates agrees with that of its recordings."""
    ids = [id_ for id_ in (*outcome.places, *outcome.outside) if id_ in starts]
    if not (outcome.places and ids):
        return 0.0
    days = [starts[id_].toordinal() for id_ in ids]
    first, last = min(days), max(days) + 1
    start = min(row.start.toordinal() if row.start else first for row in rows)
    end = max(row.end.toordinal() if row.end else last for row in rows)
    return max(min(last, end) - max(first, start), 1) / (max(last, end) - min(first, start))


def _is_clearly_better(fit: float, other: float) -> bool:
    """A day read as a month moves a deployment by weeks, so the recordings mostly show which."""
    return fit > 2 * other and (fit >= 0.5 or not other)


def _store(project: Project, known: Sequence[Recording], places: Mapping[int, Place]) -> None:
    pairs = ((r, places.get(r.id, r.place)) for r in known)
    changed = ((r.id, place) for r, place in pairs if place.columns() != r.place.columns())
    for batch in chunked(changed, ROWS_PER_TRANSACTION):
        stored.set_deployed_places(project, batch)


def _match(
    rows: _Rows,
    known: Sequence[Recording],
    starts: Mapping[int, datetime],
    facts_of: Callable[[str], RecorderFacts],
    progress: Progress,
) -> Deployed:
    outcome, index = Deployed(), _Index(rows)
    named_by, by_recorder = cache(index.named_by), any(row.recorder for row in rows)
    for recording in progress.cancellable(known):
        facts = facts_of(recording.file) if by_recorder else RecorderFacts()
        folder, place = recording.file.rpartition(os.sep)[0], recording.place
        if not (evidence := named_by(folder, place.site, facts.site, facts.device)):
            outcome.unnamed.append(recording.id)
            continue
        start, fitting = starts.get(recording.id), evidence[0]
        if moment := start or place.started:
            fitting = [row for row in fitting if row.covers(moment, recording.seconds)]
        for weaker in evidence[1:] if len(fitting) > 1 else ():
            fitting = [row for row in fitting if row in weaker] or fitting
        places = {
            Place(
                row.site,
                row.true_time(start) if start else place.started,
                row.position or place.position,
            )
            for row in fitting
        }
        if len(places) == 1:
            outcome.places[recording.id] = places.pop()
        else:
            (outcome.unclear if places else outcome.outside).append(recording.id)
    busy = {place.site for place in outcome.places.values()}
    outcome.idle_sites = list(dict.fromkeys(row.site for row in rows if row.site not in busy))
    return outcome


class _Index:
    """A table's rows by folder, by recorder and by site."""

    def __init__(self, rows: _Rows) -> None:
        self._folders = defaultdict[tuple[str, ...], _Rows](list)
        self._recorders, self._sites = defaultdict[str, _Rows](list), defaultdict[str, _Rows](list)
        for row in rows:
            self._sites[_key(row.site)].append(row)
            if row.recorder:
                self._recorders[_key(row.recorder)].append(row)
            if row.folder:
                self._folders[_folder_keys(row.folder)].append(row)

    def named_by(self, folder: str, site: str, own_site: str, device: str) -> list[_Rows]:
        """The rows that name a recording, for each kind of evidence, the strongest first."""
        parts = _folder_keys(folder)
        # A folder that is only a number is as often a month or a day.
        names = [part for part in parts if not part.isdecimal()]
        serial = device.rpartition(" ")[2] if re.search(r" \S*\d\S*$", device) else ""
        recorders = dict.fromkeys([_key(own_site), _key(serial), _key(device), *names])
        evidence = (
            [row for run in _runs(parts) for row in self._folders.get(run, ())],
            [row for key in recorders for row in self._recorders.get(key, ())],
            self._sites.get(_key(site), []) if site else [],
            next((self._sites[name] for name in names[::-1] if name in self._sites), []),
        )
        return [rows for rows in evidence if rows]


def _recorder_of(file: str) -> RecorderFacts:
    return read_recorder(Path(file))


def _key(name: str) -> str:
    """The same for `Site 01` and `site_1`, but not for `1-11` and `11-1`."""
    words = re.findall(r"\d+|[^\W\d_]+", folded(name))
    return " ".join(word.lstrip("0") or "0" for word in words) or name


def _folder_keys(folder: str) -> tuple[str, ...]:
    return tuple(_key(part) for part in re.split(r"[\\/]", folder) if part.strip("."))


def _runs(parts: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (parts[start:stop] for stop in range(len(parts) + 1) for start in range(stop))
