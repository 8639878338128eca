"""Delimited text as people and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from tagstudio.errors import FileError
from tagstudio.formats.text import HEADER_WITHIN_LINES, read_text, split_lines

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx"})
FILE_COLUMNS = (
    "file",
    "filename",
    "file name",
    "path",
    "file path",
    "filepath",
    "audio",
    "recording",
)

SEPARATORS = ",\t;|"
_LONGEST_HEADER = 2_000_000  # a column for each of the world's birds takes a quarter of this
# Text that already begins with the guard is guarded too, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SHORT_NUMBER = re.compile(r"\d{1,15}(\.\d*)?([eE]\+0?\d)?")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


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
    titles: list[str]
    """The header as typed"""


_POSITION = re.compile(
    r"latitud|longitud|coordinat|easting|northing"
    r"|\b(lat|lon|lng|latlong?|gps|utm|gnss|grid ref(erence)?|loc position)\b"
    r"|^(long|position|location|coords?|geometry)( \(.*\))?$"
)


@lru_cache(maxsize=1024)
def column_name(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(plain.replace("_", " ").replace("-", " ").split())


def is_position(title: str) -> bool:
    """Whether a column of a user's own says where on earth a recording was made."""
    return bool(_POSITION.search(column_name(title)))


def possible_headers(lines: list[str]) -> Iterator[tuple[Row, str]]:
    """Each of the first lines, split at each separator."""
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1):
        for separator in SEPARATORS:
            reader = csv.reader(
                [line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True
            )
            with suppress(csv.Error):  # a cell too long to be a title
                yield Row(number, [_unguard(cell.strip()) for cell in next(reader)]), separator


def find_header(lines: list[str], *needed: Sequence[str]) -> tuple[Row, str] | None:
    """The first line that has a column of one name from each of `needed`, and its separator."""
    for top, separator in possible_headers(lines):
        header = set(map(column_name, top.cells))
        if all(header.intersection(names) for names in needed):
            return top, separator
    return None


def read_table(path: Path, *needed: Sequence[str]) -> Table:
    return parse_table(path, split_lines(read_text(path)), *needed)


def parse_table(path: Path, lines: list[str], *needed: Sequence[str]) -> Table:
    found = find_header(lines, *needed)
    if found is None:
        wanted = " and ".join(f"“{names[0]}”" for names in needed)
        raise FileError(path, f"No header row names the columns {wanted}. {beginning(lines)}")
    return table_below(path, lines, *found)


def table_below(
    path: Path, lines: list[str], top: Row, separator: str, *, plain_tabs: bool = False
) -> Table:
    """The rows below a header. With `plain_tabs`, tab-separated text goes to `split_tabs`."""
    if plain_tabs and separator == "\t":
        rows = split_tabs(path, lines[top.line :], top.line, len(top.cells))
    else:
        rows = split_rows(path, lines[top.line :], separator, top.line, len(top.cells))
    return Table([column_name(title) for title in top.cells], rows, separator, top.cells)


def beginning(lines: list[str]) -> str:
    """A sentence that shows what was found in place of a header."""
    first = next((line.strip() for line in lines if line.strip()), "")
    return f"The table begins: {first[:80]}" if first else "The table is empty."


def split_rows(
    path: Path, lines: list[str], separator: str, lines_before: int = 0, width: int = 0
) -> list[Row]:
    """The rows that are not blank, with their cells stripped and padded to `width`."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], lines_before + 1
    try:
        for cells in reader:
            if any(stripped := [_unguard(cell.strip()) for cell in cells]):
                rows.append(Row(line, stripped + [""] * (width - len(cells))))
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise FileError(path, f"Line {line} has a stray or unclosed quote ({error}).") from error
    return rows


def split_tabs(path: Path, lines: list[str], lines_before: int = 0, width: int = 0) -> list[Row]:
    """As `split_rows`, for Raven and Audacity, which write a quote as any other character.

    The same table saved by a spreadsheet has real quotes, which never span a row.
    """
    with suppress(FileError):
        rows = split_rows(path, lines, "\t", lines_before, width)
        if not any("\n" in cell and "\t" in cell for row in rows for cell in row.cells):
            return rows
    rows = []
    for number, line in enumerate(lines, lines_before + 1):
        cells = [_unguard(_unquote(cell.strip())) for cell in line.split("\t")]
        if any(cells):
            rows.append(Row(number, cells + [""] * (width - len(cells))))
    return rows


def whole_number(text: str) -> str:
    """`1` for the `1.0` or `1,00` of a spreadsheet or data frame. Other text stays as it is."""
    plain = unicodedata.normalize("NFKC", text).replace(",", ".")
    is_whole = _SHORT_NUMBER.fullmatch(plain) and float(plain).is_integer()
    return str(int(float(plain))) if is_whole else text


def is_remark(cells: Sequence[str]) -> bool:
    """Whether a row reads as a total, a comment or a footnote."""
    names = [name for name in map(column_name, cells) if name] or [""]
    is_total = names[0].rstrip(":").removeprefix("grand ") in ("total", "totals", "sum", "count")
    return (
        is_total
        or names[0].startswith(("#", "```", "sep="))
        or (" " in names[0] and len(names) == 1)
    )


def write_rows(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no text can become a spreadsheet formula."""
    csv.writer(file, lineterminator="\n").writerows(
        [_guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def write_tabs(file: IO[str], rows: Iterable[Sequence[str]]) -> None:
    """Write what `split_tabs` reads. Tabs and line breaks within a cell become spaces."""
    for row in rows:
        cells = (_guard(re.sub(r"[\t\r\n]+", " ", cell).strip()) for cell in row)
        file.write("\t".join(map(_quote, cells)) + "\n")


def _guard(cell: str) -> str:
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # csv leaves a lone return unquoted
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _quote(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""')) if cell.startswith('"') else cell


def _unquote(cell: str) -> str:
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell
