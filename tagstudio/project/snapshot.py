"""Copy a project as it stood at one moment, without writing to it or trusting its locks.

A process loses SQLite's locks on a file whenever any of its code closes that file, and shares may
have none. Another connection could then take a live journal for a crash's and roll it back. So
only the one writer connects to a project. Everyone else reads a copy.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from tagstudio.errors import FileError
from tagstudio.files import stamp_of

_JOURNALS = ("-journal", "-wal")
_FREE_TRIES, _MOST_TRIES = 3, 200


@contextmanager
def snapshot(path: Path) -> Iterator[Path]:
    """A scratch copy, with the journal that SQLite needs if a commit was under way or cut off."""
    with tempfile.TemporaryDirectory(prefix="tagstudio-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "copy.tagstudio")
        for attempt in range(_MOST_TRIES):
            with _commits_held_back(path, attempt >= _FREE_TRIES):
                if _copy_unchanged(path, copy):
                    break
            time.sleep(0.01)
        else:
            raise FileError(path, "It keeps changing. Try again when the work on it is done.")
        yield copy


def _copy_unchanged(path: Path, copy: Path) -> bool:
    try:
        with path.open("rb", buffering=0) as file, copy.open("wb") as target:
            # A commit ends by deleting its journal, so that is looked at nearest the copying.
            header, journals = _header(file), _journals(path)
            shutil.copyfileobj(file, target, 1 << 20)
            for ending in _JOURNALS:
                Path(f"{copy}{ending}").unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    if ending in journals:
                        shutil.copyfile(f"{path}{ending}", f"{copy}{ending}")
            return _journals(path) == journals and _header(file) == header
    except OSError as error:
        # Windows denies access to a journal while the writer deletes it.
        if isinstance(error, PermissionError) and str(error.filename).endswith(_JOURNALS):
            return False
        raise FileError(path, error) from error


def _header(file: IO[bytes]) -> bytes:
    """The file's header, which holds a count of the commits."""
    file.seek(0)
    header = file.read(100)
    file.seek(0)
    return header


def _journals(path: Path) -> dict[str, str]:
    """The stamps of the journal files. One that begins with zeros has changed nothing yet."""
    found = {}
    for ending in _JOURNALS:
        with suppress(FileNotFoundError), (journal := Path(f"{path}{ending}")).open("rb") as file:
            if any(file.read(1)):
                found[ending] = stamp_of(journal)
    return found


@contextmanager
def _commits_held_back(path: Path, wanted: bool) -> Iterator[None]:
    """Block commits meanwhile, for a project that changes faster than it can be copied."""
    if not wanted:
        yield
        return
    # Read-only, so that it cannot roll anything back.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
        with suppress(sqlite3.DatabaseError):
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM sqlite_schema").fetchall()
        yield
