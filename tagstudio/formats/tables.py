"""Delimited text as people and spreadsheets save it."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from tagstudio.errors import FileError

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
LARGEST_TABLE_BYTES = 256 << 20

_SEPARATORS = ",\t;|"
_HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    header: list[str]
    """As `column_name` spells them"""
    rows: list[Row]
    """None is blank, and each has at least as many cells as the header."""
    separator: str


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_TABLE_BYTES:
            raise FileError(path, "A table can be 256 MB at most.")
        data = path.read_bytes()
    except OSError as error:
        raise FileError(path, error) from error
    text = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise FileError(path, "Not a text table. Save it as CSV in UTF-8.")
    return str(text)


def column_name(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").replace("-", " ").split())


def read_table(path: Path, *needed: Sequence[str]) -> Table:
    """The rows below the first line that has, for each of `needed`, a column of one such name."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            header = [column_name(cell) for cell in cells]
            if all(set(names) & set(header) for names in needed):
                rows = split_rows(path, lines[number:], separator, number, len(header))
                return Table(header, rows, separator)
    wanted = " and ".join(f"“{names[0]}”" for names in needed)
    first = next((line.strip() for line in lines if line.strip()), "")
    found = f"The table begins: {first[:80]}" if first else "The table is empty."
    raise FileError(path, f"No header row names the columns {wanted}. {found}")


def split_rows(
    path: Path, lines: list[str], separator: str, lines_before: int = 0, width: int = 0
) -> list[Row]:
    """The rows that are not blank, with their cells stripped and padded to `width`."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], lines_before + 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                rows.append(Row(line, stripped + [""] * (width - len(cells))))
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise FileError(path, f"Line {line} has a stray or unclosed quote ({error}).") from error
    return rows


def write_rows(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no text can become a spreadsheet formula."""
    csv.writer(file, lineterminator="\n").writerows([_as_text(c) for c in row] for row in rows)


def _as_text(cell: object) -> object:
    risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
