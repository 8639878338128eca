"""Bring a label table or another dataset into a project, as a collection."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagstudio.dataset import Dataset, Example
from tagstudio.errors import REPLACED
from tagstudio.formats.matching import Matcher
from tagstudio.progress import Progress
from tagstudio.project import labels, recordings, sources
from tagstudio.project.store import Project
from tagstudio.project.vocabulary import Speller
from tagstudio.workflows.audio_files import ROWS_PER_TRANSACTION, read_files, recognise
from tagstudio.workflows.examining import examine

_SAMPLED_FILES = 20
_SAME_TABLE = 0.8
"""The share of unchanged rows from which a table counts as the one imported before"""


def store_dataset(project: Project, dataset: Dataset, progress: Progress) -> tuple[int, list[str]]:
    """Store a dataset. Returns its collection's id, and a message for each unmatched row.

    Importing it again takes its changes, and keeps the corrections that were made here.
    """
    source = Path(dataset.source)
    name = "folder names" if source.is_dir() else source.name or dataset.name
    with project.step(f"Import {dataset.name}"):
        _follow_dataset(project, dataset)
        collection_id = recordings.ensure_collection(project, dataset.name, dataset.source)
        read_files(project, collection_id, progress.muted(), new_too=False)
        examples = _among_known(project, source.parent, dataset.examples)
        recognise(project, collection_id, [e.path for e in examples], progress.muted())
        examples = _on_earlier_recordings(project, collection_id, examples)
        for start in range(0, len(examples), ROWS_PER_TRANSACTION):
            progress.advance(start / len(examples))
            batch = examples[start : start + ROWS_PER_TRANSACTION]
            recordings.add_examples(project, collection_id, batch, name)
    return collection_id, [example.problem for example in examples if example.problem]


def _among_known(project: Project, folder: Path, examples: Sequence[Example]) -> list[Example]:
    """Match rows whose audio was not found to recordings that the project has already."""
    if not (lost := [e.name for e in examples if e.problem and not e.audio_id]):
        return list(examples)
    taken = {str(example.path) for example in examples}
    known = (
        recordings.list_recordings(project, c.id) for c in recordings.list_collections(project)
    )
    files = (r.file for each in known for r in each if r.audio_id and not r.missing)
    matcher = Matcher(file for file in files if file not in taken)
    pairs = zip(lost, matcher.match(lost, folder), strict=True)
    found = {name: Path(matcher.files[m.index]) for name, m in pairs if m.index is not None}
    return [
        replace(e, path=found[e.name], problem="") if e.problem and e.name in found else e
        for e in examples
    ]


def _on_earlier_recordings(
    project: Project, collection_id: int, examples: list[Example]
) -> list[Example]:
    """Keep each row with its recording, after that has moved or its file was replaced.

    The rows apply to the audio that is there now only if the table has changed too.
    """
    with project.reading() as db:
        if (source_id := sources.label_table_of(db, collection_id)) is None:
            return examples
        spell = Speller(db, source_id)
    said = labels.listed_by(project, source_id)
    known = [r for r in recordings.list_recordings(project, collection_id) if r.id in said]
    settled = {(r.name, r.file) for r in known if r.error != REPLACED}
    earlier = {r.name: r for r in known}
    moved = {
        index: earlier[e.name]
        for index, e in enumerate(examples)
        if e.name in earlier and (e.name, str(e.path)) not in settled and not e.audio_id
    }
    swapped = [index for index in moved if examples[index].path.exists()]
    same = sum(set(map(spell, examples[i].labels.present)) == said[moved[i].id] for i in swapped)
    kept = list(examples)
    for index in moved if same >= _SAME_TABLE * len(swapped) else moved.keys() - set(swapped):
        example, recording = examples[index], moved[index]
        problem = f"“{example.name}” is other audio now. Its row stays with the earlier recording."
        kept[index] = replace(
            example,
            path=Path(recording.file),
            audio_id=recording.audio_id,
            problem=problem if example.path.exists() else "",
        )
    return kept


def _follow_dataset(project: Project, dataset: Dataset) -> None:
    """Relink a dataset that was moved with its audio to its existing collection."""
    collections = recordings.list_collections(project)
    if any(collection.source == dataset.source for collection in collections):
        return
    gone = [c for c in collections if Path(c.source).is_absolute() and not Path(c.source).exists()]
    sample = dataset.examples[:_SAMPLED_FILES] if gone else ()
    sampled_ids = {examine(example.path).audio_id for example in sample} - {""}
    for collection in gone:
        own = {r.audio_id for r in recordings.list_recordings(project, collection.id)}
        same_name = Path(collection.source).suffix == Path(dataset.source).suffix
        if same_name and 2 * len(sampled_ids & own) > len(sampled_ids):
            recordings.set_collection_source(project, collection.id, dataset.source)
            return
