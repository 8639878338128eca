"""The detections of a model or an imported file, and people's verdicts on them."""

import sqlite3
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.project.packing import BAND, WINDOW, pack_search
from tagstudio.project.schema import PERSON
from tagstudio.project.sources import add_source, begin_search
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import spelling
from tagstudio.survey.detections import UNREVIEWED, Detection, Detections, expand_ranges

_LIVE = "JOIN recordings r ON r.id = recording_id WHERE NOT r.removed"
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


def read_windows(
    project: Project, scan_id: int, recording_ids: Container[int]
) -> dict[str, Detections]:
    """All that a source has stored for these recordings, by label and in order."""
    sql = (
        "SELECT s.id, recording_id, count, windows, bands"
        " FROM searches s CROSS JOIN detections USING (id) WHERE NOT removed AND +source_id = ?"
    )
    rows = project.rows(sql, "s.id", scan_id)
    return _unpack(project, scan_id, (row[1:] for row in rows if row[1] in recording_ids))


def _unpack(
    project: Project, scan_id: int, rows: Iterable[tuple[int, int, bytes, bytes | None]]
) -> dict[str, Detections]:
    packed, ids, counts, bands = bytearray(), [], [], {}
    for id_, count, its_windows, its_bands in rows:
        if its_bands:
            bands[len(packed) // WINDOW.itemsize] = np.frombuffer(its_bands, BAND)
        packed += its_windows
        ids.append(id_)
        counts.append(count)
    windows = np.frombuffer(packed, WINDOW)
    # After the windows, so that those of a scan that is running have their names.
    names = dict(
        project.query("SELECT id, label FROM detected_labels WHERE source_id = ?", scan_id)
    )
    index = {label: n for n, label in enumerate(sorted(set(names.values())))}
    codes = np.full(max(names, default=0) + 2, len(index), np.min_scalar_type(len(index)))
    codes[list(names)] = [index[label] for label in names.values()]
    label = codes.take(windows["label_id"], mode="clip")
    recording_id = np.repeat(np.array(ids, np.int32), counts)
    if ids == sorted(ids):
        order = np.argsort(label, kind="stable")
    else:
        searches, last = np.argsort(ids), np.cumsum(counts)
        order = expand_ranges((last - counts)[searches], last[searches])[1]
        order = order[np.argsort(label[order], kind="stable")]
    band_hz = np.full((len(windows) if bands else 0, 2), np.nan)
    for first, edges_hz in bands.items():
        band_hz[first : first + len(edges_hz)] = edges_hz
    found, ends = {}, np.cumsum(np.bincount(label, minlength=len(index)))
    for name, own in zip(index, np.split(order, ends), strict=False):
        if len(own):
            taken = windows.take(own)
            found[name] = Detections(
                (name,),
                np.zeros(len(own), np.int32),
                recording_id.take(own),
                taken["start_s"].copy(),
                taken["end_s"].copy(),
                taken["score"].copy(),
                np.full(len(own), UNREVIEWED, np.int8),
                band_hz[own] if bands else None,
            )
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
