"""Connect to a project's file, tell its format, and put SQLite's errors into plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagstudio.errors import DamagedError, FileError
from tagstudio.project.schema import APPLICATION_ID, FORMAT_VERSION

READ_ONLY = "The project or its folder is read-only. Copy it to a folder that you can write to"
DAMAGED = "The project is damaged"
_CAUSES = {
    "FULL": "The disk is full, so this change was not kept. Free some space and make it again",
    "IOERR": "The disk is full or failing, so this change was not kept. Check it and try again",
    "READONLY_DBMOVED": "The file was moved or replaced while it was open. Open it again",
    "READONLY": READ_ONLY,
    "CANTOPEN": READ_ONLY,
    "BUSY": "Another program is using the project. Try again when it has finished",
}


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, check_same_thread=False, isolation_level=None)
    db.execute("PRAGMA foreign_keys = ON")
    return db


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn errors of the file or the disk into a `FileError` with a plain message."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if name.startswith(("CORRUPT", "NOTADB")):
            raise DamagedError(path, f"{DAMAGED} ({error}).") from error
        if cause := _CAUSES.get(name) or _CAUSES.get(name.partition("_")[0]):
            raise FileError(path, f"{cause} ({error}).") from error
        raise  # a fault in the program
    except PermissionError as error:
        raise FileError(path, f"{READ_ONLY}.") from error
    except OSError as error:
        raise FileError(path, error) from error


def format_of(db: sqlite3.Connection, path: Path) -> int:
    """The format version, or zero for an empty file. Raises unless it is a known format."""
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        return 0
    if application != APPLICATION_ID:
        raise FileError(path, "Not a TagStudio project.")
    if version > FORMAT_VERSION:
        raise FileError(
            path,
            f"This project has format {version}, from a newer TagStudio. This one reads up to "
            f"format {FORMAT_VERSION}. Update TagStudio to open it.",
        )
    return int(version)


def check_whole(db: sqlite3.Connection, path: Path) -> None:
    """Reads every page and index. Raises `DamagedError` at the first fault."""
    try:
        with explained(path):
            (finding,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            orphan = db.execute("PRAGMA foreign_key_check").fetchone() if finding == "ok" else None
    except FileError as error:
        # A page number past the end of the file makes SQLite report a full disk.
        raise DamagedError(path, f"{DAMAGED} ({error.__cause__}).") from error
    if orphan:
        finding = f"some {orphan[0]} have lost their {orphan[2]}"
    if finding != "ok":
        raise DamagedError(path, f"{DAMAGED} ({finding.splitlines()[-1]}).")


def storable(path: str) -> str | bytes:
    """A path as SQLite can store it: bytes if it is not UTF-8. `os.fsdecode` reads either."""
    return path if path == readable(path) else os.fsencode(path)


def readable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
