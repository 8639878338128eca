"""Find recordings in folders, and read a folder that has one subfolder per class."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tagstudio.audio.decode import AUDIO_SUFFIXES, PACKED_SUFFIXES
from tagstudio.dataset import Dataset, Example, Labels, Spellings
from tagstudio.errors import FileError
from tagstudio.formats.matrices import MATRIX_SUFFIXES

RECORDING_SUFFIXES = AUDIO_SUFFIXES | MATRIX_SUFFIXES


def find_recordings(
    paths: Iterable[Path], suffixes: frozenset[str] = AUDIO_SUFFIXES
) -> Iterator[Path]:
    """The files among `paths`, and the recordings anywhere below the folders, in name order.

    A folder that cannot be read is among them, so that opening it fails and names the cause.
    So is a packed recording in a search for audio, unless its unpacked copy lies beside it.
    """
    visited: set[Path] = set()
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        closed: list[OSError] = []
        for folder, folders, names in os.walk(path, onerror=closed.append, followlinks=True):
            if (real := Path(folder).resolve()) in visited:  # links can form a loop
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(filter(_is_visible, folders))
            files = [Path(folder, name) for name in sorted(filter(_is_visible, names))]
            packed = _still_packed(files) if suffixes == AUDIO_SUFFIXES else set()
            yield from (file for file in files if file.suffix.lower() in suffixes or file in packed)
        yield from (Path(error.filename) for error in closed)


def files_in(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    """Those directly in it, by name. None if it cannot be read."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (much quicker for 100,000 files)
    except (OSError, ValueError):
        return []
    wanted = (n for n in names if n[n.rfind(".") :].lower() in suffixes and not n.startswith("."))
    return [folder / name for name in wanted]


def read_class_folders(folder: Path) -> Dataset:
    """Each recording has the name of the subfolder that it lies in, at any depth, as its label."""
    folder = Path(os.path.normpath(folder.absolute()))
    spell = Spellings()
    examples = []
    files = list(find_recordings([folder])) or find_recordings([folder], MATRIX_SUFFIXES)
    for path in files:
        name = path.relative_to(folder)
        in_class = len(name.parts) > 1
        labels = Labels(spell.split(name.parts[0]), complete=True) if in_class else Labels()
        examples.append(Example(path, name.as_posix(), labels))
    if not any(example.labels for example in examples):
        raise FileError(
            folder,
            "No labels found. Put the recordings in one subfolder per class, or list them in a "
            "labels.csv with the columns file and labels.",
        )
    return Dataset(folder.name, tuple(examples), str(folder.resolve()))


def _still_packed(files: list[Path]) -> set[Path]:
    packed = [file for file in files if file.suffix.lower() in PACKED_SUFFIXES]
    audio = {file.stem for file in files if packed and file.suffix.lower() in AUDIO_SUFFIXES}
    return {file for file in packed if file.stem not in audio}


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
