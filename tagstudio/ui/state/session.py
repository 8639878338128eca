"""All of one window's state, and the choice of its project."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QObject

from tagstudio.errors import DamagedError, TagStudioError
from tagstudio.models.model_file import MODEL_SUFFIX
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.project.store import Project
from tagstudio.running.pool import close_idle_workers
from tagstudio.running.worker import TRAINING_MODULES, Worker
from tagstudio.ui.settings import demo_project, own_project, remember_project
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.demo import FIRST_STEP, Demo
from tagstudio.ui.state.downloads import Downloads
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.exporter import Exporter
from tagstudio.ui.state.finder import CallFinder
from tagstudio.ui.state.first_jobs import FirstJobs
from tagstudio.ui.state.importer import Importer
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.state.matches import Matches
from tagstudio.ui.state.music_analysis import MusicAnalysis
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.ranker import Ranker
from tagstudio.ui.state.recorder import Recorder
from tagstudio.ui.state.retrain_report import RetrainReport
from tagstudio.ui.state.review import Review
from tagstudio.ui.state.searcher import Searcher
from tagstudio.ui.state.sections import SectionEditor
from tagstudio.ui.state.starter_offer import StarterOffer
from tagstudio.ui.state.survey import SurveyState
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.state.teacher import Teacher
from tagstudio.workflows.annotation_import import Imported
from tagstudio.workflows.projects import open_project

_PROGRAM = "a TagStudio window"
_CLOSED_AT_ONCE_BYTES = 16 << 20
"""Closing backs a project up and checks it, which for a larger one would hold the window."""


class Session(QObject):
    def __init__(self, project_path: Path) -> None:
        super().__init__()
        self._closing: dict[Path, Thread] = {}
        self.context = context = Context(open_project(project_path, _PROGRAM, check=False), self)
        self.library = Library(context)
        self.importer = Importer(context, self.library, self._make_way)
        self.player = Player(context, self.library)
        self.tagger = Tagger(context, self.library)
        self.evaluations = Evaluations(context, self.library, self.tagger, self.player)
        self.worker = Worker(*TRAINING_MODULES)
        self.experiments = Experiments(
            context, self.library, self.tagger, self.evaluations, self.worker
        )
        self.retrain_report = RetrainReport(context, self.library, self.tagger, self.experiments)
        self.starter_offer = StarterOffer(context, self.tagger, self.experiments)
        self.boxes = Boxes(context, self.library, self.player, self.tagger)
        self.finder = CallFinder(context, self.library, self.boxes, self.worker)
        self.matches = Matches(context, self.library, self.player, self.tagger)
        self.survey = SurveyState(context, self.library)
        self.review = Review(context, self.library, self.player, self.tagger, self.survey)
        self.exporter = Exporter(context, self.library, self.boxes, self.tagger)
        self.searcher = Searcher(context, self.library, self.tagger, self.player, self.worker)
        self.ranker = Ranker(context, self.library, self.tagger)
        self.analysis = MusicAnalysis(context, self.library, self.player)
        self.map_worker = Worker()
        """A second process, so that the map never waits for training"""
        self.sections = SectionEditor(context, self.library, self.player, self.analysis)
        self.downloads = Downloads(context, self.library, self.tagger, self.experiments)
        self.live = Live(context, self.player, self.tagger)
        self.recorder = Recorder(context, self.library, self.live)
        self.teacher = Teacher(context, self.library, self.live, self.tagger)
        self.first_jobs = FirstJobs(
            context,
            self.library,
            self.importer,
            self.tagger,
            self.finder,
            self.live,
            self._make_way,
        )
        self.demo = Demo(
            context,
            self.library,
            self.tagger,
            self.evaluations,
            self.matches,
            self.survey,
            self.live,
            self.worker,
        )
        self.first_jobs.example_wanted.connect(self.open_demo)
        self.importer.audio_opened.connect(self.tagger.pick_starter)
        self.importer.annotations_imported.connect(self._show_imported_scan)
        self.review.scanned.connect(self.first_jobs.withdraw_offer)
        self.player.file_changed.connect(self.library.check_files)
        self.downloads.sample_fetched.connect(lambda folder: self.open([folder]))
        self.downloads.sample_trained.connect(partial(self.live.slots.choose, SCENE))

    def start(self) -> None:
        """Show the project, once the panes are connected to the signals."""
        remember_project(self.context.project.path)
        self.context.project_changed.emit()

    def open(
        self,
        paths: Sequence[Path],
        *,
        into_current: bool = False,
        job: Callable[[Sequence[Path]], object] | None = None,
    ) -> None:
        """Open any mix of audio, folders, datasets, models and a project.

        A `job` is given all but the models and the project.
        """
        rest = []
        for path in sorted(paths, key=lambda item: item.suffix.lower() != PROJECT_SUFFIX):
            if path.suffix.lower() == PROJECT_SUFFIX:
                self.switch_project(path)
            elif path.suffix.lower() == MODEL_SUFFIX:
                self.tagger.load_file(path)
            else:
                rest.append(path)
        if rest and job:
            job(rest)
        elif rest:
            self.importer.open(rest, into_current=into_current)

    def switch_project(self, path: Path) -> bool:
        """Returns whether `path` is now open. If not, the user was told why."""
        if path.resolve() == self.context.project.path.resolve():
            return True
        if closing := self._closing.pop(path.resolve(), None):
            closing.join()
        try:
            project = open_project(path, _PROGRAM, check=False)
        except DamagedError as error:
            self.context.recovery_wanted.emit(error)
            return False
        except TagStudioError as error:
            self.context.report(error)
            return False
        self._leave_project()
        self._close_behind(self.context.project)
        self.context.use(project)
        self.start()
        return True

    def open_demo(self, step: str = FIRST_STEP) -> None:
        if self.switch_project(demo_project()):
            self.demo.show(step)

    def leave_demo(self) -> None:
        """Go back to the user's own project, where an empty one shows the welcome."""
        if self.switch_project(own_project()):
            self.demo.left.emit()

    def close(self) -> None:
        if self.context.project.closed:
            return
        self._leave_project()
        self.context.project.close()
        for closing in self._closing.values():
            closing.join()
        self.worker.close()
        self.map_worker.close()
        close_idle_workers()

    def _show_imported_scan(self, imported: Imported) -> None:
        if imported.scan:
            collection_id, scan_id = imported.scan
            self.survey.choose_scan(scan_id, collection_id)
            self.first_jobs.withdraw_offer()

    def _make_way(self) -> bool:
        """The user's audio never joins the demo. Returns whether it can be added now."""
        if self.demo.is_open:
            self.leave_demo()
            if self.demo.is_open:  # their project could not be opened, and they were told why
                return False
            self.context.say(f"You have left the demo, for “{self.context.project.path.stem}”.")
        return True

    def _leave_project(self) -> None:
        self.live.stop()
        self.player.close()
        self.context.jobs.cancel_all()
        try:
            self.library.remember_place()
        except TagStudioError as error:
            self.context.report(error)

    def _close_behind(self, project: Project) -> None:
        self._closing[project.path.resolve()] = closing = Thread(target=project.close)
        closing.start()
        with suppress(OSError):  # its drive may have gone
            if project.path.stat().st_size <= _CLOSED_AT_ONCE_BYTES:
                closing.join()
