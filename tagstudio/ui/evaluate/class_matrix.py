"""The confusion matrix of a single-label evaluation."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QTableView,
)

from tagstudio.parts import Array
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.table import LEFT, RIGHT, ROOT, Index, Role
from tagstudio.ui.wording import count, tooltip

_CELL_PX = (8, 64)
_LONGEST_NAME_PX = 130


def paint_count(painter: QPainter, area: QRect, number: int, share: float, right: bool) -> None:
    """A cell in the colour of right or wrong, as deep as its share of the true class."""
    now = colours()
    depth = 0.12 + 0.88 * share**0.7 if number else 0
    painter.fillRect(area, tint(now.line, 0.22))
    painter.fillRect(area, tint(now.accent if right else "#d9480f", depth))
    roomy = area.height() > 24  # in a large matrix, zeros would hide the counts that matter
    if (number or roomy) and painter.fontMetrics().horizontalAdvance(
        str(number)
    ) <= area.width() + 1:
        painter.setPen(tint(now.on_accent if depth > 0.6 else now.text, 1))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, str(number))


class _Counts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.labels: tuple[str, ...] = ()
        self.counts: Array = np.zeros((0, 0), int)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.labels)

    columnCount = rowCount

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return self.labels[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        true, said = index.row(), index.column()
        number = count(int(self.counts[true, said]), "recording")
        text = f"{number} of {self.labels[true]} predicted as {self.labels[said]}"
        return tooltip(text) if role == Role.ToolTipRole else text


class ClassMatrix(QTableView):
    cell_chosen = Signal(int, int)
    """True class, predicted class."""

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Confusion matrix")
        self.counts = _Counts()
        self.setHorizontalHeader(_Names(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_Names(Qt.Orientation.Vertical, self))
        self.setModel(self.counts)
        self.setItemDelegate(_Cell(self))
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.cell_chosen.emit(index.row(), index.column()))

    def show_counts(self, labels: tuple[str, ...], counts: Array) -> None:
        self.counts.beginResetModel()
        self.counts.labels, self.counts.counts = labels, counts
        self.counts.endResetModel()
        self._fit()

    def whole(self) -> "ClassMatrix":
        """A copy that is large enough to show every count."""
        copy = ClassMatrix()
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        side = max(len(self.counts.labels) * 24, 320) + _LONGEST_NAME_PX
        copy.resize(side, side)
        copy.show_counts(self.counts.labels, self.counts.counts)
        copy.show()
        return copy

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        """Cells shrink, and their print with them, so that the whole matrix shows if it can."""
        classes = max(len(self.counts.labels), 1)
        names_px = _LONGEST_NAME_PX if classes < 25 else 84
        width, height = (
            int(np.clip((side - names_px - 4) // classes, *_CELL_PX))
            for side in (self.width(), self.height())
        )
        font = self.font()
        font.setPixelSize(min(max(height - 1, 8), 13))
        if font != self.font():
            self.setFont(font)
        longest = max(map(self.fontMetrics().horizontalAdvance, self.counts.labels), default=0)
        for header, size in ((self.horizontalHeader(), width), (self.verticalHeader(), height)):
            assert isinstance(header, _Names)
            header.depth_px = min(longest + 12, names_px)
            header.setDefaultSectionSize(size)
        self.updateGeometries()


class _Names(QHeaderView):
    """Class names, standing upright above the columns."""

    def __init__(self, orientation: Qt.Orientation, table: QTableView) -> None:
        super().__init__(orientation, table)
        self._table = table
        self.depth_px = _LONGEST_NAME_PX
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.depth_px, self.depth_px)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        painter.fillRect(area, self.palette().base())
        painter.setFont(self._table.font())
        painter.setPen(tint(colours().text, 1))
        name = self.model().headerData(section, self.orientation())
        name = painter.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideRight, self.depth_px - 6
        )
        if self.orientation() == Qt.Orientation.Vertical:
            painter.drawText(area.adjusted(0, -4, -4, 4), RIGHT, name)
        else:
            painter.translate(area.bottomLeft())
            painter.rotate(-90)
            painter.drawText(QRect(3, -4, area.height(), area.width() + 8), LEFT, name)


class _Cell(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model = index.model()
        assert isinstance(model, _Counts)
        row, area = model.counts[index.row()], option.rect.adjusted(0, 0, -1, -1)
        number = int(row[index.column()])
        share = number / row.sum() if number else 0
        paint_count(painter, area, number, share, index.row() == index.column())
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(tint(colours().text, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area.adjusted(0, 0, -1, -1))
