"""A collection's searches by example, and the person's answers on their candidates."""

import io
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.errors import FileError
from tagstudio.parts import ARCHIVE_ERRORS, Array, read_archive, write_archive
from tagstudio.project.store import Project
from tagstudio.search.candidates import Candidates, join
from tagstudio.search.learn import UNANSWERED
from tagstudio.search.search import Search
from tagstudio.segments import Segment

_KEY = "(find_id, recording_id, start_s, end_s)"


@dataclass(frozen=True, eq=False)
class Find:
    """A search as it was built from its examples, before any answer."""

    id: int
    collection_id: int
    label: str
    """Empty until the sound has a name"""
    channel: int | None
    examples: tuple[tuple[int, Segment], ...]
    """Each with its recording's id. None if they came from a file."""
    search: Search

    @property
    def of_passages(self) -> bool:
        """Whether its examples are stretches of time, without a band."""
        return bool(self.examples) and all(box.high_hz is None for _, box in self.examples)


@dataclass(frozen=True)
class FindEntry:
    id: int
    label: str
    answers: int


def add_find(
    project: Project,
    collection_id: int,
    label: str,
    search: Search,
    examples: Sequence[tuple[int, Segment]] = (),
    channel: int | None = None,
) -> Find:
    write_archive(content := io.BytesIO(), search)
    places = json.dumps([(id_, s.start_s, s.end_s, s.low_hz, s.high_hz) for id_, s in examples])
    with project.writing() as db:
        row = (collection_id, label, channel, places, content.getvalue())
        id_ = db.execute("INSERT INTO finds VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    return read_find(project, id_ or 0)


def read_find(project: Project, find_id: int) -> Find:
    ((*head, channel, places, content),) = project.query(
        "SELECT * FROM finds WHERE id = ?", find_id
    )
    try:
        (search := read_archive(io.BytesIO(content))).validate()
        examples = tuple((id_, Segment(*place)) for id_, *place in json.loads(places))
    except (*ARCHIVE_ERRORS, AttributeError) as error:
        raise FileError(project.path, "A search is damaged. Make it again.") from error
    return Find(head[0], head[1], head[2], channel, examples, search)


def list_finds(project: Project, collection_id: int) -> list[FindEntry]:
    """Newest first."""
    rows = project.query(
        "SELECT id, label, (SELECT count(*) FROM answers WHERE find_id = id) FROM finds"
        " WHERE collection_id = ? ORDER BY id DESC",
        collection_id,
    )
    return [FindEntry(*row) for row in rows]


def set_find_label(db: sqlite3.Connection, find_id: int, label: str) -> None:
    db.execute("UPDATE finds SET label = ? WHERE id = ?", (label, find_id))


def set_answers(project: Project, find_id: int, found: Candidates, answer: int) -> None:
    """Store `YES` or `NO` for candidates whose sources are recordings, or take answers back."""
    keys = [(find_id, *key) for key in candidate_keys(found)]
    with project.editing("Answer") as db:
        if answer == UNANSWERED:
            db.executemany(f"DELETE FROM answers WHERE {_KEY} = (?, ?, ?, ?)", keys)
            return
        rest = zip(found.low_hz.tolist(), found.high_hz.tolist(), found.vectors, strict=True)
        db.executemany(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            f" ON CONFLICT {_KEY} DO UPDATE SET answer = excluded.answer",
            (
                (*key, answer, low_hz, high_hz, _packed(vector))
                for key, (low_hz, high_hz, vector) in zip(keys, rest, strict=True)
            ),
        )


def read_answers(project: Project, find_id: int) -> tuple[Candidates, Array]:
    """The answered candidates, with scores of zero, and the answer on each."""
    rows = project.query(
        "SELECT start_s, end_s, low_hz, high_hz, recording_id, answer, vector FROM answers"
        " JOIN recordings r ON r.id = recording_id WHERE find_id = ? AND NOT r.removed",
        find_id,
    )
    if not rows:
        return join([]), np.zeros(0, np.int8)
    *numbers, blobs = zip(*rows, strict=True)
    start_s, end_s, low_hz, high_hz, ids, answers = map(np.array, numbers)
    try:
        vectors = np.stack([np.load(io.BytesIO(blob), allow_pickle=False) for blob in blobs])
    except ARCHIVE_ERRORS as error:
        raise FileError(
            project.path, "A search's answers are damaged. Make the search again."
        ) from error
    found = Candidates(start_s, end_s, low_hz, high_hz, np.zeros(len(ids), "f4"), vectors, ids)
    return found, answers.astype(np.int8)


def candidate_keys(found: Candidates) -> Iterable[tuple[int, float, float]]:
    """What identifies each: its recording's id, its start and its end."""
    return zip(found.sources.tolist(), found.start_s.tolist(), found.end_s.tolist(), strict=True)


def _packed(vector: Array) -> bytes:
    np.save(data := io.BytesIO(), vector, allow_pickle=False)
    return data.getvalue()
