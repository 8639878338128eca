"""The look of every table, and a sortable view of any `Sheet`."""

import textwrap
from collections.abc import Sequence, Sized
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from tagstudio.evaluation.measures import TOO_FEW
from tagstudio.evaluation.tables import Cell, Estimate, Sheet, cell_text
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.basics import popup_menu, show_context_menu
from tagstudio.ui.widgets.export import offer_table
from tagstudio.ui.wording import menu_text, tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TITLE_LETTERS = 13
_ARROW_PX = 20
_LEAST_TEXT_PX = 150
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class KeyTable(QTableView):
    """Tab leaves it, Enter activates a cell, and Shift+F10 opens its menu, on every system."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if QKeySequence(event.keyCombination()) == QKeySequence("Shift+F10"):
            show_context_menu(self)
        elif entered and self.hasFocus() and self.currentIndex().isValid():
            self.activated.emit(self.currentIndex())
            event.ignore()  # a dialog's default button answers it too
        else:
            super().keyPressEvent(event)


class RowTable(KeyTable):
    """Whole rows are selected, and start in the model's own order.

    Alt+Down offers what the mouse does in the header.
    """

    def __init__(self, name: str, model: QAbstractTableModel, *, sortable: bool = True) -> None:
        super().__init__(name)
        self.setModel(model)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(LEFT)
        header.setResizeContentsPrecision(60)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)

    def shown_columns(self) -> dict[int, str]:
        """Their numbers and titles, from left to right."""
        header = self.horizontalHeader()
        numbers = map(header.logicalIndex, range(header.count()))
        titles = {
            n: self.model().headerData(n, header.orientation(), Role.DisplayRole) for n in numbers
        }
        return {
            n: " ".join(t.split()) for n, t in titles.items() if t and not self.isColumnHidden(n)
        }

    def sort_or_reverse(self, column: int) -> None:
        header, order = self.horizontalHeader(), Qt.SortOrder
        now = header.sortIndicatorSection(), header.sortIndicatorOrder()
        again = now == (column, order.AscendingOrder)
        self.sortByColumn(column, order.DescendingOrder if again else order.AscendingOrder)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._show_header_menu()
        else:
            super().keyPressEvent(event)

    def _show_header_menu(self) -> None:
        header, menu = self.horizontalHeader(), popup_menu(self)
        if self.isSortingEnabled():
            for number, title in self.shown_columns().items():
                sort = partial(self.sort_or_reverse, number)
                action = menu.addAction(f"Sort by {menu_text(title)}", sort)
                action.setCheckable(True)
                action.setChecked(number == header.sortIndicatorSection())
            unsort = partial(self.sortByColumn, -1, Qt.SortOrder.AscendingOrder)
            menu.addAction("Do Not Sort", unsort)
            menu.addSeparator()
        menu.addAction("Fit Columns to Their Text", self.resizeColumnsToContents)
        menu.addActions(header.actions())
        if header.contextMenuPolicy() == Qt.ContextMenuPolicy.CustomContextMenu:
            menu.addAction("Columns…", partial(show_context_menu, header))
        menu.popup(self.viewport().mapToGlobal(self.viewport().rect().topLeft()))


class RowModel(QAbstractTableModel):
    """A flat table. A subclass has `titles`, `rows` and `data`."""

    def titles(self) -> Sequence[str]:
        raise NotImplementedError

    def rows(self) -> Sized:
        raise NotImplementedError

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows())

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.titles()[section] if wanted and section < self.columnCount() else None

    def repaint_all(self) -> None:
        if self.rowCount():
            last = self.index(self.rowCount() - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)


class SheetModel(RowModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet((), [])
        self.order: list[int] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def show_sheet(self, sheet: Sheet) -> None:
        self.beginResetModel()
        self.sheet, self.order = sheet, list(range(len(sheet.rows)))
        column, direction = self._sorting
        if 0 <= column < len(sheet.header):
            descending = direction == Qt.SortOrder.DescendingOrder
            self.order.sort(key=lambda row: _key(sheet.rows[row][column]), reverse=descending)
            # "Too few examples" is neither best nor worst, and stays below the numbers.
            self.order.sort(key=lambda row: isinstance(sheet.rows[row][column], str))
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self.show_sheet(self.sheet)

    def titles(self) -> Sequence[str]:
        return self.sheet.header

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        """A long title takes up to three lines, and is whole in its tooltip."""
        title = super().headerData(section, orientation, Role.DisplayRole)
        if title and role == Role.DisplayRole:
            lines = textwrap.wrap(title, _TITLE_LETTERS, break_on_hyphens=False)
            return "\n".join([*lines[:2], f"…{lines[-1]}"] if len(lines) > 3 else lines)
        return tooltip(title) if title and role == Role.ToolTipRole else None

    def rows(self) -> Sized:
        return self.order

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.sheet.rows[self.order[index.row()]][index.column()]
        if role == Role.DisplayRole:
            return cell_text(cell)
        if role == Role.ToolTipRole and isinstance(cell, str):
            return tooltip(cell)
        if role == Role.ForegroundRole and cell == TOO_FEW:
            return tint(colours().quiet, 1)
        return None


class SheetView(RowTable):
    row_chosen = Signal(int)
    """A row, counted in the sheet's own order, was clicked or entered."""

    def __init__(self, name: str) -> None:
        self.sheet_model = SheetModel()
        self._wanted_px: list[int] = []
        self._given_px: list[int] = []
        self._texts: list[int] = []
        super().__init__(name, self.sheet_model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setStretchLastSection(True)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.row_chosen.emit(self.sheet_model.order[index.row()]))
        offer_table(self, name, self._as_sorted)

    def show_sheet(self, sheet: Sheet) -> None:
        self.sheet_model.show_sheet(sheet)
        # Qt's own fit leaves as much room for the sort arrow as the header is tall.
        wanted = []
        for column in range(len(sheet.header)):
            title = self.sheet_model.headerData(column, Qt.Orientation.Horizontal) or ""
            title_px = self.fontMetrics().size(0, title).width() + _ARROW_PX
            wanted.append(max(self.sizeHintForColumn(column) + 4, title_px))
        texts = [n for row in sheet.rows[:1] for n, cell in enumerate(row) if isinstance(cell, str)]
        self._wanted_px, self._texts = wanted, texts
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if all(self.columnWidth(n) == px for n, px in enumerate(self._given_px[:-1])):
            self._share_width()  # as nobody has dragged them

    def fit_rows(self) -> None:
        """Be as tall as the rows, of which there are few."""
        rows_px = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(rows_px + 2 * self.frameWidth())
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _share_width(self) -> None:
        """Long texts give way, the longest first, so that the numbers stay in view."""
        wanted, texts = self._wanted_px, self._texts
        room_px = self.viewport().width() - sum(wanted) + sum(wanted[n] for n in texts)
        self._given_px = list(wanted)
        for place, n in enumerate(sorted(texts, key=wanted.__getitem__)):
            share_px = max(room_px // (len(texts) - place), _LEAST_TEXT_PX)
            self._given_px[n] = min(wanted[n], share_px)
            room_px -= self._given_px[n]
        for column, width_px in enumerate(self._given_px):
            self.setColumnWidth(column, width_px)

    def _as_sorted(self) -> Sheet:
        sheet = self.sheet_model.sheet
        return Sheet(sheet.header, [sheet.rows[row] for row in self.sheet_model.order])


def _key(cell: Cell) -> tuple[float, str]:
    if isinstance(cell, str):
        return 0.0, cell.casefold()
    return cell.value if isinstance(cell, Estimate) else cell, ""
