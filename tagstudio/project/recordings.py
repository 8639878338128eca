"""Collections, their recordings, and the labels that people gave them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.dataset import PRESENT, UNKNOWN, Dataset, Example, Labels, Spellings
from tagstudio.project.store import Project, free_name


@dataclass(frozen=True)
class Collection:
    """Recordings that share a vocabulary: one dataset, or the audio that the user added."""

    id: int
    name: str
    source: str
    size: int


@dataclass(frozen=True, slots=True)
class Recording:
    id: int
    file: str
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
    site: str
    labels: Labels

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def display_name(self) -> str:
        return self.title or self.name.replace("\\", "/").rpartition("/")[2]

    def example(self) -> Example:
        details = {"artist": self.artist} if self.artist else {}
        return Example(self.path, self.name, self.labels, self.group, self.fold, self.site, details)


@dataclass(frozen=True)
class FileFacts:
    """What reading a recording's file showed. `stamp` changes whenever the file does."""

    stamp: str
    seconds: float = 0.0
    rate_hz: int = 0
    error: str = ""
    tags: Mapping[str, str] | None = None


def list_collections(project: Project) -> list[Collection]:
    rows = project.query(
        "SELECT id, name, source,"
        " (SELECT count(*) FROM recordings WHERE collection_id = c.id AND NOT removed)"
        " FROM collections c WHERE NOT removed ORDER BY id"
    )
    return [Collection(*row) for row in rows]


def ensure_collection(project: Project, name: str, source: str) -> int:
    """The collection that came from `source`, made if need be."""
    with project.writing() as db:
        return int(
            db.execute(
                "INSERT INTO collections (name, source) VALUES (?, ?)"
                " ON CONFLICT (source) DO UPDATE SET removed = 0 RETURNING id",
                (free_name(db, "collections", name), source),
            ).fetchall()[0][0]
        )


def list_recordings(project: Project, collection_id: int) -> list[Recording]:
    said: defaultdict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    with project.reading() as db, db:
        db.execute("BEGIN")  # both queries see one moment
        for id_, label, present in db.execute(
            "SELECT id, label, present FROM labels JOIN recordings ON id = recording_id"
            " WHERE collection_id = ?",
            (collection_id,),
        ):
            said[id_][present].append(label)
        rows = db.execute(
            "SELECT complete, id, path, name, title, artist, composer, album, year, seconds,"
            ' rate_hz, stamp, error, "group", fold, site'
            " FROM recordings WHERE collection_id = ? AND NOT removed ORDER BY id",
            (collection_id,),
        ).fetchall()
    recordings = []
    for complete, *values in rows:
        absent, present = said.get(values[0], ((), ()))
        values.append(Labels(frozenset(present), frozenset(absent), bool(complete)))
        recordings.append(Recording(*values))
    return recordings


def collection_dataset(project: Project, collection: Collection) -> Dataset:
    recordings = list_recordings(project, collection.id)
    return Dataset(collection.name, tuple(recording.example() for recording in recordings))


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
                (collection_id, str(example.path), example.name),
            ).fetchall()
            if example.labels:
                _import_row(db, id_, example, spell, before, bool(complete))


def set_labels(project: Project, labels: Mapping[int, Labels]) -> None:
    with project.writing() as db:
        for id_, item in labels.items():
            _write_labels(db, id_, item)


def set_facts(project: Project, facts: Iterable[tuple[int, FileFacts]]) -> None:
    """A file's own tags fill only empty columns. A changed file loses its predictions."""
    fill = ", ".join(f"{name} = iif({name} = '', ?, {name})" for name in DETAILS)
    with project.writing() as db:
        for id_, item in facts:
            db.execute(
                "DELETE FROM predictions WHERE recording_id ="
                " (SELECT id FROM recordings WHERE id = ? AND stamp NOT IN ('', ?) AND ? != '')",
                (id_, item.stamp, item.stamp),
            )
            tags = [(item.tags or {}).get(name, "") for name in DETAILS]
            db.execute(
                f"UPDATE recordings SET {fill}, error = ?, stamp = coalesce(nullif(?, ''), stamp),"
                " seconds = coalesce(nullif(?, 0), seconds),"
                " rate_hz = coalesce(nullif(?, 0), rate_hz) WHERE id = ?",
                (*tags, item.error, item.stamp, item.seconds, item.rate_hz, id_),
            )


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
    _write_labels(db, id_, labels)
    columns = {name: example.details[name] for name in DETAILS if name in example.details}
    columns |= {"group": example.group, "fold": example.fold, "site": example.site}
    columns |= {"name": example.name, "imported_labels": json.dumps(sorted(now))}
    assignments = ", ".join(f'"{name}" = ?' for name in columns)
    db.execute(f"UPDATE recordings SET {assignments} WHERE id = ?", (*columns.values(), id_))


def _write_labels(db: sqlite3.Connection, id_: int, labels: Labels) -> None:
    db.execute("DELETE FROM labels WHERE recording_id = ?", (id_,))
    db.executemany(
        "INSERT INTO labels VALUES (?, ?, ?)",
        [(id_, label, label in labels.present) for label in labels.present | labels.absent],
    )
    db.execute("UPDATE recordings SET complete = ? WHERE id = ?", (labels.complete, id_))
