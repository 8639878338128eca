"""The label table: a `file` and its `labels` on each row."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tagstudio.audio.tags import DETAILS
from tagstudio.dataset import Dataset, Example, Labels, Spellings
from tagstudio.errors import FileError
from tagstudio.formats.folders import RECORDING_SUFFIXES
from tagstudio.formats.matching import match_files, resolve
from tagstudio.formats.tables import (
    FILE_COLUMNS,
    Row,
    Table,
    column_name,
    is_remark,
    read_table,
    whole_number,
)

LABEL_COLUMNS = ("labels", "label", "tags", "tag", "class", "category", "scene label", "species")
_PLACEMENT = ("group", "fold", "site")
_FOLD_WORDS = {"training": "train", "testing": "test"}


def read_label_table(path: Path, root: Path | None = None, group_column: str = "group") -> Dataset:
    """Rows are complete: a label that a row does not list is absent from its recording.

    Files are named from `root`, or from the table's folder.
    """
    root = root or path.parent
    table = read_table(path, FILE_COLUMNS, LABEL_COLUMNS)
    columns = {name: index for index, name in reversed(list(enumerate(table.header)))}
    file_column = next(columns[name] for name in FILE_COLUMNS if name in columns)
    label_column = next(columns[name] for name in LABEL_COLUMNS if name in columns)
    used = {file_column, label_column, *(columns.get(name, -1) for name in _PLACEMENT)}
    spell = Spellings()
    examples = []
    for row in table.rows:
        cells = _fit_to_header(path, table, row, label_column)
        name = cells[file_column]
        if is_decoration(name, cells, table):
            continue
        if not name:
            raise FileError(path, f"Line {row.line} names no file.")
        values = {key: cells[index] for key, index in columns.items()}
        examples.append(
            Example(
                resolve(root, name),
                name,
                Labels(spell.split(cells[label_column]), complete=True),
                group=values.get("group", values.get(group_column, "")),
                fold=_fold(values.get("fold", "")),
                site=values.get("site", ""),
                details=details_of(table, cells, used),
            )
        )
    if not examples:
        raise FileError(path, "The table has a header but no rows.")
    return assemble(dataset_name(path), path, root, examples)


def read_catalogue(path: Path) -> list[tuple[int, str, dict[str, str]]]:
    """The line, the file and the other columns of each row of a table that has a `file` column."""
    table = read_table(path, FILE_COLUMNS)
    column = next(table.header.index(name) for name in FILE_COLUMNS if name in table.header)
    rows = ((row.line, _fit_to_header(path, table, row, -1)) for row in table.rows)
    return [
        (line, cells[column], details_of(table, cells, {column}))
        for line, cells in rows
        if not is_decoration(cells[column], cells, table)
    ]


def details_of(table: Table, cells: list[str], used: set[int]) -> dict[str, str]:
    """The filled cells of the other columns, by their titles or by their names in `DETAILS`."""
    columns = enumerate(zip(table.header, table.titles, cells, strict=False))
    return {
        name if name in DETAILS else title: text
        for index, (name, title, text) in columns
        if text and title and index not in used
    }


def assemble(name: str, source: Path, root: Path, examples: Iterable[Example]) -> Dataset:
    """The dataset of the rows in `source`, whose files lie below `root`."""
    matched = match_files(root, list(examples))
    return Dataset(name, _merge_rows(source, matched), str(source.resolve()))


def dataset_name(table: Path) -> str:
    folder = table.resolve().parent.name
    return folder if table.stem.casefold() == "labels" else f"{folder} {table.stem}"


def _merge_rows(source: Path, examples: Iterable[Example]) -> tuple[Example, ...]:
    """One example per file: a file on several rows has the labels of them all."""
    merged: dict[Path, Example] = {}
    for example in examples:
        first = merged.setdefault(example.path, example)
        if first is example:
            continue
        for key in _PLACEMENT:
            one, other = getattr(first, key), getattr(example, key)
            if one and other and one != other:
                cause = f"{example.name} has two values of {key}: {one} and {other}. Keep one."
                raise FileError(source, cause)
            first = replace(first, **{key: one or other})
        labels = replace(first.labels, present=first.labels.present | example.labels.present)
        merged[example.path] = replace(first, labels=labels)
    return tuple(merged.values())


def _fit_to_header(path: Path, table: Table, row: Row, label_column: int) -> list[str]:
    """The row's cells, one per column. Further cells can only be an unquoted list of labels."""
    width = len(table.header)
    if not any(row.cells[width:]):
        return row.cells
    if table.separator == ";" and label_column == width - 1:
        return [*row.cells[:label_column], ";".join(row.cells[label_column:])]
    raise FileError(
        path,
        f"Line {row.line} has {len(row.cells)} cells, but the header has {width}. "
        f"Put quotes around a cell that contains “{table.separator}”.",
    )


def is_decoration(name: str, cells: list[str], table: Table) -> bool:
    """A repeated header, a total or a footnote, rather than a recording."""
    if Path(name).suffix.lower() in RECORDING_SUFFIXES:
        return False
    return is_remark(cells) or list(map(column_name, cells[: len(table.header)])) == table.header


def _fold(text: str) -> str:
    return _FOLD_WORDS.get(text.casefold(), whole_number(text).casefold())
