"""A two-by-two confusion matrix for each tag of a multi-label evaluation."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate

from tagstudio.parts import Array
from tagstudio.ui.evaluate.class_matrix import MARKED, paint_count
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.table import LEFT, ROOT, Index, Role
from tagstudio.ui.wording import tooltip

OUTCOMES = ("found", "missed", "false alarms", "rightly rejected")
_SIZE = QSize(144, 104)


def _cell(item: QRect, outcome: int) -> QRect:
    return QRect(
        item.left() + 36 + 53 * (outcome % 2), item.top() + 38 + 30 * (outcome // 2), 52, 29
    )


class _Outcomes(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.labels: tuple[str, ...] = ()
        self.counts: Array = np.zeros((0, 2, 2), int)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.labels)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        counts = zip(self.counts[index.row()].ravel(), OUTCOMES, strict=True)
        text = f"{self.labels[index.row()]}: " + ", ".join(f"{n} {name}" for n, name in counts)
        return tooltip(text) if role == Role.ToolTipRole else text


class TagMatrices(QListView):
    cell_chosen = Signal(int, int)
    """The label, and an index into `OUTCOMES`."""

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Confusion per tag")
        self.outcomes = _Outcomes()
        self.setModel(self.outcomes)
        self.setItemDelegate(_Matrix(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        offer_picture(self, "Confusion by tag")

    def show_counts(self, labels: tuple[str, ...], counts: Array) -> None:
        self.outcomes.beginResetModel()
        self.outcomes.labels, self.outcomes.counts = labels, counts
        self.outcomes.endResetModel()

    def cell_area(self, label: int, outcome: int) -> QRect:
        return _cell(self.visualRect(self.outcomes.index(label)), outcome)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (label := self.indexAt(point).row()) >= 0
        ):
            for outcome in range(len(OUTCOMES)):
                if self.cell_area(label, outcome).contains(point):
                    self.cell_chosen.emit(label, outcome)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("1", "2", "3", "4") and self.currentIndex().isValid():
            self.cell_chosen.emit(self.currentIndex().row(), int(event.text()) - 1)
        else:
            super().keyPressEvent(event)


class _Matrix(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        """The columns share the whole width, which gives long names more room."""
        view = self.parent()
        assert isinstance(view, QListView)
        room_px = (
            view.maximumViewportSize().width() - view.verticalScrollBar().sizeHint().width() - 2
        )
        return QSize(
            max(room_px // max(room_px // _SIZE.width(), 1), _SIZE.width()), _SIZE.height()
        )

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model, item = index.model(), option.rect
        assert isinstance(model, _Outcomes)
        counts = model.counts[index.row()]
        if option.state & MARKED:
            painter.fillRect(item, tint(colours().accent, 0.12))
        painter.setPen(tint(colours().text, 1))
        name = option.fontMetrics.elidedText(
            model.labels[index.row()], Qt.TextElideMode.ElideMiddle, item.width() - 12
        )
        painter.drawText(QRect(item.left() + 6, item.top() + 4, item.width() - 8, 18), LEFT, name)
        for outcome, number in enumerate(counts.ravel().tolist()):
            share = number / counts[outcome // 2].sum() if number else 0
            paint_count(painter, _cell(item, outcome), number, share, outcome in (0, 3))
        painter.save()
        small = painter.font()
        small.setPixelSize(11)
        painter.setFont(small)
        painter.setPen(tint(colours().quiet, 1))
        centre = Qt.AlignmentFlag.AlignCenter
        for side, word in enumerate(("yes", "no")):
            painter.drawText(_cell(item, side).adjusted(0, -15, 0, -30), centre, f"said {word}")
            painter.drawText(_cell(item, 2 * side).adjusted(-30, 0, -53, 0), centre, word)
        painter.restore()
