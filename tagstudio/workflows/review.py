"""Assemble the queue of detections to review, and store a person's verdicts on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.parts import Array
from tagstudio.pipeline.predict import was_trained_on
from tagstudio.progress import SILENT, Progress
from tagstudio.project import recordings, results, scans
from tagstudio.project.store import Project
from tagstudio.survey import queues
from tagstudio.survey.detections import (
    NO_DETECTIONS,
    UNREVIEWED,
    Detections,
    concatenate,
    species_of,
)
from tagstudio.survey.effort import Efforts
from tagstudio.survey.queues import PRESENCE, ReviewChoice, Scope
from tagstudio.survey.verdicts import applying, corrections, overlapped, verdicts_on
from tagstudio.workflows.surveys import Survey


@dataclass(frozen=True, eq=False)
class ReviewQueue:
    choice: ReviewChoice = field(default_factory=ReviewChoice)
    scope: Scope | None = None
    items: Detections = NO_DETECTIONS
    """In the order of review, with their verdicts"""
    more: int = 0
    """How many come after these. A longer queue is built once they are reached."""
    sampled: Mapping[str, Detections] = field(default_factory=dict)
    """For a random sample, each label's windows from which it was drawn"""
    efforts: Efforts = field(default_factory=lambda: Efforts.of(()))
    spare: frozenset[int] = frozenset()
    """The positions of those that need no verdict, since their place has been confirmed"""

    def open_positions(self) -> Array:
        """Of the items that still need a verdict."""
        needed = self.items.verdict == UNREVIEWED
        needed[list(self.spare)] = False
        return np.flatnonzero(needed)

    def next_open(self, start: int) -> int | None:
        """The next of `open_positions`, wrapping round at the end."""
        left = self.open_positions()
        return int(left[np.searchsorted(left, start) % len(left)]) if len(left) else None

    def position_of(
        self, recording_id: int, label: str, start_s: float, end_s: float
    ) -> int | None:
        items = self.items
        same = (items.recording_id == recording_id) & (items.start_s == start_s)
        rows = np.flatnonzero(same & (items.end_s == end_s)).tolist()
        return next((row for row in rows if items.labels[items.label[row]] == label), None)


def build_queue(
    project: Project,
    survey: Survey,
    choice: ReviewChoice,
    scope: Scope | None = None,
    progress: Progress = SILENT,
) -> ReviewQueue:
    """If the chosen label has gone, the queue is over all labels."""
    assert survey.scan
    known = choice.label in survey.by_label or choice.label in survey.thresholds.own
    choice = replace(choice, scan_id=survey.scan.id, label=choice.label if known else "")
    order, efforts, part = choice.order, survey.efforts, scope or Scope()
    wanted = {choice.label} if choice.label else set(part.labels)
    chosen = {
        label: each
        for label, each in survey.by_label.items()
        if not wanted or label in wanted or (not choice.label and species_of(label) in wanted)
    }
    runs = {label: part.select(each.runs, efforts) for label, each in chosen.items()}
    more, sampled = 0, {}
    if order == "sample":
        windows = {label: each.windows for label, each in chosen.items()}
        sampled = _unseen_windows(project, survey.scan.model_id, windows, progress)
        items = concatenate(map(queues.random_sample, sampled.values()))
    elif order == "empty":
        labels = [choice.label] if choice.label else [x for x in runs if len(runs[x])]
        window_s = survey.scan.window_s
        items = concatenate(
            queues.empty_stretches(x, runs.get(x, NO_DETECTIONS), efforts, window_s)
            for x in progress.cancellable(labels)
        )
    elif order == "best":
        items = concatenate(queues.best_few(found, efforts) for found in runs.values())
    elif order in PRESENCE:
        items = concatenate(queues.unconfirmed(chosen[x], runs[x], order) for x in runs)
    else:
        # A cell of a table also counts what was confirmed below the threshold, or as a correction.
        beside = (each.confirmed_elsewhere() for each in chosen.values()) if scope else ()
        parts = [*runs.values(), *(part.select(found, efforts) for found in beside)]
        judged = sum(len(each.verdicts) for each in chosen.values())
        items = queues.by_score(parts, judged, surest=order != "doubtful")
        more = sum(map(len, parts)) - len(items)
    return with_verdicts(ReviewQueue(choice, scope, items, more, sampled, efforts), survey.verdicts)


def with_verdicts(queue: ReviewQueue, verdicts: Detections, fixed: int = 0) -> ReviewQueue:
    """Where presence is being confirmed, a yes also drops that place's other items.

    The first `fixed` items keep their positions, and become spare instead.
    """
    spare = frozenset[int]()
    items = replace(queue.items, verdict=verdicts_on(queue.items, verdicts))
    if queue.choice.order in PRESENCE and len(items):
        stay = queues.unsettled(items, queue.efforts, queue.choice.order)
        spare = frozenset(np.flatnonzero(~stay[:fixed]).tolist())
        stay[:fixed] = True
        items = items[stay]
    return replace(queue, items=items, spare=spare)


def reread_verdicts(
    project: Project, collection_id: int, verdicts: Detections, recording_ids: Sequence[int]
) -> Detections:
    """With those of these recordings as they are stored now."""
    stored = Detections.of(scans.read_verdicts(project, collection_id, recording_ids))
    return concatenate(
        [verdicts[~np.isin(verdicts.recording_id, recording_ids)], stored]
    ).in_order()


def labels_instead(items: Detections, verdicts: Detections) -> list[list[str]]:
    """For each item that was rejected, the labels that were confirmed on its very interval."""
    near = verdicts[np.isin(verdicts.recording_id, items.recording_id)]
    instead: dict[tuple[int, float, float, str], list[str]] = {}
    for no, yes in zip(*(near[rows].tuples() for rows in corrections(near)), strict=True):
        instead.setdefault(no[:4], []).append(yes[3])
    return [instead.get(item[:4], []) for item in items.tuples()]


def give_verdicts(
    project: Project,
    survey: Survey,
    earlier: Detections,
    items: Detections,
    verdict: int | None,
    true_label: str = "",
) -> None:
    """Store a verdict on the items, or with `None` take theirs back.

    A `true_label` is confirmed, and rejects any other on the items. Corrections of the items among
    the `earlier` verdicts are withdrawn, except where the source detected that label there too,
    which makes it a verdict of its own.
    """
    given, withdrawn = [], []
    for item, instead in zip(items, labels_instead(items, earlier), strict=True):
        if true_label:
            given += [replace(item, verdict=ABSENT)] if true_label != item.label else []
            given.append(replace(item, label=true_label, verdict=PRESENT))
        elif verdict is not None:
            given.append(replace(item, verdict=verdict))
        for other in (replace(item, label=label) for label in instead):
            windows = survey.windows.get(other.label, NO_DETECTIONS)
            withdrawn += [] if overlapped(Detections.of([other]), windows).any() else [other]
    if verdict is None:
        withdrawn += earlier[applying(items, earlier)[1]]
    scans.add_verdicts(project, given, withdrawn)


def _unseen_windows(
    project: Project, model_id: int | None, windows: Mapping[str, Detections], progress: Progress
) -> dict[str, Detections]:
    """The windows outside the model's training audio, where its scores are too confident."""
    model = results.read_model(project, model_id) if model_id else None
    if model is None or not (theirs := set(model.trained_on.fingerprints.tolist())):
        return dict(windows)
    seen, checked = set[int](), set[int]()

    def check(ids: Iterable[int]) -> None:
        # Copies in other formats show only in their sound, so just those that are drawn are read.
        for r in recordings.recordings_by_id(project, ids):
            progress.check()
            if (r.audio_id and int(r.audio_id[:16], 16) in theirs) or was_trained_on(model, r.path):
                seen.add(r.id)

    def unseen(own: Detections) -> Detections:
        while True:
            own = own[~np.isin(own.recording_id, list(seen))]
            if not (drawn := set(queues.random_sample(own).recording_id.tolist()) - checked):
                return own
            check(drawn)
            checked.update(drawn)

    return {label: unseen(own) for label, own in windows.items()}
