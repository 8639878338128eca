"""The boxes on recordings: found by a detector, drawn, or imported.

A box's place never changes. Moving one removes it and adds another, so that undo only flips
flags, and what was measured or guessed for the old place cannot go stale.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from tagstudio.calls.editing import corners, is_covered
from tagstudio.calls.measure import Measurements
from tagstudio.parts import Array
from tagstudio.project.store import Project
from tagstudio.segments import Segment

_COLUMNS = (
    "b.id, recording_id, score, measures, start_s, end_s, low_hz, high_hz, label, channel, extra"
)
_LIVE = (
    "FROM boxes b JOIN recordings r ON r.id = recording_id WHERE NOT b.removed AND NOT r.removed"
)


@dataclass(frozen=True, slots=True)
class Box:
    id: int
    recording_id: int
    segment: Segment
    score: float | None
    """The detector's; `None` for a person's box"""
    measurements: Measurements | None


@dataclass(frozen=True, eq=False)
class Described:
    """A segment with what was computed of it, ready to store."""

    segment: Segment
    measurements: Measurements
    fingerprint: Array
    score: float | None = None
    outline: Array | None = None


def boxes_of(project: Project, recording_id: int) -> list[Box]:
    return _select(project, "recording_id = ? ORDER BY start_s, b.id", recording_id)


def boxes_by_id(project: Project, ids: Sequence[int]) -> list[Box]:
    found = _select(project, "b.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
    by_id = {box.id: box for box in found}
    return [by_id[id_] for id_ in ids if id_ in by_id]


def labels_by_id(project: Project, ids: Sequence[int]) -> dict[int, str]:
    sql = "SELECT id, label FROM boxes WHERE id IN (SELECT value FROM json_each(?))"
    return dict(project.query(sql, json.dumps(list(ids))))


def boxes_in(project: Project, collection_id: int, condition: str = "1") -> list[Box]:
    """`condition` is SQL, such as `label != ''`."""
    order = "ORDER BY recording_id, start_s"
    return _select(project, f"collection_id = ? AND {condition} {order}", collection_id)


def box_labels(project: Project, collection_id: int) -> dict[int, str]:
    """The label of every box of a collection, in order of recording and time."""
    sql = f"SELECT b.id, label {_LIVE} AND collection_id = ? ORDER BY recording_id, start_s"
    return dict(project.query(sql, collection_id))


def label_counts(project: Project, collection_id: int) -> dict[str, int]:
    sql = f"SELECT label, count(*) {_LIVE} AND collection_id = ? AND label != '' GROUP BY label"
    return dict(project.query(sql, collection_id))


def outlines_of(project: Project, recording_id: int) -> dict[int, Array]:
    sql = f"SELECT b.id, outline {_LIVE} AND recording_id = ? AND outline NOT NULL"
    rows = project.query(sql, recording_id)
    return {id_: np.frombuffer(blob, "<f4").reshape(-1, 2) for id_, blob in rows}


def fingerprints_in(project: Project, collection_id: int) -> tuple[list[int], Array]:
    sql = f"SELECT b.id, fingerprint {_LIVE} AND collection_id = ? AND fingerprint NOT NULL"
    rows = project.query(sql, collection_id)
    values = np.frombuffer(b"".join(blob for _, blob in rows), "<f2").astype(np.float32)
    return [id_ for id_, _ in rows], values.reshape(len(rows), -1 if rows else 0)


def add_boxes(project: Project, segments: Iterable[tuple[int, Segment]]) -> list[int]:
    """A person's boxes, by recording. They stay hidden until `swap_boxes` shows them."""
    with project.writing() as db:
        return [_insert(db, id_, segment, None, removed=True) for id_, segment in segments]


def swap_boxes(project: Project, old: Sequence[int], new: Sequence[int]) -> None:
    with project.writing() as db:
        flags = [*((True, id_) for id_ in old), *((False, id_) for id_ in new)]
        db.executemany("UPDATE boxes SET removed = ? WHERE id = ?", flags)


def set_box_labels(project: Project, labels: Mapping[int, str]) -> None:
    with project.writing() as db:
        db.executemany("UPDATE boxes SET label = ?2 WHERE id = ?1", labels.items())


def replace_found(project: Project, recording_id: int, calls: Sequence[Described]) -> int:
    """Put a detector's calls in place of its earlier ones. Returns how many were added.

    Whatever a person drew, changed, labelled or deleted stays so, and gets no second box.
    """
    with project.writing() as db:
        db.execute(
            "DELETE FROM boxes WHERE recording_id = ? AND score NOT NULL AND label = ''"
            " AND NOT removed",
            (recording_id,),
        )
        kept = db.execute(
            "SELECT start_s, end_s, low_hz, high_hz FROM boxes"
            " WHERE recording_id = ? AND (score NOT NULL OR NOT removed)",
            (recording_id,),
        )
        taken = corners([Segment(*row) for row in kept])
        fresh = [call for call in calls if not (len(taken) and is_covered(call.segment, taken))]
        for call in fresh:
            _describe(db, _insert(db, recording_id, call.segment, call.score, removed=False), call)
    return len(fresh)


def set_descriptions(project: Project, descriptions: Mapping[int, Described]) -> None:
    with project.writing() as db:
        for id_, described in descriptions.items():
            _describe(db, id_, described)


def guesses_of(project: Project, model_id: int, recording_id: int) -> dict[int, tuple[str, float]]:
    """The model's most probable label for each box, with its probability."""
    rows = project.query(
        "SELECT id, g.label, probability FROM guesses g JOIN boxes ON id = box_id"
        " WHERE model_id = ? AND recording_id = ?",
        model_id,
        recording_id,
    )
    return {id_: (label, probability) for id_, label, probability in rows}


def add_guesses(project: Project, model_id: int, guesses: Mapping[int, tuple[str, float]]) -> None:
    with project.writing() as db:
        db.executemany(
            "REPLACE INTO guesses SELECT id, ?, ?, ? FROM boxes WHERE id = ?",
            ((model_id, *guess, id_) for id_, guess in guesses.items()),
        )


def _select(project: Project, condition: str, *values: object) -> list[Box]:
    return [
        _box(*row) for row in project.query(f"SELECT {_COLUMNS} {_LIVE} AND {condition}", *values)
    ]


def _box(id_: int, recording_id: int, score: float | None, measures: str | None, *rest: Any) -> Box:
    fields: list[Any] = [*rest[:-1], json.loads(rest[-1]) if rest[-1] else {}]
    measurements = Measurements(*json.loads(measures)) if measures else None
    return Box(id_, recording_id, Segment(*fields), score, measurements)


def _insert(
    db: sqlite3.Connection, recording_id: int, box: Segment, score: float | None, *, removed: bool
) -> int:
    place = (box.start_s, box.end_s, box.low_hz, box.high_hz, box.channel)
    cursor = db.execute(
        "INSERT INTO boxes (recording_id, start_s, end_s, low_hz, high_hz, channel, label, extra,"
        " score, removed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            recording_id,
            *place,
            box.label,
            json.dumps(dict(box.extra)) if box.extra else "",
            score,
            removed,
        ),
    )
    return int(cursor.lastrowid or 0)


def _describe(db: sqlite3.Connection, id_: int, item: Described) -> None:
    db.execute(
        "UPDATE boxes SET measures = ?, fingerprint = ?, outline = coalesce(?, outline)"
        " WHERE id = ?",
        (
            json.dumps(astuple(item.measurements)),
            item.fingerprint.astype("<f2").tobytes(),
            None if item.outline is None else item.outline.astype("<f4").tobytes(),
            id_,
        ),
    )
