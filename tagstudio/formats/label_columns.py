"""Which columns of a label table hold the file and the labels."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.errors import ColumnsError, FileError
from tagstudio.formats.folders import RECORDING_SUFFIXES
from tagstudio.formats.tables import (
    FILE_COLUMNS,
    SEPARATORS,
    Row,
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
from tagstudio.formats.vote_shares import (
    HOW_TO_WRITE,
    could_be_counted,
    is_declared,
    is_in_percent,
    is_measure,
    parse_share,
)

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
            for n, cell in enumerate(row.cells[: len(table.header)])
            if is_recording(cell)
        )
        file = next(naming, 0)
    return LabelColumns(
        file, find(*LABEL_COLUMNS), find("group", group_column), find("fold"), find("site")
    )


def vote_columns(
    path: Path, table: Table, columns: LabelColumns, taken: Collection[int]
) -> list[int]:
    """The columns that each stand for one label, and hold marks or shares of the votes.

    Beside a list of labels, only a title such as `votes: calm` makes one. None of those that are
    `taken` does.
    """
    free = [n for n, name in enumerate(table.header) if name and name not in DETAILS]
    free = [n for n in free if n not in columns.used and n not in taken]
    declared = [n for n in free if is_declared(table.titles[n])]
    if not (candidates := free if columns.labels is None else declared):
        return []
    rows = [
        row for row in table.rows if not is_non_data_row(row.cells[columns.file], row.cells, table)
    ]
    read = {n: _votes_in([row.cells[n] for row in rows], table.titles[n]) for n in candidates}
    read = {n: votes for n, votes in read.items() if votes}
    split = {n for n in read.keys() - declared if any(0 < (v or 0) < 1 for v in read[n])}
    marked = sum(n not in split and 1 in read[n] for n in read)
    # Among columns of ones and zeros, a number that is never zero measures something else.
    voted = [n for n in sorted(split) if marked < len(split) or _has_zero(rows, n)]
    if not could_be_counted(zip(*([v or 0 for v in read[n]] for n in voted), strict=True)):
        if marked < len(voted):
            title = table.titles[voted[0]]
            raise ColumnsError(
                path,
                f"The numbers under “{title}” and the like look like a model's scores, not "
                "shares of listeners' votes. To train on them, title each such column as in "
                f"“votes: {title}”.",
            )
        voted = []
    found = sorted(read.keys() - split.difference(voted))
    for n in found:
        if None in read[n]:
            row, title = rows[read[n].index(None)], table.titles[n]
            cause = f"Line {row.line} has “{row.cells[n]}” under “{title}”. {HOW_TO_WRITE}"
            raise ColumnsError(path, cause)
    return found


def _votes_in(cells: list[str], title: str) -> list[float | None]:
    """The `vote` of each of a column's cells. Empty if most of them hold something else."""
    if is_declared(title):
        return [vote(cell, title) for cell in cells]
    only_marks = is_measure(title)
    votes = [None if only_marks and _mark_key(c) not in _MARKS else vote(c, title) for c in cells]
    return votes if 0 < sum(map(bool, cells)) >= 2 * votes.count(None) else []


def _has_zero(rows: list[Row], index: int) -> bool:
    return any(parse_share(row.cells[index]) == 0 for row in rows)


@lru_cache(maxsize=4096)
def vote(cell: str, title: str) -> float | None:
    """From 0 to 1, for a mark or a share. NaN if it says unknown, and `None` if it is neither."""
    share = parse_share(cell, in_percent=is_in_percent(title))
    if share is None and _mark_key(cell) in _MARKS:
        return math.nan if (marked := mark(cell)) is None else float(marked)
    return share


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
