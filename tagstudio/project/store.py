"""An open project. There is no Save: each change is one transaction, from any thread."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from tagstudio.errors import FileError
from tagstudio.project.schema import check_format, connect

Removable = Literal["collections", "recordings", "models", "evaluations"]

_LOCKED_OUT = "The project or its folder is read-only. Copy it to a folder that you can write to"
_CAUSES = {
    "FULL": "The disk is full, so this change was not kept. Free some space and make it again",
    "IOERR": "The disk is full or failing, so this change was not kept. Check it and try again",
    "READONLY": _LOCKED_OUT,
    "CANTOPEN": _LOCKED_OUT,
    "BUSY": "Another program is writing to the project. Try again when it has finished",
}


class Project:
    def __init__(self, path: Path) -> None:
        """Creates the file if there is none."""
        self.path = path.absolute()
        self._idle: list[sqlite3.Connection] = []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.reading() as db:
                check_format(db, self.path)
        except (OSError, FileError) as error:
            self.close()
            raise error if isinstance(error, FileError) else FileError(path, error) from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that no other thread uses meanwhile. Readers never wait for a writer."""
        db = None
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = connect(self.path)
            yield db
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise  # a fault in the program, not in the file
            raise FileError(self.path, _explain(error)) from error
        finally:
            if db:
                self._idle.append(db)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing."""
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.reading() as db:
            return db.execute(sql, values).fetchall()

    def recall(self, key: str) -> Any:
        """Where the user left off, such as the chosen model; `None` if never set."""
        rows = self.query("SELECT value FROM state WHERE key = ?", key)
        return rows[0][0] if rows else None

    def remember(self, key: str, value: int | str | bytes | None) -> None:
        with self.writing() as db:
            db.execute("REPLACE INTO state VALUES (?, ?)", (key, value))

    def set_removed(self, table: Removable, ids: Iterable[int], removed: bool) -> None:
        with self.writing() as db:
            db.executemany(
                f"UPDATE {table} SET removed = ? WHERE id = ?", ((removed, id_) for id_ in ids)
            )

    def purge(self) -> None:
        """Delete what was removed, once nobody can undo that any more."""
        with self.writing() as db:
            for table in ("collections", "recordings", "models", "evaluations"):
                db.execute(f"DELETE FROM {table} WHERE removed")
            # A found box that a person removed is remembered, or the detector would bring it back.
            db.execute("DELETE FROM boxes WHERE removed AND score IS NULL")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def _explain(error: sqlite3.DatabaseError) -> str:
    kind = getattr(error, "sqlite_errorname", "").partition("_")[2].partition("_")[0]
    return _CAUSES.get(kind, "The project cannot be used") + f" ({error})."


def storable(path: str) -> str | bytes:
    """SQLite's text is UTF-8, which a file's name need not be. `os.fsdecode` reads either back."""
    return path if path == readable(path) else os.fsencode(path)


def readable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def free_name(db: sqlite3.Connection, table: Removable, name: str) -> str:
    """`name`, numbered if the table has it already."""
    taken = {row[0] for row in db.execute(f"SELECT name FROM {table} WHERE NOT removed")}
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)
