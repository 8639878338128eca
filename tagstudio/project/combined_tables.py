"""Imported results for many recordings, and the recordings that each searched but does not name."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagstudio.project.database import readable, storable
from tagstudio.project.schema import REMOVED
from tagstudio.project.store import Project

_OWN = "source_id = ? AND file = ? AND NOT removed"


@dataclass(frozen=True)
class CombinedTable:
    source_id: int
    path: Path
    scope: str
    """Which recordings it searched; see `workflows.effort.SCOPES`"""
    doubtful: frozenset[str] = frozenset()
    """The `stem_key` of each name whose rows were left out, and which is thus no zero"""


def list_combined(project: Project, collection_id: int) -> list[CombinedTable]:
    rows = project.query(
        "SELECT source_id, file, scope, doubtful FROM combined_tables t"
        " JOIN sources s ON s.id = source_id"
        " WHERE collection_id = ? AND NOT s.removed AND NOT t.removed ORDER BY t.id",
        collection_id,
    )
    return [
        CombinedTable(
            id_, Path(os.fsdecode(file)), scope, frozenset(filter(None, doubtful.split("/")))
        )
        for id_, file, scope, doubtful in rows
    ]


def put_combined(project: Project, table: CombinedTable) -> None:
    key = (table.source_id, storable(str(table.path)))
    with project.editing("Change What Was Searched") as db:
        db.execute(f"UPDATE combined_tables SET removed = {REMOVED} WHERE {_OWN}", key)
        db.execute(
            "INSERT INTO combined_tables (source_id, file, scope, doubtful) VALUES (?, ?, ?, ?)",
            (*key, table.scope, readable("/".join(sorted(table.doubtful)))),
        )


def searched_by(project: Project, table: CombinedTable) -> tuple[set[int], set[int]]:
    """The recordings that it names, and those that count as searched without being named."""
    sql = f"SELECT recording_id, digest != '' FROM searches WHERE {_OWN}"
    rows = project.query(sql, table.source_id, storable(str(table.path)))
    return {id_ for id_, named in rows if named}, {id_ for id_, named in rows if not named}


def mark_searched(project: Project, table: CombinedTable, ids: Iterable[int]) -> None:
    """What the table's source has said of a recording already stays."""
    with project.editing("Change What Was Searched") as db:
        db.executemany(
            "INSERT INTO searches (source_id, file, recording_id) SELECT ?1, ?2, ?3"
            " WHERE NOT EXISTS (SELECT 1 FROM searches INDEXED BY searches_of_recording"
            " WHERE recording_id = ?3 AND source_id = ?1 AND NOT removed)",
            ((table.source_id, storable(str(table.path)), id_) for id_ in ids),
        )


def unmark_searched(project: Project, table: CombinedTable, ids: Iterable[int]) -> None:
    with project.editing("Change What Was Searched") as db:
        db.executemany(
            f"UPDATE searches INDEXED BY searches_of_recording SET removed = {REMOVED}"
            f" WHERE {_OWN} AND recording_id = ?",
            ((table.source_id, storable(str(table.path)), id_) for id_ in ids),
        )
