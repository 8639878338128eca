"""Collections, their recordings, and what is known of each."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tagstudio.audio.tags import DETAILS
from tagstudio.dataset import Example, Labels
from tagstudio.errors import NOT_FOUND, REPLACED, DataError
from tagstudio.files import stamp_of
from tagstudio.music.tempo_and_key import TempoAndKey
from tagstudio.project.database import readable, storable
from tagstudio.project.labels import LABELS_SQL, effective_labels, replace_labels
from tagstudio.project.schema import TYPED
from tagstudio.project.sources import LABEL_TABLE, source_of_layout
from tagstudio.project.store import Project, free_name
from tagstudio.project.tempo_and_key import TEMPO_AND_KEY_SQL, parse_tempo_and_key
from tagstudio.project.vocabulary import spelling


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
    """One recording. It is a tuple, as 100,000 frozen dataclasses take five times as long."""

    id: int
    file: str
    """The path at which it was last seen"""
    audio_id: str
    """A hash of its audio; empty until its file has been read"""
    name: str
    title: str
    artist: str
    composer: str
    album: str
    year: str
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
    music: TempoAndKey

    @property
    def tempo_bpm(self) -> float | None:
        return self.music.tempo_bpm

    @property
    def key(self) -> str:
        return self.music.key

    @property
    def path(self) -> Path:
        """The path to read it from. It names no file once other audio has replaced it."""
        return _path(self.id, self.file, self.error)

    @property
    def missing(self) -> bool:
        return self.error in (NOT_FOUND, REPLACED)

    @property
    def display_name(self) -> str:
        return self.title or self.name.replace("\\", "/").rpartition("/")[2]

    @property
    def name_with_folder(self) -> str:
        """Its name after its site's or folder's, since several recorders write the same names."""
        return self.title or f"{self.place.site or self.folder_name}/{self.display_name}"

    @property
    def folder_name(self) -> str:
        return readable(self.file.rpartition(os.sep)[0].rpartition(os.sep)[2])

    def example(self) -> Example:
        details = {"artist": self.artist} if self.artist else {}
        whole = Example(self.path, self.name, self.labels, self.group, self.fold, details=details)
        return replace(whole, site=self.place.site, position=self.place.position)


def telling_names(known: Iterable[Recording]) -> dict[int, str]:
    """For files of one name, that name after the folders in which their paths differ."""
    namesakes = defaultdict(list)
    for recording in known:
        if not recording.title:
            namesakes[recording.display_name].append(recording)
    differing = cache(_differing_folders)
    return {
        recording.id: f"{folders}/{name}" if folders else name
        for name, alike in namesakes.items()
        if len(alike) > 1
        for recording, folders in zip(
            alike, differing(*(r.file.rpartition(os.sep)[0] for r in alike)), strict=True
        )
    }


def _differing_folders(*folders: str) -> list[str]:
    """Each path without the folders that all of them have."""
    parts = [folder.split(os.sep) for folder in folders]  # noqa: PTH206 (much quicker)
    shared = set(parts[0]).intersection(*parts[1:])
    return [readable("/".join(p for p in each if p not in shared) or each[-1]) for each in parts]


def list_collections(project: Project) -> list[Collection]:
    rows = project.query("SELECT id, name, source FROM collections WHERE NOT removed ORDER BY id")
    return [Collection(id_, name, os.fsdecode(source)) for id_, name, source in rows]


def collection_by_id(project: Project, id_: int | None) -> Collection:
    if not (found := next((each for each in list_collections(project) if each.id == id_), None)):
        raise DataError("The collection has been removed.")
    return found


def ensure_collection(project: Project, name: str, source: str) -> int:
    """The collection that came from `source`, made if need be."""
    with project.editing("Add Collection") as db:
        sql = "SELECT id FROM collections WHERE source = ? ORDER BY removed, id DESC"
        if row := db.execute(sql, (storable(source),)).fetchone():
            db.execute("UPDATE collections SET removed = 0 WHERE id = ?", row)
            return int(row[0])
        cursor = db.execute(
            "INSERT INTO collections (name, source) VALUES (?, ?)",
            (free_name(db, "collections", readable(name)), storable(source)),
        )
        return int(cursor.lastrowid or 0)


def set_collection_source(project: Project, collection_id: int, source: str) -> None:
    with project.writing() as db:
        sql = "UPDATE collections SET source = ? WHERE id = ?"
        db.execute(sql, (storable(source), collection_id))


def list_recordings(
    project: Project,
    collection_id: int,
    most: int | None = None,
    *,
    earlier: Mapping[int, Recording] | None = None,
) -> list[Recording]:
    """In the order in which they were added. Those equal to `earlier` ones share their memory."""
    # With the plus, SQLite walks the table in order and need not sort it first.
    found = islice(_read(project, "+collection_id = ?", collection_id), most)
    if earlier:
        return [same if (same := earlier.get(r.id, r)) == r else r for r in found]
    return list(found)


def recordings_by_id(project: Project, ids: Iterable[int]) -> list[Recording]:
    return list(_read(project, "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids))))


def _read(project: Project, condition: str, value: object) -> Iterator[Recording]:
    """Recordings from their rows. Equal labels and places share one object, to save memory."""
    labels, catalogues = cache(effective_labels), cache(json.loads)
    music = cache(parse_tempo_and_key)
    places = lru_cache(_place)  # bounded, since each field recording has its own start
    for id_, path, *row in project.rows(
        "SELECT id, path, audio_id, name, title, artist, composer, album, year,"
        ' seconds, rate_hz, stamp, error, "group", fold, boxed, site, started, latitude, longitude,'
        f" {LABELS_SQL}, catalogue, {TEMPO_AND_KEY_SQL}"
        f" FROM recordings WHERE {condition} AND NOT removed",
        "id",
        value,
    ):
        further = (places(*row[14:18]), labels(row[18]), catalogues(row[19]), music(row[20]))
        yield Recording._make((id_, os.fsdecode(path), *row[:14], *further))


def _place(site: str, started: str | None, latitude: float | None, longitude: float) -> Place:
    moment = datetime.fromisoformat(started) if started else None
    return Place(site, moment, None if latitude is None else (latitude, longitude))


def path_of(project: Project, recording_id: int) -> Path:
    sql = "SELECT path, error FROM recordings WHERE id = ?"
    ((file, error),) = project.query(sql, recording_id)
    return _path(recording_id, os.fsdecode(file), error)


def _path(id_: int, file: str, error: str) -> Path:
    path = Path(file)
    return path.parent / f"replaced {id_}" / path.name if error == REPLACED else path


def add_files(project: Project, collection_id: int, files: Sequence[tuple[str, str]]) -> list[int]:
    """The recording at each path, added under the name beside it if there is none."""
    with project.editing("Add Recordings") as db:
        return [_recording_at(db, collection_id, file, name) for file, name in files]


def add_examples(
    project: Project, collection_id: int, examples: Sequence[Example], source: str = "Labels"
) -> list[int]:
    """Add a dataset's recordings, or update those that are there. Returns their ids.

    Their labels are stored under the source named `source`, and replace only its earlier ones.
    """
    with project.editing("Add Recordings") as db:
        ids = [_recording_at(db, collection_id, str(e.path), e.name, e.audio_id) for e in examples]
        source_id = source_of_layout(db, collection_id, source, LABEL_TABLE)
        seen_before = {
            id_
            for (id_,) in db.execute(
                "SELECT recording_id FROM labels"
                " WHERE recording_id IN (SELECT value FROM json_each(?)) AND source_id = ?",
                (json.dumps(ids), source_id),
            )
        }
        for id_, example in zip(ids, examples, strict=True):
            _write_details(db, id_, example.details)
            db.execute(
                'UPDATE recordings SET name = ?, "group" = ?, fold = ? WHERE id = ?',
                (readable(example.name), example.group, example.fold, id_),
            )
            place = Place(example.site, example.started, example.position)
            if (
                place != _NOWHERE and id_ not in seen_before
            ):  # later, a person may have corrected it
                db.execute(
                    "UPDATE recordings SET site = coalesce(nullif(?, ''), site),"
                    " started = coalesce(?, started), latitude = coalesce(?, latitude),"
                    " longitude = coalesce(?, longitude) WHERE id = ?",
                    (*place.columns(), id_),
                )
            for name, value in example.corrections.items():  # one that was made here stays
                sql = f"UPDATE recordings SET own_{name} = coalesce(own_{name}, ?) WHERE id = ?"
                db.execute(sql, (value, id_))
        with spelling(db, source_id) as spell:
            labels = {id_: example.labels for id_, example in zip(ids, examples, strict=True)}
            replace_labels(db, source_id, spell, labels)
    return ids


_NOWHERE = Place()


def _recording_at(
    db: sqlite3.Connection, collection_id: int, file: str, name: str, audio_id: str = ""
) -> int:
    """The recording at a path. With an `audio_id`, only a recording with that id matches."""
    path = storable(file)
    row = db.execute(
        "SELECT id, removed, stamp FROM recordings WHERE collection_id = ?1 AND path = ?2"
        " AND iif(?3 = '', error != ?4, audio_id IN ('', ?3)) ORDER BY removed, id DESC",
        (collection_id, path, audio_id, REPLACED),
    ).fetchone()
    # One that was removed comes back with its work, but only for the very file that it had.
    if row is None or (row[1] and row[2] not in ("", stamp_of(file))):
        cursor = db.execute(
            "INSERT INTO recordings (collection_id, path, name, audio_id) VALUES (?, ?, ?, ?)",
            (collection_id, path, readable(name), audio_id),
        )
        return int(cursor.lastrowid or 0)
    if row[1]:
        db.execute("UPDATE recordings SET removed = 0 WHERE id = ?", row[:1])
    return int(row[0])


def set_places(project: Project, places: Mapping[int, Place]) -> None:
    with project.editing("Change Place") as db:
        db.executemany(
            "UPDATE recordings SET site = ?1, started = ?2, latitude = ?3, longitude = ?4,"
            " stamped = iif(started IS ?2, stamped, ?6) WHERE id = ?5",
            ((*place.columns(), id_, TYPED) for id_, place in places.items()),
        )


def set_group(project: Project, id_: int, group: str) -> None:
    with project.editing("Change Group") as db:
        db.execute('UPDATE recordings SET "group" = ? WHERE id = ?', (readable(group), id_))


def set_details(project: Project, details: Mapping[int, Mapping[str, str]]) -> None:
    with project.editing("Change Details") as db:
        for id_, columns in details.items():
            _write_details(db, id_, columns)


def _write_details(db: sqlite3.Connection, id_: int, details: Mapping[str, str]) -> None:
    """Columns that are not given keep their values."""
    if details:
        own = ", ".join(f"{name} = coalesce(?, {name})" for name in DETAILS)
        others = json.dumps({key: text for key, text in details.items() if key not in DETAILS})
        db.execute(
            f"UPDATE recordings SET {own}, catalogue = json_patch(catalogue, ?) WHERE id = ?",
            (*map(details.get, DETAILS), others, id_),
        )
