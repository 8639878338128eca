"""The sets of boxes and detections that can be exported from a collection."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.clips import Clip, export_clips
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes
from tagstudio.project.boxes import Box
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.workflows.annotation_export import boxes_to_export, survey_to_export
from tagstudio.workflows.audio_files import recheck_files
from tagstudio.workflows.surveys import Survey

_CLIP_PADDING_S = 0.05


@dataclass(frozen=True)
class ExportScope:
    title: str
    what: str
    """`boxes` or `detections`"""
    recordings: Sequence[Recording]
    read: Callable[[], list[Annotated]]
    """Checks the audio files and reads the project, which can take long"""


def export_scopes(
    project: Project,
    collection_id: int,
    recordings: Sequence[Recording],
    *,
    current: Recording | None,
    chosen: Sequence[Box],
    survey: Survey | None,
) -> list[ExportScope]:
    """What can be exported, given the open recording, the chosen boxes and the reviewed survey."""
    checked = partial(recheck_files, project, collection_id)

    def of_boxes(
        title: str, among: Sequence[Recording], read: Callable[[int], Iterable[Box]]
    ) -> ExportScope:
        return ExportScope(title, "boxes", among, lambda: boxes_to_export(checked(among), read))

    scopes = []
    if current:
        read = partial(boxes.iter_boxes, project)
        scopes.append(of_boxes("Boxes of this recording", [current], read))
    if chosen:
        held: dict[int, list[Box]] = {}
        for box in chosen:
            held.setdefault(box.recording_id, []).append(box)
        scopes.append(of_boxes("The chosen boxes", _with_ids(recordings, held), held.__getitem__))
    for title, which in (("All boxes", "all"), ("Labelled boxes", "labelled")):
        read = partial(boxes.iter_boxes, project, which=which)
        scopes.append(of_boxes(f"{title} of the collection", recordings, read))
    if survey:
        searched = _with_ids(recordings, set(survey.efforts.recording_id.tolist()))
        scopes.append(
            ExportScope(
                f"Detections of {survey.name}, with verdicts",
                "detections",
                searched,
                lambda: survey_to_export(project, survey, checked(searched)),
            )
        )
    return scopes


def export_box_clips(
    project: Project,
    collection_id: int,
    recordings: Sequence[Recording],
    chosen: Sequence[Box],
    folder: Path,
    progress: Progress = SILENT,
) -> tuple[list[Path], list[FileError]]:
    """Write the audio of each box. Returns the files written, and the failures."""
    holders = _with_ids(recordings, {box.recording_id for box in chosen})
    known = {r.id: r for r in recheck_files(project, collection_id, holders)}
    pairs = ((known[box.recording_id], box.segment) for box in chosen if box.recording_id in known)
    clips = [Clip(r.path, segment, r.place.started) for r, segment in pairs]
    return export_clips(folder, clips, padding_s=_CLIP_PADDING_S, progress=progress)


def _with_ids(recordings: Sequence[Recording], ids: Container[int]) -> list[Recording]:
    return [recording for recording in recordings if recording.id in ids]
