"""The state of a review: the queue, the position in it, and the detection on the spectrogram."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import Spellings
from tagstudio.errors import FileError
from tagstudio.project import keys
from tagstudio.project.keys import ScanOptions
from tagstudio.project.scans import Scan
from tagstudio.segments import Segment
from tagstudio.survey import thresholds
from tagstudio.survey.detections import NO_DETECTIONS, Detection, Detections
from tagstudio.survey.queues import PRESENCE, Scope
from tagstudio.survey.thresholds import Suggestion
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.survey import SurveyState
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.review import ReviewQueue, build_queue, give_verdicts, with_verdicts
from tagstudio.workflows.scanning import scan_collection

_MOST_UNDONE = 200
"""After an undo of more verdicts than this, which no page has, the review stays where it is."""


class Review(QObject):
    queue_changed = Signal()
    """Its items, their verdicts, or the position"""
    suggestion_changed = Signal()
    scanned = Signal()
    wanted = Signal()
    """The review should come into view."""

    def __init__(
        self, context: Context, library: Library, player: Player, tagger: Tagger, state: SurveyState
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._player, self._tagger = context, library, player, tagger
        self._state = state
        self.queue = ReviewQueue()
        self.position = 0
        self.page_end = 0
        """The position after the page in view. No verdict moves the items before it."""
        self.shown: Detection | None = None
        """The detection that was last brought into view"""
        self.wanted_precision = 0.9
        self.suggestion: Suggestion | None = None
        """For the label of the current item"""
        self._scope: Scope | None = None
        self._built_with = NO_DETECTIONS
        self._rebuild_due = self._reveal_due = False
        self._undone: list[tuple[Any, ...]] = []
        self._building: Job | None = None
        self._suggesting: Job | None = None
        self._scanning: Job | None = None
        context.jobs.changed.connect(self._follow_scan)
        state.detections_changed.connect(self._build)
        state.changed.connect(self._extend)
        state.verdicts_changed.connect(self._follow_verdicts)

    @property
    def current(self) -> Detection | None:
        items = self.queue.items
        return items.item(self.position) if self.position < len(items) else None

    def scan(self, options: ScanOptions | None = None) -> None:
        """Run the chosen model through the collection, window by window."""
        entry, model, collection = self._tagger.entry, self._tagger.model, self._library.collection
        if not (entry and model and model.front_end and collection):
            return
        project = self._context.project

        def done(outcome: tuple[Scan, list[FileError]]) -> None:
            self._state.choose_scan(outcome[0].id, collection.id)
            self._context.report_failures(outcome[1])
            if self._library.collection_id == collection.id:
                self.scanned.emit()

        work = partial(scan_collection, project, collection.id, entry.id, options=options)
        jobs = self._context.jobs
        self._scanning = jobs.start(work, done, title="Scanning for species", lane=Lane.BATCH)

    def choose(self, scope: Scope | None = None, **changes: Any) -> None:
        """Review by other fields of `ReviewChoice`, within a scope or else everywhere."""
        project, key = self._context.project, keys.review(self._library.collection_id)
        project.remember(key, choice := replace(project.recall(key), **changes))
        self._scope, self._reveal_due, self.shown = scope, True, None
        survey = self._state.survey
        if "scan_id" in changes and not (
            survey and survey.scan and survey.scan.id == choice.scan_id
        ):
            self._state.reload()
        else:
            self._build()

    def begin(self, label: str, order: str) -> None:
        """Bring the review into view, on a label or, with none, on all."""
        self.choose(label=label, order=order)
        self.wanted.emit()

    def show_only(self, scan_id: int, scope: Scope) -> None:
        """Bring the review into view, on the detections that one cell of a table counts."""
        self.choose(scope, scan_id=scan_id, label="", order="surest")
        self.wanted.emit()

    def go_to(self, position: int, play: bool = False) -> None:
        """Make that item the current one, and show it on the spectrogram."""
        before, self.position = self.current, position
        self.queue_changed.emit()
        if item := self.current:
            self.reveal(item, play=play)
            if before is None or before.label != item.label:
                self.suggest(self.wanted_precision)

    def follow(self, position: int, again: bool) -> None:
        """Go to the item that a verdict would fall on. Unless `again`, not if it is shown."""
        item, shown = self.current, self.shown
        there = position == self.position and item and shown and _key(item) == _key(shown)
        if (again or not there) and not self._reveal_due:  # which a new queue will see to
            self.go_to(position)

    def reveal(self, item: Detection, *, play: bool) -> None:
        if item.recording_id in self._library.recordings:
            self._library.select([item.recording_id])
            self.shown = item
            self._player.show_segment(segment_of(item), play=play)

    def give(self, items: Detections, verdict: int | None, true_label: str = "") -> bool:
        """Give a verdict, or with `None` take it back. Returns whether that was kept."""
        if not ((survey := self._state.survey) and len(items)):
            return False
        name = true_label and Spellings(self.known_labels())(true_label)
        earlier = self._state.verdicts
        return self._context.edit(
            "Verdict", lambda p: give_verdicts(p, survey, earlier, items, verdict, name)
        )

    def known_labels(self) -> list[str]:
        own = self._state.survey.labels if self._state.survey else ()
        return list(dict.fromkeys((*own, *self._state.verdicts.labels)))

    def suggest(self, wanted_precision: float) -> None:
        self.wanted_precision, item = wanted_precision, self.current
        if item and (windows := self.queue.sampled.get(item.label)):
            verdicts = self._state.verdicts.by_label().get(item.label, NO_DETECTIONS)
            self._suggesting = self._context.jobs.start(
                lambda _progress: thresholds.suggest(windows, verdicts, wanted_precision),
                partial(self._suggested, item.label),
                replacing=self._suggesting,
            )

    def _follow_scan(self) -> None:
        """What a cancelled scan had found by then is shown too."""
        if (job := self._scanning) and job not in self._context.jobs.active:
            self._scanning = None
            if job.cancelled and not self._context.project.closed:
                self._state.reload()

    def _build(self) -> None:
        project, survey = self._context.project, self._state.survey
        if self._building:
            self._building.cancel()
        self._rebuild_due = False
        if survey is None:
            self._scope, self._reveal_due = None, False
            self._show(ReviewQueue())
            return
        choice = project.recall(keys.review(survey.collection_id))
        self._built_with = survey.verdicts
        build = partial(build_queue, project, survey, choice, self._scope)
        self._building = self._context.jobs.start(build, self._show)

    def _extend(self) -> None:
        """Once every item has a verdict, offer those that come next."""
        survey, queue = self._state.survey, self.queue
        if survey and survey.verdicts is self._state.verdicts is not self._built_with:
            ended = queue.next_open(0) is None and (queue.more or queue.choice.order in PRESENCE)
            if ended or self._rebuild_due:
                self._reveal_due = self.shown is not None
                self._build()

    def _show(self, queue: ReviewQueue) -> None:
        """Show a new queue. The user keeps their place if their item is still in it."""
        if self._state.verdicts is not self._built_with:
            queue = with_verdicts(queue, self._state.verdicts)
        item, self.queue, self.suggestion = self.current, queue, None
        staying = item and self.shown and _key(item) == _key(self.shown)
        place = self._first_of([*self._undone, *([_key(item)] if item and staying else [])])
        if place is None or (queue.items.item(place).verdict is not None and self._reveal_due):
            place = queue.next_open(0) or 0
        self.position, self._undone = place, []
        if self._reveal_due:
            self._reveal_due = False
            self.go_to(place)
        else:
            self.queue_changed.emit()
        self.suggest(self.wanted_precision)

    def _follow_verdicts(self, change: Change) -> None:
        item = self.current
        self.queue = with_verdicts(self.queue, self._state.verdicts, self.page_end)
        place = self._first_of([_key(item)] if item else [])
        self.position = min(self.position, len(self.queue.items)) if place is None else place
        judged = [key[:4] for key in change.step.keys["verdicts"]] if change.replayed else []
        if len(judged) <= _MOST_UNDONE and (place := self._first_of(judged)) is not None:
            self.go_to(place, play=len(judged) == 1)
        else:
            if judged and self.queue.choice.order in PRESENCE:
                self._rebuild_due, self._undone = True, judged[:_MOST_UNDONE]
            self.queue_changed.emit()
        self.suggest(self.wanted_precision)

    def _first_of(self, wanted: list[tuple[Any, ...]]) -> int | None:
        places = (self.queue.position_of(*key) for key in wanted)
        return min((place for place in places if place is not None), default=None)

    def _suggested(self, label: str, suggestion: Suggestion | None) -> None:
        if (item := self.current) and item.label == label:
            self.suggestion = suggestion
            self.suggestion_changed.emit()


def segment_of(item: Detection) -> Segment:
    return Segment(item.start_s, item.end_s, *(item.band_hz or (None, None)))


def _key(item: Detection) -> tuple[int, str, float, float]:
    """As the project keeps a verdict."""
    return item.recording_id, item.label, item.start_s, item.end_s
