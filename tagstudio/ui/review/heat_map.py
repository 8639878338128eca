"""A grid of counts as a table whose cells are coloured by their rate."""

from datetime import date
from functools import lru_cache
from heapq import nlargest
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from tagstudio.species import common_name
from tagstudio.survey.count_grid import NO_TIME, CountGrid
from tagstudio.survey.occupancy import DetectionHistory
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.cell_table import CellTable
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.table import ROOT, Index, Role
from tagstudio.ui.wording import tooltip

_WIDEST_NAME_PX, _MOST_NAME_SHARE, _WIDEST_COLUMN_PX = 280, 0.4, 110
_LIGHT_TEXT_FROM = 0.85
_short = lru_cache(1024)(common_name)


class HeatModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.grid: CountGrid | None = None
        self.history: DetectionHistory | None = None

    def show_grid(self, grid: CountGrid, history: DetectionHistory | None) -> None:
        self.beginResetModel()
        self.grid, self.history = grid, history
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.rows) if self.grid and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        if self.history:
            return self.history.occasions
        return len(self.grid.columns) if self.grid else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not self.grid or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Vertical:
            names = self.grid.row_names(section) if section < self.rowCount() else ("",)
            text = _row_title(names) if role == Role.DisplayRole else " · ".join(names)
        else:
            text = self.grid.columns[section] if section < self.columnCount() else ""
            if text and role == Role.DisplayRole and self.grid.across == "Date":
                return "Time\nunknown" if text == NO_TIME else f"{date.fromisoformat(text):%b\n%d}"
        return text if role == Role.DisplayRole else tooltip(text)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if (grid := self.grid) is None:
            return None
        cell = index.row(), index.column()
        if role == Role.DisplayRole:
            if self.history:
                return self.history.text(*cell)
            mark = "✓" * bool(grid.counts[cell][0])
            return f"{mark}{grid.totals[cell]}" if grid.searched[cell] else ""
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            text = grid.describe(*cell)
            return tooltip(text) if role == Role.ToolTipRole else text
        if role not in (Role.BackgroundRole, Role.ForegroundRole):
            return None
        now, shade = (
            colours(),
            float((self.history.detected if self.history else grid.shades)[cell]),
        )
        if role == Role.ForegroundRole:
            light = shade >= _LIGHT_TEXT_FROM
            return QColor(now.on_accent if light else now.text if shade else now.quiet)
        if grid.searched[cell]:
            return tint(now.accent, shade)
        return QBrush(tint(now.quiet, 0.45), Qt.BrushStyle.BDiagPattern)


class HeatMap(CellTable):
    cell_chosen = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("Heat map")
        self.cells = HeatModel()
        self.setModel(self.cells)
        self.setShowGrid(True)
        self._name_px = 0
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setMinimumSectionSize(12)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.cell_chosen.emit(index.row(), index.column()))
        offer_picture(self, "Heat Map")

    def show_grid(self, grid: CountGrid, history: DetectionHistory | None = None) -> None:
        """The same rows and columns keep their place, as when a verdict has changed a count."""
        before = self.cells.grid
        same = before and (before.rows, before.columns) == (grid.rows, grid.columns)
        if same and bool(history) == bool(self.cells.history):
            self.cells.grid, self.cells.history = grid, history
            self.viewport().update()
        else:
            self.cells.show_grid(grid, history)
        width = self.fontMetrics().horizontalAdvance
        names = (_row_title(grid.row_names(row)) for row in range(len(grid.rows)))
        self._name_px = max(map(width, nlargest(20, names, len)), default=0) + 16
        self._fit_names()
        largest = "NA" if history else "✓" * bool(grid.counts[..., 0].any())
        largest += "" if history else str(np.max(grid.totals, initial=0))
        titles = ["May", *["unknown"] * (NO_TIME in grid.columns and not history)]
        elide = (
            Qt.TextElideMode.ElideNone if grid.across == "Date" else Qt.TextElideMode.ElideMiddle
        )
        self.horizontalHeader().setTextElideMode(elide)
        column_px = max(map(width, [largest, *titles])) + 12
        for number, title in enumerate(grid.columns):
            title_px = 0 if grid.across == "Date" else min(width(title) + 16, _WIDEST_COLUMN_PX)
            self.setColumnWidth(number, max(title_px, column_px))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def _fit_names(self) -> None:
        most_px = round(_MOST_NAME_SHARE * self.width())
        if (
            name_px := min(self._name_px, most_px, _WIDEST_NAME_PX)
        ) != self.verticalHeader().maximumWidth():
            self.verticalHeader().setFixedWidth(name_px)
            self.updateGeometries()


def _row_title(names: tuple[str, ...]) -> str:
    return " · ".join((_short(names[0]), *names[1:]))
