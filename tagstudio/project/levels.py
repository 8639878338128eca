"""Whether each recording is silent or clipped, once that has been measured."""

from collections.abc import Iterable

from tagstudio.audio.levels import Levels
from tagstudio.project.store import Project


def read_levels(project: Project, collection_id: int) -> dict[int, Levels]:
    sql = (
        "SELECT id, level_db, clipped FROM recordings WHERE +collection_id = ? AND clipped NOT NULL"
    )
    return {id_: Levels(*rest) for id_, *rest in project.rows(sql, "id", collection_id)}


def set_levels(project: Project, measured: Iterable[tuple[int, Levels]]) -> None:
    with project.writing() as db:
        db.executemany(
            "UPDATE recordings SET level_db = ?, clipped = ? WHERE id = ?",
            ((*levels, id_) for id_, levels in measured),
        )
