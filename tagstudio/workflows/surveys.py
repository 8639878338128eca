"""Scan a collection for species, and gather what a review or a summary needs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import PRESENT
from tagstudio.pipeline.predict import was_trained_on
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, results, scans
from tagstudio.project.recordings import Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.survey.detections import (
    Detection,
    Effort,
    accepted_after_review,
    as_reviewed,
    species_of,
)
from tagstudio.survey.queues import BAND_EDGES, random_sample


@dataclass(frozen=True)
class Survey:
    """One source of detections over a collection."""

    scan: Scan | None
    """`None` stands for the boxes that people have labelled."""
    collection_id: int
    thresholds: Mapping[str, float]
    """For every label of the source"""
    efforts: Sequence[Effort]

    @property
    def name(self) -> str:
        return self.scan.name if self.scan else "Labelled boxes"

    def thresholds_by_species(self) -> dict[str, str]:
        groups: dict[str, dict[str, float]] = {}
        for label, value in self.thresholds.items() if self.scan else ():
            groups.setdefault(species_of(label), {})[label] = value
        return {
            species: "; ".join(
                f"{k} {v:.2f}" if len(each) > 1 else f"{v:.2f}" for k, v in each.items()
            )
            for species, each in groups.items()
        }


def read_survey(
    project: Project, collection_id: int, scan: Scan | None, known: Sequence[Recording]
) -> Survey:
    if scan is None:
        # Only where someone has looked does no box mean no call.
        covered = {box.recording_id for box in boxes.boxes_in(project, collection_id, "labelled")}
        covered |= {recording.id for recording in known if recording.boxed}
        thresholds = dict.fromkeys(boxes.label_counts(project, collection_id), 0.0)
    else:
        covered = scans.scanned_ids(project, scan.id)
        if scan.model_id:
            model = results.read_model(project, scan.model_id)
            stored = np.maximum(model.thresholds.astype(float).round(6), BAND_EDGES[0])
            labels = results.spelt_labels(project, scan.model_id, model.labels)
            thresholds = dict(zip(labels[::-1], stored[::-1].tolist(), strict=True))
        else:
            thresholds = dict.fromkeys(scans.detected_labels(project, scan.id), 0.0)
            thresholds |= results.chosen_thresholds(project, "sources", scan.id)
    efforts = [
        Effort(r.id, r.seconds, r.place.site, r.place.started) for r in known if r.id in covered
    ]
    return Survey(scan, collection_id, dict(sorted(thresholds.items())), efforts)


def accepted_detections(project: Project, survey: Survey, *, by_species: bool) -> list[Detection]:
    """The detections that count after review. Each labelled box is one detection."""
    if survey.scan is None:
        found = [
            Detection(
                box.recording_id,
                box.segment.start_s,
                box.segment.end_s,
                box.segment.label,
                None if box.verified else box.score,
                PRESENT if box.verified else None,
            )
            for box in boxes.boxes_in(project, survey.collection_id, "labelled")
        ]
        found = [replace(d, label=species_of(d.label)) for d in found] if by_species else found
    else:
        accepted = [
            window
            for label, threshold in survey.thresholds.items()
            for window in scans.read_windows(project, survey.scan.id, label, threshold)
        ]
        verdicts = scans.read_verdicts(project, survey.collection_id)
        found = accepted_after_review(accepted, verdicts, by_species=by_species)
    covered = {effort.recording_id for effort in survey.efforts}
    return [detection for detection in found if detection.recording_id in covered]


def reviewed_detections(project: Project, survey: Survey) -> Iterator[Detection]:
    """A source's detections with their verdicts, the rejected and the unsure too."""
    assert survey.scan
    verdicts = defaultdict(list)
    for verdict in scans.read_verdicts(project, survey.collection_id):
        verdicts[verdict.label].append(verdict)
    for label, threshold in survey.thresholds.items():
        windows = scans.iter_windows(
            project, survey.scan.id, label, 0 if verdicts[label] else threshold
        )
        yield from as_reviewed(windows, threshold, verdicts[label])


def unseen_windows(
    project: Project,
    scan: Scan,
    windows: Sequence[Detection],
    known: Sequence[Recording],
    progress: Progress = SILENT,
) -> list[Detection]:
    """The windows outside the model's training audio, where its scores are too confident."""
    if not scan.model_id:
        return list(windows)
    model, by_id = results.read_model(project, scan.model_id), {r.id: r for r in known}
    theirs = set(model.trained_on.fingerprints.tolist())
    seen = {r.id for r in known if r.audio_id and int(r.audio_id[:16], 16) in theirs}
    # Copies in other formats show only in their sound, so just those that are drawn are read.
    checked = set[int]()
    while True:
        left = [window for window in windows if window.recording_id not in seen]
        if not (drawn := {item.recording_id for item in random_sample(left)} - checked):
            return left
        for id_ in drawn:
            progress.check()
            if was_trained_on(model, by_id[id_].path):
                seen.add(id_)
        checked |= drawn
