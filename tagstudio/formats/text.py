"""Read text files in the usual encodings, and write them as UTF-8."""

import io
import math
import shutil
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.workbooks import is_workbook, sheet_text

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

LARGEST_TABLE_BYTES = 256 << 20
HEADER_WITHIN_LINES = 50
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_BYTES, _BLOCK_BYTES = 1 << 15, 1 << 20
_NOT_TEXT = "Not a text table. Save it as CSV in UTF-8."


@dataclass(frozen=True)
class _FileLines:
    path: Path
    encoding: str

    def __iter__(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding) as file:
                for lines in iter(partial(file.readlines, _BLOCK_BYTES), []):
                    if "\0" in "".join(lines):
                        raise FileError(self.path, _NOT_TEXT)
                    yield from lines
        except UnicodeError as error:
            raise FileError(self.path, _NOT_TEXT) from error
        except OSError as error:
            raise FileError(self.path, error) from error


def open_lines(path: Path) -> Iterable[str]:
    """A text file's or a workbook's lines. Each iteration over a text file reads it anew."""
    try:
        if path.stat().st_size > LARGEST_TABLE_BYTES:
            raise FileError(path, "A table can be 256 MB at most.")
        if is_workbook(path):
            return _split_lines(sheet_text(path))
        with path.open("rb") as file:
            blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(), b"")
            found = (_decoded(path, _even(b)).encoding for b in blocks if not b.isascii())
            return _FileLines(path, next((name for name in found if name != "utf_8"), "utf_8_sig"))
    except OSError as error:
        raise FileError(path, error) from error


def read_lines(path: Path) -> list[str]:
    return list(open_lines(path))


def read_head(path: Path) -> list[str]:
    """The first lines, which are enough to tell the format."""
    try:
        if is_workbook(path):
            return _split_lines(sheet_text(path, HEADER_WITHIN_LINES + 10))
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise FileError(path, error) from error
    end = head.rfind(b"\n") + 1 if len(head) == _HEAD_BYTES else 0
    text = str(_decoded(path, _even(head[:end] or head)))
    if "\0" in text:
        raise FileError(path, _NOT_TEXT)
    return _split_lines(text)


def _even(lines: bytes) -> bytes:
    """UTF-16 that was cut after a line feed's byte may lack the other one."""
    return lines + b"\0" * (len(lines) % 2 and lines.startswith((BOM_UTF16_LE, BOM_UTF16_BE)))


def _decoded(path: Path, data: bytes) -> "CharsetMatch":
    from charset_normalizer import from_bytes  # slow to import

    # With no sample to judge, the first encoding that fits wins. Judging garbles valid UTF-8.
    text = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if text is None:
        raise FileError(path, _NOT_TEXT)
    return text


def _split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this does not break a label at a Unicode separator."""
    return io.StringIO(text, newline=None).readlines()


@contextmanager
def text_file(path: Path) -> Iterator[IO[str]]:
    """A UTF-8 file that appears only once it is whole."""
    with replacing(path) as scratch, open_text(scratch, "w") as file:
        yield file


@contextmanager
def spreadsheet_file(path: Path) -> Iterator[IO[str]]:
    """As `text_file`, for CSV."""
    with replacing(path) as scratch:
        with open_text(scratch, "w") as file:
            yield file
        mark_for_excel(scratch)


def open_text(path: Path, mode: Literal["w", "a"]) -> IO[str]:
    return path.open(mode, encoding="utf-8", errors="surrogateescape", newline="")


def mark_for_excel(path: Path) -> None:
    """Excel needs a byte order mark for anything but ASCII. Scripts are better off without."""
    with path.open("rb") as file:
        if all(block.isascii() for block in iter(partial(file.read, _BLOCK_BYTES), b"")):
            return
    with replacing(path) as scratch, scratch.open("wb") as marked, path.open("rb") as file:
        marked.write(BOM_UTF8)
        shutil.copyfileobj(file, marked)
