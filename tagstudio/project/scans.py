"""The detections of a model or an imported file, and people's verdicts on them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from tagstudio.project.packing import pack_search, unpack_searches
from tagstudio.project.schema import PERSON
from tagstudio.project.sources import add_source, begin_search
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import spelling
from tagstudio.spool import chunked
from tagstudio.survey.detections import Detection, Detections, concatenate

_LIVE = "CROSS JOIN recordings r ON r.id = recording_id WHERE NOT r.removed"
_RECORDINGS_AT_ONCE = 5000
_VERDICT = "(recording_id, label, start_s, end_s, source_id)"


@dataclass(frozen=True)
class Scan:
    """A source that has detections."""

    id: int
    name: str
    model_id: int | None
    """`None` for imported results"""
    window_s: float


def list_scans(project: Project, collection_id: int) -> list[Scan]:
    sql = (
        "SELECT s.id, s.name, model_id, window_s FROM sources s"
        " LEFT JOIN models m ON m.id = model_id WHERE s.collection_id = ? AND window_s > 0"
        " AND NOT s.removed AND m.removed IS NOT 1 ORDER BY s.id"
    )
    return [Scan(*row) for row in project.query(sql, collection_id)]


def ensure_scan(
    project: Project, collection_id: int, name: str, model_id: int, window_s: float
) -> Scan:
    """A model's scan of a collection, created if there is none."""
    with project.writing() as db:
        if all(scan.model_id != model_id for scan in list_scans(project, collection_id)):
            set_window(db, add_source(db, collection_id, name, "", model_id), window_s)
        return next(s for s in list_scans(project, collection_id) if s.model_id == model_id)


def set_window(db: sqlite3.Connection, source_id: int, window_s: float) -> None:
    """The usual length of a source's detections. Zero keeps what is known, or assumes BirdNET's."""
    sql = (
        "UPDATE sources SET window_s = coalesce(nullif(?, 0), nullif(window_s, 0), 3) WHERE id = ?"
    )
    db.execute(sql, (window_s, source_id))


def set_detections(
    project: Project,
    scan_id: int,
    found: Iterable[tuple[int, Sequence[Detection]]],
    digests: Mapping[int, str] | None = None,
) -> None:
    """Store a model's detections by recording. A recording with none counts as searched."""
    with project.writing() as db, spelling(db, scan_id) as spell:
        for recording_id, detections in found:
            digest = digests[recording_id] if digests else ""
            search_id = begin_search(db, scan_id, recording_id, digest=digest)
            add_detections(db, scan_id, search_id, spell, detections)


def add_detections(
    db: sqlite3.Connection,
    source_id: int,
    search_id: int,
    spell: Callable[[str], str],
    detections: Iterable[Detection],
) -> None:
    rows = [(d.start_s, d.end_s, d.probability or 0, spell(d.label), d.band_hz) for d in detections]
    pack_search(db, source_id, search_id, rows)


def scanned_ids(project: Project, scan_id: int) -> set[int]:
    sql = "SELECT recording_id FROM searches WHERE source_id = ? AND NOT removed"
    return {row[0] for row in project.query(sql, scan_id)}


def detected_labels(project: Project, scan_id: int) -> list[str]:
    sql = "SELECT DISTINCT label FROM detected_labels WHERE source_id = ?"
    return [label for (label,) in project.query(sql, scan_id)]


def windows_stamp(project: Project, scan_id: int) -> tuple[object, ...]:
    """Changes whenever a source searches anew, loses a search, or has a label renamed."""
    searches = "SELECT id FROM searches WHERE source_id = ? AND NOT removed ORDER BY id"
    labels = "SELECT id, label FROM detected_labels WHERE source_id = ? ORDER BY id"
    return scan_id, *(hash(tuple(project.query(sql, scan_id))) for sql in (searches, labels))


def count_windows(project: Project) -> dict[int, int]:
    """How many windows all sources together have stored for each recording."""
    sql = "SELECT recording_id, sum(count) FROM searches JOIN detections USING (id) GROUP BY 1"
    return dict(project.query(sql))


def read_windows(
    project: Project, scan_id: int, recording_ids: Iterable[int]
) -> dict[str, Detections]:
    """All that a source has stored for these recordings, by label and in order."""
    sql = (
        "SELECT recording_id, count, windows, bands FROM json_each(?)"
        " CROSS JOIN searches s ON recording_id = value CROSS JOIN detections d ON d.id = s.id"
        " WHERE source_id = ? AND count AND NOT removed"
    )
    pieces: defaultdict[int, list[Detections]] = defaultdict(list)
    for chunk in chunked(sorted(recording_ids), _RECORDINGS_AT_ONCE):
        rows = project.query(sql, json.dumps(chunk), scan_id)
        for label_id, windows in unpack_searches(rows) if rows else ():
            pieces[label_id].append(windows)
    # After the windows, so that those of a scan that is running have their names.
    sql = "SELECT label, id FROM detected_labels WHERE source_id = ? ORDER BY label"
    found = {}
    for label, ids in groupby(project.query(sql, scan_id), itemgetter(0)):
        if own := concatenate([piece for _, id_ in ids for piece in pieces.pop(id_, ())]):
            found[label] = own.named(label).in_order()
    return found


def read_verdicts(
    project: Project, collection_id: int, recording_ids: Iterable[int] = ()
) -> list[Detection]:
    """The verdicts of a whole collection, or of some of its recordings."""
    return list(verdict_sources(project, collection_id, recording_ids))


def verdict_sources(
    project: Project, collection_id: int, recording_ids: Iterable[int] = ()
) -> dict[Detection, int]:
    """The effective verdicts, each with its source. The person's wins over a file's."""
    ids = ", ".join(map(str, recording_ids))
    rows = project.query(
        f"SELECT recording_id, start_s, end_s, label, verdict, source_id FROM verdicts {_LIVE}"
        f" AND collection_id = ? {f'AND recording_id IN ({ids})' if ids else ''}"
        f" ORDER BY source_id = {PERSON}, source_id",
        collection_id,
    )
    standing = {row[:4]: row[4:] for row in rows}
    return {
        Detection(id_, start_s, end_s, label, None, verdict): source_id
        for (id_, start_s, end_s, label), (verdict, source_id) in standing.items()
    }


def add_verdicts(
    project: Project, verdicts: Iterable[Detection], taken_back: Iterable[Detection] = ()
) -> None:
    """Store the person's verdicts."""
    with project.editing("Verdict") as db, spelling(db) as spell:
        db.executemany(
            f"DELETE FROM verdicts WHERE {_VERDICT} = (?, ?, ?, ?, {PERSON})",
            ((v.recording_id, v.label, v.start_s, v.end_s) for v in taken_back),
        )
        put_verdicts(db, PERSON, spell, verdicts)


def replace_verdicts(
    db: sqlite3.Connection,
    source_id: int,
    recording_id: int,
    spell: Callable[[str], str],
    verdicts: Iterable[Detection],
) -> None:
    """Put a file's verdicts on a recording in place of its earlier ones."""
    sql = "DELETE FROM verdicts WHERE recording_id = ? AND source_id = ?"
    db.execute(sql, (recording_id, source_id))
    put_verdicts(db, source_id, spell, verdicts)


def put_verdicts(
    db: sqlite3.Connection,
    source_id: int,
    spell: Callable[[str], str],
    verdicts: Iterable[Detection],
) -> None:
    db.executemany(
        "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?)"
        f" ON CONFLICT {_VERDICT} DO UPDATE SET verdict = excluded.verdict",
        (
            (v.recording_id, spell(v.label), v.start_s, v.end_s, source_id, v.verdict)
            for v in verdicts
        ),
    )
