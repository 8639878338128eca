"""A dataset from any path that the command line accepts."""

from pathlib import Path

from tagstudio.dataset import Dataset
from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.formats.datasets import read_dataset
from tagstudio.project.moving import follow_move
from tagstudio.project.passages import collection_dataset
from tagstudio.project.recordings import list_collections
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.project.store import Project


def load_dataset(path: Path, collection: str | None = None) -> Dataset:
    """`collection` chooses among a project's collections, if it has several."""
    if not path.exists():
        raise FileError(path, FileNotFoundError())
    if path.suffix.lower() != PROJECT_SUFFIX:
        if collection:
            raise SettingError("--collection applies only to a project.")
        return read_dataset(path)
    with Project(path) as project:
        follow_move(project)
        collections = list_collections(project)
        if not collections:
            raise DataError(f"{path} holds no recordings.")
        chosen = [item for item in collections if collection in (None, item.name)]
        if len(chosen) != 1:
            names = ", ".join(f"“{item.name}”" for item in collections)
            raise SettingError(
                f"Choose one of the project's collections with --collection: {names}."
            )
        return collection_dataset(project, chosen[0])
