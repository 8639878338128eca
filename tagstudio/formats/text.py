"""Text files, in whatever encoding they were saved, and out again as UTF-8."""

import io
import math
import shutil
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Literal

from charset_normalizer import from_bytes

from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.workbooks import is_workbook, sheet_text

LARGEST_TABLE_BYTES = 256 << 20
HEADER_WITHIN_LINES = 50
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_BYTES = 1 << 15


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_TABLE_BYTES:
            raise FileError(path, "A table can be 256 MB at most.")
        return sheet_text(path) if is_workbook(path) else _decode(path, path.read_bytes())
    except OSError as error:
        raise FileError(path, error) from error


def read_head(path: Path) -> str:
    """Enough of the text to tell what it is."""
    try:
        if is_workbook(path):
            return sheet_text(path, HEADER_WITHIN_LINES + 10)
        with path.open("rb") as file:
            return _decode(path, _whole_lines(file.read(_HEAD_BYTES)))
    except OSError as error:
        raise FileError(path, error) from error


def _whole_lines(head: bytes) -> bytes:
    """Cut at a line break rather than within a character, also in UTF-16."""
    end = head.rfind(b"\n") + 1 if len(head) == _HEAD_BYTES else 0
    in_pairs = head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return head[: end + end % 2 if in_pairs else end] or head


def _decode(path: Path, data: bytes) -> str:
    # With no sample to judge, the first encoding that fits wins. Judging garbles valid UTF-8.
    text = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if text is None or "\0" in str(text):
        raise FileError(path, "Not a text table. Save it as CSV in UTF-8.")
    return str(text)


def split_lines(text: str) -> list[str]:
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
        if all(block.isascii() for block in iter(partial(file.read, 1 << 20), b"")):
            return
    with replacing(path) as scratch, scratch.open("wb") as marked, path.open("rb") as file:
        marked.write(BOM_UTF8)
        shutil.copyfileobj(file, marked)
