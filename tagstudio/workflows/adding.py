"""Add whatever a person gives to a project: audio, folders, datasets and annotation files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tagstudio.dataset import Dataset
from tagstudio.errors import FileError
from tagstudio.formats.annotations.files import ANNOTATION_SUFFIXES, is_annotation_file
from tagstudio.formats.datasets import read_labelled
from tagstudio.formats.folders import find_recordings, read_class_folders
from tagstudio.formats.matching import resolve
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, keys, recordings, sources
from tagstudio.project.store import Project
from tagstudio.workflows.annotation_import import (
    ImportChoices,
    Imported,
    import_annotations,
    is_detectors_table,
    matching_collection,
    tables_beside,
)
from tagstudio.workflows.audio_files import (
    place_files,
    read_files,
)
from tagstudio.workflows.dataset_import import store_dataset

OWN_COLLECTION = "My recordings"
MOST_RECORDINGS = 1_000_000


@dataclass
class Added:
    """The outcome of an import. It is also sent as progress once the recordings are added."""

    collection_id: int | None = None
    """The last collection that was added to"""
    collection_ids: set[int] = field(default_factory=set)
    failures: list[FileError] = field(default_factory=list)
    audio: list[Path] = field(default_factory=list)
    """The plain audio files among what was given"""
    recognised: int = 0
    """How many of those files the collection had already, at another path"""
    unmatched: list[str] = field(default_factory=list)
    """Why rows of a label table name no recording"""
    class_folders: Path | None = None
    """A folder that was added without labels, but whose subfolders might be classes"""
    imported: Imported = field(default_factory=Imported)

    def enter(self, collection_id: int) -> int:
        self.collection_id = collection_id
        self.collection_ids.add(collection_id)
        return collection_id


def add_paths(
    project: Project,
    paths: Sequence[Path],
    into: int | None = None,
    progress: Progress = SILENT,
    guidance: ImportChoices = ImportChoices(),  # noqa: B008 (frozen)
) -> Added:
    """Import files and folders, as one step of undo.

    Each dataset becomes a collection. Plain audio joins `into`, or the user's own collection.
    Annotation files go to the collection that has their recordings.
    """
    added, tables = Added(), list[Path]()
    paths = [resolve(Path(), str(path)) for path in paths]
    with project.step(f"Add {paths[0].name}" if len(paths) == 1 else "Add Files"):
        for path in paths:
            try:
                _sort_out(project, path, added, tables, progress.part(0, 0.5))
            except FileError as error:
                added.failures.append(error)
        if added.audio:
            collection_id = added.enter(into or _own_collection(project))
            read_files(project, collection_id, progress.muted(), new_too=False)
            ids, added.recognised = place_files(
                project, collection_id, added.audio, progress.part(0, 0.5)
            )
            progress.send(replace(added))
            tables += _new_tables_beside(project, collection_id, added.audio, ids)
        if tables:
            collection_id = added.enter(into or _collection_of(project, tables[0], added))
            added.imported = import_annotations(
                project, collection_id, list(dict.fromkeys(tables)), guidance, progress.part(0.5, 1)
            )
    return added


def import_class_folders(project: Project, folder: Path, progress: Progress = SILENT) -> Added:
    return import_dataset(project, read_class_folders(folder), progress)


def import_dataset(project: Project, dataset: Dataset, progress: Progress = SILENT) -> Added:
    collection_id, problems = store_dataset(project, dataset, progress)
    return Added(collection_id, {collection_id}, unmatched=problems)


def _sort_out(
    project: Project, path: Path, added: Added, tables: list[Path], progress: Progress
) -> None:
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise FileError(path, FileNotFoundError())
    if path.is_file() and is_annotation_file(path):
        tables.append(path)
    elif dataset := read_labelled(path):
        done = import_dataset(project, dataset, progress)
        added.enter(done.collection_id or 0)
        added.unmatched += done.unmatched
    elif found := _audio_below(path, progress):
        added.audio += found
        if len({file.parent for file in found if file.parent.parent == path}) > 1:
            added.class_folders = path
    elif found := list(filter(is_annotation_file, find_recordings([path], ANNOTATION_SUFFIXES))):
        tables += found
    else:
        raise FileError(path, "The folder holds no audio, nor any annotation files.")


def _audio_below(path: Path, progress: Progress) -> list[Path]:
    found = []
    for file in find_recordings([path]):
        progress.check()
        found.append(file)
        if len(found) > MOST_RECORDINGS:
            raise FileError(
                path, f"It holds over {MOST_RECORDINGS:,} recordings. Open a part of it."
            )
    return found


def _own_collection(project: Project) -> int:
    return recordings.ensure_collection(project, OWN_COLLECTION, "")


def _collection_of(project: Project, table: Path, added: Added) -> int:
    if added.audio and added.collection_id:
        return added.collection_id
    ids = [collection.id for collection in recordings.list_collections(project)]
    first = added.collection_id or project.recall(keys.COLLECTION)
    ids.sort(key=lambda id_: id_ != first)
    found = matching_collection(project, table, ids) if len(ids) > 1 else None
    return found or next(iter(ids), None) or _own_collection(project)


def _new_tables_beside(
    project: Project, collection_id: int, audio: Sequence[Path], ids: Sequence[int]
) -> list[Path]:
    """Annotation files beside these recordings that are safe to import unasked.

    Beside a recording that was boxed here, an unknown table may be an old export of its boxes,
    which would bring back those that were corrected since.
    """
    if not (beside := tables_beside(audio)):
        return []
    id_of, known = (
        dict(zip(audio, ids, strict=True)),
        sources.imported_files(project, collection_id),
    )
    return [
        table
        for table, recording in beside.items()
        if str(table) in known
        or not boxes.edited_by_hand(project, id_of[recording])
        or is_detectors_table(table)
    ]
