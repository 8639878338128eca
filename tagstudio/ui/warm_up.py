"""Loads the plots once the library is listed, in steps that are too short to hold the window up.

Not on another thread: PySide sets a class up when it is first used, and that is not thread-safe.
"""

from collections.abc import Iterator
from importlib import import_module
from itertools import groupby

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt, QTimer

from tagstudio.ui.workspace_window import WorkspaceWindow

_PAINTED_MS, _LONGEST_WAIT_MS = 20, 500
_DRAWN_MS = 200
"""Left to the first spectrogram"""
_FOR_PYQTGRAPH = (
    "numpy.ma",
    "pydoc",
    "multiprocessing.connection",
    "PySide6.QtOpenGL",
    "pyqtgraph",
)
_FOR_SUPERQT = ("importlib.metadata", "qtpy.QtWidgets", "superqt")
"""Each library comes after the slowest of its own imports."""
_SLOW_PANES = ("browse", "calls", "finder", "live", "train", "evaluate")
"""Building one and painting it for the first time would, together, be a stall."""


class WarmUp(QTimer):
    """Ends `Panes.plots_held`. Whatever is asked for sooner is loaded at once."""

    def __init__(self, window: WorkspaceWindow) -> None:
        super().__init__(window)
        self._window, self._stages = window, [_show_plots(window), _prepare_the_rest(window)]
        self.timeout.connect(self._step)
        window.session.library.recordings_changed.connect(
            self._follow_library, Qt.ConnectionType.QueuedConnection
        )
        self.start(_LONGEST_WAIT_MS)

    def _follow_library(self) -> None:
        if self.isActive() and self.interval() == _LONGEST_WAIT_MS:
            self.setInterval(_PAINTED_MS)

    def _step(self) -> None:
        self.stop()
        if self._stages and not self._window.session.context.project.closed:
            if ended := next(self._stages[0], None) is None:
                del self._stages[0]
            self.start(_DRAWN_MS if ended else 0)  # from now, so that what is overdue goes first


def _show_plots(window: WorkspaceWindow) -> Iterator[object]:
    for module in (QtCore, QtGui, QtWidgets):  # pyqtgraph would set all of them up in one go
        for _, names in groupby(dir(module), lambda name: name[:2]):
            yield [getattr(module, name) for name in names]
    for name in (*_FOR_PYQTGRAPH, *_FOR_SUPERQT, "tagstudio.ui.viewer.pane"):
        yield import_module(name)
    yield window.panes.viewer
    yield window.panes.calls if window.workspace == "calls" else window.panes.browse
    window.panes.plots_held = False
    window.show_workspace(window.workspace)


def _prepare_the_rest(window: WorkspaceWindow) -> Iterator[object]:
    yield window.style().standardIcon(QtWidgets.QStyle.StandardPixmap.SP_LineEditClearButton)
    for name in ("live", "train", "evaluate"):
        yield import_module(f"tagstudio.ui.{name}.pane")
    for name in _SLOW_PANES:
        yield getattr(window.panes, name)
    window.session.player.look_for_device()
