"""Start the window."""

import ctypes
import gc
import logging
import signal
import sys
from importlib.resources import as_file, files
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon, QPixmap
from PySide6.QtWidgets import QApplication, QMessageBox
from threadpoolctl import threadpool_limits

from tagstudio.errors import DamagedError, TagStudioError
from tagstudio.files import data_folder
from tagstudio.parallel import CORES
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.running.worker import Worker
from tagstudio.ui import dialogs
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.project.recovery_dialog import RecoveryDialog
from tagstudio.ui.settings import demo_project, own_project
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.export import ask_where

_M_ARENA_MAX = -8
_START_MS = 2000
_MOST_PUT_OFF = 10
"""Times the usual wait for a full garbage collection, which makes about four minutes"""


def run(paths: list[Path], *, demo: bool = False) -> int:
    """Returns the exit status once the window has closed."""
    application, Worker.low_priority = Application(), True
    session, notice = _first_session(first := first_project(paths, demo=demo))
    if session is None:
        return 1
    log = RotatingFileHandler(data_folder() / "errors.log", "a", 1 << 20, 1, "utf-8", delay=True)
    logging.basicConfig(handlers=[log, logging.StreamHandler()], format="%(asctime)s %(message)s")
    sys.excepthook = lambda _kind, error, _trace: session.context.report(error)
    window = MainWindow(session, plots_later=True)
    window.show()
    if demo:
        session.open_demo()
    if notice:
        session.context.say(notice, lasting=True)
    session.open([path for path in paths if path != first])
    application.file_opened.connect(lambda path: session.open([path]))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return application.exec()


class Application(QApplication):
    file_opened = Signal(Path)
    """macOS sends a double-clicked file this way, and not on the command line."""

    def __init__(self) -> None:
        # For good, since only the thread that set a limit may change it, and jobs overlap. Idle
        # BLAS threads would spin on a core after every small product.
        threadpool_limits(1, "blas")
        super().__init__(sys.argv[:1])
        # As it starts, macOS also sends each argument as a file to open, even Python's script.
        self._arguments = {Path(argument).resolve() for argument in sys.orig_argv}
        QTimer.singleShot(0, self, lambda: QTimer.singleShot(_START_MS, self._arguments.clear))
        self.setApplicationName("TagStudio Audio")  # an unrelated program is called TagStudio
        self.setDesktopFileName("tagstudio-audio")
        self.setStyle("Fusion")
        with as_file(files("tagstudio.resources") / "icon.svg") as path:
            self.setWindowIcon(QIcon(QPixmap(str(path))))
        # Python would otherwise collect on any thread, and destroy Qt objects on the wrong one.
        gc.disable()
        self._frozen_modules = 0
        self._collecting = QTimer(self, interval=200)
        self._collecting.timeout.connect(self._collect_garbage)
        self._collecting.start()
        # The window's thread asks for the interpreter lock hundreds of times in one repaint.
        # Windows waits in whole milliseconds, so less would make the waiting threads spin.
        sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
        if sys.platform == "linux":  # or every job's thread keeps a heap of freed memory
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, CORES)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            path = Path(event.file())
            if path.resolve() not in self._arguments:
                self.file_opened.emit(path)
        return super().event(event)

    def _collect_garbage(self) -> None:
        """As the interpreter would: each generation once the younger has been collected enough."""
        if len(sys.modules) > self._frozen_modules:
            # What is imported never becomes garbage, and searching it would stall the window.
            self._frozen_modules = len(sys.modules)
            gc.freeze()
        counts, limits = gc.get_count(), gc.get_threshold()
        due = [count > limit for count, limit in zip(counts, limits, strict=True)]
        # A full collection would go through all the rows that jobs hold, so it is put off.
        if all(due) and (counts[2] > _MOST_PUT_OFF * limits[2] or not self._has_jobs()):
            gc.collect(2)
        elif due[0]:
            gc.collect(int(due[1]))

    def _has_jobs(self) -> bool:
        windows = (each for each in self.topLevelWidgets() if isinstance(each, MainWindow))
        return any(window.session.context.jobs.active for window in windows)


def first_project(paths: list[Path], *, demo: bool) -> Path:
    """The one asked for, or else the last one. The user's own audio never joins the demo."""
    named = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
    return demo_project() if demo else next(iter(named), own_project())


def _first_session(path: Path | None) -> tuple[Session | None, str]:
    """If the project cannot be opened, the user recovers it, chooses another or gives up."""
    notice = ""
    while path:
        try:
            return Session(path), notice
        except TagStudioError as error:
            if isinstance(error, DamagedError) and (offer := RecoveryDialog(None, error)).exec():
                path, notice = offer.target, offer.outcome
                continue
            box = QMessageBox(QMessageBox.Icon.Warning, "TagStudio", str(error))
        box.setTextFormat(Qt.TextFormat.PlainText)
        other = box.addButton("Open Another Project…", QMessageBox.ButtonRole.AcceptRole)
        new = box.addButton("New Project…", QMessageBox.ButtonRole.ActionRole)
        box.addButton("Quit", QMessageBox.ButtonRole.RejectRole)
        box.exec()
        path = None
        if box.clickedButton() is other:
            path = next(iter(dialogs.ask_files(box, "Open Project", dialogs.PROJECTS)), None)
        elif box.clickedButton() is new:
            path = ask_where(box, "New Project", "Untitled", "Projects", PROJECT_SUFFIX)
    return None, ""
