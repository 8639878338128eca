"""The sources of labels, boxes and detections, and which recordings each has covered."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tagstudio.project.boxes import withdraw_boxes
from tagstudio.project.database import readable, storable
from tagstudio.project.schema import DETECTOR, PERSON, REMOVED
from tagstudio.project.store import Project, free_name

LABEL_TABLE = "labels"
"""The layout of a collection's own label table"""

_LIVE = "JOIN recordings r ON r.id = recording_id WHERE r.collection_id = ? AND NOT r.removed"


@dataclass(frozen=True)
class Source:
    id: int
    kind: str
    """person, model or file"""
    name: str
    labels: int
    boxes: int
    detections: int
    verdicts: int


@dataclass(frozen=True)
class ImportedFile:
    """An imported file. Files of one layout, such as one program's results, share a source."""

    file: str
    digest: str
    name: str
    layout: str


def list_sources(project: Project, collection_id: int) -> list[Source]:
    """The collection's sources, each with its counts of rows."""
    counts = [
        Counter(dict(project.query(f"SELECT t.source_id, {rows} GROUP BY 1", collection_id)))
        for rows in (
            f"count(*) FROM labels t {_LIVE} AND label != ''",
            f"count(*) FROM boxes t {_LIVE} AND NOT t.removed",
            f"total(count) FROM searches t JOIN detections USING (id) {_LIVE} AND NOT t.removed",
            f"count(*) FROM verdicts t {_LIVE}",
        )
    ]
    rows = project.query(
        "SELECT s.id, kind, s.name FROM sources s LEFT JOIN models m ON m.id = model_id"
        " WHERE (s.collection_id = ? OR s.id <= 0) AND NOT s.removed AND m.removed IS NOT 1"
        " ORDER BY abs(s.id), s.id",
        collection_id,
    )
    found = [Source(*row, *(int(each[row[0]]) for each in counts)) for row in rows]
    return [source for source in found if source.id != DETECTOR or source.boxes]


def source_names(project: Project) -> dict[int, str]:
    return dict(project.query("SELECT id, name FROM sources"))


def add_source(
    db: sqlite3.Connection, collection_id: int, name: str, layout: str, model_id: int | None = None
) -> int:
    name = free_name(db, "sources", readable(name), f"(collection_id = {collection_id} OR id <= 0)")
    cursor = db.execute(
        "INSERT INTO sources (kind, name, collection_id, model_id, layout) VALUES (?, ?, ?, ?, ?)",
        ("model" if model_id else "file", name, collection_id, model_id, layout),
    )
    return int(cursor.lastrowid or 0)


def source_of_layout(db: sqlite3.Connection, collection_id: int, name: str, layout: str) -> int:
    """The collection's one source of this layout, made if need be."""
    found = _with_layout(db, collection_id, layout)
    return found[0] if found else add_source(db, collection_id, name, layout)


def label_table_of(db: sqlite3.Connection, collection_id: int) -> int | None:
    return next(iter(_with_layout(db, collection_id, LABEL_TABLE)), None)


def source_of_file(
    db: sqlite3.Connection, collection_id: int, origin: ImportedFile, recording_ids: Iterable[int]
) -> int:
    """The source for an imported file: the one that it, or a copy, was imported as before.

    Otherwise it joins the first source of its layout that has not covered these recordings. A
    second run of one program, written to another folder, thus becomes a second source.
    """
    file, rivals, alike = (
        storable(origin.file),
        set(),
        _with_layout(db, collection_id, origin.layout),
    )
    for id_ in recording_ids:
        for source_id, earlier, digest in db.execute(
            "SELECT source_id, file, digest FROM searches WHERE recording_id = ? AND NOT removed",
            (id_,),
        ):
            if source_id in alike and (earlier == file or digest == origin.digest):
                return int(source_id)
            if digest:  # without one, a combined table is only taken to have searched it
                rivals.add(source_id)
    if free := [source_id for source_id in alike if source_id not in rivals]:
        return free[0]
    folder = os.path.basename(os.path.dirname(origin.file))  # noqa: PTH119, PTH120
    name = f"{origin.name} in {folder}" if alike else origin.name
    return add_source(db, collection_id, name, origin.layout)


def begin_search(
    db: sqlite3.Connection, source_id: int, recording_id: int, file: str = "", digest: str = ""
) -> int:
    """Note that a source has covered a recording. Its earlier detections there no longer count.

    `digest` is that of the imported file, or of the way in which a model scanned.
    """
    db.execute(
        f"UPDATE searches SET removed = {REMOVED} WHERE recording_id = ? AND source_id = ?",
        (recording_id, source_id),
    )
    cursor = db.execute(
        "INSERT INTO searches (source_id, recording_id, file, digest) VALUES (?, ?, ?, ?)",
        (source_id, recording_id, storable(file), digest),
    )
    return int(cursor.lastrowid or 0)


def search_digests(project: Project, source_id: int) -> dict[int, str]:
    """The recordings that a source has covered, each with the digest of its search."""
    sql = "SELECT recording_id, digest FROM searches WHERE source_id = ? AND NOT removed"
    return dict(project.query(sql, source_id))


def covered_by(db: sqlite3.Connection, source_id: int, origin: ImportedFile) -> dict[int, str]:
    """The recordings that this file covered when it was imported, with its digest then."""
    sql = (
        "SELECT recording_id, digest FROM searches WHERE source_id = ? AND file = ? AND NOT removed"
    )
    return dict(db.execute(sql, (source_id, storable(origin.file))))


def has_read(project: Project, recording_id: int, digest: str) -> bool:
    """Whether a file with this content was imported onto the recording."""
    sql = "SELECT 1 FROM searches WHERE recording_id = ? AND digest = ? AND NOT removed"
    return bool(project.query(sql, recording_id, digest))


def imported_files(project: Project, collection_id: int) -> set[str]:
    sql = f"SELECT DISTINCT file FROM searches t {_LIVE} AND NOT t.removed AND file != ''"
    return {os.fsdecode(file) for (file,) in project.query(sql, collection_id)}


def remove_source(project: Project, collection_id: int, source_id: int) -> None:
    """Remove a source's rows. Boxes that the person changed or vouched for stay."""
    if source_id == PERSON:
        raise ValueError("A person's work is not removed whole.")
    with project.editing(f"Remove “{source_names(project)[source_id]}”") as db:
        # Removed recordings too, since adding their audio again brings them back.
        holders = db.execute(
            "SELECT DISTINCT recording_id FROM boxes JOIN recordings r ON r.id = recording_id"
            " WHERE r.collection_id = ? AND source_id = ?",
            (collection_id, source_id),
        ).fetchall()
        for (recording_id,) in holders:
            withdraw_boxes(db, source_id, recording_id)
        if source_id != DETECTOR:
            for statement in (
                "DELETE FROM labels WHERE source_id = ?",
                "DELETE FROM verdicts WHERE source_id = ?",
                f"UPDATE searches SET removed = {REMOVED} WHERE source_id = ?",
                f"UPDATE sources SET removed = {REMOVED} WHERE id = ?",
            ):
                db.execute(statement, (source_id,))


def _with_layout(db: sqlite3.Connection, collection_id: int, layout: str) -> list[int]:
    sql = (
        "SELECT id FROM sources WHERE (collection_id, layout) = (?, ?) AND NOT removed ORDER BY id"
    )
    return [id_ for (id_,) in db.execute(sql, (collection_id, layout))]
