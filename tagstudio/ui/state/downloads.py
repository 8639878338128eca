"""Installing networks and fetching sample data, always at the user's request."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import TagStudioError
from tagstudio.models.species_range import SpeciesRange
from tagstudio.networks.install import NETWORKS, install, uninstall
from tagstudio.pipeline.corpus import a_few
from tagstudio.progress import Progress
from tagstudio.project.recordings import Collection
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.ready import add_birdnet
from tagstudio.workflows.samples import SAMPLES, add_sample, get_sample


class Downloads(QObject):
    changed = Signal()
    sample_fetched = Signal(Path)
    sample_trained = Signal(int)
    """The id of a model that was trained on sample data."""

    def __init__(
        self, context: Context, library: Library, tagger: Tagger, experiments: Experiments
    ) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self._tagger, self._experiments = tagger, experiments
        self._jobs: dict[str, Job] = {}
        self.problems: dict[str, str] = {}
        """Why the last attempt at each failed"""

    def job(self, name: str) -> Job | None:
        job = self._jobs.get(name)
        return job if job in self._context.jobs.shown() else None

    def install(self, name: str, source: Path | None = None) -> None:
        def installed(_result: None) -> None:
            self.changed.emit()
            self._tagger.refresh()  # the chosen model may have been waiting for it

        self._start(name, f"Installing {name}", partial(install, NETWORKS[name], source), installed)

    def uninstall(self, name: str) -> None:
        uninstall(NETWORKS[name])
        self.changed.emit()

    def open_sample(self, name: str) -> None:
        sample, project = SAMPLES[name], self._context.project
        if sample.plan is None:
            work = partial(get_sample, sample)
            self._start(name, f"Fetching {sample.title}", work, self.sample_fetched.emit)
            return

        def train(collection: Collection) -> None:
            assert sample.plan
            self._library.show_collection(collection.id)
            then = self.sample_trained.emit
            self._experiments.train([sample.plan], evaluate=True, collection=collection, then=then)

        self._start(name, f"Fetching {sample.title}", partial(add_sample, project, sample), train)

    def use_birdnet(self, where: SpeciesRange) -> None:
        project = self._context.project

        def done(outcome: tuple[int, list[str]]) -> None:
            self._tagger.choose(outcome[0])
            if outcome[1]:
                self._context.say(f"BirdNET does not know {a_few(outcome[1])}.")

        self._context.jobs.start(
            lambda _: add_birdnet(project, where), done, title="Choosing species"
        )

    def _start(
        self, name: str, title: str, work: Callable[[Progress], Any], then: Callable[[Any], object]
    ) -> None:
        def failed(error: Exception) -> None:
            self.problems[name] = str(error) if isinstance(error, TagStudioError) else ""
            self._context.report(error)

        if not self.job(name):
            self.problems.pop(name, None)
            jobs = self._context.jobs
            self._jobs[name] = jobs.start(work, then, title=title, lane=Lane.BATCH, on_error=failed)
            self.changed.emit()
