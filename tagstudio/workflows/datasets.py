"""Load a dataset from a label table, a folder, a published set or a project."""

from dataclasses import replace
from pathlib import Path

from tagstudio.audio.identity import audio_id
from tagstudio.dataset import Dataset, Example
from tagstudio.errors import REPLACED, FileError, SettingError
from tagstudio.formats.datasets import read_dataset
from tagstudio.project.passages import collection_dataset
from tagstudio.project.recordings import Collection
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.project.store import Project
from tagstudio.workflows.audio_files import read_files
from tagstudio.workflows.projects import choose_collections, read_project


def load_dataset(path: Path, collection: str | None = None) -> Dataset:
    """`collection` chooses among a project's collections, if it has several."""
    if not path.exists():
        raise FileError(path, FileNotFoundError())
    if path.suffix.lower() != PROJECT_SUFFIX:
        if collection:
            raise SettingError("--collection applies only to a project.")
        dataset = read_dataset(path)
        return replace(dataset, examples=tuple(map(_checked, dataset.examples)))
    with read_project(path) as project:
        (chosen,) = choose_collections(project, collection, just_one=True)
        return project_dataset(project, chosen)


def project_dataset(project: Project, collection: Collection) -> Dataset:
    """A collection as a dataset. Files are checked first, in case their audio was replaced."""
    read_files(project, collection.id, new_too=False)
    return collection_dataset(project, collection)


def _checked(example: Example) -> Example:
    """Check each row's file against the audio id that an exported library gives for it."""
    path = example.path
    if example.audio_id and path.is_file() and audio_id(path) != example.audio_id:
        return replace(example, path=path.parent / "replaced" / path.name, problem=REPLACED)
    return example
