"""The detector's settings, its preview on the visible range, and its runs."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.decode import open_audio
from tagstudio.calls.detector import Call, Detector
from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.progress import Progress
from tagstudio.project import keys
from tagstudio.project.detectors import read_detector
from tagstudio.project.recordings import Recording
from tagstudio.running.worker import Worker
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.wording import count
from tagstudio.workflows.boxes import (
    FindSummary,
    find_in_recordings,
    learn_from_boxes,
    set_find_settings,
)

LONGEST_PREVIEW_S = 120.0


class CallFinder(QObject):
    settings_changed = Signal()
    preview_changed = Signal()
    finished = Signal()

    def __init__(self, context: Context, library: Library, boxes: Boxes, worker: Worker) -> None:
        super().__init__(context)
        self._context, self._library, self._boxes, self._worker = context, library, boxes, worker
        self.settings = FindSettings()
        self.learned: Detector | None = None
        self.use_learned = False
        self.preview: list[Call] = []
        self._previewing: Job | None = None
        library.collections_changed.connect(self._recall)

    def configure(self, settings: FindSettings, *, use_learned: bool) -> None:
        """Store the settings for the collection in view."""
        other_window = settings.window_size != self.settings.window_size
        self.settings, self.use_learned = settings, use_learned
        set_find_settings(
            self._context.project, self._library.collection_id, settings, use_learned=use_learned
        )
        if other_window:
            self._boxes.refresh()
        self.settings_changed.emit()

    def show_preview(self, span_s: tuple[float, float] | None) -> None:
        """What a run would find in this range of the recording in view; `None` clears it."""
        if self._previewing:
            self._previewing.cancel()
        current, settings, detector = self._library.current, self.settings, self._detector
        if not (span_s and current) or span_s[1] - span_s[0] > LONGEST_PREVIEW_S:
            self._show([])
            return

        def find(progress: Progress) -> list[Call]:
            with open_audio(current.path) as reader:
                return list(detector.find_calls(reader, settings, span_s=span_s, progress=progress))

        self._previewing = self._context.jobs.start(find, self._show)

    def run(
        self, recordings: Sequence[Recording], report: Callable[[FindSummary], object] | None = None
    ) -> None:
        """`report` takes the place of the usual message."""
        if (collection := self._library.collection) is None:
            return

        def stored(recording_id: int) -> None:
            if self._library.current and self._library.current.id == recording_id:
                self._boxes.reload()

        def done(found: FindSummary) -> None:
            self.finished.emit()
            self._context.report_failures(found.failures)
            if report:
                report(found)
            elif found.recordings != 1 or not found.boxes:
                self._context.say(
                    f"Found {count(found.boxes, 'call')} in {count(found.recordings, 'recording')}."
                )

        work = partial(
            find_in_recordings,
            self._context.project,
            collection.id,
            recordings,
            self.settings,
            self._detector,
        )
        self._context.jobs.start(
            work, done, title="Finding calls", lane=Lane.BATCH, on_event=stored
        )

    def learn(self) -> None:
        if (collection := self._library.collection) is None:
            return

        def done(boxes: int) -> None:
            self._recall()
            self._context.say(f"The detector has learned from {count(boxes, 'box', 'boxes')}.")

        self._context.jobs.start(
            partial(learn_from_boxes, self._context.project, collection.id, run=self._worker.run),
            done,
            title="Training the detector",
            lane=Lane.TRAINING,
        )

    @property
    def _detector(self) -> Detector:
        return self.learned if self.learned and self.use_learned else default_detector()

    def _recall(self) -> None:
        project, collection_id = self._context.project, self._library.collection_id
        self.learned = read_detector(project, collection_id)
        self.settings, self.use_learned = project.recall(keys.find_settings(collection_id))
        self.settings_changed.emit()

    def _show(self, calls: list[Call]) -> None:
        self.preview = calls
        self.preview_changed.emit()
