"""The two docks and the window's size, remembered for each workspace."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from tagstudio.ui.settings import user_settings
from tagstudio.ui.widgets.fitting import Overflow

_SIZE = QSize(1500, 900)
_SCREEN_SHARE = 0.92
"""Leaves room for the window's frame, whose size is not known until it shows."""
_LIBRARY_SHARE = {"browse": 0.3, "calls": 0.2, "live": 0.2, "train": 0.26, "evaluate": 0.21}
_SIDE_SHARE = 0.19
_LEAST_DOCK_PX, _LEAST_MIDDLE_PX, _SEPARATORS_PX = 200, 536, 12
_LEAST_WINDOW_PX = 2 * _LEAST_DOCK_PX + _LEAST_MIDDLE_PX + _SEPARATORS_PX
"""On a narrower screen, each part shrinks in proportion."""


class Docks(QObject):
    """Their widths follow the window's, until the user drags one."""

    def __init__(
        self, window: QMainWindow, library: QWidget, side: QWidget, workspace: str
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._side_panels = window, workspace, side
        self._dragged = False
        self.library, self.side = self._dock("Library", library), self._dock("Side", side)
        self._fit_screen()
        self._load()
        window.installEventFilter(self)

    def toggles(self) -> list[QAction]:
        return [self.library.toggleViewAction(), self.side.toggleViewAction()]

    def switch_to(self, workspace: str) -> None:
        """Call this once the side dock has the workspace's panels."""
        if workspace != self._workspace:
            self.save()
            self._workspace = workspace
            self._load()

    def save(self) -> None:
        settings = user_settings()
        settings.setValue("geometry", self._window.saveGeometry())
        settings.setValue(f"layout/{self._workspace}", self._window.saveState())
        settings.setValue(f"dragged/{self._workspace}", self._dragged)

    def reset(self) -> None:
        area = Qt.DockWidgetArea
        places = {self.library: area.LeftDockWidgetArea, self.side: area.RightDockWidgetArea}
        for dock, place in places.items():
            dock.setFloating(False)
            self._window.addDockWidget(place, dock)
            dock.show()
        self._dragged = False
        self._share_width()
        self.library.setVisible(self._workspace != "live")

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_width()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._dragged |= self._window.cursor().shape() == Qt.CursorShape.SplitHCursor
        return False

    def _share_width(self) -> None:
        if self._dragged:
            return
        whole_px = self._window.width()
        least_px = max(self._side_panels.minimumSizeHint().width(), _LEAST_DOCK_PX)
        side_px = max(round(whole_px * _SIDE_SHARE), least_px)
        spare_px = max(whole_px - side_px - _LEAST_MIDDLE_PX - _SEPARATORS_PX, 1)
        widths = [min(round(whole_px * _LIBRARY_SHARE[self._workspace]), spare_px), side_px]
        self._window.resizeDocks([self.library, self.side], widths, Qt.Orientation.Horizontal)

    def _fit_screen(self) -> None:
        """Where it last was, if that is still on a screen. A small screen is filled."""
        window = self._window
        restored = _restore("geometry", window.restoreGeometry)
        screen = window.screen().availableGeometry()
        scale = min(screen.width() * _SCREEN_SHARE / _LEAST_WINDOW_PX, 1)
        for part in window.findChildren(Overflow):
            least_px = _LEAST_MIDDLE_PX if part is window.centralWidget() else _LEAST_DOCK_PX
            part.setMinimumWidth(round(scale * least_px))
        if not restored:
            place = QRect(screen.topLeft(), (screen.size() * _SCREEN_SHARE).boundedTo(_SIZE))
            place.moveCenter(screen.center())
            window.setGeometry(place)
            if place.size() != _SIZE:
                window.setWindowState(Qt.WindowState.WindowMaximized)

    def _dock(self, name: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self._window)
        dock.setObjectName(name)
        dock.setWidget(Overflow(content))
        self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        return dock

    def _load(self) -> None:
        if _restore(f"layout/{self._workspace}", self._window.restoreState):
            self._dragged = bool(user_settings().value(f"dragged/{self._workspace}", False, bool))
            self._share_width()
        else:
            self.reset()


def _restore(key: str, restore: Callable[[QByteArray], bool]) -> bool:
    saved = user_settings().value(key)
    return isinstance(saved, QByteArray) and restore(saved)
