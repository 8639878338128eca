"""Labels as probability bars, with the person's own verdicts marked."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui.theme import colours, icon, tint
from tagstudio.ui.widgets.table import LEFT, RIGHT, ROOT, Index, Role
from tagstudio.ui.wording import tooltip

MIXED, PARTLY_REJECTED = 2, 3
"""The verdicts of a label that only some of the selected recordings have, or have rejected."""

_VERDICTS = {
    PRESENT: ("check-circle", "labelled"),
    ABSENT: ("close-circle", "rejected"),
    MIXED: ("circle-half-full", "on some of these recordings"),
    PARTLY_REJECTED: ("circle-half-full", "rejected on some of these recordings"),
}


@dataclass(frozen=True)
class Bar:
    label: str
    probability: float | None
    threshold: float | None = None
    verdict: int = UNKNOWN
    predicted: bool = False
    shown_as: str = ""
    heading: bool = False
    """It names the category of the bars below it."""
    votes: float | None = None
    """The share of listeners that the verdict comes from"""

    def __str__(self) -> str:
        parts = [self.label]
        if self.probability is not None:
            parts.append(f"probability {self.probability:.2f}")
        if self.threshold is not None:
            parts.append(f"threshold {self.threshold:.2f}")
        if self.votes is not None:
            parts.append(f"{self.votes:.0%} of the votes")
        elif self.verdict in _VERDICTS:
            parts.append(_VERDICTS[self.verdict][1])
        return ", ".join(parts)


class BarModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []

    def show_bars(self, bars: list[Bar]) -> None:
        if bars and [bar.label for bar in bars] == [bar.label for bar in self.bars]:
            self.bars = bars  # the selection and the scroll position stay
            self.dataChanged.emit(self.index(0), self.index(len(bars) - 1))
        else:
            self.beginResetModel()
            self.bars = bars
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.bars)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_heading = index.isValid() and self.bars[index.row()].heading
        return Qt.ItemFlag.NoItemFlags if is_heading else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        bar = self.bars[index.row()]
        if role in (Role.DisplayRole, Role.AccessibleTextRole):
            return str(bar)
        return tooltip(str(bar)) if role == Role.ToolTipRole else None


class BarList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setAccessibleName(name)
        self.bar_model = BarModel()
        self.setModel(self.bar_model)
        self.setItemDelegate(_BarDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def selected_labels(self) -> list[str]:
        return [self.bar_model.bars[index.row()].label for index in self.selectedIndexes()]


def _bar_at(index: Index) -> Bar:
    model = index.model()
    assert isinstance(model, BarModel)
    return model.bars[index.row()]


class _BarDelegate(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(80, option.fontMetrics.height() + (7 if _bar_at(index).heading else 15))

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        bar, now = _bar_at(index), colours()
        painter.save()
        if bar.heading:
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(tint(now.quiet, 1))
            painter.drawText(option.rect.adjusted(6, 3, 0, 0), LEFT, bar.label)
            painter.restore()
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, tint(now.accent, 0.18))
        area = option.rect.adjusted(26, 2, -8, -4)
        if bar.verdict in _VERDICTS:
            colour = now.bad if bar.verdict in (ABSENT, PARTLY_REJECTED) else now.good
            mark = icon(_VERDICTS[bar.verdict][0], colour)
            mark.paint(painter, QRect(option.rect.left() + 4, area.center().y() - 8, 18, 18))
        text = area if bar.probability is None else area.adjusted(0, 0, 0, -7)
        metrics = option.fontMetrics
        room = text.width() - metrics.horizontalAdvance(" 0.000") * (bar.probability is not None)
        painter.setPen(tint(now.text, 1))
        name = (bar.shown_as or bar.label) + (f" ({bar.votes:.0%} of votes)" if bar.votes else "")
        cut = Qt.TextElideMode.ElideRight if bar.votes else Qt.TextElideMode.ElideMiddle
        painter.drawText(text, LEFT, metrics.elidedText(name, cut, room))
        if bar.probability is not None:
            painter.drawText(text, RIGHT, f"{bar.probability:.2f}")
            track = QRectF(area.left(), area.bottom() - 5, area.width(), 6)
            filled = QRectF(track.left(), track.top(), track.width() * bar.probability, 6)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(now.line, 0.6))
            painter.drawRoundedRect(track, 3, 3)
            painter.setBrush(tint(now.accent, 1 if bar.predicted else 0.5))
            painter.drawRoundedRect(filled, 3, 3)
            if bar.threshold is not None:
                x = track.left() + track.width() * bar.threshold
                painter.fillRect(QRectF(x - 0.75, track.top() - 1, 1.5, 8), tint(now.text, 1))
        painter.restore()
