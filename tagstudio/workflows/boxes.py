"""Find, measure and name the boxes of a project's recordings."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.calls.describe import fingerprint
from tagstudio.calls.detector import Detector
from tagstudio.calls.find import find_calls
from tagstudio.calls.learn import learn_detector
from tagstudio.calls.measure import measure
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.models.model import Model
from tagstudio.parts import read_archive, write_archive
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, recordings
from tagstudio.project.boxes import Box, Described
from tagstudio.project.passages import passage_of
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.workflows.batches import batches, each_file
from tagstudio.workflows.library import mark_unreadable
from tagstudio.workflows.predict import predict


@dataclass(frozen=True)
class Found:
    boxes: int
    failures: list[FileError]


def find_boxes(
    project: Project,
    wanted: Sequence[Recording],
    settings: FindSettings,
    detector: Detector | None,
    progress: Progress = SILENT,
) -> Found:
    """Each recording's boxes are stored together, and its id is then sent as progress."""

    def find(recording: Recording, share: Progress) -> list[Described]:
        # Measuring has its own reader, so that the search never has to seek.
        with open_audio(recording.path) as reader, open_audio(recording.path) as second:
            return [
                replace(_described(second, call.segment), score=call.score, outline=call.outline)
                for call in find_calls(reader, settings, detector, progress=share)
            ]

    added, errors = 0, {}
    for outcome, recording in zip(each_file(find, wanted, progress), wanted, strict=True):
        if isinstance(outcome, FileError):
            errors[recording.id] = outcome
        else:
            added += boxes.replace_found(project, recording.id, outcome)
            progress.send(recording.id)
    mark_unreadable(project, errors)
    return Found(added, list(errors.values()))


def measure_boxes(project: Project, collection_id: int, progress: Progress = SILENT) -> bool:
    """Measure those that a person has drawn or imported. Returns whether any was."""
    waiting = boxes.boxes_in(project, collection_id, "measures IS NULL AND r.error = ''")
    groups = [list(each) for _, each in groupby(waiting, lambda box: box.recording_id)]

    def describe(group: list[Box], share: Progress) -> dict[int, Described]:
        with open_audio(recordings.path_of(project, group[0].recording_id)) as reader:
            return {b.id: _described(reader, b.segment) for b in share.track(group, len(group))}

    measured = False
    for outcome in each_file(describe, groups, progress):
        if not isinstance(outcome, FileError):
            boxes.set_descriptions(project, outcome)
            measured = True
    return measured


def guess_species(
    project: Project,
    model_id: int,
    model: Model,
    recording: Recording,
    wanted: Sequence[Box],
    progress: Progress = SILENT,
) -> None:
    """Store the most probable label of each box's passage, and send each batch as progress."""
    # The sound alone decides: a site would only favour what is already known there.
    whole = replace(recording.example(), site="", position=None)
    passages = [replace(whole, span_s=passage_of(b.segment, recording.seconds)) for b in wanted]
    for batch in batches(zip(predict(model, passages, progress=progress), wanted, strict=True)):
        guesses = {
            box.id: (model.labels[result.pooled.argmax()], float(result.pooled.max()))
            for result, box in batch
            if not isinstance(result, FileError)
        }
        boxes.add_guesses(project, model_id, guesses)
        progress.send(guesses)


def learn_from_boxes(path: Path, collection_id: int, progress: Progress = SILENT) -> int:
    """Teach the collection's own detector. Returns how many boxes it learned from.

    A found box counts only once a person has vouched for it, by a label or by marking its
    recording as fully boxed.
    """
    with Project(path) as project:
        known = {r.id: r for r in recordings.list_recordings(project, collection_id) if not r.error}
        segments: dict[int, list[Segment]] = {r.id: [] for r in known.values() if r.boxed}
        for box in boxes.boxes_in(
            project, collection_id, "(score IS NULL OR label != '' OR r.boxed)"
        ):
            if box.recording_id in known:
                segments.setdefault(box.recording_id, []).append(box.segment)
        examples = [(known[id_].path, each, known[id_].boxed) for id_, each in segments.items()]
        write_archive(content := io.BytesIO(), learn_detector(examples, progress=progress))
        project.remember(f"detector {collection_id}", content.getvalue())
        return sum(map(len, segments.values()))


def learned_detector(project: Project, collection_id: int) -> Detector | None:
    content = project.recall(f"detector {collection_id}")
    return read_archive(io.BytesIO(content)) if content else None


def _described(reader: Reader, segment: Segment) -> Described:
    return Described(segment, measure(reader, segment), fingerprint(reader, segment))
