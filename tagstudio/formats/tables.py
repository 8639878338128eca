"""Delimited text as people and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, repeat
from operator import add
from pathlib import Path
from typing import IO

from tagstudio.errors import FileError
from tagstudio.formats.text import HEADER_WITHIN_LINES, read_lines
from tagstudio.spool import Spool, chunked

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
_CELLS_PER_BLOCK, _LEAST_ROWS_PER_BLOCK = 10_000, 16
_MOST_COLUMNS = 20_000  # more than a spreadsheet holds, or than the world has birds
_ROWS_PER_WRITE = 100
_MOST_PADDING, _MOST_EXCESS_CELLS = 100, 5_000_000
_LONGEST_HEADER = 2_000_000  # a column for each of the world's birds takes a quarter of this
# Text that already begins with an apostrophe is escaped too, so that reading can always remove one.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# A cell that begins as a formula or with a quote, unless it is a negative decimal number.
_ESCAPED_START = {
    ",": re.compile(r",['=+@\t-](?!(?<=-)[0-9]+\.[0-9]+,)"),
    "\t": re.compile(r"""\t['"=+@-](?!(?<=-)[0-9]+\.[0-9]+\t)"""),
}
_SPREADSHEET_ERRORS = {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"}
_BREAKS = re.compile(r"[\t\r\n]+")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SHORT_NUMBER = re.compile(r"\d{1,15}(\.\d*)?([eE]\+0?\d)?")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]


class Rows:
    """Rows of `width` cells or more, spooled by column so that one column is quick to read."""

    def __init__(self, rows: Iterable[Row], width: int) -> None:
        self.width, self._spool, self._length = width, Spool(), 0
        self.last: Row | None = None
        for block in chunked(rows, max(_CELLS_PER_BLOCK // width, _LEAST_ROWS_PER_BLOCK)):
            cells = [row.cells for row in block]
            for index, column in zip(range(width), zip(*cells, strict=False), strict=False):
                self._spool.extend(index, column)
            self._spool.extend("surplus", [row[width:] for row in cells])
            self._spool.extend("line", [row.line for row in block])
            self._length, self.last = self._length + len(block), block[-1]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        cells = map(list, zip(*map(self.column, range(self.width)), strict=True))
        return map(Row, self._spool.read("line"), map(add, cells, self._spool.read("surplus")))

    def column(self, index: int | None) -> Iterator[str]:
        """Empty cells for `None`."""
        return repeat("", len(self)) if index is None else self._spool.read(index)

    def cells(self) -> Iterator[str]:
        """Every cell, column by column."""
        return chain(
            *map(self.column, range(self.width)), chain.from_iterable(self._spool.read("surplus"))
        )

    def head(self, count: int) -> list[Row]:
        return list(islice(self, count))


@dataclass(frozen=True)
class Table:
    header: list[str]
    """As `column_name` spells them"""
    rows: Rows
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


@lru_cache(maxsize=1024)
def is_position(title: str) -> bool:
    """Whether a column of a user's own says where on earth a recording was made."""
    return bool(_POSITION.search(column_name(title)))


def possible_headers(lines: Iterable[str]) -> Iterator[tuple[Row, str]]:
    """Each of the first lines, split at each separator."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        for separator in SEPARATORS:
            reader = csv.reader(
                [line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True
            )
            with suppress(csv.Error):  # a cell too long to be a title
                yield (
                    Row(number, [_unescape_formula(cell.strip()) for cell in next(reader)]),
                    separator,
                )


def find_header(lines: list[str], *needed: Sequence[str]) -> tuple[Row, str] | None:
    """The first line that has a column of one name from each of `needed`, and its separator."""
    for top, separator in possible_headers(lines):
        header = set(map(column_name, top.cells))
        if all(header.intersection(names) for names in needed):
            return top, separator
    return None


def read_table(path: Path, *needed: Sequence[str]) -> Table:
    return parse_table(path, read_lines(path), *needed)


def parse_table(path: Path, lines: list[str], *needed: Sequence[str]) -> Table:
    found = find_header(lines, *needed)
    if found is None:
        wanted = " and ".join(f"“{names[0]}”" for names in needed)
        raise FileError(path, f"No header row names the columns {wanted}. {describe_start(lines)}")
    return table_below(path, lines, *found)


def table_below(
    path: Path, lines: Iterable[str], top: Row, separator: str, *, plain_tabs: bool = False
) -> Table:
    """The rows below a header. With `plain_tabs`, tab-separated text goes to `split_tabs`."""
    if len(top.cells) > _MOST_COLUMNS:
        raise FileError(path, f"It has {len(top.cells):,} columns. {_MOST_COLUMNS:,} is the most.")
    if plain_tabs and separator == "\t":
        rows = split_tabs(path, lines, top.line, len(top.cells))
    else:
        rows = Rows(split_rows(path, lines, separator, top.line, len(top.cells)), len(top.cells))
    return Table([column_name(title) for title in top.cells], rows, separator, top.cells)


def describe_start(lines: Iterable[str]) -> str:
    """A sentence that shows what was found in place of a header."""
    first = next((line.strip() for line in lines if line.strip()), "")
    return f"The table begins: {first[:80]}" if first else "The table is empty."


def split_rows(
    path: Path, lines: Iterable[str], separator: str, skip: int = 0, width: int = 0
) -> Iterator[Row]:
    """The rows below `skip` lines that are not blank, with cells stripped and padded to `width`."""
    return _padded(path, _split(path, lines, separator, skip), width)


def _split(path: Path, lines: Iterable[str], separator: str, skip: int) -> Iterator[Row]:
    below, line = islice(lines, skip, None), skip + 1
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if text := "".join(cells := list(map(str.strip, cells))):
                yield Row(line, list(map(_unescape_formula, cells)) if "'" in text else cells)
            line = skip + reader.line_num + 1
    except csv.Error as error:
        cause = f"Line {line} has a stray or unclosed quote, or a cell that is far too long."
        raise FileError(path, cause) from error


def _padded(path: Path, rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Or a small file with a very wide header and many short rows would take hours."""
    excess = 0
    for row in rows:
        if (count := len(row.cells)) < width:
            if (excess := excess + width - _MOST_PADDING * count) > _MOST_EXCESS_CELLS:
                cause = f"The header has {width:,} columns, but most rows up to line {row.line}"
                raise FileError(path, f"{cause} have hardly any. Delete the columns without data.")
            row.cells += [""] * (width - count)
        yield row


def split_tabs(path: Path, lines: Iterable[str], skip: int, width: int) -> Rows:
    """As `split_rows`, for Raven and Audacity, which write a quote as any other character.

    The same table saved by a spreadsheet has real quotes, which never span a row.
    """
    with suppress(FileError):
        rows = Rows(split_rows(path, lines, "\t", skip, width), width)
        if not any("\n" in cell and "\t" in cell for cell in rows.cells()):
            return rows
    split = (
        [_unescape_formula(_unquote(cell.strip())) for cell in line.split("\t")] for line in lines
    )
    numbered = islice(enumerate(split, 1), skip, None)
    return Rows(_padded(path, (Row(n, row) for n, row in numbered if any(row)), width), width)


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
        or (names[0].startswith(("#", "```", "sep=")) and names[0] not in _SPREADSHEET_ERRORS)
        or (" " in names[0] and len(names) == 1)
    )


def with_further_columns(
    rows: Iterable[tuple[Sequence[str], Mapping[str, str]]], titles: Iterable[str] = ()
) -> tuple[list[str], Iterator[tuple[str, ...]]]:
    """From rows of fixed cells and further cells by title, to all further titles and full rows.

    Those of `titles` come first, and the others in the order in which they appear.
    """
    blank, spool, width = dict.fromkeys(titles, ""), Spool(), 0

    def joined() -> Iterator[tuple[str, ...]]:
        nonlocal blank, width
        for cells, further in rows:
            filled = {**blank, **further} if further else blank
            if len(filled) > len(blank):
                blank = dict.fromkeys(filled, "")
            width = len(cells) + len(blank)
            yield (*cells, *filled.values())

    spool.extend(0, joined())
    return list(blank), (row + ("",) * (width - len(row)) for row in spool.read(0))


def write_rows(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no text can become a spreadsheet formula."""
    writer = csv.writer(file, lineterminator="\n")
    for block in chunked(rows, _ROWS_PER_WRITE):
        if text := _plain_csv(block):  # many times as fast as the csv module
            file.write(text)
            continue
        for row in block:
            if text := _plain_csv([row]):
                file.write(text)
            else:
                writer.writerow([_escape_formula(c) if isinstance(c, str) else c for c in row])


def _plain_csv(rows: Sequence[Sequence[object]]) -> str:
    """Their lines, or nothing unless all cells are text that can be written as it is."""
    try:
        lines = list(map(",".join, rows))  # type: ignore[arg-type]
    except TypeError:
        return ""
    cells = ",".join(lines)
    if all(lines) and '"' not in cells and _needs_no_escapes(cells, ",", sum(map(len, rows))):
        return "\n".join([*lines, ""])
    return ""


def write_tabs(file: IO[str], rows: Iterable[Sequence[str]]) -> None:
    """Write what `split_tabs` reads. Tabs and line breaks within a cell become spaces."""
    for row in rows:
        line = "\t".join(map(str.strip, row))
        if not _needs_no_escapes(line, "\t", len(row)):
            line = "\t".join(
                _quote(_escape_formula(_BREAKS.sub(" ", cell).strip())) for cell in row
            )
        file.write(f"{line}\n")


def _needs_no_escapes(line: str, separator: str, cells: int) -> bool:
    """Whether no cell holds a separator or a line break, or begins as a formula or with a quote."""
    if "\n" in line or "\r" in line or line.count(separator) != cells - 1:
        return False
    return not _ESCAPED_START[separator].search(separator + line)


def _escape_formula(cell: str) -> str:
    if "\r" in cell:  # csv leaves a lone return unquoted
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    is_formula = cell[:1] in "'=+-@\t" and cell and _FORMULA.match(cell)
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _quote(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""')) if cell.startswith('"') else cell


def _unquote(cell: str) -> str:
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell
