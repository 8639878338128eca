"""Let panes fit a small window, so that none of them ever makes it grow."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QFrame,
    QPushButton,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import column


def least_size(widget: QWidget) -> QSize:
    """What the pages on show need. Qt's own figure is that of the largest page, shown or not."""
    if isinstance(widget, QSplitter):
        parts = [least_size(part) for n in range(widget.count()) if (part := widget.widget(n))]
        return QSize(max(part.width() for part in parts), widget.minimumSizeHint().height())
    if isinstance(widget, QStackedWidget | QTabWidget) and (page := widget.currentWidget()):
        bar = widget.tabBar() if isinstance(widget, QTabWidget) else None
        bar_px = bar.sizeHint().height() if bar and not bar.isHidden() else 0
        return least_size(page) + QSize(0, bar_px)
    return widget.minimumSizeHint().expandedTo(widget.minimumSize())


def narrow(button: QPushButton) -> QPushButton:
    """Lets a button shrink to its text where room is short. Qt keeps each 80 pixels wide."""
    arrow_px = 2 * GAP if button.menu() else 0
    button.setMinimumWidth(button.fontMetrics().horizontalAdvance(button.text()) + 14 + arrow_px)
    return button


def snug(button: QPushButton) -> QPushButton:
    """Keeps a button as narrow as its text, beside a label that takes whatever room is left."""
    narrow(button).setMaximumWidth(button.minimumWidth() + GAP)
    return button


class Overflow(QScrollArea):
    """Gives its content all of its room, and scrolls only if that is less than it needs."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(holder := _Holder(content))
        for pages in (content, *content.findChildren(QStackedWidget)):
            if isinstance(pages, QStackedWidget):
                pages.currentChanged.connect(holder.updateGeometry)


class _Holder(QWidget):
    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.setLayout(column(content))

    def minimumSizeHint(self) -> QSize:
        return least_size(self._content)

    def heightForWidth(self, _width: int) -> int:
        """Wrapped text would otherwise make the area scroll to every widget's preferred height."""
        return self.minimumSizeHint().height()
