"""Find, measure and name the boxes of a project's recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.describe import fingerprint
from tagstudio.calls.detector import Detector
from tagstudio.calls.learn import learn_classifier
from tagstudio.calls.measure import measure
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.models.model import Model
from tagstudio.pipeline.predict import predict
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, keys, recordings
from tagstudio.project.boxes import Box, MeasuredBox
from tagstudio.project.detectors import set_detector
from tagstudio.project.passages import passage_of
from tagstudio.project.recordings import Recording
from tagstudio.project.store import Project
from tagstudio.running.batches import batches
from tagstudio.running.runner import run_on_files
from tagstudio.running.worker import Run, run_here
from tagstudio.segments import Segment
from tagstudio.workflows.audio_files import (
    current_recordings,
    mark_unreadable,
    recheck_files,
)


@dataclass(frozen=True)
class FindSummary:
    boxes: int
    recordings: int
    failures: list[FileError]


def set_find_settings(
    project: Project, collection_id: int, settings: FindSettings, *, use_learned: bool
) -> None:
    """Store a collection's settings. A new window size clears every box's measurements."""
    key = keys.find_settings(collection_id)
    if settings.window_size != project.recall(key)[0].window_size:
        boxes.forget_measurements(project, collection_id)
    project.remember(key, (settings, use_learned))


def find_in_recordings(
    project: Project,
    collection_id: int,
    chosen: Sequence[Recording],
    settings: FindSettings,
    detector: Detector,
    progress: Progress = SILENT,
) -> FindSummary:
    """As one step of undo. Each recording's id is sent as progress once its boxes are stored."""
    checked = recheck_files(project, collection_id, chosen)
    wanted = [recording for recording in checked if recording.seconds and not recording.error]
    find, paths = partial(_find, settings, detector), [recording.path for recording in wanted]
    added, errors = 0, dict[int, FileError]()
    with project.step("Find Calls"):
        for batch in batches(zip(run_on_files(find, paths, progress), wanted, strict=True)):
            errors |= {r.id: outcome for outcome, r in batch if isinstance(outcome, FileError)}
            found = {r.id: outcome for outcome, r in batch if not isinstance(outcome, FileError)}
            with project.editing("Find Calls"):
                added += sum(boxes.replace_found(project, *item) for item in found.items())
            for id_ in found:
                progress.send(id_)
    mark_unreadable(project, errors)
    return FindSummary(added, len(wanted), list(errors.values()))


def measure_boxes(project: Project, collection_id: int, progress: Progress = SILENT) -> bool:
    """Measure those that a person has drawn or imported. Returns whether any was."""
    waiting = boxes.boxes_in(project, collection_id, "unmeasured")
    settings, _ = project.recall(keys.find_settings(collection_id))
    groups = [list(each) for _, each in groupby(waiting, lambda box: box.recording_id)]
    items = [(recordings.path_of(project, group[0].recording_id), group) for group in groups]
    results = run_on_files(partial(_measure, settings), items, progress, path_of=itemgetter(0))
    measured = False
    for batch in batches(results):
        if done := [outcome for outcome in batch if not isinstance(outcome, FileError)]:
            boxes.set_measurements(project, {k: v for each in done for k, v in each.items()})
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
    """Store the most probable label of each box, and send each batch as progress."""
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


def learn_from_boxes(
    project: Project, collection_id: int, progress: Progress = SILENT, run: Run = run_here
) -> int:
    """Train the collection's own detector, and use it. Returns how many boxes it learned from.

    A found box counts only once a person has vouched for it, by a label or by marking its
    recording as fully boxed.
    """
    current = current_recordings(project, collection_id, progress.muted())
    known = {r.id: r for r in current if not r.error}
    segments: dict[int, list[Segment]] = {r.id: [] for r in known.values() if r.boxed}
    doubtful = set()
    for box in boxes.boxes_in(project, collection_id):
        if not box.verified:  # found since, so what lies outside the others is not all background
            doubtful.add(box.recording_id)
        elif box.recording_id in known:
            segments.setdefault(box.recording_id, []).append(box.segment)
    examples = [
        (known[id_].path, each, known[id_].boxed and id_ not in doubtful)
        for id_, each in segments.items()
    ]
    set_detector(project, collection_id, run(partial(_learn, examples), progress))
    settings, _ = project.recall(keys.find_settings(collection_id))
    set_find_settings(project, collection_id, settings, use_learned=True)
    return sum(map(len, segments.values()))


def _learn(examples: list[tuple[Path, list[Segment], bool]], progress: Progress) -> PixelClassifier:
    return learn_classifier(examples, progress=progress)


def _find(
    settings: FindSettings, detector: Detector, path: Path, progress: Progress
) -> list[MeasuredBox]:
    # Measuring has its own reader, so that the search never has to seek.
    with open_audio(path) as reader, open_audio(path) as second:
        return [
            replace(
                _measure_box(second, call.segment, settings), score=call.score, outline=call.outline
            )
            for call in detector.find_calls(reader, settings, progress=progress)
        ]


def _measure(
    settings: FindSettings, item: tuple[Path, list[Box]], progress: Progress
) -> dict[int, MeasuredBox]:
    path, group = item
    with open_audio(path) as reader:
        tracked = progress.track(group, len(group))
        return {box.id: _measure_box(reader, box.segment, settings) for box in tracked}


def _measure_box(reader: Reader, segment: Segment, settings: FindSettings) -> MeasuredBox:
    return MeasuredBox(
        segment, measure(reader, segment, settings.window_size), fingerprint(reader, segment)
    )
