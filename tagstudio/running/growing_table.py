"""A table of results that is written file by file, and can be taken up again."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Self

from tagstudio.errors import FileError, cause_of
from tagstudio.files import move_into_place, stamp_of
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import mark_for_excel, open_text
from tagstudio.outputs import Output
from tagstudio.running.journal import Done, Journal


class GrowingTable:
    """It grows as `NAME.partial`, and takes its name only when whole. Or it is an open file."""

    def __init__(
        self,
        target: Output | IO[str],
        header: Sequence[str],
        files: Sequence[Path],
        settings: object,
        *,
        resume: bool,
    ) -> None:
        self.left = list(files)
        """The files that still need their rows"""
        self._target, self._header = target if isinstance(target, Output) else None, header
        self._out = out = self._target.path if self._target else None
        if not isinstance(target, Output):
            self._file = target
        self._kept: list[Done] = []
        if out:
            self._partial, self._journal = (
                out.with_name(f"{out.name}.partial"),
                Journal(out, settings),
            )
            if resume and self._partial.exists():
                self._take_up()

    def __enter__(self) -> Self:
        if self._out:
            try:
                self._journal.begin(self._kept)
                self._partial.parent.mkdir(parents=True, exist_ok=True)
                self._file = open_text(self._partial, "a")
                self._file.truncate(self._kept[-1].value if self._kept else 0)
            except OSError as error:
                raise FileError(self._out, error) from error
        if not self._kept:
            write_rows(self._file, [self._header])
        return self

    def add(self, path: Path, rows: Iterable[Sequence[str]]) -> None:
        write_rows(self._file, rows)
        self._file.flush()
        if self._out:
            self._journal.add(path, os.fstat(self._file.fileno()).st_size)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if not (self._out and self._target):
            return
        try:
            with self._file:
                self._file.flush()
                os.fsync(self._file.fileno())
            if error is None:
                with self._target.writing():
                    self._journal.begin([])
                    mark_for_excel(self._partial)
                    move_into_place(self._partial, self._out)
            elif not self._journal.read():  # nothing to take up
                self._partial.unlink()
        except OSError as failure:
            error = failure
        if isinstance(error, OSError):
            cause = (
                f"Could not be written: {cause_of(error)} Mend that, and run again with --resume."
            )
            raise FileError(self._out, cause) from error

    def _take_up(self) -> None:
        """Up to the first file that has changed or is not wanted. Failures are tried again."""
        wanted, size = {str(path) for path in self.left}, self._partial.stat().st_size
        for entry in self._journal.read():
            if (
                entry.file not in wanted
                or entry.stamp != stamp_of(Path(entry.file))
                or entry.value > size
            ):
                break
            self._kept.append(entry)
        done = {entry.file for entry in self._kept}
        self.left = [path for path in self.left if str(path) not in done]
