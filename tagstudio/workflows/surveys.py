"""Scan a collection for species, and gather what a review or a summary needs."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import PRESENT
from tagstudio.project import boxes, scans
from tagstudio.project.recordings import Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.survey.detections import (
    NO_DETECTIONS,
    Detection,
    Detections,
    concatenate,
    labels_by_species,
)
from tagstudio.survey.effort import Efforts
from tagstudio.survey.results import LabelResults, LabelSummary, results_by_label
from tagstudio.survey.thresholds import Thresholds
from tagstudio.workflows.scan_thresholds import overridden, read_thresholds


@dataclass(frozen=True, eq=False)
class Survey:
    """One source of detections over a collection, after its thresholds and the verdicts."""

    scan: Scan | None
    """`None` stands for the boxes that people have labelled."""
    collection_id: int
    efforts: Efforts
    windows: Mapping[str, Detections]
    """All that the source has stored, by label"""
    thresholds: Thresholds
    verdicts: Detections
    """All of the collection, in order"""
    by_label: Mapping[str, LabelResults]
    """In alphabetical order"""
    stamp: object = None
    """Of what `windows` were read from"""

    @property
    def name(self) -> str:
        return self.scan.name if self.scan else "Labelled boxes"

    @property
    def labels(self) -> list[str]:
        """All that the source knows, also those that a model never detected."""
        return sorted({*self.thresholds.own, *self.thresholds.exceptions, *self.by_label})

    def revised(self, thresholds: Thresholds, verdicts: Detections) -> "Survey":
        """Only the labels whose threshold or verdicts differ are worked out again."""
        results = results_by_label(
            self.windows, thresholds.of, verdicts, self.efforts, self.by_label
        )
        return replace(self, thresholds=thresholds, verdicts=verdicts, by_label=results)

    def detected(self) -> list[LabelSummary]:
        """The labels with a detection, a verdict or a threshold of their own, commonest first."""
        summaries = (results.summary for results in self.by_label.values())
        listed = (
            s for s in summaries if s.count or s.checked or s.label in self.thresholds.exceptions
        )
        return sorted(listed, key=lambda summary: -summary.count)

    def in_recording(self, id_: int) -> Detections:
        """One recording's detections with their verdicts, also the rejected."""
        return concatenate(results.in_recording(id_) for results in self.by_label.values())

    def each_accepted(self, *, by_species: bool = False) -> Iterator[tuple[str, Detections]]:
        """The detections that count, for each label that has any, in alphabetical order.

        `by_species` joins a species' calls and songs. Each labelled box stays one detection.
        """
        labels = list(self.by_label)
        groups = labels_by_species(labels) if by_species else {label: [label] for label in labels}
        for name, own in groups.items():
            found = concatenate(self.by_label[label].accepted().named(name) for label in own)
            if len(found):
                yield name, found.in_order().merged() if own[1:] and self.scan else found

    def accepted(self, *, by_species: bool = False) -> Detections:
        return concatenate(found for _, found in self.each_accepted(by_species=by_species))

    def thresholds_by_species(self, wanted: Container[str]) -> dict[str, str]:
        """One number, unless a species' calls and songs have different thresholds."""

        def text(labels: Sequence[str]) -> str:
            values = {label: f"{self.thresholds.of(label):.2f}" for label in labels}
            if len(set(values.values())) == 1:
                return values[labels[0]]
            return "; ".join(f"{label} {value}" for label, value in values.items())

        return {
            species: text(own)
            for species, own in labels_by_species(self.labels if self.scan else ()).items()
            if species in wanted
        }


def read_survey(
    project: Project,
    collection_id: int,
    scan: Scan | None,
    known: Sequence[Recording],
    thresholds: Mapping[str, float] | None = None,
    earlier: Survey | None = None,
) -> Survey:
    """What a source found in those of the `known` recordings that it has searched.

    `thresholds` take the place of the stored ones, as in `overridden`. What has not changed since
    an `earlier` survey shares its memory.
    """
    if scan is None:
        return _survey_of_boxes(project, collection_id, known)
    covered = scans.scanned_ids(project, scan.id).intersection(r.id for r in known)
    efforts = _efforts(known, covered)
    # Windows move when a recording's length is put into real time.
    lengths = hash(efforts.recording_id.tobytes() + efforts.seconds.tobytes())
    stamp = scans.windows_stamp(project, scan.id), lengths
    if earlier and earlier.stamp == stamp:
        windows = dict(earlier.windows)
    else:
        windows = scans.read_windows(project, scan.id, covered)
        for label, before in earlier.windows.items() if earlier else ():
            if label in windows and windows[label].same_as(before):
                windows[label] = before
    results = earlier.by_label if earlier else {}
    unjudged = Survey(
        scan, collection_id, efforts, windows, Thresholds(), NO_DETECTIONS, results, stamp
    )
    verdicts = Detections.of(scans.read_verdicts(project, collection_id)).in_order()
    return unjudged.revised(overridden(read_thresholds(project, scan), thresholds or {}), verdicts)


def each_survey(
    project: Project,
    collection_id: int,
    known: Sequence[Recording],
    thresholds: Mapping[str, float] | None = None,
    *,
    with_boxes: bool = True,
) -> Iterator[Survey]:
    """One for each of a collection's sources of detections, and one of any labelled boxes."""
    for scan in scans.list_scans(project, collection_id):
        yield read_survey(project, collection_id, scan, known, thresholds)
    if with_boxes and boxes.label_counts(project, collection_id):
        yield read_survey(project, collection_id, None, known)


def _survey_of_boxes(project: Project, collection_id: int, known: Sequence[Recording]) -> Survey:
    found = Detections.of(
        Detection(
            box.recording_id,
            box.segment.start_s,
            box.segment.end_s,
            box.segment.label,
            None if box.verified else box.score,
            PRESENT if box.verified else None,
        )
        for box in boxes.boxes_in(project, collection_id, "labelled")
    )
    # Only where someone has looked does no box mean no call.
    efforts = _efforts(known, {*found.recording_id.tolist(), *(r.id for r in known if r.boxed)})
    by_label = found[np.isin(found.recording_id, efforts.recording_id)].in_order().by_label()
    results = {
        label: LabelResults(label, efforts, own, 0, own, NO_DETECTIONS, NO_DETECTIONS)
        for label, own in by_label.items()
    }
    return Survey(None, collection_id, efforts, by_label, Thresholds(), NO_DETECTIONS, results)


def _efforts(known: Sequence[Recording], covered: Container[int]) -> Efforts:
    return Efforts.of(
        (r.id, r.seconds, r.place.site, r.place.started) for r in known if r.id in covered
    )
