"""Undo and redo. A step records the values that it changed, and takes back only those.

Triggers write the record, so no way of changing these tables can forget to. A value that has been
changed again since, as by an edit made while a job ran, is left as it is.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tagstudio.audio.tags import DETAILS
from tagstudio.project.schema import CORRECTED, REMOVED

MOST_KEYS = 5000


@dataclass(frozen=True)
class _Tracked:
    """Columns of a table that are undone together."""

    topic: str
    table: str
    columns: tuple[str, ...]
    key: tuple[str, ...] = ("id",)
    """Rows with an id are hidden by `removed`. Others are inserted and deleted."""
    in_use: str = "0"
    """An SQL condition under which an added row `t` is kept when its step is undone"""


_HAS_WORK = (
    f"t.boxed OR coalesce({', '.join(CORRECTED)}) NOT NULL"
    " OR EXISTS (SELECT 1 FROM labels WHERE recording_id = t.id)"
    " OR EXISTS (SELECT 1 FROM boxes WHERE recording_id = t.id AND NOT removed)"
    " OR EXISTS (SELECT 1 FROM verdicts WHERE recording_id = t.id)"
    " OR EXISTS (SELECT 1 FROM sections WHERE recording_id = t.id AND source = 'person')"
    " OR EXISTS (SELECT 1 FROM answers WHERE recording_id = t.id)"
)
_HAS_RECORDINGS = "EXISTS (SELECT 1 FROM recordings WHERE collection_id = t.id AND NOT removed)"
_HAS_ROWS = (
    "EXISTS (SELECT 1 FROM searches WHERE source_id = t.id AND NOT removed)"
    " OR EXISTS (SELECT 1 FROM boxes WHERE source_id = t.id AND NOT removed)"
    " OR EXISTS (SELECT 1 FROM labels WHERE source_id = t.id)"
)
_ALONE = (*DETAILS, "name", "catalogue", "group", "fold")

# What lies in a recording or a collection comes before it, so that `in_use` sees what is left.
_TRACKED = (
    _Tracked("labels", "labels", ("verdict", "share"), ("recording_id", "label", "source_id")),
    _Tracked(
        "verdicts",
        "verdicts",
        ("verdict",),
        ("recording_id", "label", "start_s", "end_s", "source_id"),
    ),
    _Tracked(
        "answers",
        "answers",
        ("answer", "low_hz", "high_hz", "vector"),
        ("find_id", "recording_id", "start_s", "end_s"),
    ),
    _Tracked("sections", "sections", ("content",), ("recording_id", "source")),
    _Tracked("finds", "finds", ("label",)),
    _Tracked("thresholds", "thresholds", ("value",), ("label", "owner", "owner_id")),
    _Tracked("saved queries", "saved_queries", ("query",), ("name",)),
    _Tracked("species", "species", (), ("name", "scientific")),
    _Tracked("boxes", "boxes", ("removed", "label", "source_id", "vouched")),
    _Tracked("detections", "detected_labels", ("label",)),
    _Tracked("boxes", "boxes", ("extra",)),
    _Tracked("detections", "searches", ("removed",)),
    _Tracked("effort", "combined_tables", ("removed",)),
    _Tracked("deployments", "deployments", ("removed",)),
    _Tracked("renames", "renames", ("removed",)),
    _Tracked("sources", "sources", ("removed",), in_use=_HAS_ROWS),
    _Tracked("models", "models", ("removed",)),
    _Tracked("evaluations", "evaluations", ("removed",)),
    *(_Tracked(table, table, ("name",)) for table in ("sources", "models", "evaluations")),
    *(_Tracked("places", "recordings", (name,)) for name in ("site", "boxed")),
    _Tracked("places", "recordings", ("started", "stamped")),
    _Tracked("places", "recordings", ("latitude", "longitude")),
    *(_Tracked("music", "recordings", (name,)) for name in CORRECTED),
    *(_Tracked("details", "recordings", (name,)) for name in _ALONE),
    _Tracked("files", "recordings", ("path", "audio_id", "stamp", "error", "seconds", "rate_hz")),
    _Tracked("recordings", "recordings", ("removed",), in_use=_HAS_WORK),
    _Tracked("collections", "collections", ("removed",), in_use=_HAS_RECORDINGS),
)


@dataclass(frozen=True)
class UndoStep:
    """One step of undo, with its title and the rows that it changed."""

    number: int
    title: str
    keys: Mapping[str, list[Any]]
    """For each topic that it changed, the keys of the rows, cut off past `MOST_KEYS`"""

    @property
    def large(self) -> bool:
        return any(len(keys) > MOST_KEYS for keys in self.keys.values())


class History:
    """The steps since the project was opened. Its methods need the writing connection."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        db.execute("CREATE TEMP TABLE recording_step AS SELECT NULL AS step")
        for index, tracked in enumerate(_TRACKED):
            for statement in _recorder(f"log_{index}", tracked):
                db.execute(statement)

    def record_as(self, number: int | None) -> None:
        self._db.execute("UPDATE recording_step SET step = ?", (number,))

    def finish(self, number: int, title: str) -> UndoStep | None:
        """End a step and add it to the history. `None` if it changed nothing."""
        keys = defaultdict[str, list[Any]](list)
        for index, tracked in enumerate(_TRACKED):
            same = _equal(_names(tracked.columns, "l.old_"), _names(tracked.columns, "l.new_"))
            if rows := self._db.execute(
                f"SELECT {', '.join(tracked.key)} FROM log_{index} l WHERE step = ?"
                f" AND NOT (was = now AND (NOT now OR {same})) LIMIT {MOST_KEYS + 1}",
                (number,),
            ).fetchall():
                keys[tracked.topic] += rows
        if not keys:
            return None
        for dropped in self.undone:
            for index in range(len(_TRACKED)):
                self._db.execute(f"DELETE FROM log_{index} WHERE step = ?", (dropped.number,))
        self.done, self.undone = [*self.done, step := UndoStep(number, title, dict(keys))], []
        return step

    def replay(self, step: UndoStep, *, forwards: bool) -> None:
        for index, tracked in enumerate(_TRACKED):
            if tracked.topic in step.keys:
                for statement in _replayer(f"log_{index}", tracked, forwards):
                    self._db.execute(statement, (step.number,))


def _names(columns: tuple[str, ...], prefix: str) -> list[str]:
    owner, dot, start = prefix.rpartition(".")
    return [f'{owner}{dot}"{start}{name}"' for name in columns]


def _equal(ones: list[str], others: list[str]) -> str:
    return " AND ".join(f"{a} IS {b}" for a, b in zip(ones, others, strict=True)) or "1"


def _recorder(log: str, tracked: _Tracked) -> Iterator[str]:
    """A table of each row's first and last values in a step, and the triggers that fill it."""
    columns, key = tracked.columns, ", ".join(tracked.key)
    olds, news = _names(columns, "old_"), _names(columns, "new_")
    fields = ", ".join(["step", key, "was", "now", *olds, *news])
    yield f"CREATE TEMP TABLE {log} ({fields}, PRIMARY KEY (step, {key})) WITHOUT ROWID"

    def trigger(event: str, row: str, old: list[str], new: list[str], when: str = "1") -> str:
        existed = [str(int(event != "INSERT")), str(int(event != "DELETE"))]
        values = ", ".join(["step", *_names(tracked.key, f"{row}."), *existed, *old, *new])
        latest = ", ".join(f"{name} = excluded.{name}" for name in ("now", *news))
        return (
            f"CREATE TEMP TRIGGER {log}_{event.split()[0]} AFTER {event} ON main.{tracked.table}"
            f" WHEN {when} BEGIN INSERT INTO {log} SELECT {values} FROM recording_step"
            f" WHERE step NOT NULL ON CONFLICT DO UPDATE SET {latest}; END"
        )

    before, after = _names(columns, "OLD."), _names(columns, "NEW.")
    if columns:
        event = f"UPDATE OF {', '.join(_names(columns, ''))}"
        yield trigger(event, "NEW", before, after, f"NOT ({_equal(before, after)})")
    if tracked.key != ("id",):
        yield trigger("INSERT", "NEW", after, after)
        yield trigger("DELETE", "OLD", before, before)
    elif "removed" in columns:
        yield trigger("INSERT", "NEW", [str(REMOVED), *after[1:]], after)


def _replayer(log: str, tracked: _Tracked, forwards: bool) -> Iterator[str]:
    table, columns, key = tracked.table, tracked.columns, tracked.key
    start, end = (
        _names(columns, f"l.{side}_") for side in ("old", "new")[:: 1 if forwards else -1]
    )
    had, has = ("was", "now") if forwards else ("now", "was")
    same_row = " AND ".join(f"t.{name} = l.{name}" for name in key)
    as_left = f"step = ? AND {same_row} AND {_equal(_names(columns, 't.'), start)}"
    values = ", ".join(f"{a} = {b}" for a, b in zip(_names(columns, ""), end, strict=True))
    if key == ("id",):
        free = "1" if forwards else f"(was OR NOT ({tracked.in_use}))"
        yield f"UPDATE {table} AS t SET {values} FROM {log} l WHERE {as_left} AND {free}"
        return
    found = ", ".join(_names(key, "l."))
    yield (
        f"DELETE FROM {table} WHERE ({', '.join(key)}) IN"
        f" (SELECT {found} FROM {log} l, {table} t WHERE {as_left} AND {had} AND NOT {has})"
    )
    if columns:
        yield f"UPDATE {table} AS t SET {values} FROM {log} l WHERE {as_left} AND was AND now"
    yield (
        f"INSERT OR IGNORE INTO {table} ({', '.join([*key, *columns])})"
        f" SELECT {', '.join([found, *end])} FROM {log} l WHERE step = ? AND {has} AND NOT {had}"
    )
