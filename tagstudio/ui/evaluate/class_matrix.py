"""The confusion matrix: whole, or as many of the most confused labels as can be read."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontInfo, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QTableView,
)

from tagstudio.evaluation.confusions import ANY, Confusions
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.table import LEFT, RIGHT, ROOT, Index, KeyTable, Role
from tagstudio.ui.wording import count, tooltip

_CELL_PX = (8, 64)
_LONGEST_NAME_PX = 130
_TITLE_PX = 20
_CENTRE = Qt.AlignmentFlag.AlignCenter
MARKED = QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus
_MARGINS = {Qt.Orientation.Horizontal: "all missed", Qt.Orientation.Vertical: "false alarms"}


def paint_count(painter: QPainter, area: QRect, number: int, share: float, right: bool) -> None:
    """A cell in the colour of right or wrong, as deep as its share of the true class."""
    now = colours()
    depth = 0.12 + 0.88 * share**0.7 if number else 0
    painter.fillRect(area, tint(now.line, 0.22))
    if number:
        painter.fillRect(area, tint(now.accent if right else "#d9480f", depth))
    roomy = area.height() > 24  # in a large matrix, zeros would hide the counts that matter
    if (number or roomy) and painter.fontMetrics().horizontalAdvance(
        str(number)
    ) <= area.width() + 1:
        painter.setPen(tint(now.on_accent if depth > 0.6 else now.text, 1))
        painter.drawText(area, _CENTRE | Qt.TextFlag.TextDontClip, str(number))


class _Counts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.confusions: Confusions | None = None
        self.shown: list[int] = []
        """The label of each row, and of each column"""

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    columnCount = rowCount

    def cell(self, index: Index) -> tuple[int, int]:
        return self.shown[index.row()], self.shown[index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Role.DisplayRole or not (self.confusions and 0 <= section < len(self.shown)):
            return None
        label = self.shown[section]
        return _MARGINS[orientation] if label == ANY else self.confusions.evaluation.labels[label]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        wanted = role in (Role.ToolTipRole, Role.AccessibleTextRole)
        if not (wanted and self.confusions) or (cell := self.cell(index)) == (ANY, ANY):
            return None
        number = count(int(self.confusions.counts[cell]), "recording")
        text = f"{self.confusions.title(*cell)}: {number}"
        return tooltip(text) if role == Role.ToolTipRole else text


class ClassMatrix(KeyTable):
    cell_chosen = Signal(str, list)
    """What a cell holds in words, and its rows of the evaluation."""

    def __init__(self, *, abridged: bool = False) -> None:
        super().__init__("Confusion matrix")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.counts, self._abridged, self._legible = _Counts(), abridged, False
        self._above = _Names(Qt.Orientation.Horizontal, self)
        self._beside = _Names(Qt.Orientation.Vertical, self)
        self.setHorizontalHeader(self._above)
        self.setVerticalHeader(self._beside)
        self.setModel(self.counts)
        self.setItemDelegate(_Cell(self))
        self.setCornerButtonEnabled(False)
        corner = self.findChild(QAbstractButton)
        assert corner
        corner.setMaximumSize(0, 0)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        for signal in (self.clicked, self.activated):
            signal.connect(self._choose)
        offer_picture(self, "Confusion")

    def show_confusions(self, confusions: Confusions) -> None:
        self.counts.confusions = confusions
        self._show([])
        self._fit()

    def keep_legible(self, legible: bool) -> None:
        """Scroll, rather than shrink the print."""
        self._legible = legible
        self._fit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:  # `resizeEvent` is only that of the cells' area
            self._fit()
        return super().event(event)

    def _show(self, labels: list[int]) -> None:
        if labels != self.counts.shown:
            self.counts.beginResetModel()
            self.counts.shown = labels
            self.counts.endResetModel()

    def _choose(self, index: Index) -> None:
        if (confusions := self.counts.confusions) and (cell := self.counts.cell(index)) != (
            ANY,
            ANY,
        ):
            self.cell_chosen.emit(confusions.title(*cell), confusions.rows(*cell).tolist())

    def _fit(self) -> None:
        """Cells shrink, and their print with them, so that the whole matrix shows if it can."""
        if (confusions := self.counts.confusions) is None:
            return
        labels, metrics = confusions.evaluation.labels, self.window().fontMetrics()
        longest = max(map(metrics.horizontalAdvance, (*labels, *_MARGINS.values()))) + 12
        few = self._abridged or self._legible or len(labels) < 25
        least_px = max(map(metrics.horizontalAdvance, _MARGINS.values())) + 6
        rooms, sides = [], (self.width(), self.height())
        for header, side in zip((self._beside, self._above), sides, strict=True):
            most_px = max(side * 3 // 10 if few else side // 8, least_px)
            header.depth_px = min(longest, _LONGEST_NAME_PX, most_px) + _TITLE_PX
            rooms.append(side - header.depth_px - 4)
        shown = list(range(len(labels))) + [ANY] * (not confusions.evaluation.single_label)
        self._above.title, self._beside.title = "Predicted", "True"
        number_px = metrics.horizontalAdvance(str(confusions.counts.max()))
        if self._abridged:
            most = max(
                min(rooms[0] // max(number_px + 2, 18), rooms[1] // (metrics.height() + 2)), 3
            )
            if len(shown) > most:
                shown = [*confusions.most_confused(most - 1), ANY]
                title = f"Predicted ({most - 1} most confused of {len(labels)})"
                fits = metrics.horizontalAdvance(title) <= rooms[0]
                self._above.title = title if fits else title.replace(" most confused", "")
        self._show(shown)
        width, height = (int(np.clip(room // len(shown), *_CELL_PX)) for room in rooms)
        if self._legible:
            width, height = (
                max(width, number_px + 2, metrics.height() + 4),
                max(height, metrics.height() + 4),
            )
        font = self.window().font()
        own_px = QFontInfo(font).pixelSize()
        font.setPixelSize(max(min(own_px, height - 1, width + 1, own_px * width // number_px), 8))
        if font != self.font():
            self.setFont(font)
        self._above.setDefaultSectionSize(width)
        self._beside.setDefaultSectionSize(height)
        self.updateGeometries()


class _Names(QHeaderView):
    """Label names under the axis's title, standing upright above the columns."""

    def __init__(self, orientation: Qt.Orientation, table: QTableView) -> None:
        super().__init__(orientation, table)
        self._table = table
        self.title, self.depth_px = "", _LONGEST_NAME_PX
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.depth_px, self.depth_px)

    def paintEvent(self, event: QPaintEvent) -> None:
        across = self.orientation() == Qt.Orientation.Horizontal
        for paint in (self._paint_title, self._paint_names):
            with QPainter(self.viewport()) as painter:
                paint(painter, across)

    def _paint_title(self, painter: QPainter, across: bool) -> None:
        painter.fillRect(self.rect(), tint(colours().base, 1))
        font = self.window().font()
        font.setPointSizeF(font.pointSizeF())  # or it would take the size of the cells' print
        painter.setFont(font)
        painter.setPen(tint(colours().quiet, 1))
        length = self.width() if across else self.height()
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, length)
        used = min(max(self.length(), painter.fontMetrics().horizontalAdvance(title)), length)
        if not across:
            painter.translate(0, used)
            painter.rotate(-90)
        painter.drawText(QRect(0, 0, used, _TITLE_PX), _CENTRE, title)

    def _paint_names(self, painter: QPainter, across: bool) -> None:
        painter.setFont(self._table.font())
        room, size = self.depth_px - _TITLE_PX - 4, self.defaultSectionSize()
        if across:
            painter.translate(0, self.depth_px - 3)
            painter.rotate(-90)
        for section in range(self.count()):
            name, now = self.model().headerData(section, self.orientation()), colours()
            painter.setPen(tint(now.quiet if name in _MARGINS.values() else now.text, 1))
            name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
            at = self.sectionViewportPosition(section) - 4
            area = QRect(0 if across else _TITLE_PX, at, room, size + 8)
            painter.drawText(area, LEFT if across else RIGHT, name)


class _Cell(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model = index.model()
        assert isinstance(model, _Counts)
        (true, said), area = model.cell(index), option.rect.adjusted(0, 0, -1, -1)
        if model.confusions is None or true == said == ANY:
            return
        number = int(model.confusions.counts[true, said])
        # A margin is shaded by its share of what was labelled, or of what was given.
        whole = model.confusions.counts[said, said] + number
        whole = whole if true == ANY else model.confusions.examples(true)
        area.adjust(2 * (said == ANY), 2 * (true == ANY), 2 * (said == ANY), 0)
        paint_count(painter, area, number, number / max(whole, 1), true == said)
        if option.state & MARKED:
            painter.setPen(tint(colours().text, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area.adjusted(0, 0, -1, -1))
