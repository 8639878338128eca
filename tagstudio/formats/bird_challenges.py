"""The MLSP 2013 and NIPS4B bird challenges, in the layouts in which they were issued."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.errors import FileError
from tagstudio.formats.folders import find_recordings
from tagstudio.formats.label_columns import is_non_data_row
from tagstudio.formats.label_table import assemble
from tagstudio.formats.matching import resolve
from tagstudio.formats.tables import (
    Row,
    column_name,
    parse_table,
    read_table,
    split_rows,
    whole_number,
)
from tagstudio.formats.text import read_lines

_MLSP_LABELS, _MLSP_BAGS = "rec_labels_test_hidden.txt", "bag_labels.txt"
_MLSP_NAMES, _MLSP_FOLDS, _MLSP_SPECIES = "rec_id2filename.txt", "CVfolds_2.txt", "species_list.txt"
_MLSP_SPLIT = {"0": "train", "1": "test"}
_NIPS4B_LABELS = "nips4b_birdchallenge_train_labels.csv"


def read_mlsp(path: Path) -> Dataset | None:
    """Four lists, joined by number. `bag_labels.txt`, if it is the file named, has no `?`."""
    if path.is_dir():
        table = _first_file(folder / _MLSP_LABELS for folder in (path, path / "essential_data"))
    elif path.name in (_MLSP_LABELS, _MLSP_BAGS):
        table = path
    else:
        is_part = path.name in (_MLSP_NAMES, _MLSP_FOLDS, _MLSP_SPECIES)
        table = _first_file([path.with_name(_MLSP_LABELS)]) if is_part else None
    if table is None:
        return None
    folder = table.parent
    names = _lookup(folder / _MLSP_NAMES, "rec id", "filename")
    folds = _lookup(folder / _MLSP_FOLDS, "rec id", "fold")
    species = _lookup(folder / _MLSP_SPECIES, "class id", "code")
    examples = []
    for row in _numbered_rows(table, ["rec id", "bag id"], ["[labels]"])[1]:
        number, *classes = filter(None, ",".join(row.cells).split(","))
        labels = Labels()
        if classes != ["?"]:
            present = (_entry(table, row, key, species, _MLSP_SPECIES) for key in classes)
            labels = Labels(frozenset(present), complete=True)
        name = _entry(table, row, number, names, _MLSP_NAMES)
        fold = _entry(table, row, number, folds, _MLSP_FOLDS)
        if whole_number(fold) not in _MLSP_SPLIT:
            cause = f"Recording {number} has the fold “{fold}”. Write 0 for train or 1 for test."
            raise FileError(folder / _MLSP_FOLDS, cause)
        fold = _MLSP_SPLIT[whole_number(fold)]
        file = f"src_wavs/{name}.wav"
        # PC1_20090513_050000_0010 is the site, when the source recording began, and an offset.
        group, site = name.rpartition("_")[0], name.partition("_")[0]
        examples.append(Example(resolve(folder, file), file, labels, group, fold, site))
    return assemble("MLSP 2013", table, folder, examples)


def read_nips4b(path: Path) -> Dataset | None:
    """A files x classes matrix, with the class names on a row above its header."""
    if path.is_dir():
        table_path = _first_file([path / _NIPS4B_LABELS, *path.glob(f"*/{_NIPS4B_LABELS}")])
    else:
        table_path = path if path.name == _NIPS4B_LABELS else None
    if table_path is None:
        return None
    lines = read_lines(table_path)
    table = parse_table(table_path, lines, ["filename"], ["class number >"])
    file_column, corner = table.header.index("filename"), table.header.index("class number >")
    rows = list(split_rows(table_path, lines, table.separator, width=len(table.header)))
    names = next((r.cells for r in rows if column_name(r.cells[corner]) == "class name >"), None)
    if names is None:
        raise FileError(table_path, "No row begins “class name >”. Use the file as it was issued.")
    numbered = (n for n, title in enumerate(table.header) if whole_number(title).isdecimal())
    classes = {column: names[column] for column in numbered if names[column]}
    if not classes:
        raise FileError(table_path, "No class is named. Use the file as it was issued.")
    root = _nips4b_audio(table_path.absolute().parent)
    examples = []
    for row in table.rows:
        file = row.cells[file_column]
        if is_non_data_row(file, row.cells, table):
            continue
        marks = {name: whole_number(row.cells[column]) for column, name in classes.items()}
        if odd := set(marks.values()) - {"", "0", "1"}:
            cause = f"Line {row.line} has the mark “{min(odd)}”. Write 1, 0 or nothing."
            raise FileError(table_path, cause)
        if not file:
            raise FileError(table_path, f"Line {row.line} names no file.")
        present = frozenset(name for name, mark in marks.items() if mark == "1")
        examples.append(Example(resolve(root, file), file, Labels(present, complete=True)))
    return assemble("NIPS4B", table_path, root, examples)


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next(filter(Path.is_file, paths), None)


def _numbered_rows(path: Path, *needed: list[str]) -> tuple[list[str], list[Row]]:
    table = read_table(path, *needed)
    rows = (row for row in table.rows if not is_non_data_row("", row.cells, table))
    return table.header, list(rows)


def _lookup(path: Path, key: str, value: str) -> dict[str, str]:
    header, rows = _numbered_rows(path, [key], [value])
    keys, values = header.index(key), header.index(value)
    return {whole_number(row.cells[keys]): row.cells[values] for row in rows}


def _entry(path: Path, row: Row, key: str, entries: Mapping[str, str], listed_in: str) -> str:
    if entry := entries.get(whole_number(key.strip())):
        return entry
    raise FileError(path, f"Line {row.line} has “{key}”, which {listed_in} does not list.")


def _nips4b_audio(folder: Path) -> Path:
    """Labels and audio were two downloads, which unpack side by side."""
    beside = (
        other
        for other in sorted(folder.parent.glob("*"))
        if other.name.casefold().startswith(("nips4b", "audio", "train")) and other.is_dir()
    )
    for candidate in (folder, *beside):
        if any("trainfile" in file.name for file in find_recordings([candidate])):
            return candidate
    return folder
