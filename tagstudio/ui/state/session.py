"""All of one window's state, and the choice of its project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject

from tagstudio.errors import FileError, TagStudioError
from tagstudio.files import data_folder
from tagstudio.models.model_file import MODEL_SUFFIX
from tagstudio.parts import digest
from tagstudio.project.moving import follow_move
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.project.store import Project
from tagstudio.ui.settings import demo_project, remember_project
from tagstudio.ui.state.analysis import Analysis
from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.demo import fill_demo
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.exchange import Exchange
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.explorer import Explorer
from tagstudio.ui.state.finder import Finder
from tagstudio.ui.state.importer import Importer
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import SCENE, Live
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.review import Review
from tagstudio.ui.state.supplies import Supplies
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.state.teacher import Teacher
from tagstudio.workflows.worker import TRAINING_MODULES, Worker


class Session(QObject):
    def __init__(self, project_path: Path) -> None:
        super().__init__()
        project, self._lock = claim(project_path)
        self.context = context = Context(project, self)
        self.library = Library(context)
        self.importer = Importer(context, self.library)
        self.player = Player(context, self.library)
        self.tagger = Tagger(context, self.library)
        self.evaluations = Evaluations(context, self.library, self.tagger, self.player)
        self.worker = Worker(*TRAINING_MODULES)
        self.experiments = Experiments(
            context, self.library, self.tagger, self.evaluations, self.worker
        )
        self.boxes = Boxes(context, self.library, self.player, self.tagger)
        self.finder = Finder(context, self.library, self.boxes, self.worker)
        self.review = Review(context, self.library, self.player, self.tagger)
        self.exchange = Exchange(context, self.library, self.boxes)
        self.explorer = Explorer(context, self.library, self.tagger, self.player)
        self.analysis = Analysis(context, self.library)
        self.supplies = Supplies(context, self.library, self.tagger, self.experiments)
        self.live = Live(context, self.player, self.tagger)
        self.teacher = Teacher(context, self.library, self.live, self.experiments)
        self.importer.audio_opened.connect(self.tagger.pick_starter)
        self.importer.tables_found.connect(self.exchange.import_tables)
        self.supplies.sample_fetched.connect(lambda folder: self.open([folder]))
        self.supplies.sample_trained.connect(partial(self.live.choose, SCENE))

    def start(self) -> None:
        """Show the project, once the panes are listening."""
        remember_project(self.context.project.path)
        self.context.project_changed.emit()

    def open(self, paths: Sequence[Path], *, into_current: bool = False) -> None:
        """Any mix of audio, folders, datasets, models and a project."""
        rest = []
        for path in sorted(paths, key=lambda item: item.suffix.lower() != PROJECT_SUFFIX):
            if path.suffix.lower() == PROJECT_SUFFIX:
                self.switch_project(path)
            elif path.suffix.lower() == MODEL_SUFFIX:
                self.tagger.load_file(path)
            else:
                rest.append(path)
        if rest:
            self.importer.open(rest, into_current=into_current)

    def switch_project(self, path: Path) -> bool:
        """Returns whether `path` is now open. If not, the user was told why."""
        if path.resolve() == self.context.project.path.resolve():
            return True
        try:
            project, lock = claim(path)
        except TagStudioError as error:
            self.context.report(error)
            return False
        self._leave_project()
        self.context.project, self._lock = project, lock
        self.start()
        return True

    def open_demo(self) -> None:
        if self.switch_project(demo_project()):
            fill_demo(self)

    def close(self) -> None:
        self._leave_project()
        self.worker.close()
        self.analysis.worker.close()

    def _leave_project(self) -> None:
        self.live.stop()
        self.player.close()
        self.context.jobs.cancel_all()
        self.context.undo_stack.clear()
        try:
            self.library.remember_place()
        except TagStudioError as error:
            self.context.report(error)
        self.context.project.close()
        self._lock.unlock()


def claim(path: Path) -> tuple[Project, QLockFile]:
    """Open a project for this window alone: another would show, and then save, stale labels."""
    locks = data_folder() / "locks"
    try:
        locks.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(locks, error) from error
    lock = QLockFile(str(locks / digest(str(path.resolve()))))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    if not lock.tryLock(0):
        raise FileError(path, "This project is open in another TagStudio window.")
    try:
        project = Project(path)
        project.purge()
        follow_move(project)
    except TagStudioError:
        lock.unlock()
        raise
    return project, lock
