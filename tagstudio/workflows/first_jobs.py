"""What Tag Music and Survey Recordings do with a folder, beyond adding it."""

from collections.abc import Sequence
from pathlib import Path

from tagstudio.models.cards import CARDS
from tagstudio.pipeline.musicality import MUSIC
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, keys, recordings
from tagstudio.project.recordings import Collection, Recording
from tagstudio.project.results import ModelEntry
from tagstudio.project.store import Project
from tagstudio.workflows import ready
from tagstudio.workflows.adding import Added, add_paths
from tagstudio.workflows.audio_files import recheck_files
from tagstudio.workflows.model_choice import chosen_model
from tagstudio.workflows.sites import are_field_recordings

_MUSIC, _FIELD = "Music", "Field recordings"
"""The collections for audio that is not of the kind of the user's own collection"""
_SAMPLED = 200
_FIRST_RECORDINGS, _FIRST_S = 50, 600.0
"""So much is boxed unasked. A whole card can take hours."""


def add_music(project: Project, paths: Sequence[Path], progress: Progress = SILENT) -> Added:
    """Add it, and choose the music starter unless the user has a model that may suit music."""
    apart = _collection_from(project, _MUSIC) or _own_is_of_field(project)
    added = add_paths(project, paths, progress=progress, apart=_MUSIC if apart else "")
    if added.collection_id:
        collection = recordings.collection_by_id(project, added.collection_id)
        entry, automatic = chosen_model(project, collection), keys.model_is_automatic(collection.id)
        if entry is None or _subject(entry) in ("birds", "sounds"):
            project.remember(keys.model(collection.id), ready.project_copy(project, MUSIC))
            project.remember(automatic, True)
        if added.from_recorders:  # which a model that the program picked would leave out
            project.remember(automatic, False)
    return added


def add_survey(project: Project, paths: Sequence[Path], progress: Progress = SILENT) -> Added:
    """Add it, away from any music. No model is chosen, as none suits every place."""
    entry = chosen_model(project, _collection_from(project, ""))
    may_be_music = entry and _subject(entry) in ("music", "") and not _own_is_of_field(project)
    apart = _collection_from(project, _FIELD) or may_be_music
    return add_paths(project, paths, progress=progress, apart=_FIELD if apart else "")


def first_to_box(project: Project, added: Added) -> list[Recording]:
    """The first ten minutes of what was added, or one recording. None that has boxes already."""
    collection_id, first = added.collection_id or 0, added.audio[:_FIRST_RECORDINGS]
    files, known = set(map(str, first)), recordings.list_recordings(project, collection_id)
    wanted = [r for r in known if r.file in files or not files][:_FIRST_RECORDINGS]
    chosen, seconds = list[Recording](), 0.0
    for recording in (r for r in recheck_files(project, collection_id, wanted) if not r.error):
        if seconds and seconds + recording.seconds > _FIRST_S:
            break
        seconds += recording.seconds
        if not next(boxes.iter_boxes(project, recording.id), None):
            chosen.append(recording)
    return chosen


def _subject(entry: ModelEntry) -> str:
    """Empty for a model of the user's own."""
    return CARDS[entry.origin].subject if entry.origin in CARDS else ""


def _own_is_of_field(project: Project) -> bool:
    own = _collection_from(project, "")
    return are_field_recordings(
        recordings.list_recordings(project, own.id, _SAMPLED) if own else []
    )


def _collection_from(project: Project, source: str) -> Collection | None:
    return next((c for c in recordings.list_collections(project) if c.source == source), None)
