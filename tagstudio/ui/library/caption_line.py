"""The lines in the library's table at which the matches of a search end, and the tagged rows."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.table import LEFT, Index


class CaptionLine(QStyledItemDelegate):
    """Makes a row taller, and heads it with a caption."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        self.row: int | None = None
        self.caption = ""

    def show_before(self, row: int | None, caption: str = "") -> None:
        table, usual = self._table, self._table.verticalHeader().defaultSectionSize()
        if self.row is not None:
            table.setItemDelegateForRow(self.row, None)  # type: ignore[arg-type]
            table.setRowHeight(self.row, usual)
        self.row, self.caption = row, caption
        if row is not None:
            table.setItemDelegateForRow(row, self)
            table.setRowHeight(row, 2 * usual)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        height = self._table.verticalHeader().defaultSectionSize()
        below, cell = QStyleOptionViewItem(option), option.rect
        below.rect = cell.adjusted(0, height, 0, 0)
        super().paint(painter, below, index)
        band = QRect(cell.topLeft(), QSize(cell.width(), height))
        painter.save()
        painter.setClipRect(band)
        painter.fillRect(band, option.palette.window())
        painter.fillRect(band.x(), band.y(), band.width(), 2, tint(colours().accent, 1))
        painter.setPen(option.palette.windowText().color())
        across = QRect(GAP // 2, band.y() + 1, self._table.viewport().width(), height)
        painter.drawText(across, LEFT, self.caption)
        painter.restore()
