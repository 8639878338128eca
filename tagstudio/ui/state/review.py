"""The state of a review: the chosen scan and label, the queue, and the position in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import ABSENT, PRESENT, Spellings
from tagstudio.errors import FileError
from tagstudio.project import keys, scans
from tagstudio.project.keys import ScanOptions
from tagstudio.project.scans import Scan
from tagstudio.segments import Segment
from tagstudio.survey import thresholds
from tagstudio.survey.detections import (
    VERDICT_WORDS,
    Detection,
    Span,
    Verdicts,
    corrections,
    span_of,
)
from tagstudio.survey.queues import ReviewChoice
from tagstudio.survey.thresholds import Suggestion
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.review import ReviewQueue, give_verdict, read_queue, set_scan_threshold
from tagstudio.workflows.scanning import scan_collection

_KEYS_OF_A_VERDICT = 3
"""A no, a yes for another label, and an earlier such yes that was taken back"""


class Review(QObject):
    queue_changed = Signal()
    verdicts_changed = Signal()
    position_changed = Signal()
    suggestion_changed = Signal()

    def __init__(self, context: Context, library: Library, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._player, self._tagger = context, library, player, tagger
        self.queue = ReviewQueue()
        self.verdicts = Verdicts(())
        self.position = 0
        self.wanted_precision = 0.9
        self.suggestion: Suggestion | None = None
        self.corrections: dict[Span, list[Detection]] = {}
        """For each span in which the label was rejected, the labels confirmed instead"""
        self.all_verdicts: Sequence[Detection] = ()
        self._shown: Detection | None = None
        """The item that was last brought into view, until something else is"""
        self._loading: Job | None = None
        self._suggesting: Job | None = None
        library.recordings_changed.connect(self.reload)
        library.details_changed.connect(self.reload)
        tagger.model_reread.connect(self.reload)
        context.edited.connect(self._follow_edit)
        player.segment_shown.connect(self._follow_segment)
        library.selection_changed.connect(self._follow_selection)

    @property
    def current(self) -> Detection | None:
        return self.queue.items[self.position] if self.position < len(self.queue.items) else None

    @property
    def verdict_count(self) -> int:
        return sum(each.verdict in (PRESENT, ABSENT) for each in self.all_verdicts)

    @property
    def current_in_view(self) -> bool:
        item, recording = self.current, self._library.current
        shown = item and item == self._shown and not self._player.file_problem
        return bool(shown and item and recording and item.recording_id == recording.id)

    def choose(self, **changes: Any) -> None:
        self._context.project.remember(self._key, replace(self.queue.choice, **changes))
        self.reload()

    def scan(self, options: ScanOptions | None = None) -> None:
        """Run the chosen model through the collection, window by window."""
        entry, model, collection = self._tagger.entry, self._tagger.model, self._library.collection
        if not (entry and model and model.front_end and collection):
            return
        project, key = self._context.project, self._key

        def done(outcome: tuple[Scan, list[FileError]]) -> None:
            project.remember(key, replace(self.queue.choice, scan_id=outcome[0].id))
            self.reload()
            self._context.report_failures(outcome[1])

        work = partial(scan_collection, project, collection.id, entry.id, options=options)
        self._context.jobs.start(work, done, title="Scanning for species", lane=Lane.BATCH)

    def go_to(self, position: int) -> None:
        """Show and play that item."""
        self.position = position
        self.position_changed.emit()
        if (item := self.current) and item.recording_id in self._library.recordings:
            self._library.select([item.recording_id])
            self._shown = item
            self._player.show_segment(_segment(item), play=True)

    def give(self, verdict: int, other_label: str = "") -> None:
        """Give a verdict on the current item, and move on. `other_label` is its true label.

        If the item is not in view, it is shown instead, so that nobody judges what they cannot see.
        """
        item, survey = self.current, self.queue.survey
        if not (item and survey and (scan := survey.scan)):
            return
        if not self.current_in_view:
            self.go_to(self.position)
            return
        name, earlier = Spellings(self.known_labels())(other_label), self._corrections_of(item)
        kept = self._context.edit(
            "Verdict", lambda p: give_verdict(p, scan, item, verdict, name, earlier)
        )
        if kept and (following := self._next_open(self.position + 1)) is not None:
            self.go_to(following)

    def known_labels(self) -> list[str]:
        own = self.queue.survey.thresholds if self.queue.survey else ()
        return list(dict.fromkeys((*own, *(verdict.label for verdict in self.all_verdicts))))

    def verdict_text(self, item: Detection) -> str:
        """Such as `no: Coal Tit`, where the person said what it is instead."""
        instead = ", ".join(each.label for each in self._corrections_of(item))
        return VERDICT_WORDS[self.verdicts.on(item)] + f": {instead}" * bool(instead)

    def set_threshold(self, value: float) -> None:
        survey, label = self.queue.survey, self.queue.choice.label
        if survey and (scan := survey.scan) and label:
            self._context.edit("Set Threshold", lambda p: set_scan_threshold(p, scan, label, value))

    def suggest(self, wanted_precision: float) -> None:
        self.wanted_precision = wanted_precision
        if self.queue.choice.order == "sample":
            work = partial(thresholds.suggest, self.queue.windows, self.verdicts, wanted_precision)
            self._suggesting = self._context.jobs.start(
                lambda _progress: work(), self._suggested, replacing=self._suggesting
            )

    def reload(self) -> None:
        project, known = self._context.project, list(self._library.recordings.values())
        choice = project.recall(self._key)
        read = partial(read_queue, project, self._library.collection_id, known, choice)
        self._loading = self._context.jobs.start(read, self._show, replacing=self._loading)

    @property
    def _key(self) -> keys.Key[ReviewChoice]:
        return keys.review(self._library.collection_id)

    def _corrections_of(self, item: Detection) -> list[Detection]:
        return self.corrections.get(span_of(item), [])

    def _show(self, queue: ReviewQueue) -> None:
        """Show a new queue. The user keeps their place if their item is still in it."""
        before, self.queue, self.suggestion = self.current, queue, None
        self._take_verdicts(queue.verdicts)
        staying = before == self._shown and before in queue.items
        self.position = queue.items.index(before) if staying else self._next_open(0) or 0
        self.queue_changed.emit()
        self.suggest(self.wanted_precision)

    def _follow_edit(self, change: Change) -> None:
        collection = self._library.collection
        if change.touches("detections", "sources") or self._loading in self._context.jobs.active:
            self.reload()
        if not (change.touches("verdicts") and collection):
            return
        project, ids = self._context.project, set(change.ids("verdicts"))
        if change.step.large:
            self.reload()
            return
        others = (verdict for verdict in self.all_verdicts if verdict.recording_id not in ids)
        self._take_verdicts([*others, *scans.read_verdicts(project, collection.id, ids)])
        self.verdicts_changed.emit()
        self.suggest(self.wanted_precision)
        if change.replayed and len(keys := change.step.keys["verdicts"]) <= _KEYS_OF_A_VERDICT:
            judged = {key[:4] for key in keys}
            for position, item in enumerate(self.queue.items):
                if (item.recording_id, item.label, item.start_s, item.end_s) in judged:
                    self.go_to(position)
                    break

    def _take_verdicts(self, verdicts: Sequence[Detection]) -> None:
        self.all_verdicts, self.verdicts = verdicts, Verdicts(verdicts)
        self.corrections = corrections(verdicts, self.queue.choice.label)

    def _follow_selection(self) -> None:
        if self._shown and self._library.selection[:1] != [self._shown.recording_id]:
            self._shown = None

    def _follow_segment(self, segment: Segment) -> None:
        if self._shown and segment != _segment(self._shown):
            self._shown = None

    def _next_open(self, start: int) -> int | None:
        """The position of the next item without a verdict, wrapping round at the end."""
        items = self.queue.items
        order = (*range(start, len(items)), *range(start))
        return next((index for index in order if self.verdicts.on(items[index]) is None), None)

    def _suggested(self, suggestion: Suggestion | None) -> None:
        self.suggestion = suggestion
        self.suggestion_changed.emit()


def _segment(item: Detection) -> Segment:
    return Segment(item.start_s, item.end_s, *(item.band_hz or (None, None)))
