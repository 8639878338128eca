"""Which columns of a label table hold the file and the labels."""

from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.errors import ColumnsError, FileError
from tagstudio.formats.folders import RECORDING_SUFFIXES
from tagstudio.formats.tables import (
    FILE_COLUMNS,
    SEPARATORS,
    Rows,
    Table,
    column_name,
    describe_start,
    find_header,
    is_remark,
    parse_table,
    split_rows,
    whole_number,
)
from tagstudio.formats.text import HEADER_WITHIN_LINES

LABEL_COLUMNS = ("labels", "label", "tags", "tag", "class", "category", "scene label", "species")
PLACEMENT = ("group", "fold", "site")

_MARKS = {
    **dict.fromkeys(("1", "true", "yes", "y", "x", "wahr", "vrai", "✓", "✔"), True),
    **dict.fromkeys(("0", "false", "no", "n", "falsch", "faux", ""), False),
    **dict.fromkeys(("na", "nan", "n/a", "?"), None),
}


@dataclass(frozen=True)
class LabelColumns:
    """Indices into a table's header."""

    file: int
    labels: int | None
    """`None` if each label has a column of its own"""
    group: int | None = None
    fold: int | None = None
    site: int | None = None

    @property
    def used(self) -> set[int]:
        return {index for index in vars(self).values() if index is not None}


def guess_columns(table: Table, group_column: str = "group") -> LabelColumns:
    """Find the columns by title. Else the file is the first column that names recordings."""

    def find(*names: str) -> int | None:
        return next((table.header.index(name) for name in names if name in table.header), None)

    file = find(*FILE_COLUMNS)
    if file is None:
        naming = (
            n
            for row in table.rows.head(5)
            for n, cell in enumerate(row.cells)
            if is_recording(cell)
        )
        file = next(naming, 0)
    return LabelColumns(
        file, find(*LABEL_COLUMNS), find("group", group_column), find("fold"), find("site")
    )


def mark_columns(path: Path, table: Table, columns: LabelColumns) -> list[int]:
    """The indicator columns: one per label, holding only ones and zeros or the like."""
    rows = [
        row for row in table.rows if not is_non_data_row(row.cells[columns.file], row.cells, table)
    ]
    found = []
    for index, name in enumerate(table.header):
        if not name or index in columns.used or name in DETAILS:
            continue
        odd = [row for row in rows if _mark_key(row.cells[index]) not in _MARKS]
        marked = sum(bool(row.cells[index]) for row in rows) - len(odd)
        if odd and marked >= len(odd):
            cell, title = odd[0].cells[index], table.titles[index]
            raise ColumnsError(
                path, f"Line {odd[0].line} has “{cell}” under “{title}”. Write 1 or 0."
            )
        if marked and not odd:
            found.append(index)
    return found


def mark(cell: str) -> bool | None:
    """Whether the label applies; `None` if that is unknown."""
    return _MARKS[_mark_key(cell)]


def _mark_key(cell: str) -> str:
    return whole_number(cell).casefold()


def parse_any_table(path: Path, lines: list[str]) -> Table:
    """Parse a table whose header names a file column, or lies above the first recording."""
    for needed in ((FILE_COLUMNS, LABEL_COLUMNS), (FILE_COLUMNS,)):
        if (found := find_header(lines, *needed)) and len(found[0].cells) > 1:
            return parse_table(path, lines, *needed)
    head = lines[:HEADER_WITHIN_LINES]
    separator = max(SEPARATORS, key="".join(head).count)
    rows = list(split_rows(path, lines, separator))
    first = next(
        (
            n
            for n, row in enumerate(rows[:HEADER_WITHIN_LINES])
            if any(map(is_recording, row.cells))
        ),
        None,
    )
    if not first or len(titles := rows[first - 1].cells) < 2:
        raise FileError(
            path, f"No header row names the columns “file” and “labels”. {describe_start(lines)}"
        )
    rows = list(split_rows(path, lines, separator, width=len(titles)))[first:]
    return Table(
        [column_name(title) for title in titles], Rows(rows, len(titles)), separator, titles
    )


def is_recording(name: str) -> bool:
    return name[name.rfind(".") :].lower() in RECORDING_SUFFIXES


def is_non_data_row(name: str, cells: list[str], table: Table) -> bool:
    """Whether it is a repeated header, a total or a footnote."""
    if is_recording(name):
        return False
    return is_remark(cells) or list(map(column_name, cells[: len(table.header)])) == table.header
