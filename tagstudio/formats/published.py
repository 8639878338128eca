"""Published datasets in the layouts in which they are issued."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tagstudio.dataset import Dataset, Example, Labels, Spellings
from tagstudio.errors import FileError
from tagstudio.formats.bird_challenges import read_mlsp, read_nips4b
from tagstudio.formats.folders import find_recordings
from tagstudio.formats.label_columns import LABEL_COLUMNS, is_recording
from tagstudio.formats.label_table import assemble, dataset_name, read_label_table
from tagstudio.formats.matching import resolve
from tagstudio.formats.tables import (
    FILE_COLUMNS,
    SEPARATORS,
    column_name,
    find_header,
    is_remark,
    split_rows,
    whole_number,
)
from tagstudio.formats.text import HEADER_WITHIN_LINES, read_lines

DCASE_2013_SCENES = frozenset(
    [
        "bus",
        "busystreet",
        "office",
        "openairmarket",
        "park",
        "quietstreet",
        "restaurant",
        "supermarket",
        "tube",
        "tubestation",
    ]
)
_CAL500_FILES = ("hardAnnotations.txt", "vocab.txt", "songNames.txt")


def read_published(path: Path) -> Dataset | None:
    """The set whose folder or label file this is, or `None` if it is none of them."""
    readers: tuple[Callable[[Path], Dataset | None], ...] = (
        _cal500,
        _esc50,
        read_mlsp,
        read_nips4b,
        _scene_list,
        _dcase2013,
    )
    return next(filter(None, (reader(path) for reader in readers)), None)


def _cal500(path: Path) -> Dataset | None:
    """A songs x tags matrix, with the names of its rows and columns in two more files."""
    folder = path if path.is_dir() else path.parent
    matrix, vocabulary, songs = (folder / name for name in _CAL500_FILES)
    if path not in (folder, matrix, vocabulary, songs) or not matrix.is_file():
        return None
    tags, names = _names(vocabulary), _names(songs)
    lines = read_lines(matrix)
    separator = max(SEPARATORS, key="".join(lines[:HEADER_WITHIN_LINES]).count)
    rows = [row for row in split_rows(matrix, lines, separator) if not is_remark(row.cells)]
    if len(rows) != len(names):
        raise FileError(matrix, f"It has {len(rows)} rows, but there are {len(names)} song names.")
    examples = []
    for name, row in zip(names, rows, strict=True):
        marks = [whole_number(cell) for cell in row.cells if cell]
        if len(marks) != len(tags) or not set(marks) <= {"0", "1"}:
            odd = next((f"“{mark}”" for mark in marks if mark not in ("0", "1")), len(marks))
            cause = f"Line {row.line} is not {len(tags)} zeros and ones, one per tag: it has {odd}."
            raise FileError(matrix, cause)
        present = frozenset(tag for tag, mark in zip(tags, marks, strict=True) if mark == "1")
        file = f"delta/{name}.delta"
        examples.append(Example(resolve(folder, file), file, Labels(present, complete=True)))
    return assemble("CAL-500", matrix, folder, examples)


def _esc50(path: Path) -> Dataset | None:
    table = path / "meta" / "esc50.csv" if path.is_dir() else path
    if table.name != "esc50.csv" or not table.is_file():
        return None
    root = resolve(table.parent, "../audio" if table.absolute().parent.name == "meta" else ".")
    return replace(read_label_table(table, root, group_column="src file"), name="ESC-50")


def _scene_list(path: Path) -> Dataset | None:
    """Tab-separated file, scene and perhaps location: DCASE and TUT with no header, TAU with."""
    if path.is_dir():
        lists = (path / name for name in ("meta.csv", "meta.txt"))
        return next((_scene_list(file) for file in lists if file.is_file()), None)
    lines = read_lines(path)
    # The official splits lie in evaluation_setup/, and name files from the folder above.
    is_split = path.absolute().parent.name == "evaluation_setup"
    root = resolve(path.parent, ".." if is_split else ".")
    if find_header(lines, ["filename"], ["scene label"]):
        return read_label_table(path, root, group_column="identifier")
    # Anywhere else, a third cell after a comma is as likely a second label as a location.
    found = _first_scene(lines, SEPARATORS if is_split or path.stem == "meta" else "\t")
    if found is None or find_header(lines, FILE_COLUMNS, LABEL_COLUMNS):
        return None
    before, separator = found
    spell, examples = Spellings(), []
    for row in split_rows(path, lines, separator, before, width=3):
        file, scene, location = row.cells[:3]
        if not is_recording(file) and is_remark(row.cells):
            continue
        if not file or not scene:
            lacking = "scene after the file name" if file else "file name"
            raise FileError(path, f"Line {row.line} has no {lacking}.")
        labels = Labels(spell.split(scene), complete=True)
        examples.append(Example(resolve(root, file), file, labels, location))
    return assemble(dataset_name(path), path, root, examples)


def _first_scene(lines: list[str], separators: str) -> tuple[int, str] | None:
    """How many titles come before the first line that begins with a file, and its separator."""
    for before, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        cells = re.split(f"([{separators}])", line, maxsplit=1)
        if len(cells) > 1 and is_recording(cells[0].strip('" \xa0')):
            return before, cells[1]
        titles = [cell for cell in re.split(f"[{separators}]", line) if cell.strip('" \n')]
        is_header = len(titles) > 1 and not is_remark(titles) and len(titles[0].split()) < 3
        if is_header or column_name(cells[0].strip('"')) in FILE_COLUMNS:
            break
    return None


def _dcase2013(path: Path) -> Dataset | None:
    """Files such as `scenes_stereo/bus01.wav`."""
    if not path.is_dir():
        return None
    examples = []
    for file in find_recordings([path]):
        scene = re.sub(r"\d+$", "", file.stem.lower())
        if scene not in DCASE_2013_SCENES or scene == file.stem.lower():
            return None
        name = file.relative_to(path).as_posix()
        examples.append(
            Example(resolve(path, name), name, Labels(frozenset({scene}), complete=True))
        )
    several = len({example.labels for example in examples}) > 1
    return Dataset("DCASE 2013", tuple(examples), str(path.resolve())) if several else None


def _names(path: Path) -> list[str]:
    return [line.strip() for line in read_lines(path) if line.strip()]
