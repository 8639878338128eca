"""A result replaces a file only if that file is such a result, and nobody has edited it since.

A result is known by a hash of its bytes, which is noted in the user's data folder when it is
written. Without that note the file counts as someone's work.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tagstudio.errors import FileError, KeptError, SettingError
from tagstudio.files import data_folder, stamp_of

_DATABASE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Output:
    """Leave to write one kind of result at a path, for as long as the file there stays as it is."""

    path: Path
    kind: str
    stamp: str

    @contextmanager
    def writing(self) -> Iterator[Path]:
        self.check()
        yield self.path
        self.note()

    def check(self) -> None:
        if stamp_of(self.path) not in ("", self.stamp):
            raise KeptError(self.path, "It was changed during the work, so it was kept.")

    def note(self, scratch: Path | None = None) -> None:
        """Call this once the result is whole, at its path or still in a `scratch` file."""
        with suppress(OSError):  # the next run then keeps the file, which is the safe side
            note = _note(scratch or self.path, self.kind)
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()


def claim_output(path: Path, kind: str, *, overwrite: bool = False) -> Output:
    """Raises `KeptError` unless the path is free, or holds an unedited result of this kind.

    `overwrite` allows any file but a project.
    """
    output = Output(path, kind, stamp_of(path))
    if path.is_dir():
        raise FileError(path, "It is a folder. Give the name of a file.")
    try:
        if not (path.is_file() and path.stat().st_size):
            return output
        with path.open("rb") as file:
            if file.read(len(_DATABASE)) == _DATABASE:
                raise FileError(path, "A project is never replaced. Choose another name.")
        if overwrite or _note(path, kind).exists():
            return output
    except OSError as error:
        raise FileError(path, error) from error
    raise KeptError(path, "It was kept, as it is not an unedited result of this kind.")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, to write a result over something that is being read."""
    existing = {path.resolve() for path in outputs if path and path.exists()}
    if existing and (clash := next((p for p in inputs if p.resolve() in existing), None)):
        raise SettingError(f"{clash} is an input. Write the result to another file.")


def _note(path: Path, kind: str) -> Path:
    with path.open("rb") as file:
        name = hashlib.file_digest(file, lambda: hashlib.sha256(f"{kind}\0".encode())).hexdigest()
    return data_folder() / "results" / name[:2] / name[2:32]
