"""A pane's content or, while there is none, what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, label, row, shrinkable


class Placeholder(QStackedWidget):
    def __init__(self, content: QWidget, *buttons: QPushButton) -> None:
        super().__init__()
        self.message = shrinkable(label(quiet=True, wrap=True))
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = boxed(row(STRETCH, column(*buttons), STRETCH))
        self.addWidget(boxed(column(STRETCH, self.message, self._buttons, STRETCH, margin=2 * GAP)))
        self.addWidget(content)

    def say(self, text: str, *, buttons: bool = True) -> None:
        """Show the text in place of the content. With no text, the content returns."""
        self.message.setText(text)
        self._buttons.setVisible(buttons)
        self.setCurrentIndex(0 if text else 1)
