"""Loads the plots once the library is listed, in steps that are too short to hold the window up.

Not on another thread: PySide sets a class up when it is first used, and that is not thread-safe.
"""

import inspect
from collections.abc import Iterator
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt, QTimer

from tagstudio.ui.workspace_window import WorkspaceWindow

_PAINTED_MS, _LONGEST_WAIT_MS = 20, 500
_WORKSPACES = ("browse", "calls", "live", "train", "evaluate")
_SLOW_PANES = ("browse", "calls", "finder", "train", "evaluate")
"""Building one and painting it for the first time would, together, be a stall."""


class WarmUp(QTimer):
    """Ends `Panes.plots_held`. Whatever is asked for sooner is loaded at once."""

    def __init__(self, window: WorkspaceWindow) -> None:
        super().__init__(window)
        self._window, self._steps = window, _steps(window)
        self.timeout.connect(self._step)
        window.session.library.recordings_changed.connect(
            self._follow_library, Qt.ConnectionType.QueuedConnection
        )
        self.start(_LONGEST_WAIT_MS)

    def _follow_library(self) -> None:
        if self.isActive() and self.interval() == _LONGEST_WAIT_MS:
            self.setInterval(_PAINTED_MS)

    def _step(self) -> None:
        self.setInterval(0)
        if self._window.session.context.project.closed or next(self._steps, None) is None:
            self.stop()


def _steps(window: WorkspaceWindow) -> Iterator[object]:
    for module in (QtCore, QtGui, QtWidgets):  # pyqtgraph would set all of them up in one go
        yield inspect.getmembers(module)
    for name in (
        "numpy.ma",
        "PySide6.QtOpenGL",
        "pyqtgraph",
        "superqt",
        "tagstudio.ui.viewer.pane",
    ):
        yield import_module(name)
    yield window.panes.viewer
    first = "calls" if window.workspace == "calls" else "browse"
    yield import_module(f"tagstudio.ui.{first}.pane")
    yield getattr(window.panes, first)
    window.panes.plots_held = False
    window.show_workspace(window.workspace)
    yield window
    window.session.player.look_for_device()
    for name in _WORKSPACES:
        yield import_module(f"tagstudio.ui.{name}.pane")
    for name in _SLOW_PANES:
        yield getattr(window.panes, name)
