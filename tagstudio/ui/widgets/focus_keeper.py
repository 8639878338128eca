"""Keeps the focus in its pane when a control goes away, and lets Enter press a button."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QDialog,
    QDockWidget,
    QPushButton,
    QStackedWidget,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from tagstudio.ui.widgets.focus_order import children, front_page, lineage, main_view, tabs_of


class FocusKeeper(QObject):
    """Qt would go to the next control that was made, in whatever pane, or to none."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._last: QWidget | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.enter_view)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def enter_view(self) -> None:
        """A pane holds the focus itself only until it has a view to show."""
        now = QApplication.focusWidget()
        if now and now is self._last and now.focusPolicy() == Qt.FocusPolicy.NoFocus:
            self._stay_near(now)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or event.isAutoRepeat():
            return False
        if isinstance(watched, QPushButton | QToolButton) and watched.menu():
            watched.showMenu()
        elif isinstance(watched, QAbstractButton):
            watched.click()
        return True

    def _follow(self, _old: QWidget | None, new: QWidget | None) -> None:
        around = list(lineage(new))
        in_dialog = any(isinstance(outer, QDialog) for outer in around)
        ours = new if self._window in around else None
        if isinstance(ours, QAbstractButton) and not (in_dialog and isinstance(ours, QCheckBox)):
            ours.installEventFilter(self)
        if new and new.focusPolicy() == Qt.FocusPolicy.NoFocus:
            self._soon.start()
        last = self._last
        if last and isValid(last) and last.isActiveWindow() and not in_dialog:
            if not _usable(last):
                self._stay_near(last)
                return
            if new is None:  # as a page does, just before it is hidden
                return
        self._last = ours if ours and _usable(ours) and not in_dialog else None

    def _stay_near(self, widget: QWidget) -> None:
        around = list(lineage(widget))
        # PySide ties children to the wrapper that lists them, and drops them with it. So the
        # wrappers of Qt's own widgets, such as a viewport, must first be tied to their parents.
        for outer in reversed(around):
            children(outer)
        for outer in filter(_usable, around):
            page = front_page(outer)
            if isinstance(outer, QStackedWidget) and not page.isVisible():
                return  # it is turning its page, and will move the focus once more
            if (view := main_view(page)) or self._is_pane(outer) or tabs_of(page):
                self._last = view or page
                self._last.setFocus()
                return
        self._last = None

    def _is_pane(self, widget: QWidget) -> bool:
        outermost = self._window in (widget, widget.parentWidget())
        return outermost or isinstance(widget, QDockWidget) or tabs_of(widget) is not None


def _usable(widget: QWidget) -> bool:
    return widget.isVisible() and widget.isEnabled()
