"""Labels, buttons and layouts in the window's common style."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.combo_box import ElidedComboBox
from tagstudio.ui.wording import plain_text, tooltip

W = TypeVar("W", bound=QWidget)

_PRIMARY = "#06437d"
"""Darker than the accent, since Qt lightens a button, and its white text must stay legible"""

STRETCH = None
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A layout's member. A tuple gives its share of the spare room, and `STRETCH` is a gap."""


def label(text: str = "", *, quiet: bool = False, scale: float = 0, wrap: bool = False) -> QLabel:
    """Always plain text, whatever a user has typed. A `scale` makes it a heading."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if quiet:
        result.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if scale:
        font = result.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(True)
        result.setFont(font)
    return result


def named(widget: W, name: str) -> W:
    """Give a widget its accessible name, for screen readers."""
    widget.setAccessibleName(name)
    return widget


def shrinkable(widget: W) -> W:
    """Lets a widget be cut short, rather than have its text widen the window."""
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    widget.setSizePolicy(policy)
    return widget


def at_least(widget: W, height_px: int) -> W:
    """In a `row`, it takes the spare height, and asks a scroll area for no more than this."""
    widget.setMinimumHeight(height_px)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return widget


def button(
    text: str, run: Callable[[], object], *, tip: str = "", primary: bool = False
) -> QPushButton:
    return _styled(QPushButton(text), run, tooltip(tip), primary)


def _styled(result: QPushButton, run: Callable[[], object], tip: str, primary: bool) -> QPushButton:
    result.setAutoDefault(False)
    result.setToolTip(tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves Space to the transport
    result.clicked.connect(lambda: run())
    if primary:
        palette = QPalette()
        for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
            palette.setColor(group, QPalette.ColorRole.Button, QColor(_PRIMARY))
            palette.setColor(group, QPalette.ColorRole.ButtonText, QColor("white"))
        result.setPalette(palette)
    return result


class ActionButton(QPushButton):
    """It follows one of the window's commands."""

    def __init__(self, action: QAction, text: str) -> None:
        super().__init__(text or action.text().replace("&", ""))
        self.action = action
        self.setEnabled(action.isEnabled())
        action.enabledChanged.connect(self.setEnabled)


def action_button(action: QAction, text: str = "", *, primary: bool = False) -> QPushButton:
    return _styled(ActionButton(action, text), action.trigger, action.toolTip(), primary)


def open_at(dialog: QDialog, width_px: int, height_px: int) -> None:
    """Give a dialog this size, or as much of it as the screen has room for."""
    room = dialog.screen().availableSize() - QSize(2 * GAP, 6 * GAP)  # less the title bar
    dialog.resize(QSize(width_px, height_px).boundedTo(room))


def dialog_buttons(dialog: QDialog, accepting: str) -> QDialogButtonBox:
    """Cancel, and a button with this text that accepts the dialog."""
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.button(standard.Ok).setText(accepting)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


class _CheckBox(QCheckBox):
    """Qt's own outline is darker than the window, and so is lost on a dark one."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.initStyleOption(option := QStyleOptionButton())
        box = self.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, self)
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawRect(box.adjusted(0, 0, -1, -1))


def check_box(text: str, tip: str, *, checked: bool = False) -> QCheckBox:
    result = _CheckBox(text)
    result.setToolTip(tooltip(tip))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setChecked(checked)
    return result


def scrolling(layout: QLayout, name: str = "") -> QScrollArea:
    """One that holds only text needs a `name`. Tab then stops at it, and the arrows scroll it."""
    area = named(QScrollArea(widgetResizable=True), name)
    area.setFocusPolicy(Qt.FocusPolicy.StrongFocus if name else Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(boxed(layout))
    return area


def tool_button(action: QAction) -> QToolButton:
    result = QToolButton(autoRaise=True)
    result.setIconSize(QSize(20, 20))
    result.setDefaultAction(action)
    result.setAccessibleName(action.iconText())
    return result


def menu_button(text: str, menu: QMenu) -> QPushButton:
    result = QPushButton(text, autoDefault=False)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setMenu(menu)
    return result


def popup_menu(parent: QWidget) -> QMenu:
    """A menu for one right click, which is deleted when it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def empty_menu(menu: QMenu) -> None:
    """`QMenu.clear` would also destroy actions that the menu only borrowed."""
    for action in menu.actions():
        menu.removeAction(action)
        if action.parent() is menu:
            action.deleteLater()


def menu_entries(owner: QWidget) -> Iterator[tuple[tuple[str, ...], QAction]]:
    """The actions of a menu, a menu bar or a widget, each with the titles of its submenus."""
    if isinstance(owner, QMenu):
        owner.aboutToShow.emit()  # which is when a menu of recent or saved things is filled
    for action in owner.actions():
        if submenu := QMenu.menuInAction(action):
            for path, inner in menu_entries(submenu):
                yield (plain_text(action.text()), *path), inner
        elif action.isVisible() and action.text() and not action.isSeparator():
            yield (), action


def show_context_menu(widget: QWidget) -> None:
    """As the Menu key does, which many keyboards lack."""
    at = widget.rect().center()
    if isinstance(widget, QAbstractItemView):
        cell = widget.visualRect(widget.currentIndex()) & widget.viewport().rect()
        at = widget.viewport().mapTo(widget, cell.center()) if cell.isValid() else at
    reason = QContextMenuEvent.Reason.Keyboard
    QApplication.sendEvent(widget, QContextMenuEvent(reason, at, widget.mapToGlobal(at)))


def combo(name: str, items: Iterable[tuple[str, object]] = ()) -> QComboBox:
    """`items` are (text, data). `name` is both the tooltip and the accessible name."""
    result = named(ElidedComboBox(), name)
    result.setToolTip(name)
    fill(result, items)
    return result


def fill(box: QComboBox, items: Iterable[tuple[str, object]], current: object = None) -> None:
    box.clear()
    for text, data in items:
        box.addItem(text, data)
    box.setCurrentIndex(max(box.findData(current), 0))


def row(*items: Item, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    return _lay_out(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    return _lay_out(QVBoxLayout(), items, margin, spacing)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _lay_out(layout: QBoxLayout, items: Iterable[Item], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        member, share = item if isinstance(item, tuple) else (item, 0)
        if member is None:
            layout.addStretch(1)
        elif isinstance(member, QWidget):
            layout.addWidget(member, share)
        else:
            layout.addLayout(member, share)
    return layout
