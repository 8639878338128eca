"""Store what was read from recordings' files. A recording is identified by its content."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tagstudio.audio.file_time import FileClock
from tagstudio.audio.identity import begin_alike
from tagstudio.audio.tags import DETAILS
from tagstudio.errors import NOT_FOUND, REPLACED, DataError
from tagstudio.project.database import readable, storable
from tagstudio.project.packing import move_windows
from tagstudio.project.recordings import Place, Recording, recordings_by_id
from tagstudio.project.schema import PERSON, REMOVED
from tagstudio.project.store import Project
from tagstudio.segments import Segment

SAME_LENGTH_S = 0.15
"""Encoders pad the sound by less than this."""


@dataclass(frozen=True)
class FileFacts:
    """What was read from a file. `stamp` changes with the file, `audio_id` only with its audio."""

    stamp: str
    seconds: float = 0.0
    rate_hz: int = 0
    audio_id: str = ""
    error: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    place: Place = field(default_factory=Place)
    clock: FileClock | None = None
    """How stored time maps to real time, for a time-expanded or triggered file"""


def is_of(facts: FileFacts, recording: Recording) -> bool:
    """Whether this file, found at the recording's path, is still that recording."""
    if recording.audio_id:
        grown = facts.seconds > recording.seconds and begin_alike(
            facts.audio_id, recording.audio_id
        )
        return grown or facts.audio_id == recording.audio_id
    if not recording.seconds or recording.stamp == facts.stamp:
        return True
    # Format 1 stored no id, so the length and the recorder's clock are all there is to go by.
    starts = (facts.place.started, recording.place.started)
    same_start = not all(starts) or len({str(start) for start in starts}) == 1
    stored_s = (facts.clock and facts.clock.seconds) or facts.seconds
    return same_start and abs(stored_s - recording.seconds) < SAME_LENGTH_S


def set_facts(
    project: Project, examined: Iterable[tuple[Recording, FileFacts]]
) -> list[tuple[Recording, FileFacts]]:
    """Store the facts of each recording's file. Returns those whose audio was replaced.

    Such a recording is missing from then on, and keeps its labels, boxes and verdicts.
    """
    replaced = []
    with project.writing() as db:
        for recording, facts in examined:
            # It may have been found elsewhere since this look at its old path.
            here = ("id = ? AND path = ?", (recording.id, storable(recording.file)))
            if facts.error:
                gone = facts.error == NOT_FOUND or recording.error != REPLACED
                error = facts.error if gone else REPLACED
                db.execute(f"UPDATE recordings SET error = ? WHERE {here[0]}", (error, *here[1]))
            elif is_of(facts, recording):
                _store(db, recording, facts)
            else:
                db.execute(
                    f"UPDATE recordings SET error = ?, stamp = ? WHERE {here[0]}",
                    (REPLACED, facts.stamp, *here[1]),
                )
                replaced.append((recording, facts))
    return replaced


def set_errors(project: Project, errors: Mapping[int, str]) -> None:
    with project.writing() as db:
        db.executemany(
            "UPDATE recordings SET error = ?2 WHERE id = ?1 AND error != ?3",
            ((id_, cause, REPLACED) for id_, cause in errors.items()),
        )


def forget_file(project: Project, path: Path) -> None:
    """Forget the file's identity, so that whatever is next read there is the same recording."""
    with project.writing() as db:
        for (id_,) in db.execute(
            "UPDATE recordings SET audio_id = '', stamp = '', seconds = 0 WHERE path = ?"
            " RETURNING id",
            (storable(str(path)),),
        ).fetchall():
            _forget_results(db, id_)


def move_recordings(project: Project, found: Iterable[tuple[Recording, Path, FileFacts]]) -> None:
    """Store the new paths of recordings that were found elsewhere. This cannot be undone."""
    with project.writing() as db:
        for recording, path, facts in found:
            _move(db, recording, path, facts)


def assign_files(project: Project, chosen: Iterable[tuple[Recording, Path, FileFacts]]) -> None:
    """Link recordings to files that the user chose, although their audio differs.

    Another recording of such a file is removed. If a person has worked on it, this raises.
    """
    with project.editing("Choose the Audio") as db:
        for recording, path, facts in chosen:
            others = db.execute(
                "SELECT id FROM recordings WHERE path = ? AND error != ? AND id != ?3"
                " AND collection_id = (SELECT collection_id FROM recordings WHERE id = ?3)",
                (storable(str(path)), REPLACED, recording.id),
            ).fetchall()
            for other in recordings_by_id(project, (id_ for (id_,) in others)):
                if other.labels or other.boxed or _has_marks(db, other.id):
                    raise DataError(f"{path.name} is in the collection, with work of its own.")
                db.execute(f"UPDATE recordings SET removed = {REMOVED} WHERE id = ?", (other.id,))
            _move(db, recording, path, facts)


def _has_marks(db: sqlite3.Connection, id_: int) -> bool:
    return bool(
        db.execute(
            "SELECT 1 FROM boxes WHERE recording_id = ?1 AND NOT removed"
            " UNION SELECT 1 FROM sections WHERE recording_id = ?1 AND source = 'person'"
            " UNION SELECT 1 FROM verdicts WHERE recording_id = ?1",
            (id_,),
        ).fetchone()
    )


def _move(db: sqlite3.Connection, recording: Recording, path: Path, facts: FileFacts) -> None:
    named_after_file = recording.name == readable(os.path.basename(recording.file))  # noqa: PTH119
    # A label table that is read again finds its recordings by the names that it gave them.
    listed = f"SELECT 1 FROM labels WHERE recording_id = ? AND source_id != {PERSON}"
    named_after_file &= not db.execute(listed, (recording.id,)).fetchone()
    db.execute(
        "UPDATE recordings SET path = ?, name = ? WHERE id = ?",
        (
            storable(str(path)),
            readable(path.name) if named_after_file else recording.name,
            recording.id,
        ),
    )
    _store(db, recording._replace(file=str(path)), facts)


_TAGS = ", ".join(
    # A column follows the file's tag until a table or a person gives it another value.
    f"{name} = iif({name} IN ('', json_extract(file_tags, '$.{name}')),"
    f" coalesce(json_extract(:tags, '$.{name}'), ''), {name})"
    for name in DETAILS
)
_FIRST_PLACE = (
    "site = iif(site = '', :site, site), started = coalesce(started, :started),"
    " latitude = coalesce(latitude, :latitude), longitude = coalesce(longitude, :longitude)"
)


def _store(db: sqlite3.Connection, recording: Recording, facts: FileFacts) -> None:
    """Store the facts. Place and time are taken only once, as a person may correct them."""
    place = dict(
        zip(("site", "started", "latitude", "longitude"), facts.place.columns(), strict=True)
    )
    db.execute(
        f"UPDATE recordings SET {_TAGS}, {'' if recording.seconds else _FIRST_PLACE + ','}"
        " file_tags = :tags, error = '', stamp = :stamp, audio_id = :audio_id, seconds = :seconds,"
        " rate_hz = :rate_hz WHERE id = :id AND path = :path",
        {
            **vars(facts),
            **place,
            "tags": json.dumps(facts.tags) if facts.tags else "{}",
            "id": recording.id,
            "path": storable(recording.file),
        },
    )
    if recording.audio_id not in ("", facts.audio_id):
        _forget_results(db, recording.id)
    elif facts.clock and recording.seconds and not recording.audio_id:
        _to_real_time(db, recording.id, facts.clock)
        _forget_results(db, recording.id)


def _to_real_time(db: sqlite3.Connection, id_: int, clock: FileClock) -> None:
    """Convert times that format 1 counted in a file's stored time to real time."""

    def real_s(at_s: float) -> float:
        return clock.from_file(Segment(at_s, at_s)).start_s

    for name, convert in (
        ("real_s", real_s),
        ("real_hz", lambda hz: clock.from_file(Segment(0, 0, hz)).low_hz),
        ("real_columns", lambda text: text and _real_columns(text, clock)),
    ):
        db.create_function(name, 1, convert)
    times = "start_s = real_s(start_s), end_s = real_s(end_s)"
    band = "low_hz = real_hz(low_hz), high_hz = real_hz(high_hz)"
    for statement in (
        f"UPDATE boxes SET {times}, {band}, extra = real_columns(extra), outline = NULL"
        " WHERE recording_id = ?",
        # Through a copy, as one verdict's new times may be another's old ones.
        "CREATE TEMP TABLE moved AS SELECT * FROM verdicts WHERE recording_id = ?",
        "DELETE FROM verdicts WHERE recording_id = ?",
        f"UPDATE moved SET {times} WHERE recording_id = ?",
        "INSERT OR IGNORE INTO verdicts SELECT * FROM moved WHERE recording_id = ?",
    ):
        db.execute(statement, (id_,))
    db.execute("DROP TABLE moved")
    move_windows(db, id_, real_s)


def _real_columns(text: str, clock: FileClock) -> str:
    return json.dumps(clock.from_file(Segment(0, 0, extra=json.loads(text))).extra)


def _forget_results(db: sqlite3.Connection, id_: int) -> None:
    """Delete what was computed from a recording's earlier audio."""
    for statement in (
        "DELETE FROM predictions WHERE recording_id = ?",
        "DELETE FROM sections WHERE recording_id = ? AND source = 'analysis'",
        f"UPDATE searches SET removed = {REMOVED} WHERE recording_id = ?"
        " AND source_id IN (SELECT id FROM sources WHERE model_id NOT NULL)",
        "DELETE FROM guesses WHERE box_id IN (SELECT id FROM boxes WHERE recording_id = ?)",
        "UPDATE recordings SET tempo_bpm = NULL, clipped = NULL WHERE id = ?",
        "UPDATE boxes SET measures = NULL WHERE recording_id = ?",
    ):
        db.execute(statement, (id_,))
