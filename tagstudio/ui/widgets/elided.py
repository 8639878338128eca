"""A line of text that ends in an ellipsis where it does not fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from tagstudio.ui.widgets.basics import label, shrinkable
from tagstudio.ui.wording import tooltip


class ElidedLabel(QLabel):
    """Its tooltip has the whole text."""

    def __init__(self, text: str = "", *, quiet: bool = False, scale: float = 0) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        look = label(quiet=quiet, scale=scale)
        self.setFont(look.font())
        self.setForegroundRole(look.foregroundRole())
        self.setText(text)
        shrinkable(self)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)
