"""Which rows and cells of an annotation table hold data."""

from dataclasses import replace
from itertools import islice

from tagstudio.formats.annotations.cells import CellParser, is_number
from tagstudio.formats.annotations.titles import title_words, unit_named
from tagstudio.formats.tables import Row, Rows, Table, column_name, is_remark


def cell(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column]


def data_rows(table: Table, *time_columns: int | None) -> Rows:
    """The rows without repeated headers, titles, rules of dashes, footnotes and a closing total."""

    def is_data(row: Row) -> bool:
        if all(cell(row, column)[:1].isdecimal() for column in time_columns):
            return True
        if not "".join(row.cells).strip("-"):
            return False
        repeated = list(map(column_name, row.cells[: len(table.header)])) == table.header
        # A numbered row typed with the wrong separator is an error, not a footnote.
        return row.cells[0][:1].isdecimal() or not (repeated or is_remark(row.cells))

    rows = table.rows
    if not all(text[:1].isdecimal() for column in time_columns for text in rows.column(column)):
        rows = Rows(filter(is_data, rows), rows.width)
    last = rows.last.cells if rows.last and len(rows) > 1 else [""]
    is_footer = last[0] and not last[0].startswith("#") and is_remark(last)
    if is_footer and last[0] not in islice(rows.column(0), len(rows) - 1):
        return Rows(islice(rows, len(rows) - 1), rows.width)
    return rows


def without_row_names(table: Table) -> Table:
    """R's `write.table` numbers the rows in a first column that the header leaves out."""
    width = len(table.header) + 1
    named = all(
        len(row.cells) == width and row.cells[0] == str(number) and row.cells[-1]
        for number, row in enumerate(table.rows, 1)
    )
    if not named or table.header[0] in ("", "selection", "id") or len(table.rows) < 2:
        return table
    return replace(
        table, rows=Rows((Row(row.line, row.cells[1:]) for row in table.rows), width - 1)
    )


def with_units_in_titles(table: Table) -> Table:
    """A row of units below the header becomes part of it."""
    if len(table.rows) < 2 or any(map(is_number, table.rows.head(1)[0].cells)):
        return table
    top, first = (row.cells for row in table.rows.head(2))
    units = [unit_named(word) * is_number(text) for word, text in zip(top, first, strict=False)]
    if not any(units):
        return table
    titles = [
        f"{title} ({unit})" if unit and unit.casefold() not in title_words(title)[1:] else title
        for title, unit in zip(table.titles, units, strict=False)
    ]
    return replace(table, titles=titles, rows=Rows(islice(table.rows, 1, None), table.rows.width))


def check_width(table: Table, row: Row, cells: CellParser) -> None:
    if len(row.cells) > len(table.header) and any(row.cells[len(table.header) :]):
        cause = f"it has {len(row.cells)} cells, but the header has {len(table.header)}."
        fix = "Name every column, and put quotes around a cell that contains the separator."
        raise cells.error(row.line, f"{cause} {fix}")
