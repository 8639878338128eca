"""What Tag Music and Survey Recordings do with a folder, beyond adding it."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

from tagstudio.features.windows import evenly_spaced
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
FIRST_RECORDINGS, _FIRST_S = 50, 600.0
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


def first_to_box(project: Project, added: Added, known: Sequence[Recording]) -> list[Recording]:
    """The first that was added, and others spread over the card, to ten minutes in all.

    `known` is the collection. Recordings that have boxes already are left out.
    """
    collection_id, files = added.collection_id or 0, set(map(str, added.audio))
    new = [r for r in known if r.file in files] or list(known)
    sample = recheck_files(
        project, collection_id, new[:1] + evenly_spaced(new[1:], FIRST_RECORDINGS - 1)
    )
    if not (readable := [r for r in sample if r.seconds and not r.error]):
        return []
    others = max(int(_FIRST_S / fmean(r.seconds for r in readable)) - 1, 0)
    chosen = readable[:1] + evenly_spaced(readable[1:], others)
    return [recording for recording in chosen if not _has_boxes(project, recording)]


def first_boxed(project: Project, known: Sequence[Recording]) -> list[int]:
    """The id of the first that has a box, or none. A card often begins in a silent night."""
    return list(islice((r.id for r in known if _has_boxes(project, r)), 1))


def _has_boxes(project: Project, recording: Recording) -> bool:
    return next(boxes.iter_boxes(project, recording.id), None) is not None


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
