"""One source of detections, one label of it, and the queue that a person steps through."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import ABSENT, PRESENT, Spellings
from tagstudio.errors import FileError
from tagstudio.progress import Progress
from tagstudio.project import results, scans
from tagstudio.project.scans import Scan
from tagstudio.segments import Segment
from tagstudio.survey import queues, thresholds
from tagstudio.survey.detections import Detection, Verdicts
from tagstudio.survey.thresholds import Suggestion
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.surveys import Survey, read_survey, scan_recordings


@dataclass(frozen=True)
class Choice:
    """What is being reviewed. The project keeps it, so that a review resumes."""

    scan_id: int | None = None
    label: str = ""
    order: str = "surest"


@dataclass(frozen=True)
class Queue:
    scans: Sequence[Scan] = ()
    survey: Survey | None = None
    choice: Choice = Choice()
    items: Sequence[Detection] = ()
    windows: Sequence[Detection] = ()
    verdicts: Sequence[Detection] = ()


class Review(QObject):
    queue_changed = Signal()
    verdicts_changed = Signal()
    position_changed = Signal()
    suggestion_changed = Signal()

    def __init__(self, context: Context, library: Library, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._player, self._tagger = context, library, player, tagger
        self.queue = Queue()
        self.verdicts = Verdicts(())
        self.position = 0
        self.wanted_precision = 0.9
        self.suggestion: Suggestion | None = None
        self._said: dict[Detection, Detection] = {}
        self._loading: Job | None = None
        self._suggesting: Job | None = None
        library.recordings_changed.connect(self.reload)
        library.details_changed.connect(self.reload)
        tagger.model_reread.connect(self.reload)

    @property
    def current(self) -> Detection | None:
        return self.queue.items[self.position] if self.queue.items else None

    @property
    def verdict_count(self) -> int:
        return sum(said.verdict in (PRESENT, ABSENT) for said in self._said.values())

    @property
    def current_in_view(self) -> bool:
        item, recording = self.current, self._library.current
        return bool(item and recording and item.recording_id == recording.id)

    def choose(self, **changes: object) -> None:
        choice = {**vars(self.queue.choice), **changes}
        self._context.project.remember(self._key, json.dumps(choice))
        self.reload()

    def scan(self) -> None:
        """Run the chosen model through the collection, window by window."""
        entry, model, collection = self._tagger.entry, self._tagger.model, self._library.collection
        if not (entry and model and model.front_end and collection):
            return
        project, key = self._context.project, self._key
        scan = scans.ensure_scan(project, collection.id, entry.name, entry.id, model.window_s)

        def done(failures: list[FileError]) -> None:
            project.remember(key, json.dumps({**vars(self.queue.choice), "scan_id": scan.id}))
            self.reload()
            self._context.report_failures(failures)

        work = partial(
            scan_recordings, project, scan, model, list(self._library.recordings.values())
        )
        self._context.jobs.start(work, done, title="Scanning for species", lane=Lane.BATCH)

    def go_to(self, position: int) -> None:
        """Show and play that item."""
        self.position = position
        self.position_changed.emit()
        if item := self.current:
            self._library.select([item.recording_id])
            self._player.show_segment(Segment(item.start_s, item.end_s), play=True)

    def give(self, verdict: int, other_label: str = "") -> None:
        """On the current item, and move on. With `other_label`, that is what it really is."""
        if (item := self.current) is None or self.queue.survey is None:
            return
        said = [replace(item, probability=None, verdict=verdict)]
        if name := Spellings(self.queue.survey.thresholds)(other_label):
            wrong = [] if name == item.label else [replace(said[0], verdict=ABSENT)]
            said = [*wrong, replace(said[0], label=name, verdict=PRESENT)]
        before = [self._said.get(_place(each), _place(each)) for each in said]

        def apply(forwards: bool) -> None:
            scans.set_verdicts(self._context.project, changes := said if forwards else before)
            self._said.update({_place(each): each for each in changes})
            self._take_verdicts([each for each in self._said.values() if each.verdict is not None])
            if item in self.queue.items:
                at = self.queue.items.index(item)
                following = self._next_open(at + 1) if forwards else at
                if following is not None:
                    self.go_to(following)

        self._context.edit("Verdict", apply)

    def set_threshold(self, value: float) -> None:
        survey, label = self.queue.survey, self.queue.choice.label
        if not (survey and (scan := survey.scan) and label):
            return
        owner = {"model_id": scan.model_id} if scan.model_id else {"scan_id": scan.id}
        before = survey.thresholds[label]

        def apply(forwards: bool) -> None:
            results.set_thresholds(
                self._context.project, {label: value if forwards else before}, **owner
            )
            self._tagger.refresh(reread=True)

        self._context.edit("Set Threshold", apply)

    def suggest(self, wanted_precision: float) -> None:
        self.wanted_precision = wanted_precision
        if self.queue.choice.order == "sample":
            work = partial(thresholds.suggest, self.queue.windows, self.verdicts, wanted_precision)
            self._suggesting = self._context.jobs.start(
                lambda _progress: work(), self._suggested, replacing=self._suggesting
            )

    def reload(self) -> None:
        project, collection = self._context.project, self._library.collection
        choice = Choice(**json.loads(project.recall(self._key) or "{}"))
        known = list(self._library.recordings.values())

        def read(_progress: Progress) -> Queue:
            sources = scans.list_scans(project, collection.id) if collection else []
            if not (collection and sources):
                return Queue()
            scan = next((each for each in sources if each.id == choice.scan_id), sources[-1])
            survey = read_survey(project, collection.id, scan, known)
            label = (
                choice.label
                if choice.label in survey.thresholds
                else next(iter(survey.thresholds), "")
            )
            searched = {effort.recording_id for effort in survey.efforts}
            windows = [
                w for w in scans.read_windows(project, scan.id, label) if w.recording_id in searched
            ]
            threshold = survey.thresholds.get(label, 1.0)
            items = queues.queue(
                choice.order, label, windows, threshold, survey.efforts, scan.window_s
            )
            verdicts = scans.read_verdicts(project, collection.id)
            return Queue(
                sources, survey, Choice(scan.id, label, choice.order), items, windows, verdicts
            )

        self._loading = self._context.jobs.start(read, self._show, replacing=self._loading)

    @property
    def _key(self) -> str:
        return f"review {self._library.collection.id if self._library.collection else ''}"

    def _show(self, queue: Queue) -> None:
        self.queue, self.suggestion = queue, None
        self._said = {_place(each): each for each in queue.verdicts}
        self.verdicts = Verdicts(queue.verdicts)
        self.position = self._next_open(0) or 0
        self.queue_changed.emit()
        self.suggest(self.wanted_precision)

    def _take_verdicts(self, verdicts: Sequence[Detection]) -> None:
        self.verdicts = Verdicts(verdicts)
        self.verdicts_changed.emit()
        self.suggest(self.wanted_precision)

    def _next_open(self, start: int) -> int | None:
        """The next item without a verdict, going round."""
        items = self.queue.items
        order = (*range(start, len(items)), *range(start))
        return next((index for index in order if self.verdicts.on(items[index]) is None), None)

    def _suggested(self, suggestion: Suggestion | None) -> None:
        self.suggestion = suggestion
        self.suggestion_changed.emit()


def _place(verdict: Detection) -> Detection:
    return replace(verdict, verdict=None)
