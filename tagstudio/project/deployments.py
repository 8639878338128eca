"""A collection's deployments, and the places and times that they give its recordings."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from datetime import datetime

from tagstudio.formats.deployments import Deployment
from tagstudio.project.database import readable
from tagstudio.project.recordings import Place
from tagstudio.project.schema import REMOVED, TYPED
from tagstudio.project.store import Project

_COLUMNS = 'site, latitude, longitude, start, "end", offset_s, zone, recorder, folder'


def list_deployments(project: Project, collection_id: int) -> list[Deployment]:
    sql = f"SELECT {_COLUMNS} FROM deployments WHERE collection_id = ? AND NOT removed ORDER BY id"
    return [
        Deployment(
            site,
            None if latitude is None else (latitude, longitude),
            start and datetime.fromisoformat(start),
            end and datetime.fromisoformat(end),
            *rest,
        )
        for site, latitude, longitude, start, end, *rest in project.query(sql, collection_id)
    ]


def replace_deployments(
    project: Project, collection_id: int, table: str, deployments: Sequence[Deployment]
) -> None:
    """They take the place of those from that table, and of those at their sites and dates."""
    with project.editing("Import Deployments") as db:
        removing = f"UPDATE deployments SET removed = {REMOVED} WHERE collection_id = ?"
        db.execute(f"{removing} AND from_table = ?", (collection_id, readable(table)))
        rows = [
            (collection_id, site, *(position or (None, None)), _text(start), _text(end), *rest)
            for site, position, start, end, *rest in map(astuple, deployments)
        ]
        db.executemany(
            f'{removing} AND site = ? AND coalesce("end" > ?, 1) AND coalesce(start < ?, 1)',
            ((*row[:2], *row[4:6]) for row in rows),
        )
        db.executemany(
            f"INSERT INTO deployments (collection_id, {_COLUMNS}, from_table)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((*row, readable(table)) for row in rows),
        )


def stamped_starts(project: Project, collection_id: int) -> dict[int, datetime]:
    """Each recording's start by its recorder's clock, unless a person has typed another."""
    rows = project.rows(
        "SELECT id, coalesce(stamped, started) FROM recordings"
        " WHERE +collection_id = ? AND started NOT NULL AND stamped IS NOT ?",
        "id",
        collection_id,
        TYPED,
    )
    return {id_: datetime.fromisoformat(text) for id_, text in rows}


def set_deployed_places(project: Project, places: Iterable[tuple[int, Place]]) -> None:
    """As `set_places`, but the recorder's own time is kept, so that it is never shifted twice."""
    with project.editing("Import Deployments") as db:
        db.executemany(
            "UPDATE recordings SET site = ?, started = ?, latitude = ?, longitude = ?,"
            " stamped = coalesce(stamped, started) WHERE id = ?",
            ((*place.columns(), id_) for id_, place in places),
        )


def set_sites(project: Project, site: str, ids: Sequence[int]) -> None:
    with project.editing("Change Sites") as db:
        db.execute(
            "UPDATE recordings SET site = ? WHERE id IN (SELECT value FROM json_each(?))",
            (readable(site), json.dumps(ids)),
        )


def _text(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
