"""The short names of models and evaluations, and the full settings that they stand for."""

import io
import sqlite3
from typing import Any, Literal

from tagstudio.errors import SettingError
from tagstudio.evaluation.tables import recipe_text
from tagstudio.models.cards import CARDS
from tagstudio.parts import ARCHIVE_ERRORS, read_header
from tagstudio.project.database import readable
from tagstudio.project.store import Project, free_name

Named = Literal["models", "evaluations"]
_LONGEST = 100


def set_name(project: Project, table: Named, id_: int, text: str) -> None:
    """A model's scans, and the evaluations that bear its name, follow it."""
    kind, name = table.removesuffix("s"), " ".join(readable(text).split())
    if not 0 < len(name) <= _LONGEST:
        raise SettingError(f"Give the {kind} a name of 1 to {_LONGEST} characters.")
    with project.editing(f"Rename {kind.title()}") as db:
        if (old := name_of(project, table, id_)) == name:
            return
        if free_name(db, table, name) != name:
            raise SettingError(f"Another {kind} is called “{name}”. Choose another name.")
        db.execute(f"UPDATE {table} SET name = ? WHERE id = ?", (name, id_))
        if table == "evaluations":
            return
        own = db.execute("SELECT origin FROM models WHERE id = ?", (id_,)).fetchone()
        if name in CARDS and (name,) != own:
            raise SettingError(f"“{name}” is a ready model. Choose another name.")
        for follower, which in (("sources", "1"), ("evaluations", "name = :old")):
            sql = f"SELECT id, collection_id FROM {follower} WHERE model_id = :id AND {which}"
            for row, collection_id in db.execute(sql, {"id": id_, "old": old}).fetchall():
                rivals = f"id != {row}"
                if follower == "sources":
                    rivals += f" AND (collection_id = {collection_id} OR id <= 0)"
                free = free_name(db, follower, name, rivals)
                db.execute(f"UPDATE {follower} SET name = ? WHERE id = ?", (free, row))


def name_of(project: Project, table: Named, id_: int) -> str:
    return str(project.query(f"SELECT name FROM {table} WHERE id = ?", id_)[0][0])


def full_settings(project: Project, table: Named, id_: int) -> str:
    """The recipe, every setting and the seed, read without the arrays. Empty if damaged."""
    with project.reading() as db, db.blobopen(table, "content", id_, readonly=True) as blob:
        try:
            stored = read_header(io.BufferedReader(_BlobFile(blob)))["content"]
            front_ends = (each["front_end"] for each in stored.get("networks", ()))
            networks = (each["name"] for each in front_ends if "name" in each)
            recipe = "+".join((stored["recipe"], *networks))
            return f"{recipe_text(recipe, stored['settings']['$dict'])}, seed {stored['seed']}"
        except ARCHIVE_ERRORS:
            return ""


class _BlobFile(io.RawIOBase):
    def __init__(self, blob: sqlite3.Blob) -> None:
        self._blob = blob

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._blob.seek(offset, whence)
        return self._blob.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._blob.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
