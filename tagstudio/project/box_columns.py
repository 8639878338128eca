"""A person's own columns of the box table. Their cells are among each box's further columns."""

import json
from collections.abc import Iterable

from tagstudio.project.schema import PERSON
from tagstudio.project.store import Project

_WITH_COLUMN = (
    "SELECT b.id, extra FROM boxes b JOIN recordings r ON r.id = recording_id"
    " WHERE collection_id = ? AND NOT b.removed AND extra != ''"
    " AND EXISTS (SELECT 1 FROM json_each(extra) e WHERE e.key = ?)"
)


def set_cells(project: Project, box_ids: Iterable[int], title: str, text: str) -> None:
    """Fill in one column of some boxes. They become the person's, so that no run replaces them."""
    with project.editing(f"Edit “{title}”") as db:
        rows = db.execute(
            "SELECT id, extra FROM boxes WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(box_ids)),),
        )
        cells = {id_: json.loads(extra or "{}") for id_, extra in rows}
        db.executemany(
            f"UPDATE boxes SET extra = ?, source_id = {PERSON} WHERE id = ?",
            (
                (json.dumps(old | {title: text}), id_)
                for id_, old in cells.items()
                if old.get(title, "") != text
            ),
        )


def is_used(project: Project, collection_id: int, title: str) -> bool:
    return bool(project.query(f"{_WITH_COLUMN} LIMIT 1", collection_id, title))


def rename_column(project: Project, collection_id: int, old: str, new: str | None) -> None:
    """In every box of a collection. `None` deletes the column."""

    def renamed(extra: str) -> str:
        cells = {new if title == old else title: text for title, text in json.loads(extra).items()}
        cells.pop(None, "")
        return json.dumps(cells) if cells else ""

    with project.editing(f"{'Rename' if new else 'Delete'} Column “{old}”") as db:
        rows = db.execute(_WITH_COLUMN, (collection_id, old)).fetchall()
        db.executemany(
            "UPDATE boxes SET extra = ? WHERE id = ?",
            ((renamed(extra), id_) for id_, extra in rows),
        )
