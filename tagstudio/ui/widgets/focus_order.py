"""Moves the keyboard's focus in the order in which a window is read.

Qt's own order is that in which widgets were made, and panes are made when they are first shown.
"""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDockWidget,
    QScrollArea,
    QTabWidget,
    QWidget,
)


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
    widgets = list(_shown(window))
    widgets = widgets if forwards else widgets[::-1]
    after = widgets.index(now) + 1 if now in widgets else 0
    stop = next(filter(_is_stop, widgets[after:] + widgets[:after]), None)
    if stop:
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


def focus_inside(pane: QWidget) -> None:
    """Where the focus last was in it, or else on its largest control."""
    if stops := tab_stops(pane):
        last, largest = pane.focusWidget(), max(stops, key=lambda w: w.width() * w.height())
        give_focus(last if last in stops else largest)


def bring_forward(widget: QWidget) -> None:
    """Choose the tabs, and show the dock, that it lies in."""
    for outer in reversed(list(lineage(widget))):
        if isinstance(outer, QDockWidget):
            outer.show()
            outer.raise_()
        elif tabs := tabs_of(outer):
            tabs.setCurrentWidget(outer)


def _shown(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    inside = [child for child in children(widget) if child.isVisible() and not child.isWindow()]
    for child in in_reading_order(inside):
        yield from _shown(child)


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isEnabled() and not widget.focusProxy()


def _below(widget: QWidget) -> int:
    return widget.y() + widget.height()


def _beside(widget: QWidget) -> int:
    return widget.x() + widget.width()
