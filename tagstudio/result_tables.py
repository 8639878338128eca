"""Results as a dict of arrays of equal length, one for each column."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from tagstudio.parts import Array
from tagstudio.spool import chunked

ResultTable = dict[str, Array]

_ROWS_AT_ONCE = 500


def text_column(cells: Iterable[str]) -> Array:
    """Python strings, so that one long cell does not widen all the others."""
    return np.fromiter(cells, object)


def joined(tables: Sequence[ResultTable]) -> ResultTable:
    """The rows of one table or more, which have the same columns."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def from_text(rows: Iterable[Sequence[str]], numeric: Collection[str]) -> ResultTable:
    """From a header and its rows. An empty cell of a `numeric` column is NaN."""
    header = next(rows := iter(rows))

    def table(columns: Iterable[Sequence[str]]) -> ResultTable:
        pairs = zip(header, columns, strict=True)
        return {name: _numbers(c) if name in numeric else text_column(c) for name, c in pairs}

    # A few rows at a time, since a number as text takes eight times its memory.
    parts = [table(zip(*block, strict=True)) for block in chunked(rows, _ROWS_AT_ONCE)]
    return joined(parts or [table([()] * len(header))])


def _numbers(cells: Sequence[str]) -> Array:
    if not any(cells):
        return np.full(len(cells), np.nan)
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return np.fromiter(map(_number, cells), float, len(cells))


def _number(cell: str) -> float:
    try:
        return float(cell or "nan")
    except ValueError:
        return np.nan
