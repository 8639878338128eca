"""Turn a search's matches into labelled boxes, without doubling those that are there."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tagstudio.calls.editing import corners, is_covered, overlap_with
from tagstudio.parts import Array
from tagstudio.project.boxes import VERIFIED, insert_box
from tagstudio.project.schema import DETECTOR, DISMISSED, PERSON, REMOVED
from tagstudio.project.store import free_name
from tagstudio.segments import Segment

Outcome = Literal["verified", "unverified", "there", "withdrawn"]

_SAME_PLACE = 0.3


class AcceptedMatch(NamedTuple):
    segment: Segment
    score: float | None
    confirmed: bool
    """The person said yes to it, or gave it as an example."""


class _Box(NamedTuple):
    id: int
    source_id: int
    made_by: int
    dismissed: bool
    verified: bool
    label: str


def search_source(db: sqlite3.Connection, collection_id: int, find_id: int, label: str) -> int:
    """The source of one search's boxes, made if need be."""
    layout, own = f"search {find_id}", f"(collection_id = {collection_id} OR id <= 0)"
    sql = "SELECT id FROM sources WHERE (collection_id, layout) = (?, ?) AND NOT removed"
    if row := db.execute(sql, (collection_id, layout)).fetchone():
        return int(row[0])
    cursor = db.execute(
        "INSERT INTO sources (kind, name, collection_id, layout) VALUES ('model', ?, ?, ?)",
        (free_name(db, "sources", f"search for {label}", own), collection_id, layout),
    )
    return int(cursor.lastrowid or 0)


def place_matches(
    db: sqlite3.Connection,
    source_id: int,
    recording_id: int,
    label: str,
    matches: Sequence[AcceptedMatch],
    *,
    complete: bool,
) -> Counter[Outcome]:
    """A confirmed match becomes the person's box, and any other an unverified one of the search.

    A box that is in a match's place already gets the label instead, unless that would overrule a
    person. One that the person deleted does not come back. If the matches are `complete`, the
    search's earlier boxes that are not among them go.
    """
    rows = db.execute(
        f"SELECT id, source_id, made_by, removed, {VERIFIED}, label, start_s, end_s, low_hz,"
        f" high_hz FROM boxes WHERE recording_id = ? AND (NOT removed"
        f" OR (removed = {DISMISSED} AND (made_by = ? OR label = ?))) ORDER BY start_s",
        (recording_id, source_id, label),
    ).fetchall()
    there = [_Box(*row[:6]) for row in rows]
    places = np.asfortranarray(corners([Segment(*row[6:]) for row in rows]))
    reached_s = np.maximum.accumulate(places[:, 1])
    outcomes, met = Counter[Outcome](), set[int]()
    for match in sorted(matches, key=lambda match: not match.confirmed):
        first = reached_s.searchsorted(match.segment.start_s)
        near = slice(first, places[:, 0].searchsorted(match.segment.end_s))
        twins, is_held = _twins(match.segment, there[near], places[near])
        if not (twins or is_held):
            id_ = insert_box(db, recording_id, source_id, match.segment, match.score)
            twins = [_Box(id_, DETECTOR, source_id, False, False, "")]
        if not twins or twins[0].id in met:
            outcomes["there"] += 1
        else:
            met.add(twins[0].id)
            outcomes[_give_label(db, twins[0], source_id, label, confirmed=match.confirmed)] += 1
    for box in there if complete else ():
        if box.source_id == source_id and not (box.verified or box.dismissed or box.id in met):
            outcomes["withdrawn"] += 1
            change = "label = '', source_id = made_by"  # the call detector gets its box back
            change = f"removed = {REMOVED}" if box.made_by == source_id else change
            db.execute(f"UPDATE boxes SET {change} WHERE id = ?", (box.id,))
    return outcomes


def _twins(match: Segment, boxes: Sequence[_Box], places: Array) -> tuple[list[_Box], bool]:
    """The boxes in the match's place, the most fitting first, and whether a larger one holds it.

    That one must have the match's label from a person, as a song's box around its notes does.
    """
    if not boxes:
        return [], False
    overlaps = overlap_with(match, places)
    twins = [boxes[row] for row in np.argsort(-overlaps) if overlaps[row] >= _SAME_PLACE]
    twins.sort(key=lambda box: (box.dismissed, box.label != match.label))
    named = [box.label == match.label and box.verified and not box.dismissed for box in boxes]
    return twins, not twins and is_covered(match, places[np.array(named, bool)])


def _give_label(
    db: sqlite3.Connection, box: _Box, source_id: int, label: str, *, confirmed: bool
) -> Outcome:
    if confirmed:
        allowed = not (box.verified and box.label)
    else:
        is_ours = box.source_id == source_id and box.label != label
        allowed = not box.verified and (is_ours or box.source_id == DETECTOR)
    if box.dismissed or not allowed:
        return "there"
    values = (label, PERSON if confirmed else source_id, box.id)
    db.execute("UPDATE boxes SET label = ?, source_id = ? WHERE id = ?", values)
    return "verified" if confirmed else "unverified"
