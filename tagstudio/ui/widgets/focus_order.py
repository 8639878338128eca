"""Moves the keyboard's focus in the order in which a window is read.

Qt's own order is that in which widgets were made, and panes are made when they are first shown.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDockWidget,
    QLineEdit,
    QScrollArea,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QWidget,
)

CONTROLS = QAbstractButton | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar


def lineage(widget: QWidget | None) -> Iterator[QWidget]:
    """The widget, its parent, and so on."""
    while widget:
        yield widget
        widget = widget.parentWidget()


def children(widget: QWidget) -> list[QWidget]:
    return widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)


def tabs_of(page: QWidget) -> QTabWidget | None:
    """The tab widget of which this is a page."""
    stack = page.parentWidget()
    tabs = stack.parentWidget() if stack else None
    return tabs if isinstance(tabs, QTabWidget) and tabs.indexOf(page) >= 0 else None


def in_reading_order(widgets: Sequence[QWidget]) -> list[QWidget]:
    """Siblings, cut again and again where a gap runs right across them, or else right down."""
    if len(widgets) < 2:
        return list(widgets)
    for start, end in ((QWidget.y, _below), (QWidget.x, _beside)):
        ordered = sorted(widgets, key=start)
        for cut in range(1, len(ordered)):
            if max(map(end, ordered[:cut])) <= start(ordered[cut]):
                return in_reading_order(ordered[:cut]) + in_reading_order(ordered[cut:])
    return sorted(widgets, key=lambda widget: (widget.y(), widget.x()))


def tab_stops(root: QWidget) -> list[QWidget]:
    return list(filter(_is_stop, _shown(root)))


def focus_next(window: QWidget, *, forwards: bool) -> bool:
    """Whether it moved. It does not when Qt asks because the control was hidden or disabled."""
    if (now := window.focusWidget()) and not (now.isVisible() and now.isEnabled()):
        return False
    onwards = chain(_following(now, forwards) if now else (), _shown(window, forwards))
    if stop := next(filter(_is_stop, onwards), None):
        give_focus(stop)
    return stop is not None


def give_focus(widget: QWidget) -> None:
    """As a key would, so that the focus is marked, and scrolled into view."""
    if QApplication.activeWindow() is not widget.window():
        widget.activateWindow()
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)  # Qt marks a Tab only if it is its own
    if isinstance(widget, QAbstractSpinBox):
        widget.selectAll()
    for area in lineage(widget.parentWidget()):
        if isinstance(area, QScrollArea):
            area.ensureWidgetVisible(widget)


def offer_focus(widget: QWidget) -> None:
    """For a job's result, which may come at any time: a field that takes typing keeps the focus."""
    window = widget.window()
    now = window.focusWidget()
    typing = isinstance(now, QLineEdit | QAbstractSpinBox) and now.isVisible()
    if widget.isVisibleTo(window) and not typing:
        widget.setFocus()


def main_view(pane: QWidget) -> QWidget | None:
    """Its largest list or picture. Never a control, whose value a stray arrow would change."""
    views = (stop for stop in tab_stops(pane) if not isinstance(stop, CONTROLS))
    return max(views, key=lambda view: view.width() * view.height(), default=None)


def front_page(pane: QWidget) -> QWidget:
    """The page on show, if it has pages, and else the pane itself."""
    page = pane.currentWidget() if isinstance(pane, QTabWidget | QStackedWidget) else None
    return front_page(page) if page else pane


def focus_inside(pane: QWidget) -> None:
    """On its main view. Without one the pane takes the focus, and Tab goes on to its controls."""
    give_focus(main_view(pane) or front_page(pane))


def bring_forward(widget: QWidget) -> None:
    """Choose the tabs, and show the dock, that it lies in."""
    for outer in reversed(list(lineage(widget))):
        if isinstance(outer, QDockWidget):
            outer.show()
            outer.raise_()
        elif tabs := tabs_of(outer):
            tabs.setCurrentWidget(outer)


def _inside(widget: QWidget, forwards: bool) -> list[QWidget]:
    shown = [child for child in children(widget) if child.isVisible() and not child.isWindow()]
    return in_reading_order(shown)[:: 1 if forwards else -1]


def _shown(widget: QWidget, forwards: bool = True) -> Iterator[QWidget]:
    """It and all that shows in it. Forwards, a parent comes before its children."""
    if forwards:
        yield widget
    for child in _inside(widget, forwards):
        yield from _shown(child, forwards)
    if not forwards:
        yield widget


def _following(widget: QWidget, forwards: bool) -> Iterator[QWidget]:
    """What comes after it in `_shown` of its window."""
    if forwards:
        yield from islice(_shown(widget), 1, None)
    for child, parent in pairwise(lineage(widget)):
        if child.isWindow():
            return
        siblings = _inside(parent, forwards)
        for sibling in siblings[siblings.index(child) + 1 :]:
            yield from _shown(sibling, forwards)
        if not forwards:
            yield parent


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isEnabled() and not widget.focusProxy()


def _below(widget: QWidget) -> int:
    return widget.y() + widget.height()


def _beside(widget: QWidget) -> int:
    return widget.x() + widget.width()
