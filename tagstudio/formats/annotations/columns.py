"""What Raven tables and CSV share: named columns, of which one is the label."""

import re
from collections.abc import Collection, Iterable, Sequence

from tagstudio.formats.annotations.cells import Cells
from tagstudio.formats.tables import Row, Table, column_name, is_remark

_LABELS = ("annotation", "label", "labels", "species", "common name", "species name", "class")
_LESSER_LABELS = ("event label", "scientific name", "species code", "tag", "tags", "sound type")
_NOT_A_LABEL = re.compile(r"\(.*\)$|^(begin|end) |^(notes?|comments?|remarks?|confidence)$")


class Columns:
    """Hands out a table's columns by name. Those that nobody takes are the further columns."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._titles = distinct(table.titles)
        self._left = {
            index: name
            for index, name in enumerate(table.header)
            if name or any(row.cells[index] for row in table.rows)
        }

    def take(self, names: Iterable[str]) -> int | None:
        """The column with the first of these names that there is."""
        index = next(iter(self._named(names)), None)
        if index is not None:
            del self._left[index]
        return index

    def take_label(self, rows: Sequence[Row], preferred: Sequence[str] = ()) -> int | None:
        """The first column with a usual name that is filled in, or else the first with words."""
        if (index := self.take(preferred)) is not None:
            return index
        usual = self._named(_LABELS) or self._named(_LESSER_LABELS)
        for index in usual:
            del self._left[index]
            if any(row.cells[index] for row in rows):
                return index
        for index, name in () if usual else self._left.items():
            if not _NOT_A_LABEL.search(name) and any(_is_word(row.cells[index]) for row in rows):
                del self._left[index]
                return index
        return None

    def further(self, row: Row, cells: Cells) -> dict[str, str]:
        return {self._titles[index]: cells.with_point(row.cells[index]) for index in self._left}

    def _named(self, names: Iterable[str]) -> list[int]:
        return [index for name in names for index, left in self._left.items() if left == name]


def cell(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column]


def data_rows(table: Table, *time_columns: int | None) -> list[Row]:
    """The rows without repeated headers, titles, footnotes and a closing total."""

    def is_data(row: Row) -> bool:
        if all(cell(row, column)[:1].isdecimal() for column in time_columns):
            return True
        repeated = list(map(column_name, row.cells[: len(table.header)])) == table.header
        # A numbered row typed with the wrong separator is an error, not a footnote.
        return row.cells[0][:1].isdecimal() or not (repeated or is_remark(row.cells))

    rows = list(filter(is_data, table.rows))
    if rows and not rows[-1].cells[0].startswith("#") and is_remark(rows[-1].cells):
        first = rows[-1].cells[0]
        if len(rows) > 1 and first and all(row.cells[0] != first for row in rows[:-1]):
            rows.pop()
    return rows


def check_width(table: Table, row: Row, cells: Cells) -> None:
    if any(row.cells[len(table.header) :]):
        cause = f"it has {len(row.cells)} cells, but the header has {len(table.header)}."
        fix = "Name every column, and put quotes around a cell that contains the separator."
        raise cells.error(row.line, f"{cause} {fix}")


def distinct(titles: Iterable[str], reserved: Collection[str] = ()) -> list[str]:
    """Titles that differ from each other and from `reserved`: a second `Notes` is `Notes 2`."""
    seen, result = {column_name(title) for title in reserved}, []
    for title in titles:
        candidate, count = title or "Column", 1
        while column_name(candidate) in seen:
            count += 1
            candidate = f"{title or 'Column'} {count}"
        seen.add(column_name(candidate))
        result.append(candidate)
    return result


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text)) and not re.fullmatch(r"[-+\d.,]+[eE][-+]?\d+", text)
