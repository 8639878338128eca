"""Make a whole project from what a damaged one still holds and from its last good backup."""

import io
import json
import mmap
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tagstudio.errors import DamagedError, FileError
from tagstudio.files import replacing
from tagstudio.parts import ARCHIVE_ERRORS
from tagstudio.project.backups import Backup, list_backups
from tagstudio.project.database import check_whole, connect, explained, format_of
from tagstudio.project.migration import FORMAT_1_TABLES, migrate
from tagstudio.project.packing import IS_WHOLE, count_label_ids
from tagstudio.project.salvage import Salvaged, salvage
from tagstudio.project.schema import FORMAT_VERSION, MARK, TABLES
from tagstudio.project.snapshot import snapshot

_RECOMPUTED = ("predictions", "guesses")

# Work that has lost its recording gets a stand-in, which can be given its file again.
_REPAIRS = """
INSERT OR IGNORE INTO recordings (id, collection_id, path, name)
SELECT recording_id, coalesce((SELECT min(id) FROM collections), 1), name, name FROM (
    SELECT recording_id, 'Unknown recording ' || recording_id AS name FROM (
        SELECT recording_id FROM labels UNION SELECT recording_id FROM boxes
        UNION SELECT recording_id FROM verdicts
        UNION SELECT recording_id FROM sections WHERE source = 'person'
    )
);
INSERT OR IGNORE INTO collections (id, name, source)
SELECT collection_id, 'Recovered ' || collection_id, 'recovered ' || collection_id FROM recordings;
UPDATE models SET collection_id = NULL WHERE collection_id NOT IN (SELECT id FROM collections);
UPDATE evaluations SET collection_id = NULL WHERE collection_id NOT IN (SELECT id FROM collections);
UPDATE evaluations SET model_id = NULL WHERE model_id NOT IN (SELECT id FROM models);
UPDATE sources SET model_id = NULL WHERE model_id NOT IN (SELECT id FROM models);
DELETE FROM sections WHERE recording_id NOT IN (SELECT id FROM recordings)
    OR NOT json_valid(content);
DELETE FROM detectors WHERE collection_id NOT IN (SELECT id FROM collections);
DELETE FROM finds WHERE collection_id NOT IN (SELECT id FROM collections);
DELETE FROM answers WHERE find_id NOT IN (SELECT id FROM finds)
    OR recording_id NOT IN (SELECT id FROM recordings);
DELETE FROM sources WHERE collection_id NOT IN (SELECT id FROM collections);
INSERT OR IGNORE INTO sources (id, kind, name, collection_id, window_s)
SELECT source_id, 'file', 'recovered ' || source_id, collection_id, max(window_s) FROM (
    SELECT source_id, recording_id, 0 AS window_s FROM labels
    UNION SELECT source_id, recording_id, 0 FROM boxes
    UNION SELECT source_id, recording_id, 0 FROM verdicts
    UNION SELECT source_id, recording_id, 3 FROM searches
    WHERE id IN (SELECT id FROM detections WHERE count)
) JOIN recordings ON id = recording_id GROUP BY source_id;
DELETE FROM searches WHERE recording_id NOT IN (SELECT id FROM recordings)
    OR source_id NOT IN (SELECT id FROM sources);
DELETE FROM detections WHERE id NOT IN (SELECT id FROM searches);
DELETE FROM detected_labels WHERE source_id NOT IN (SELECT id FROM sources);
DELETE FROM combined_tables WHERE source_id NOT IN (SELECT id FROM sources);
DELETE FROM deployments WHERE collection_id NOT IN (SELECT id FROM collections)
    OR NOT is_time(coalesce(start, '2000-01-01')) OR NOT is_time(coalesce("end", '2000-01-01'));
UPDATE recordings SET stamped = NULL WHERE stamped != '' AND NOT is_time(stamped);
"""
# Or a recording whose detections were lost would read as one in which nothing was found.
_LOST_SEARCHES = """
DELETE FROM searches WHERE id NOT IN (SELECT id FROM detections)
    AND source_id IN (SELECT id FROM sources WHERE window_s > 0)
"""
_UNREADABLE = """
DELETE FROM models WHERE NOT is_archive(content);
DELETE FROM evaluations WHERE NOT is_archive(content);
UPDATE recordings SET catalogue = '{}' WHERE NOT is_json(catalogue);
UPDATE recordings SET started = NULL WHERE NOT is_time(started);
UPDATE boxes SET measures = NULL, fingerprint = NULL, extra = iif(is_json(extra), extra, ''),
    outline = iif(length(outline) % 8, NULL, outline);
"""


@dataclass(frozen=True)
class Recovery:
    backup: Backup | None
    """The one that filled the gaps"""
    incomplete: tuple[str, ...]
    """Tables that could not be read to their end, so that rows may be missing"""


def last_good_backup(project: Path) -> Backup | None:
    for backup in list_backups(project):
        with suppress(FileError), explained(project), snapshot(backup.path) as copy:  # noqa: SIM117
            with closing(connect(copy)) as db:
                check_whole(db, project)
                if format_of(db, project):
                    return backup
    return None


def restore_backup(backup: Backup, target: Path) -> None:
    _refuse_existing(target)
    with replacing(target, durable=True) as scratch:
        shutil.copyfile(backup.path, scratch)


def recover(damaged: Path, target: Path) -> Recovery:
    """Write a new project. The damaged file stays as it is.

    A table that can be read whole is taken as it stands. The backup fills in the others.
    """
    _refuse_existing(target)
    backup, (version, tables) = last_good_backup(damaged), _read_damaged(damaged)
    if not (backup or any(table.rows for table in tables.values())):
        raise DamagedError(damaged, "Nothing in it can be read, and it has no backup.")
    with replacing(target, durable=True) as scratch, explained(target):  # noqa: SIM117
        with closing(connect(scratch)) as db:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF")
            _rebuild(db, version, tables)
            if backup:
                whole = {name for name, table in tables.items() if table.whole}
                _fill_in(db, backup, whole if version == FORMAT_VERSION else set())
            db.executescript(_REPAIRS)
            _name_lost_labels(db)
            if version == FORMAT_VERSION and not tables["detections"].whole:
                db.execute(_LOST_SEARCHES)
            check_whole(db, target)
    lacking = (name for name, table in tables.items() if not (table.whole or name in _RECOMPUTED))
    return Recovery(backup, tuple(lacking))


def _refuse_existing(target: Path) -> None:
    if target.exists():
        raise FileError(target, "It exists already. Choose a new name for the recovered project.")


def _read_damaged(damaged: Path) -> tuple[int, dict[str, Salvaged]]:
    """The format is that whose tables fit the most rows, as the header may be gone."""
    if not damaged.is_file() or not damaged.stat().st_size:
        return FORMAT_VERSION, salvage(b"", TABLES)
    with snapshot(damaged) as copy:
        with suppress(sqlite3.DatabaseError), closing(connect(copy)) as db:
            db.execute("PRAGMA wal_checkpoint")  # takes in a journal, if one was left
            format_of(db, damaged)
        with copy.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            formats = {FORMAT_VERSION: TABLES, 1: FORMAT_1_TABLES}
            if (stated := int.from_bytes(data[60:64])) in formats:
                formats = {stated: formats[stated]}
            tries = [(version, salvage(data, sql)) for version, sql in formats.items()]
    return max(tries, key=lambda each: sum(len(table.rows) for table in each[1].values()))


def _rebuild(db: sqlite3.Connection, version: int, tables: dict[str, Salvaged]) -> None:
    db.create_function("is_archive", 1, _is_archive)
    db.create_function("is_json", 1, _is_json)
    db.create_function("is_time", 1, _is_time)
    db.executescript(f"BEGIN; {TABLES if version == FORMAT_VERSION else FORMAT_1_TABLES} {MARK}")
    for name, table in tables.items():
        columns, places = '", "'.join(table.columns), ", ".join("?" * len(table.columns))
        if name not in _RECOMPUTED:
            db.executemany(
                f'INSERT OR IGNORE INTO {name} ("{columns}") VALUES ({places})', table.rows
            )
    db.executescript(_UNREADABLE)
    for name in tables:  # rows also go missing where one page was written over another
        (kept,) = db.execute(f"SELECT count(*) FROM {name}").fetchone()
        tables[name].whole &= kept == len(tables[name].rows)
    if version == 1:
        db.execute(
            "UPDATE recordings SET imported_labels = NULL WHERE NOT json_valid(imported_labels)"
        )
        migrate(db)
        db.execute("PRAGMA foreign_keys = OFF")
    for name in ("detectors", "finds"):
        if db.execute(f"DELETE FROM {name} WHERE NOT is_archive(content)").rowcount and version > 1:
            tables[name].whole = False
    if db.execute(f"DELETE FROM detections WHERE NOT ({IS_WHOLE})").rowcount:
        tables["detections"].whole = False


def _name_lost_labels(db: sqlite3.Connection) -> None:
    """Detections whose label's name was lost get a stand-in, which can be renamed."""
    sql = "SELECT windows FROM detections JOIN searches USING (id) WHERE source_id = ?"
    for (source_id,) in db.execute("SELECT id FROM sources").fetchall():
        ids = count_label_ids(packed for (packed,) in db.execute(sql, (source_id,)))
        db.executemany(
            "INSERT OR IGNORE INTO detected_labels VALUES (?1, 'Unknown label ' || ?1, ?2)",
            ((id_, source_id) for id_ in ids),
        )


def _fill_in(db: sqlite3.Connection, backup: Backup, whole: set[str]) -> None:
    with snapshot(backup.path) as copy:
        with closing(connect(copy)) as earlier:
            if format_of(earlier, backup.path) < FORMAT_VERSION:
                migrate(earlier)
        db.execute("ATTACH ? AS earlier", (str(copy),))
        names = (
            "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        for (name,) in db.execute(names).fetchall():
            if name not in (*whole, *_RECOMPUTED):
                db.execute(f"INSERT OR IGNORE INTO main.{name} SELECT * FROM earlier.{name}")
        db.execute("DETACH earlier")


def _is_archive(content: object) -> bool:
    with suppress(*ARCHIVE_ERRORS, OSError):
        return isinstance(content, bytes) and not zipfile.ZipFile(io.BytesIO(content)).testzip()
    return False


def _is_json(text: str) -> bool:
    """SQLite's own test stops at the first zero byte."""
    with suppress(ValueError, TypeError):
        return isinstance(json.loads(text), dict)
    return False


def _is_time(text: str | None) -> bool:
    with suppress(ValueError):
        return text is None or bool(datetime.fromisoformat(text))
    return False
