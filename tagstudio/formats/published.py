"""Published datasets in the layouts in which they are issued."""

import re
from collections.abc import Callable
from pathlib import Path

from tagstudio.dataset import Dataset, Example, Labels, Spellings
from tagstudio.errors import FileError
from tagstudio.formats.bird_challenges import read_mlsp, read_nips4b
from tagstudio.formats.folders import RECORDING_SUFFIXES, find_recordings
from tagstudio.formats.label_table import assemble, dataset_name
from tagstudio.formats.matching import resolve
from tagstudio.formats.tables import Row, column_name, read_table, read_text, split_rows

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
    tags, names = ([row.cells[0] for row in _rows(file, "\t")] for file in (vocabulary, songs))
    rows = _rows(matrix, ",")
    if len(rows) != len(names):
        raise FileError(matrix, f"It has {len(rows)} rows, but there are {len(names)} song names.")
    examples = []
    for name, row in zip(names, rows, strict=True):
        if len(row.cells) != len(tags) or not set(row.cells) <= {"0", "1"}:
            raise FileError(matrix, f"Line {row.line} is not {len(tags)} zeros and ones.")
        present = frozenset(tag for tag, cell in zip(tags, row.cells, strict=True) if cell == "1")
        file = f"delta/{name}.delta"
        examples.append(Example(resolve(folder, file), file, Labels(present, complete=True)))
    return assemble("CAL-500", matrix, folder, examples)


def _esc50(path: Path) -> Dataset | None:
    table_path = path / "meta" / "esc50.csv" if path.is_dir() else path
    if table_path.name != "esc50.csv" or not table_path.is_file():
        return None
    root = table_path.resolve().parent.parent
    table = read_table(table_path, ["filename"], ["category"], ["fold"], ["src file"])
    rows = (dict(zip(table.header, row.cells, strict=False)) for row in table.rows)
    examples = (
        _scene(root, row["filename"], row["category"], row["src file"], row["fold"], "audio")
        for row in rows
    )
    return assemble("ESC-50", table_path, root, examples)


def _scene_list(path: Path) -> Dataset | None:
    """Tab-separated file, scene and perhaps location: DCASE and TUT with no header, TAU with."""
    if path.is_dir():
        lists = (path / name for name in ("meta.csv", "meta.txt"))
        return next((_scene_list(file) for file in lists if file.is_file()), None)
    lines = read_text(path).splitlines()
    first = next((line for line in lines if line.strip()), "").split("\t")
    header = [column_name(cell) for cell in first]
    is_tau = header[:2] == ["filename", "scene label"]
    is_bare = Path(first[0].strip()).suffix.lower() in RECORDING_SUFFIXES and len(first) > 1
    if not is_tau and not is_bare:
        return None
    located = is_bare or header[2:3] == ["identifier"]
    # The official splits lie in evaluation_setup/, and name files from the folder above.
    root = resolve(path.parent, ".." if path.absolute().parent.name == "evaluation_setup" else ".")
    spell, examples = Spellings(), []
    for row in split_rows(path, lines, "\t", width=3)[is_tau:]:
        file, scene, location = row.cells[:3]
        if not scene:
            raise FileError(path, f"Line {row.line} has no scene after the file name.")
        examples.append(_scene(root, file, spell(scene), location if located else ""))
    return assemble(dataset_name(path), path, root, examples)


def _dcase2013(path: Path) -> Dataset | None:
    """Files such as `scenes_stereo/bus01.wav`."""
    if not path.is_dir():
        return None
    examples = []
    for file in find_recordings([path]):
        scene = re.sub(r"\d+$", "", file.stem.lower())
        if scene not in DCASE_2013_SCENES or scene == file.stem.lower():
            return None
        examples.append(_scene(path, file.relative_to(path).as_posix(), scene))
    several = len({example.labels for example in examples}) > 1
    return Dataset("DCASE 2013", tuple(examples), str(path.resolve())) if several else None


def _scene(
    root: Path, file: str, label: str, group: str = "", fold: str = "", within: str = ""
) -> Example:
    labels = Labels(frozenset({label}), complete=True)
    return Example(resolve(root / within, file), file, labels, group, fold)


def _rows(path: Path, separator: str) -> list[Row]:
    return split_rows(path, read_text(path).splitlines(), separator)
