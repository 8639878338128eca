"""The boxes on recordings: found by a detector, drawn, or imported.

A box's place never changes. Moving one removes it and adds another, so that what was measured or
guessed for the old place cannot go stale. A box that the person labels becomes the person's.
"""

import json
import math
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from tagstudio.calls.editing import corners, is_covered
from tagstudio.calls.measure import Measurements
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.project.schema import DETECTOR, DISMISSED, DUPLICATE, PERSON, REMOVED
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import spelling
from tagstudio.segments import Segment

_PLACE = "start_s, end_s, low_hz, high_hz"
_COLUMNS = (
    f"b.id, recording_id, source_id, vouched, score, measures, {_PLACE}, label, channel, extra"
)
# A cross join keeps the boxes in the outer loop, where they can be read in order of their ids.
_LIVE = (
    "FROM boxes b CROSS JOIN recordings r ON r.id = recording_id"
    " WHERE NOT b.removed AND NOT r.removed"
)
_BOXES_PER_PAGE = 2000
_IN_LIST = "IN (SELECT value FROM json_each(?))"
VERIFIED = f"(source_id = {PERSON} OR score IS NULL OR vouched)"
_WHICH = {
    "all": "1",
    "labelled": "label != ''",
    "verified": VERIFIED,
    "for training": "(label != '' OR r.boxed)",
    "unmeasured": f"ifnull(json_array_length(measures), 0) < {len(fields(Measurements))}"
    " AND r.error = ''",
}


class Box(NamedTuple):
    id: int
    recording_id: int
    source_id: int
    vouched: bool
    """It was there when the person marked its recording as fully boxed."""
    score: float | None
    """A detector's, if one found it"""
    measurements: Measurements | None
    segment: Segment

    @property
    def verified(self) -> bool:
        """Whether someone drew, labelled or vouched for it. A search's label does not count."""
        return self.source_id == PERSON or self.score is None or self.vouched


@dataclass(frozen=True, eq=False)
class MeasuredBox:
    """A segment with its measurements and fingerprint, ready to store."""

    segment: Segment
    measurements: Measurements
    fingerprint: Array
    score: float | None = None
    outline: Array | None = None


def boxes_of(project: Project, recording_id: int) -> list[Box]:
    return list(iter_boxes(project, recording_id))


def iter_boxes(project: Project, recording_id: int, which: str = "all") -> Iterator[Box]:
    """In order of time, read in pages so that no edit waits for all. `which` as in `boxes_in`."""
    sql = (
        f"SELECT {_COLUMNS} {_LIVE} AND {_WHICH[which]} AND recording_id = ?1 AND start_s >= ?2"
        f" AND (start_s, b.id) > (?2, ?3) ORDER BY start_s, b.id LIMIT {_BOXES_PER_PAGE}"
    )
    after = (-math.inf, 0)
    while True:
        yield from map(_box, page := project.query(sql, recording_id, *after))
        if len(page) < _BOXES_PER_PAGE:
            return
        last = _box(page[-1])
        after = (last.segment.start_s, last.id)


def extra_titles(project: Project, recording_ids: Sequence[int], progress: Progress) -> list[str]:
    """Of the boxes' further columns, as they first appear in these recordings, in order of time."""
    sql = f"SELECT b.id, recording_id, start_s, extra {_LIVE} AND extra != ''"
    places = {id_: place for place, id_ in enumerate(recording_ids)}
    first: dict[tuple[str, ...], tuple[int, float, int]] = {}
    for id_, recording_id, start_s, extra in progress.cancellable(project.rows(sql, "b.id")):
        if recording_id in places:
            titles, at = tuple(json.loads(extra)), (places[recording_id], start_s, id_)
            first[titles] = min(first.get(titles, at), at)
    return list(dict.fromkeys(t for titles in sorted(first, key=first.__getitem__) for t in titles))


def boxes_by_id(project: Project, ids: Sequence[int]) -> list[Box]:
    rows = project.query(f"SELECT {_COLUMNS} {_LIVE} AND b.id {_IN_LIST}", json.dumps(list(ids)))
    by_id = {box.id: box for box in map(_box, rows)}
    return [by_id[id_] for id_ in ids if id_ in by_id]


def boxes_in(project: Project, collection_id: int, which: str = "all") -> list[Box]:
    """In order of recording and time. `which` is all, labelled, verified, for training or
    unmeasured."""
    found = map(_box, _rows(project, _COLUMNS, collection_id, _WHICH[which]))
    return sorted(found, key=lambda box: (box.recording_id, box.segment.start_s))


def box_labels(project: Project, collection_id: int) -> dict[int, str]:
    """The label of every box of a collection, in order of recording and time."""
    rows = _rows(project, "b.id, recording_id, start_s, label", collection_id)
    return {row[0]: row[3] for row in sorted(rows, key=lambda row: row[1:3])}


def label_counts(project: Project, collection_id: int) -> dict[str, int]:
    sql = f"SELECT label, count(*) {_LIVE} AND collection_id = ? AND label > '' GROUP BY label"
    return dict(project.query(sql, collection_id))


def outlines_of(project: Project, recording_id: int) -> dict[int, Array]:
    sql = f"SELECT b.id, outline {_LIVE} AND recording_id = ? AND outline NOT NULL"
    rows = project.query(sql, recording_id)
    return {id_: np.frombuffer(blob, "<f4").reshape(-1, 2) for id_, blob in rows}


def fingerprints_in(project: Project, collection_id: int) -> tuple[list[int], Array]:
    rows = list(_rows(project, "b.id, fingerprint", collection_id, "fingerprint NOT NULL"))
    values = np.frombuffer(b"".join(blob for _, blob in rows), "<f2").astype(np.float32)
    return [id_ for id_, _ in rows], values.reshape(len(rows), -1 if rows else 0)


def edited_by_hand(project: Project, recording_id: int) -> bool:
    """Whether the person has drawn, labelled or deleted any box of it."""
    mine = f"(source_id = {PERSON} OR removed = {DISMISSED})"
    sql = f"SELECT 1 FROM boxes WHERE recording_id = ? AND {mine} LIMIT 1"
    return bool(project.query(sql, recording_id))


def change_boxes(
    project: Project, old: Sequence[int], new: Iterable[tuple[int, Segment]]
) -> list[int]:
    """Remove some boxes and draw others, as the person's edit. Returns the new ids."""
    with project.editing("Change Boxes") as db, spelling(db) as spell:
        db.execute(
            f"UPDATE boxes SET removed = iif(made_by = {PERSON}, {REMOVED}, {DISMISSED})"
            f" WHERE id {_IN_LIST} AND NOT removed",
            (json.dumps(list(old)),),
        )
        return [
            insert_box(db, id_, PERSON, replace(s, label=spell(s.label)), None) for id_, s in new
        ]


def set_box_labels(project: Project, labels: Mapping[int, str]) -> None:
    """Giving a search's box the label that it has already confirms it."""
    with project.editing("Label Boxes") as db, spelling(db) as spell:
        db.executemany(
            f"UPDATE boxes SET label = ?2, source_id = {PERSON}"
            f" WHERE id = ?1 AND (label != ?2 OR (label != '' AND NOT {VERIFIED}))",
            ((id_, spell(label)) for id_, label in labels.items()),
        )


def set_boxed(project: Project, recording_ids: Iterable[int], boxed: bool) -> None:
    """Mark whether every call of these recordings has a box, which vouches for their boxes."""
    rows = [(boxed, id_) for id_ in recording_ids]
    with project.editing("Every Call Is Boxed") as db:
        db.executemany("UPDATE recordings SET boxed = ? WHERE id = ?", rows)
        db.executemany("UPDATE boxes SET vouched = ? WHERE recording_id = ? AND NOT removed", rows)


def replace_found(project: Project, recording_id: int, calls: Sequence[MeasuredBox]) -> int:
    """Put the detector's calls in place of its earlier ones. Returns how many were added.

    Whatever a person drew, changed, labelled, deleted or vouched for stays so, and gets no second
    box.
    """
    with project.editing("Find Calls") as db:
        db.execute(
            f"UPDATE boxes SET removed = {REMOVED} WHERE recording_id = ?"
            f" AND source_id = {DETECTOR} AND NOT vouched AND NOT removed",
            (recording_id,),
        )
        kept = db.execute(
            f"SELECT {_PLACE} FROM boxes WHERE recording_id = ?"
            f" AND (NOT removed OR (removed = {DISMISSED} AND made_by = {DETECTOR}))",
            (recording_id,),
        )
        taken = corners([Segment(*row) for row in kept])
        fresh = [call for call in calls if not (len(taken) and is_covered(call.segment, taken))]
        for call in fresh:
            _describe(db, insert_box(db, recording_id, DETECTOR, call.segment, call.score), call)
    return len(fresh)


def replace_imported(
    db: sqlite3.Connection,
    source_id: int,
    recording_id: int,
    given: Sequence[tuple[Segment, float | None]],
) -> int:
    """Put a file's boxes, with any scores, in place of its earlier ones. Returns how many are new.

    One that the person has changed or deleted does not come back, and one that another source has
    given already does not show twice.
    """
    rows = db.execute(
        f"SELECT id, source_id, made_by, vouched, removed, extra, label, {_PLACE}, channel"
        f" FROM boxes WHERE recording_id = ? AND removed != {REMOVED}",
        (recording_id,),
    )
    settled, shown = set(), set()
    own: dict[tuple[object, ...], list[int]] = {}
    for id_, source, made_by, vouched, removed, extra, label, *edges in rows.fetchall():
        place = _place_key(*edges)
        if made_by == source_id and (source != source_id or removed == DISMISSED):
            settled.add(place)
        elif source == source_id:
            own.setdefault((place, label, "" if vouched else extra), []).append(id_)
        elif not removed:
            shown.add((place, label))
    added = 0
    for box, score in given:
        place = _place_key(box.start_s, box.end_s, box.low_hz, box.high_hz, box.channel)
        if same := own.get((place, box.label, _extra(box))) or own.get((place, box.label, "")):
            same.pop()
        elif place not in settled:
            twice = (place, box.label) in shown
            insert_box(db, recording_id, source_id, box, score, DUPLICATE * twice)
            added += not twice
    if gone := [id_ for ids in own.values() for id_ in ids]:
        _withdraw(db, recording_id, gone)
    return added


def withdraw_boxes(db: sqlite3.Connection, source_id: int, recording_id: int) -> None:
    sql = f"SELECT id FROM boxes WHERE recording_id = ? AND source_id = ? AND removed != {REMOVED}"
    _withdraw(db, recording_id, [id_ for (id_,) in db.execute(sql, (recording_id, source_id))])


def set_measurements(project: Project, descriptions: Mapping[int, MeasuredBox]) -> None:
    with project.writing() as db:
        for id_, described in descriptions.items():
            _describe(db, id_, described)


def forget_measurements(project: Project, collection_id: int) -> None:
    with project.writing() as db:
        ids = "SELECT id FROM recordings WHERE collection_id = ?"
        db.execute(
            f"UPDATE boxes SET measures = NULL WHERE recording_id IN ({ids})", (collection_id,)
        )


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


def _withdraw(db: sqlite3.Connection, recording_id: int, ids: list[int]) -> None:
    """Remove a source's boxes, except vouched ones. Other sources' duplicates show again."""
    db.execute(
        f"UPDATE boxes SET source_id = iif(vouched AND NOT removed, {PERSON}, source_id),"
        f" removed = iif(vouched AND NOT removed, 0, {REMOVED}) WHERE id {_IN_LIST}",
        (json.dumps(ids),),
    )
    rows = db.execute(
        f"SELECT id, removed, source_id, label, {_PLACE}, channel FROM boxes"
        f" WHERE recording_id = ? AND removed != {REMOVED} ORDER BY removed, id",
        (recording_id,),
    )
    taken: set[tuple[object, str | None]] = set()
    for id_, removed, source_id, label, *edges in rows.fetchall():
        place = _place_key(*edges)
        if removed == DUPLICATE and not taken & {(place, label), (place, None)}:
            db.execute("UPDATE boxes SET removed = 0 WHERE id = ?", (id_,))
        taken.add((place, None if source_id == PERSON or removed == DISMISSED else label))


def _place_key(
    start_s: float, end_s: float, low_hz: float | None, high_hz: float | None, channel: int | None
) -> tuple[float, ...]:
    """A box's position, in a form that survives a round trip through Raven."""
    band = (round(low_hz), round(high_hz or 0)) if low_hz else (0, 0)
    return (round(start_s, 4), round(end_s, 4), *band, channel or 0)


def _rows(
    project: Project, columns: str, collection_id: int, condition: str = "1"
) -> Iterator[Any]:
    sql = f"SELECT {columns} {_LIVE} AND collection_id = ? AND {condition}"
    return project.rows(sql, "b.id", collection_id)


def _box(row: Sequence[Any]) -> Box:
    id_, recording_id, source_id, vouched, score, measures = row[:6]
    start_s, end_s, low_hz, high_hz, label, channel, extra = row[6:]
    measurements = Measurements(*json.loads(measures)) if measures else None
    segment = Segment(
        start_s, end_s, low_hz, high_hz, label, channel, json.loads(extra) if extra else {}
    )
    return Box(id_, recording_id, source_id, bool(vouched), score, measurements, segment)


def _extra(box: Segment) -> str:
    return json.dumps(dict(box.extra)) if box.extra else ""


def insert_box(
    db: sqlite3.Connection,
    recording_id: int,
    source_id: int,
    box: Segment,
    score: float | None,
    removed: int = 0,
) -> int:
    place = (box.start_s, box.end_s, box.low_hz, box.high_hz, box.channel)
    cursor = db.execute(
        f"INSERT INTO boxes (recording_id, source_id, made_by, {_PLACE}, channel, label, extra,"
        " score, removed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (recording_id, source_id, source_id, *place, box.label, _extra(box), score, removed),
    )
    return int(cursor.lastrowid or 0)


def _describe(db: sqlite3.Connection, id_: int, item: MeasuredBox) -> None:
    db.execute(
        "UPDATE boxes SET measures = ?, fingerprint = ?, outline = coalesce(?, outline)"
        " WHERE id = ?",
        (
            json.dumps(list(vars(item.measurements).values())),
            item.fingerprint.astype("<f2").tobytes(),
            None if item.outline is None else item.outline.astype("<f4").tobytes(),
            id_,
        ),
    )
