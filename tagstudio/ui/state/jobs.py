"""The one task runner: work on background threads, results on the window's thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFileDialog

from tagstudio.errors import Cancelled
from tagstudio.progress import Progress, Step


class Lane(Enum):
    """A pool of threads for one kind of job, so that long work never holds up a picture."""

    VIEW = "what the user is looking at"
    AFTER_VIEW = "more about the recording in view"
    TAGGING = "tagging a whole collection"
    BATCH = "importing, scanning and exporting"
    TRAINING = "one experiment after another"
    ANALYSIS = "pictures that the second worker process computes"
    LIVE = "listening and recording, which must never wait"


class _Schedule(NamedTuple):
    threads: int
    delay_s: float = 0
    """How long a job waits before it begins, so that the spectrogram is drawn first"""


_SCHEDULES = {
    Lane.VIEW: _Schedule(4),
    Lane.AFTER_VIEW: _Schedule(3, delay_s=0.09),
    Lane.TAGGING: _Schedule(2, delay_s=0.3),
    Lane.BATCH: _Schedule(3),
    Lane.TRAINING: _Schedule(1),
    Lane.ANALYSIS: _Schedule(1),
    Lane.LIVE: _Schedule(8),
}
_HELD_RETRY_MS = 50
_LONG_TURN_S, _REPAINT_MS = 0.012, 5


@dataclass(eq=False)
class Job:
    title: str
    """Shown with a progress bar. Quick, silent jobs have none."""
    lane: Lane
    step: Step = field(default_factory=lambda: Step(0.0, ""))
    started_at: float | None = None
    cancellable: bool = True
    _cancelled: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        """From now on none of the job's callbacks runs, so a stale result is dropped."""
        if self.cancellable:
            self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self.started_at if self.started_at else 0.0
        if elapsed < 1 or self.step.fraction < 0.02:
            return None
        return elapsed * (1 - self.step.fraction) / self.step.fraction


class RightOfWay:
    """Lets background work stand back, for a limited time, for what the user is waiting to see."""

    def __init__(self, longest_s: float) -> None:
        self._longest_s, self._until, self._free = longest_s, 0.0, threading.Event()

    def claim(self) -> None:
        self._free.clear()
        self._until = time.monotonic() + self._longest_s

    def release(self) -> None:
        self._until = 0.0
        self._free.set()

    def give_way(self) -> None:
        """On a job's thread."""
        if (left_s := self._until - time.monotonic()) > 0:
            self._free.wait(left_s)


class Jobs(QObject):
    changed = Signal()
    """A titled job was queued or has ended."""
    failed = Signal(object)
    """The error of a job that has no `on_error`."""
    delivered = Signal()
    """A job's callback has returned."""
    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.active: list[Job] = []
        self.stopping = False
        """While the project is being left"""
        self.frame = RightOfWay(0.015)
        """Jobs pause for a frame of the spectrogram: sharing the interpreter doubles its time."""
        self.repaint = RightOfWay(0.06)
        """And while the window paints itself, which for a table takes a thousand calls."""
        self.sharp_picture = RightOfWay(0.5)
        """Claimed while the spectrogram lacks tiles"""
        self._turn = RightOfWay(0.15)
        """Jobs that a result sets off begin once the window has finished with that result."""
        self.delivering = False
        """While a job's callback runs"""
        self._pools = {lane: QThreadPool(self) for lane in Lane}
        for lane, pool in self._pools.items():
            pool.setMaxThreadCount(_SCHEDULES[lane].threads)
        self._held: deque[Callable[[], object]] = deque()
        self._retry = QTimer(self, singleShot=True, interval=_HELD_RETRY_MS)
        self._retry.timeout.connect(self._release)
        self._repainted = QTimer(self, singleShot=True, interval=_REPAINT_MS)
        self._repainted.timeout.connect(self._turn.release)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], object] | None = None,
        *,
        title: str = "",
        lane: Lane = Lane.VIEW,
        on_event: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        replacing: Job | None = None,
    ) -> Job:
        """Run `work` in the background. `on_event` gets whatever it sends besides progress."""
        if replacing:
            replacing.cancel()
        job = Job(title, lane)

        def send(event: object) -> None:
            if isinstance(event, Step):
                job.step = event
            elif on_event:
                self._posted.emit(lane, lambda: None if job.cancelled else on_event(event))

        def is_cancelled() -> bool:
            if lane is not Lane.LIVE:
                self.frame.give_way()
                self.repaint.give_way()
            return job.cancelled

        def run() -> None:
            job.started_at = time.monotonic()
            progress = Progress(send, is_cancelled)
            try:
                if lane is not Lane.LIVE:
                    self._turn.give_way()
                job._cancelled.wait(_SCHEDULES[lane].delay_s)
                progress.check()
                ending = partial(self._end, job, on_done, work(progress))
            except Cancelled:
                ending = partial(self._end, job, None, None)
            except Exception as error:
                ending = partial(self._end, job, on_error or self.failed.emit, error)
            self._posted.emit(lane, ending)

        self.active.append(job)
        self._pools[lane].start(run)
        if title:
            self.changed.emit()
        return job

    def shown(self, lane: Lane | None = None) -> list[Job]:
        return [j for j in self.active if j.title and not j.cancelled and lane in (None, j.lane)]

    def cancel_all(self) -> None:
        """Returns once every thread has stopped."""
        self.stopping = True
        for job in self.active:
            job.cancel()
        self.sharp_picture.release()
        self._turn.release()
        for pool in self._pools.values():
            pool.waitForDone()
        self.stopping = False

    def _call(self, lane: Lane, callback: Callable[[], object]) -> None:
        if lane is Lane.LIVE:
            callback()
        else:
            self._held.append(callback)
            self._release()

    def _release(self) -> None:
        """Results wait while a file is chosen, so that a command acts on what was in view."""
        while self._held:
            self._retry.start()  # also if a callback raises, or opens a dialog itself
            if isinstance(QApplication.activeModalWidget(), QFileDialog):
                return
            self._deliver(self._held.popleft())
        self._retry.stop()

    def _deliver(self, callback: Callable[[], object]) -> None:
        began, self.delivering = time.monotonic(), True
        self._turn.claim()
        try:
            callback()
        finally:
            self.delivering = False
            self.delivered.emit()
            if time.monotonic() - began > _LONG_TURN_S:  # so a large repaint is still to come
                self._repainted.start()
            elif not self._repainted.isActive():
                self._turn.release()

    def _end(self, job: Job, callback: Callable[[Any], object] | None, value: object) -> None:
        self.active.remove(job)
        if callback and not job.cancelled:
            callback(value)
        if job.title:
            self.changed.emit()
