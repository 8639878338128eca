"""The two docks and the window's size, remembered for each workspace."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from tagstudio.ui.settings import user_settings

_SIZE = QSize(1500, 900)
_LIBRARY_SHARE = {"browse": 0.3, "calls": 0.2, "live": 0.2, "train": 0.26, "evaluate": 0.21}
_SIDE_SHARE = 0.19


class Docks:
    def __init__(
        self, window: QMainWindow, library: QWidget, side: QWidget, workspace: str
    ) -> None:
        self._window, self._workspace = window, workspace
        self.library, self.side = self._dock("Library", library), self._dock("Side", side)
        window.resize(window.screen().availableSize().boundedTo(_SIZE))
        if window.size() != _SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
        _restore("geometry", window.restoreGeometry)
        self._load()

    def toggles(self) -> list[QAction]:
        return [self.library.toggleViewAction(), self.side.toggleViewAction()]

    def switch_to(self, workspace: str) -> None:
        if workspace != self._workspace:
            self.save()
            self._workspace = workspace
            self._load()

    def save(self) -> None:
        settings = user_settings()
        settings.setValue("geometry", self._window.saveGeometry())
        settings.setValue(f"layout/{self._workspace}", self._window.saveState())

    def reset(self) -> None:
        window, area = self._window, Qt.DockWidgetArea
        places = {self.library: area.LeftDockWidgetArea, self.side: area.RightDockWidgetArea}
        for dock, place in places.items():
            dock.setFloating(False)
            window.addDockWidget(place, dock)
            dock.show()
        widths = [round(window.width() * s) for s in (_LIBRARY_SHARE[self._workspace], _SIDE_SHARE)]
        window.resizeDocks(list(places), widths, Qt.Orientation.Horizontal)
        self.library.setVisible(self._workspace != "live")

    def _dock(self, name: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self._window)
        dock.setObjectName(name)
        dock.setWidget(content)
        self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        return dock

    def _load(self) -> None:
        if not _restore(f"layout/{self._workspace}", self._window.restoreState):
            self.reset()


def _restore(key: str, restore: Callable[[QByteArray], bool]) -> bool:
    saved = user_settings().value(key)
    return isinstance(saved, QByteArray) and restore(saved)
