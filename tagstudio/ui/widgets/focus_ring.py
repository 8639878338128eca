"""A ring around whatever the keyboard has gone to. Qt's own mark is faint, and pictures lack it."""

from PySide6.QtCore import QEvent, QMargins, QObject, QPoint, Qt
from PySide6.QtGui import QPalette, QRegion
from PySide6.QtWidgets import QApplication, QTabBar, QWidget
from shiboken6 import isValid

from tagstudio.ui.widgets.focus_order import lineage

_MOVES = (QEvent.Type.Move, QEvent.Type.Resize)
_WIDTH = QMargins(2, 2, 2, 2)
_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange


class FocusRing(QWidget):
    """It shows only while the focus is where a key put it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Highlight)
        self._watched: list[QWidget] = []
        self.hide()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        turned = event.type() == QEvent.Type.KeyRelease and isinstance(watched, QTabBar)
        if turned or event.type() in _MOVES:
            self._surround()
        return False

    def _follow(self, _old: QWidget | None, widget: QWidget | None) -> None:
        window = self.window()
        for watched in filter(isValid, self._watched):
            watched.removeEventFilter(self)
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            window.setAttribute(_BY_KEYBOARD, False)
        wanted = widget and widget.window() is window and window.testAttribute(_BY_KEYBOARD)
        self._watched = list(lineage(widget))[:-1] if wanted else []
        for watched in self._watched:
            watched.installEventFilter(self)
        self.setVisible(bool(self._watched))
        self._surround()

    def _surround(self) -> None:
        if not (self._watched and isValid(widget := self._watched[0])):
            return
        window, seen = self.window(), widget.rect()
        if isinstance(widget, QTabBar):
            seen &= widget.tabRect(widget.currentIndex())
        seen.translate(widget.mapTo(window, QPoint()))
        for outer in self._watched[1:]:  # such as a scroll area, which shows only a part
            seen &= outer.rect().translated(outer.mapTo(window, QPoint()))
        self.setGeometry((seen + _WIDTH) & window.rect())
        self.setMask(QRegion(self.rect()) - QRegion(self.rect() - _WIDTH))
        self.raise_()
