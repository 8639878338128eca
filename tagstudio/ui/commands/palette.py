"""The command palette: type part of any action's name, and press Enter."""

from collections.abc import Sequence, Sized
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QDialog, QHeaderView, QLineEdit

from tagstudio.ui.commands.entries import Collector, Entry
from tagstudio.ui.commands.ranking import Name, NameIndex
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import column, named, open_at
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel, RowTable
from tagstudio.ui.wording import tooltip
from tagstudio.ui.workspace_window import WorkspaceWindow

_KEY = Qt.Key
_MOVES = (_KEY.Key_Up, _KEY.Key_Down, _KEY.Key_PageUp, _KEY.Key_PageDown)
_PLACE_PX, _KEYS_PX = 230, 150
_UNAVAILABLE = "Not available now"
_NOTHING = "Nothing matches. Try another word, or fewer."
_NEAREST = "Nothing has all of those words, so these are the nearest."
_CHOOSE = "Say what to do it to, or choose one with the arrows."


def _place(entry: Entry) -> str:
    return " › ".join(entry.place)


def _name(entry: Entry, workspace: str) -> Name:
    distance = 0 if workspace in entry.home else 0.25 if entry.home else 0.18
    handicap = distance + 0.2 * entry.minor + 0.15 * (not entry.enabled)
    return Name(entry.title, f"{_place(entry)} {entry.aliases}", entry.tip, handicap)


class _Found(RowModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []

    def show(self, entries: list[Entry]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.endResetModel()

    def titles(self) -> Sequence[str]:
        return "Command", "Where", "Keys"

    def rows(self) -> Sized:
        return self.entries

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry, number = self.entries[index.row()], index.column()
        title = entry.title + "  ✓" * entry.checked
        cells = (title, _place(entry), entry.keys if entry.enabled else _UNAVAILABLE)
        if role == Role.DisplayRole:
            return cells[number]
        if role == Role.AccessibleTextRole:
            return cells[number] if number else ", ".join(filter(None, cells))
        if role == Role.ToolTipRole:
            return tooltip(cells[number])
        if role == Role.ForegroundRole and (number or not entry.enabled):
            return tint(colours().quiet, 1)
        return RIGHT if role == Role.TextAlignmentRole and number == 2 else None


class Palette(QDialog):
    def __init__(self, window: WorkspaceWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Find a Command")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._came_from = window, QApplication.focusWidget()
        self.search = named(QLineEdit(placeholderText="Type part of a name"), "Command")
        self.found = _Found()
        self.table = RowTable("Commands", self.found, sortable=False)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setAlternatingRowColors(False)
        header = self.table.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, _PLACE_PX)
        header.resizeSection(2, _KEYS_PX)
        self.hint = ElidedLabel(quiet=True)
        self.placeholder = Placeholder(self.table)
        self.setLayout(column(self.search, (self.placeholder, 1), self.hint, margin=GAP))
        open_at(self, 760, 420)

        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._list)
        self.table.clicked.connect(self._run)
        self.table.selectionModel().currentChanged.connect(self._describe)
        self._steps = Collector(window).steps()
        self.collecting = QTimer(self, interval=30)
        self.collecting.timeout.connect(self._collect)
        self.collecting.start()
        self._browsed = False
        self._collect()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """The arrows move through the list while the focus stays in the field."""
        pressed = event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in _MOVES:
            self._browsed = True
            QApplication.sendEvent(self.table, event)
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (_KEY.Key_Return, _KEY.Key_Enter):
            super().keyPressEvent(event)
            return
        while self.collecting.isActive():  # the best match must not depend on how fast one types
            self._collect()
        self._run()

    def done(self, result: int) -> None:
        self.collecting.stop()
        super().done(result)
        if self._came_from:
            self._came_from.activateWindow()
            self._came_from.setFocus()

    @property
    def chosen(self) -> Entry | None:
        row = self.table.currentIndex().row()
        return self.found.entries[row] if row >= 0 else None

    def _collect(self) -> None:
        if (entries := next(self._steps, None)) is None:
            self.collecting.stop()
            return
        kept = self.chosen if self._browsed else None
        names = [_name(entry, self._window.workspace) for entry in entries]
        self._entries, self._index = entries, NameIndex(names)
        self._list()
        for row, entry in enumerate(self.found.entries):
            if kept and entry.run is kept.run:
                self._browsed = True
                self.table.selectRow(row)

    def _list(self) -> None:
        self._browsed = False
        found = self._index.find(self.search.text())
        self._whole = any(each.whole for each in found)
        self.found.show([self._entries[each.number] for each in found])
        self.placeholder.say("" if found else _NOTHING)
        if found and found[0].safe:
            self.table.selectRow(0)
        self._describe()

    def _describe(self) -> None:
        parts = [] if self._whole or not self.found.entries else [_NEAREST]
        if entry := self.chosen:
            parts.append(entry.tip if entry.enabled else f"{_UNAVAILABLE}. {entry.tip}")
        elif self.found.entries:
            parts.append(_CHOOSE)
        self.hint.setText(" ".join(parts))
        if self.search.hasFocus():  # where a screen reader would not follow the list
            said = self.table.currentIndex().data(Role.AccessibleTextRole)
            announce(self.search, said or self.hint.text() or _NOTHING)

    def _run(self) -> None:
        if (entry := self.chosen) and entry.enabled:
            self.accept()
            QTimer.singleShot(0, self._window, lambda: entry.run())  # once this dialog is gone
