"""Results as a dict of arrays of equal length, one for each column."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from tagstudio.parts import Array

ResultTable = dict[str, Array]


def text_column(cells: Iterable[str]) -> Array:
    """Python strings, so that one long cell does not widen all the others."""
    return np.fromiter(cells, object)


def joined(tables: Sequence[ResultTable]) -> ResultTable:
    """The rows of one table or more, which have the same columns."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def from_text(rows: Iterable[Sequence[str]], numeric: Collection[str]) -> ResultTable:
    """From a header and its rows. An empty cell of a `numeric` column is NaN."""
    header = next(rows := iter(rows))
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return {
        name: np.fromiter(map(_number, cells), float) if name in numeric else text_column(cells)
        for name, cells in zip(header, columns, strict=True)
    }


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
