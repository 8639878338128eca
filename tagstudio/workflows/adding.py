"""Add whatever a person gives to a project: audio, folders, datasets and tables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from tagstudio.browse.text_index import natural_key
from tagstudio.dataset import Dataset
from tagstudio.errors import FileError
from tagstudio.formats.annotations.beside import tables_beside
from tagstudio.formats.annotations.files import ANNOTATION_SUFFIXES, is_annotation_file
from tagstudio.formats.annotations.scores import is_detectors_table
from tagstudio.formats.datasets import read_labelled
from tagstudio.formats.deployments import is_deployment_table
from tagstudio.formats.folders import files_in, find_recordings, read_class_folders
from tagstudio.formats.matching import resolve
from tagstudio.formats.tables import TABLE_SUFFIXES
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, keys, recordings, sources
from tagstudio.project.store import Project
from tagstudio.workflows.annotation_import import ImportChoices, Imported, import_annotations
from tagstudio.workflows.annotation_matching import matching_collection
from tagstudio.workflows.audio_files import (
    place_files,
    read_files,
)
from tagstudio.workflows.dataset_import import store_dataset
from tagstudio.workflows.deployments import Deployed, deploy_new, import_deployments, is_imported
from tagstudio.workflows.effort import cover_new
from tagstudio.workflows.sites import apply_site_rule, are_from_recorders, name_sites, suggest_sites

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
    from_recorders: bool = False
    """Whether the audio is field recordings"""
    sites: list[str] = field(default_factory=list)
    """The folders that became sites"""
    deployed: Deployed | None = None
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
    sites: str = "auto",
    apart: str = "",
) -> Added:
    """Import files and folders, as one step of undo.

    Each dataset becomes a collection. Plain audio joins `into`, or the user's own collection.
    Annotation files go to the collection that has their recordings. `sites` is one of
    `SITE_RULES`. `apart` names a collection that takes the place of the user's own.
    """
    added, tables, deployments = Added(), list[Path](), list[Path]()
    paths = [resolve(Path(), str(path)) for path in paths]
    with project.step(f"Add {paths[0].name}" if len(paths) == 1 else "Add Files"):
        for path in paths:
            try:
                _sort_out(project, path, added, tables, deployments, progress.part(0, 0.5))
            except FileError as error:
                added.failures.append(error)
        if added.audio:
            collection_id = added.enter(into or _own_collection(project, apart))
            ids, new = _add_audio(project, collection_id, added, sites, progress.part(0, 0.3))
            progress.send(replace(added))
            added.deployed = deploy_new(project, collection_id, new, progress.part(0.3, 0.4))
            cover_new(project, collection_id, new, progress.muted())
            tables += _new_tables_beside(project, collection_id, added.audio, ids)
        if tables:
            collection_id = added.enter(into or _collection_of(project, tables[0], added))
            added.imported = import_annotations(
                project,
                collection_id,
                list(dict.fromkeys(tables)),
                guidance,
                progress.part(0.4, 0.8),
            )
        for table in dict.fromkeys(deployments):
            collection_id = added.enter(into or added.collection_id or _present_collection(project))
            try:
                # One that only lies among the cards must not undo corrections each time they come.
                if table in paths or not is_imported(project, collection_id, table):
                    _deploy(project, collection_id, table, added, progress.part(0.8, 1))
            except FileError as error:
                added.failures.append(error)
    return added


def add_deployments(
    project: Project, table: Path, collection_id: int | None, progress: Progress = SILENT
) -> Added:
    """Read a table as one of deployments, whatever other columns it has."""
    added = Added()
    with project.step(f"Import {table.name}"):
        added.enter(collection_id := collection_id or _present_collection(project))
        _deploy(project, collection_id, resolve(Path(), str(table)), added, progress)
    return added


def import_class_folders(project: Project, folder: Path, progress: Progress = SILENT) -> Added:
    return import_dataset(project, read_class_folders(folder), progress)


def import_dataset(project: Project, dataset: Dataset, progress: Progress = SILENT) -> Added:
    collection_id, problems = store_dataset(project, dataset, progress)
    return Added(collection_id, {collection_id}, unmatched=problems)


def _sort_out(
    project: Project,
    path: Path,
    added: Added,
    tables: list[Path],
    deployments: list[Path],
    progress: Progress,
) -> None:
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise FileError(path, FileNotFoundError())
    if path.is_file() and is_deployment_table(path):
        deployments.append(path)
    elif path.is_file() and is_annotation_file(path):
        tables.append(path)
    elif dataset := read_labelled(path):
        done = import_dataset(project, dataset, progress)
        added.enter(done.collection_id or 0)
        added.unmatched += done.unmatched
    elif found := _audio_below(path, progress):
        added.audio += found
        if path.is_dir():
            deployments += _deployment_tables_in(path, found)
        if len({file.parent for file in found if file.parent.parent == path}) > 1:
            added.class_folders = path
    elif found := list(filter(is_annotation_file, find_recordings([path], ANNOTATION_SUFFIXES))):
        tables += found
    else:
        raise FileError(path, "The folder holds no audio, nor any annotation files.")


def _add_audio(
    project: Project, collection_id: int, added: Added, rule: str, progress: Progress
) -> tuple[list[int], set[int]]:
    """The recording of each file, and those of them that are new."""
    read_files(project, collection_id, progress.muted(), new_too=False)
    before = recordings.list_recordings(project, collection_id)
    ids, added.recognised = place_files(project, collection_id, added.audio, progress)
    new, id_of = set(ids) - {r.id for r in before}, dict(zip(added.audio, ids, strict=True))
    added.from_recorders = are_from_recorders(added.audio)
    if rule != "auto":
        given = apply_site_rule(project, id_of, rule, progress.muted())
        added.sites = given if rule == "folders" else []
    elif added.from_recorders and new:
        suggested = suggest_sites(added.audio, before, progress.muted())
        added.sites = name_sites(project, {f: n for f, n in id_of.items() if n in new}, suggested)
    return ids, new


def _deployment_tables_in(folder: Path, audio: Sequence[Path]) -> list[Path]:
    """Those at the top of a folder of field recordings."""
    stems = {file.stem for file in audio if file.parent == folder}
    tables = (t for t in files_in(folder, TABLE_SUFFIXES) if t.name.split(".")[0] not in stems)
    found = list(filter(is_deployment_table, tables))
    return found if found and are_from_recorders(audio) else []


def _deploy(
    project: Project, collection_id: int, table: Path, added: Added, progress: Progress
) -> None:
    added.deployed = import_deployments(project, collection_id, table, progress)
    added.failures += added.deployed.problems


def _audio_below(path: Path, progress: Progress) -> list[Path]:
    found = []
    for file in find_recordings([path]):
        progress.check()
        found.append(file)
        if len(found) > MOST_RECORDINGS:
            raise FileError(
                path, f"It holds over {MOST_RECORDINGS:,} recordings. Open a part of it."
            )
    # Folders keep their order. In each, track 2 comes before track 10.
    folders = (list(files) for _, files in groupby(found, lambda file: file.parent))
    return [f for files in folders for f in sorted(files, key=lambda f: natural_key(f.name))]


def _own_collection(project: Project, apart: str = "") -> int:
    return recordings.ensure_collection(project, apart or OWN_COLLECTION, apart)


def _present_collection(project: Project) -> int:
    ids = [collection.id for collection in recordings.list_collections(project)]
    shown = project.recall(keys.COLLECTION)
    return shown if shown in ids else ids[0] if len(ids) == 1 else _own_collection(project)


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
