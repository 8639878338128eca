"""Recognise which kind of dataset a path is, and read it."""

from pathlib import Path

from tagstudio.dataset import Dataset
from tagstudio.errors import FileError
from tagstudio.formats.folders import RECORDING_SUFFIXES, read_class_folders
from tagstudio.formats.label_table import read_label_table
from tagstudio.formats.published import read_published
from tagstudio.formats.tables import TABLE_SUFFIXES

_OWN_TABLES = ("labels.csv", "labels.tsv", "labels.xlsx")


def read_dataset(path: Path) -> Dataset:
    """A label table, a published set, or a folder with one subfolder per class."""
    if path.suffix.lower() in RECORDING_SUFFIXES and path.is_file():
        raise FileError(path, "This is one recording. Give a label table or a folder of classes.")
    dataset = read_labelled(path)
    if dataset is None:
        return read_class_folders(path) if path.is_dir() else read_label_table(path)
    return dataset


def read_labelled(path: Path) -> Dataset | None:
    """The dataset at `path` if its labels are written down, rather than implied by subfolders."""
    if path.is_dir():
        try:
            table = next((p for p in sorted(path.iterdir()) if p.name.lower() in _OWN_TABLES), None)
        except OSError as error:
            raise FileError(path, error) from error
        return read_label_table(table) if table else read_published(path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return read_published(path) or read_label_table(path)
    return None
