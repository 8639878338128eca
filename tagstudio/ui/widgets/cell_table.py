"""A table of coloured cells, as in a heat map or a calendar, that the keyboard can read."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from tagstudio.ui.theme import colours
from tagstudio.ui.widgets.table import KeyTable, Role


class CellTable(KeyTable):
    """The current cell is outlined, as a fill would pass for a value. Arrows show its tooltip."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if (index := self.currentIndex()) != before:
            corner = self.viewport().mapToGlobal(self.visualRect(index).bottomRight())
            QToolTip.showText(corner, index.data(Role.ToolTipRole), self)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and self.currentIndex().isValid():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(QColor(colours().text), 2, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(
                    QRectF(self.visualRect(self.currentIndex())).adjusted(1, 1, -1, -1)
                )
