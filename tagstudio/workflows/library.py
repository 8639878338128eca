"""Bring recordings into a project, and keep what it knows of them up to date."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tagstudio.audio.decode import probe
from tagstudio.audio.tags import read_tags
from tagstudio.dataset import Dataset, Example
from tagstudio.errors import FileError, WrongKindError
from tagstudio.files import stamp_of
from tagstudio.formats.annotations.files import is_annotation_file
from tagstudio.formats.datasets import read_labelled
from tagstudio.formats.folders import find_recordings, read_class_folders
from tagstudio.formats.matching import resolve
from tagstudio.formats.matrices import is_matrix, read_matrix
from tagstudio.formats.recorders import read_recorder
from tagstudio.models.model import Model
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.project import recordings, results
from tagstudio.project.recordings import FileFacts, Place, Recording
from tagstudio.project.store import Project, readable
from tagstudio.workflows.batches import batches
from tagstudio.workflows.exchange import tables_beside
from tagstudio.workflows.predict import predict

OWN_COLLECTION = "My recordings"
MOST_RECORDINGS = 1_000_000
_ROWS_PER_TRANSACTION = 1000


@dataclass(frozen=True)
class Opened:
    collection_id: int | None
    failures: list[FileError]
    audio: Sequence[Path] = ()
    """The plain audio files among what was opened"""
    tables: Sequence[Path] = ()
    """Annotation files that were given, or that lie beside newly added audio"""
    unmatched: Sequence[str] = ()
    """Why rows of a label table name no recording"""
    class_folders: Path | None = None
    """A folder that was added without labels, but whose subfolders might be classes"""


@dataclass(frozen=True, eq=False)
class Tagged:
    """Sent as progress: predictions that have just been stored, and files that failed."""

    scores: dict[int, Array]
    unfamiliar: set[int]
    errors: dict[int, FileError]


def open_paths(
    project: Project, paths: Sequence[Path], into: int | None = None, progress: Progress = SILENT
) -> Opened:
    """Each dataset becomes a collection. Plain audio joins `into`, or the user's own collection."""
    collection_id, failures, class_folders = None, [], None
    loose: list[Path] = []
    tables, unmatched = [], list[str]()
    for path in (resolve(Path(), str(path)) for path in paths):
        if path.is_file() and is_annotation_file(path):
            tables.append(path)
            continue
        try:
            if dataset := read_labelled(path):
                collection_id = import_dataset(project, dataset, progress)
                unmatched += [example.problem for example in dataset.examples if example.problem]
                continue
        except FileError as error:
            failures.append(error)
            continue
        found = []
        for file in find_recordings([path]):
            progress.check()
            found.append(file)
            if len(found) > MOST_RECORDINGS:
                raise FileError(
                    path, f"It holds over {MOST_RECORDINGS:,} recordings. Open a part of it."
                )
        if not found:
            failures.append(FileError(path, "The folder holds no audio."))
        elif len({file.parent for file in found if file.parent.parent == path}) > 1:
            class_folders = path
        loose += found
    if loose:
        collection_id = into or recordings.ensure_collection(project, OWN_COLLECTION, "")
        # Only for new audio: boxes that were corrected here must not come back as they were.
        known = {r.file for r in recordings.list_recordings(project, collection_id)}
        tables += tables_beside([file for file in loose if str(file) not in known])
        _add(project, collection_id, [Example(file, file.name) for file in loose], progress)
    elif tables and collection_id is None:
        collection_id = into or project.recall("collection")
        if collection_id not in [item.id for item in recordings.list_collections(project)]:
            collection_id = recordings.ensure_collection(project, OWN_COLLECTION, "")
    return Opened(
        collection_id, failures, loose, list(dict.fromkeys(tables)), unmatched, class_folders
    )


def import_class_folders(project: Project, folder: Path, progress: Progress = SILENT) -> Opened:
    return Opened(import_dataset(project, read_class_folders(folder), progress), [])


def import_dataset(project: Project, dataset: Dataset, progress: Progress = SILENT) -> int:
    collection_id = recordings.ensure_collection(project, dataset.name, dataset.source)
    _add(project, collection_id, dataset.examples, progress)
    return collection_id


def read_files(project: Project, known: Sequence[Recording], progress: Progress = SILENT) -> bool:
    """Read the length and tags of new and changed files. Returns whether anything changed."""

    def examine(recording: Recording) -> tuple[int, FileFacts] | None:
        facts = _facts(recording.path)
        return None if facts.error and facts.error == recording.error else (recording.id, facts)

    looking = progress.part(0, 0.05).track(known, len(known))
    stale = [r for r in looking if r.error or not r.stamp or r.stamp != stamp_of(r.file)]
    changed, reading = False, progress.part(0.05, 1)
    for batch in batches(reading.track(thread_map(examine, stale), len(stale))):
        if news := list(filter(None, batch)):
            recordings.set_facts(project, news)
            changed = True
    return changed


def tag_recordings(
    project: Project,
    model_id: int,
    model: Model,
    wanted: Sequence[Recording],
    progress: Progress = SILENT,
) -> None:
    """Store predictions as they come, and send each batch as `Tagged`."""
    outcomes = predict(model, [recording.example() for recording in wanted], progress=progress)
    for batch in batches(zip(outcomes, wanted, strict=True)):
        heard = {r.id: item for item, r in batch if not isinstance(item, FileError)}
        scores = {id_: item.pooled for id_, item in heard.items()}
        unfamiliar = {id_ for id_, item in heard.items() if item.unfamiliar}
        errors = {r.id: item for item, r in batch if isinstance(item, FileError)}
        results.add_predictions(project, model_id, scores, unfamiliar)
        mark_unreadable(project, errors)
        progress.send(Tagged(scores, unfamiliar, errors))


def mark_unreadable(project: Project, errors: dict[int, FileError]) -> None:
    """Some damage shows only when a file is decoded. Its row should say so."""
    damaged = {id_: e.cause for id_, e in errors.items() if not isinstance(e, WrongKindError)}
    if damaged:
        recordings.set_facts(project, [(i, FileFacts("", error=e)) for i, e in damaged.items()])


def _add(
    project: Project, collection: int, examples: Sequence[Example], progress: Progress
) -> None:
    # Short transactions, so that a label typed meanwhile does not wait.
    for start in range(0, len(examples), _ROWS_PER_TRANSACTION):
        progress.advance(start / len(examples))
        batch = examples[start : start + _ROWS_PER_TRANSACTION]
        recordings.add_examples(project, collection, batch)


def _facts(path: Path) -> FileFacts:
    stamp = stamp_of(path)
    try:
        if is_matrix(path):
            read_matrix(path)
            return FileFacts(stamp)
        info = probe(path)
        return FileFacts(
            stamp, info.seconds, info.rate_hz, tags=read_tags(path), place=_place(path)
        )
    except FileError as error:
        return FileFacts(stamp, error=error.cause)


def _place(path: Path) -> Place:
    facts = read_recorder(path)
    known = facts.latitude is not None and facts.longitude is not None
    position = (facts.latitude or 0.0, facts.longitude or 0.0) if known else None
    return Place(readable(facts.site), facts.started, position)
