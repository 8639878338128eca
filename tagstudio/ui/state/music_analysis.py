"""Run librosa and t-SNE in a second worker process, so that they never wait for training."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from tagstudio.progress import Progress
from tagstudio.project.recordings import Recording
from tagstudio.running.worker import Run, Worker
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.workflows.music_analysis import estimate_tempo_and_key

T = TypeVar("T")


class MusicAnalysis(QObject):
    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.worker = Worker()
        self._measuring: Job | None = None

    def run_to_end(self, function: Callable[[Progress], T]) -> T:
        """Run it from a job's thread, ignoring Cancel, since restarting librosa takes longer."""
        return self.worker.run(function, Progress(is_cancelled=lambda: self._context.jobs.stopping))

    def measure_collection(self) -> None:
        """Estimate the tempo and key of the recordings that lack them."""
        self._measuring = self._measure(
            list(self._library.recordings.values()),
            self.worker.run,
            title="Estimating tempo and key",
            lane=Lane.BATCH,
            replacing=self._measuring,
        )

    def measure_one(self, recording: Recording) -> None:
        self._measure(
            [recording], lambda function, _: self.run_to_end(function), lane=Lane.ANALYSIS
        )

    def _measure(self, chosen: Sequence[Recording], run: Run, **options: Any) -> Job:
        return self._context.jobs.start(
            partial(estimate_tempo_and_key, self._context.project, chosen, run=run),
            self._context.report_failures,
            on_event=lambda estimate: self._library.show_tempo_and_key(*estimate),
            **options,
        )
