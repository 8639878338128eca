"""Undo, Redo and Esc in the window's text fields."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QWidget,
)
from shiboken6 import isValid

from tagstudio.ui.widgets.focus_order import lineage

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FieldKeys(QObject):
    """A field undoes only the typing since Enter, and leaves the rest to the window's command.

    Esc drops that typing and goes back to where the focus was, or else to `home`.
    """

    def __init__(self, window: QWidget, home: QWidget, search: QLineEdit) -> None:
        """`search` keeps its text at Esc, as it acts while it is typed."""
        super().__init__(window)
        self._window, self._home, self._search = window, home, search
        self._before = home
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and (field := _field_of(watched))):
            return False
        escape = event.key() == Qt.Key.Key_Escape
        if event.type() == QEvent.Type.ShortcutOverride and (escape or _is_spent(field, event)):
            event.setAccepted(escape)
            return True
        if event.type() == QEvent.Type.KeyPress and escape:
            self._leave(field)
            return True
        if event.type() == QEvent.Type.KeyPress and event.key() in _ENTER:
            QTimer.singleShot(0, field, lambda: _forget_typing(field))
        return False

    def _follow(self, _old: QWidget | None, widget: QWidget | None) -> None:
        if widget is None or widget.window() is not self._window:
            return
        if not _field_of(widget):
            self._before = widget
        elif not any(isinstance(each, QAbstractItemView) for each in lineage(widget)):
            widget.installEventFilter(self)  # a cell's editor has its own Esc

    def _leave(self, field: QLineEdit) -> None:
        while field is not self._search and field.isUndoAvailable():
            field.undo()
        places = filter(isValid, (self._before, self._home))
        next((p for p in places if p.isVisible() and p.isEnabled()), self._window).setFocus()


def _field_of(widget: QObject) -> QLineEdit | None:
    if isinstance(widget, QAbstractSpinBox | QComboBox):
        return widget.findChild(QLineEdit)
    return widget if isinstance(widget, QLineEdit) else None


def _is_spent(field: QLineEdit, event: QKeyEvent) -> bool:
    """Whether it has nothing to undo or redo. A held key does not run on into the project."""
    keys = QKeySequence.StandardKey
    return not event.isAutoRepeat() and (
        (event.matches(keys.Undo) and not field.isUndoAvailable())
        or (event.matches(keys.Redo) and not field.isRedoAvailable())
    )


def _forget_typing(field: QLineEdit) -> None:
    if field.isUndoAvailable():
        field.setText(field.text())
