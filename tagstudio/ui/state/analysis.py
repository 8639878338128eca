"""Work for librosa and t-SNE, in a process of its own so that it waits for no training."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from tagstudio.browse.music import TempoAndKey, tempo_and_key
from tagstudio.errors import FileError
from tagstudio.progress import Progress
from tagstudio.project.recordings import Recording, set_tempo_and_key
from tagstudio.running.worker import Worker
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library

T = TypeVar("T")


class Analysis(QObject):
    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.worker = Worker()
        self._measuring: Job | None = None

    def briefly(self, function: Callable[[Progress], T]) -> T:
        """From a job's thread. It runs to its end, which is quicker than starting librosa anew."""
        return self.worker.run(function, Progress(is_cancelled=lambda: self._context.jobs.stopping))

    def measure_collection(self) -> None:
        """The tempo and key of the recordings that lack them."""
        self._measuring = self._measure(
            list(self._library.recordings.values()),
            self.worker.run,
            title="Estimating tempo and key",
            lane=Lane.BATCH,
            replacing=self._measuring,
        )

    def measure_one(self, recording: Recording) -> None:
        self._measure([recording], lambda function, _: self.briefly(function), lane=Lane.ANALYSIS)

    def _measure(
        self, chosen: Sequence[Recording], run: Callable[..., TempoAndKey], **options: Any
    ) -> Job:
        project = self._context.project
        wanted = [r for r in chosen if r.tempo_bpm is None and r.seconds and not r.error]

        def work(progress: Progress) -> list[FileError]:
            failures = []
            for recording in progress.track(wanted, len(wanted)):
                try:
                    found = run(partial(tempo_and_key, recording.path), progress)
                except FileError as error:
                    failures.append(error)
                    continue
                set_tempo_and_key(project, recording.id, found.tempo_bpm, found.key)
                progress.send((recording.id, found))
            return failures

        return self._context.jobs.start(
            work,
            self._context.report_failures,
            on_event=lambda news: self._library.show_tempo_and_key(*news),
            **options,
        )
