"""Collections, their recordings, and the labels that people gave them."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tagstudio.audio.tags import DETAILS
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Example, Labels, Spellings
from tagstudio.project.store import Project, free_name, readable, storable


@dataclass(frozen=True)
class Collection:
    """Recordings that share a vocabulary: one dataset, or the audio that the user added."""

    id: int
    name: str
    source: str


@dataclass(frozen=True, slots=True)
class Place:
    """Where and when a recording was made."""

    site: str = ""
    started: datetime | None = None
    """Naive where the zone is unknown"""
    position: tuple[float, float] | None = None

    def columns(self) -> tuple[object, ...]:
        started = self.started.isoformat() if self.started else None
        return (self.site, started, *(self.position or (None, None)))


class Recording(NamedTuple):
    """A tuple, since 100,000 frozen dataclasses take five times as long to make."""

    id: int
    file: str
    name: str
    title: str
    artist: str
    composer: str
    album: str
    year: str
    tempo_bpm: float | None
    """`None` until it has been analysed"""
    key: str
    seconds: float
    rate_hz: int
    stamp: str
    error: str
    group: str
    fold: str
    boxed: bool
    """A person said that every call in it has a box."""
    place: Place
    labels: Labels
    catalogue: Mapping[str, str]
    """Further columns from an imported table, by their titles"""

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def display_name(self) -> str:
        return self.title or self.name.replace("\\", "/").rpartition("/")[2]

    @property
    def folder_name(self) -> str:
        return readable(self.file.rpartition(os.sep)[0].rpartition(os.sep)[2])

    def example(self) -> Example:
        details = {"artist": self.artist} if self.artist else {}
        whole = Example(self.path, self.name, self.labels, self.group, self.fold, details=details)
        return replace(whole, site=self.place.site, position=self.place.position)


@dataclass(frozen=True)
class FileFacts:
    """What reading a recording's file showed. `stamp` changes whenever the file does."""

    stamp: str
    seconds: float = 0.0
    rate_hz: int = 0
    error: str = ""
    tags: Mapping[str, str] | None = None
    place: Place = Place()


def list_collections(project: Project) -> list[Collection]:
    rows = project.query("SELECT id, name, source FROM collections WHERE NOT removed ORDER BY id")
    return [Collection(id_, name, os.fsdecode(source)) for id_, name, source in rows]


def ensure_collection(project: Project, name: str, source: str) -> int:
    """The collection that came from `source`, made if need be."""
    with project.writing() as db:
        return int(
            db.execute(
                "INSERT INTO collections (name, source) VALUES (?, ?)"
                " ON CONFLICT (source) DO UPDATE SET removed = 0 RETURNING id",
                (free_name(db, "collections", readable(name)), storable(source)),
            ).fetchall()[0][0]
        )


def list_recordings(project: Project, collection_id: int, most: int = -1) -> list[Recording]:
    """In the order in which they were added. Equal labels and places are one object."""
    labels, places, catalogues = cache(_labels), cache(_place), cache(json.loads)
    with project.reading() as db:
        rows = db.execute(
            "SELECT id, path, name, title, artist, composer, album, year, tempo_bpm, key, seconds,"
            ' rate_hz, stamp, error, "group", fold, boxed, site, started, latitude, longitude,'
            " (SELECT json_group_object(label, present) FROM labels WHERE recording_id = id),"
            # With the plus, SQLite walks the table in order and need not sort it first.
            " complete, catalogue FROM recordings WHERE +collection_id = ? AND NOT removed"
            " ORDER BY id LIMIT ?",
            (collection_id, most),
        )
        return [
            Recording._make(
                (
                    id_,
                    os.fsdecode(path),
                    *row[:15],
                    places(*row[15:19]),
                    labels(*row[19:21]),
                    catalogues(row[21]),
                )
            )
            for id_, path, *row in rows
        ]


def _labels(verdicts: str, complete: int) -> Labels:
    said = json.loads(verdicts)
    present = frozenset(label for label in said if said[label])
    return Labels(present, frozenset(said) - present, bool(complete))


def _place(site: str, started: str | None, latitude: float | None, longitude: float) -> Place:
    moment = datetime.fromisoformat(started) if started else None
    return Place(site, moment, None if latitude is None else (latitude, longitude))


def path_of(project: Project, recording_id: int) -> Path:
    ((path,),) = project.query("SELECT path FROM recordings WHERE id = ?", recording_id)
    return Path(os.fsdecode(path))


def add_examples(project: Project, collection_id: int, examples: Sequence[Example]) -> None:
    """Add recordings, or update those that are there.

    Only what changed in the dataset since it was last imported is applied, so importing it
    again keeps the corrections made here.
    """
    with project.writing() as db:
        spell = Spellings(row[0] for row in db.execute("SELECT DISTINCT label FROM labels"))
        for example in examples:
            ((id_, before, complete),) = db.execute(
                "INSERT INTO recordings (collection_id, path, name) VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET removed = 0 RETURNING id, imported_labels, complete",
                (collection_id, storable(str(example.path)), readable(example.name)),
            ).fetchall()
            if example.labels or example.line:
                _import_row(db, id_, example, spell, before, bool(complete))


def set_labels(project: Project, labels: Mapping[int, Labels]) -> None:
    with project.writing() as db:
        for id_, item in labels.items():
            _write_labels(db, id_, item)


def set_places(project: Project, places: Mapping[int, Place]) -> None:
    with project.writing() as db:
        db.executemany(
            "UPDATE recordings SET site = ?, started = ?, latitude = ?, longitude = ? WHERE id = ?",
            ((*place.columns(), id_) for id_, place in places.items()),
        )


def set_paths(project: Project, paths: Mapping[int, Path]) -> None:
    """A path that another recording of the collection has is left as it was."""
    with project.writing() as db:
        db.executemany(
            "UPDATE OR IGNORE recordings SET path = ? WHERE id = ?",
            ((storable(str(path)), id_) for id_, path in paths.items()),
        )


def set_details(project: Project, details: Mapping[int, Mapping[str, str]]) -> None:
    with project.writing() as db:
        for id_, columns in details.items():
            _write_details(db, id_, columns)


def set_tempo_and_key(project: Project, id_: int, tempo_bpm: float, key: str) -> None:
    with project.writing() as db:
        db.execute(
            "UPDATE recordings SET tempo_bpm = ?, key = ? WHERE id = ?", (tempo_bpm, key, id_)
        )


def set_boxed(project: Project, boxed: Mapping[int, bool]) -> None:
    with project.writing() as db:
        db.executemany("UPDATE recordings SET boxed = ?2 WHERE id = ?1", boxed.items())


def set_facts(project: Project, facts: Iterable[tuple[int, FileFacts]]) -> None:
    """What a file says of itself fills only empty columns, and only when it is new or changed.

    A changed file loses what models said of it.
    """
    fill = ", ".join(f"{name} = iif({name} = '', ?, {name})" for name in DETAILS)
    with project.writing() as db:
        for id_, item in facts:
            (before,) = db.execute("SELECT stamp FROM recordings WHERE id = ?", (id_,)).fetchone()
            if item.stamp and item.stamp != before:
                db.execute(
                    "UPDATE recordings SET site = iif(site = '', ?, site),"
                    " started = coalesce(started, ?), latitude = coalesce(latitude, ?),"
                    " longitude = coalesce(longitude, ?) WHERE id = ?",
                    (*item.place.columns(), id_),
                )
                if before:
                    _forget_results(db, id_)
            tags = [(item.tags or {}).get(name, "") for name in DETAILS]
            db.execute(
                f"UPDATE recordings SET {fill}, error = ?, stamp = coalesce(nullif(?, ''), stamp),"
                " seconds = coalesce(nullif(?, 0), seconds),"
                " rate_hz = coalesce(nullif(?, 0), rate_hz) WHERE id = ?",
                (*tags, item.error, item.stamp, item.seconds, item.rate_hz, id_),
            )


def _forget_results(db: sqlite3.Connection, id_: int) -> None:
    for statement in (
        "DELETE FROM predictions WHERE recording_id = ?",
        "DELETE FROM scanned WHERE recording_id = ?"
        " AND scan_id IN (SELECT id FROM scans WHERE model_id NOT NULL)",
        "DELETE FROM guesses WHERE box_id IN (SELECT id FROM boxes WHERE recording_id = ?)",
        "UPDATE recordings SET tempo_bpm = NULL, key = '' WHERE id = ?",
        "UPDATE boxes SET measures = NULL WHERE recording_id = ?",
    ):
        db.execute(statement, (id_,))


def _import_row(
    db: sqlite3.Connection,
    id_: int,
    example: Example,
    spell: Spellings,
    imported: str | None,
    complete: bool,
) -> None:
    rows = db.execute("SELECT label, present FROM labels WHERE recording_id = ?", (id_,)).fetchall()
    labels = Labels(
        frozenset(label for label, present in rows if present),
        frozenset(label for label, present in rows if not present),
        complete or (imported is None and example.labels.complete),
    )
    before, now = set(json.loads(imported or "[]")), set(map(spell, example.labels.present))
    for label in before ^ now:
        labels = labels.with_verdict(label, PRESENT if label in now else UNKNOWN)
    for label in (
        set(map(spell, example.labels.absent)) - labels.present if imported is None else ()
    ):
        labels = labels.with_verdict(label, ABSENT)
    _write_labels(db, id_, labels)
    _write_details(db, id_, example.details)
    columns = {"group": example.group, "fold": example.fold}
    if example.site and imported is None:  # later, a person may have corrected it
        columns["site"] = example.site
    columns |= {"name": readable(example.name), "imported_labels": json.dumps(sorted(now))}
    assignments = ", ".join(f'"{name}" = ?' for name in columns)
    db.execute(f"UPDATE recordings SET {assignments} WHERE id = ?", (*columns.values(), id_))


def _write_details(db: sqlite3.Connection, id_: int, details: Mapping[str, str]) -> None:
    """Columns that are not given keep their values."""
    if details:
        own = ", ".join(f"{name} = coalesce(?, {name})" for name in DETAILS)
        others = json.dumps({key: text for key, text in details.items() if key not in DETAILS})
        db.execute(
            f"UPDATE recordings SET {own}, catalogue = json_patch(catalogue, ?) WHERE id = ?",
            (*map(details.get, DETAILS), others, id_),
        )


def _write_labels(db: sqlite3.Connection, id_: int, labels: Labels) -> None:
    db.execute("DELETE FROM labels WHERE recording_id = ?", (id_,))
    db.executemany(
        "INSERT INTO labels VALUES (?, ?, ?)",
        [(id_, label, label in labels.present) for label in labels.present | labels.absent],
    )
    db.execute("UPDATE recordings SET complete = ? WHERE id = ?", (labels.complete, id_))
