"""Paints one cell of a grid of spectrograms: picture, caption, and buttons for yes and no."""

from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui.theme import colours, icon, tint
from tagstudio.ui.widgets.grid_model import GridItem, GridModel
from tagstudio.ui.widgets.table import Index

_MARGIN_PX, _BAR_PX, _BUTTON_PX = 3, 18, 20
_ICONS = {PRESENT: "check-bold", ABSENT: "close-thick"}
_PLATE = QColor(0, 0, 0, 150)


def picture_area(cell: QRect) -> QRect:
    return cell.adjusted(_MARGIN_PX, _MARGIN_PX, -_MARGIN_PX, -_BAR_PX)


def button_areas(cell: QRect) -> dict[int, QRect]:
    """The button for each verdict, in the picture's top right corner."""
    area, size = picture_area(cell), QSize(_BUTTON_PX, _BUTTON_PX)
    return {
        verdict: QRect(area.topRight(), size).translated(1 - place * (_BUTTON_PX + 1), 1)
        for place, verdict in ((2, PRESENT), (1, ABSENT))
    }


class GridDelegate(QStyledItemDelegate):
    def __init__(self, view: QListView, model: GridModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        item, cell, now = self._model.items[index.row()], option.rect, colours()
        area, chosen = picture_area(cell), bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if chosen:
            painter.fillRect(cell, QColor(now.accent))
        self._paint_picture(painter, area, item)
        shades = {PRESENT: now.good, ABSENT: now.bad, UNKNOWN: now.quiet}
        if item.verdict is not None:
            if item.verdict == ABSENT:
                painter.fillRect(area, tint(now.base, 0.45))
            painter.setPen(QPen(QColor(shades[item.verdict]), 3, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(area.adjusted(1, 1, -2, -2))
        for verdict, button in button_areas(cell).items():
            given = item.verdict == verdict
            painter.fillRect(button, QColor(shades[verdict]) if given else _PLATE)
            mark = icon(_ICONS[verdict], now.base if given else "#d8dce0")
            mark.paint(painter, button.adjusted(2, 2, -2, -2))
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        metrics, centred = painter.fontMetrics(), Qt.AlignmentFlag.AlignCenter
        if badge := "?" if item.verdict == UNKNOWN else item.badge:
            plate = QRect(area.left() + 1, area.top() + 1, metrics.horizontalAdvance(badge) + 8, 16)
            painter.fillRect(plate, _PLATE)
            painter.setPen(QColor("#a9b1ba" if item.faint else "white"))
            painter.drawText(plate, centred, badge)
        if item.note:
            note = metrics.elidedText(item.note, Qt.TextElideMode.ElideMiddle, area.width() - 8)
            plate = QRect(area.left(), area.bottom() - 13, metrics.horizontalAdvance(note) + 8, 14)
            painter.fillRect(plate, _PLATE)
            painter.setPen(QColor("white"))
            painter.drawText(plate, centred, note)
        painter.setPen(QColor(now.on_accent if chosen else now.quiet if item.faint else now.text))
        bar = QRect(area.left(), area.bottom() + 1, area.width(), _BAR_PX - 1)
        text = metrics.elidedText(item.caption, Qt.TextElideMode.ElideMiddle, bar.width())
        painter.drawText(bar, centred, text)
        painter.restore()

    def _paint_picture(self, painter: QPainter, area: QRect, item: GridItem) -> None:
        picture = self._model.picture(item)
        if picture is None or picture.image.isNull():
            painter.fillRect(area, QColor(colours().line))
            painter.setPen(QColor(colours().text))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignCenter, "Cannot be read" if picture else ""
            )
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, picture.image)
        box, width, height = picture.box, area.width() - 1, area.height() - 1
        corner = area.left() + box.x() * width, area.top() + box.y() * height
        painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
        painter.drawRect(QRectF(*corner, box.width() * width, box.height() * height))
