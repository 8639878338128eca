"""Assemble the queue of detections to review, and store a person's verdicts on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.progress import SILENT, Progress
from tagstudio.project import results, scans
from tagstudio.project.recordings import Recording
from tagstudio.project.scans import Scan
from tagstudio.project.store import Project
from tagstudio.survey import queues
from tagstudio.survey.detections import Detection
from tagstudio.survey.queues import ReviewChoice
from tagstudio.workflows.surveys import Survey, read_survey, unseen_windows


@dataclass(frozen=True)
class ReviewQueue:
    scans: Sequence[Scan] = ()
    """All that the collection has"""
    survey: Survey | None = None
    choice: ReviewChoice = field(default_factory=ReviewChoice)
    items: Sequence[Detection] = ()
    """In the order of review"""
    windows: Sequence[Detection] = ()
    """The label's stored windows, from which the items were taken"""
    verdicts: Sequence[Detection] = ()
    """Of the whole collection"""


def read_queue(
    project: Project,
    collection_id: int,
    recordings: Sequence[Recording],
    choice: ReviewChoice,
    progress: Progress = SILENT,
) -> ReviewQueue:
    """If the chosen scan or label has gone, the latest scan or its first label is used."""
    if not (sources := scans.list_scans(project, collection_id)):
        return ReviewQueue()
    scan = next((each for each in sources if each.id == choice.scan_id), sources[-1])
    survey = read_survey(project, collection_id, scan, recordings)
    label = choice.label if choice.label in survey.thresholds else next(iter(survey.thresholds), "")
    searched = {effort.recording_id for effort in survey.efforts}
    windows = [w for w in scans.read_windows(project, scan.id, label) if w.recording_id in searched]
    if choice.order == "sample":
        windows = unseen_windows(project, scan, windows, recordings, progress)
    threshold = survey.thresholds.get(label, 1.0)
    items = queues.queue(choice.order, label, windows, threshold, survey.efforts, scan.window_s)
    choice = replace(choice, scan_id=scan.id, label=label)
    verdicts = scans.read_verdicts(project, collection_id)
    return ReviewQueue(sources, survey, choice, items, windows, verdicts)


def give_verdict(
    project: Project,
    scan: Scan,
    item: Detection,
    verdict: int,
    true_label: str = "",
    earlier: Sequence[Detection] = (),
) -> None:
    """Store a verdict on `item`. A `true_label` is confirmed, and rejects any other on the item.

    `earlier` are the person's earlier corrections of the item. They are withdrawn, except where
    the scan detected that label there too, which makes it a verdict of its own.
    """
    given = [replace(item, probability=None, verdict=verdict)]
    if true_label:
        wrong = [] if true_label == item.label else [replace(given[0], verdict=ABSENT)]
        given = [*wrong, replace(given[0], label=true_label, verdict=PRESENT)]
    withdrawn = [other for other in earlier if not scans.was_detected(project, scan.id, other)]
    scans.add_verdicts(project, given, withdrawn)


def set_scan_threshold(project: Project, scan: Scan, label: str, value: float) -> None:
    """A model's scan shares the model's thresholds. An imported one has its own."""
    owner = {"models": scan.model_id} if scan.model_id else {"sources": scan.id}
    results.set_thresholds(project, {label: value}, **owner)
