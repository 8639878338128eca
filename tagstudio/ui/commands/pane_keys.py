"""The commands that go between panes and arrange them, as a mouse would by dragging."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDockWidget, QSplitter, QWidget

from tagstudio.ui.commands.command import Command, Menu
from tagstudio.ui.widgets.basics import show_context_menu
from tagstudio.ui.widgets.focus_order import focus_inside, give_focus, lineage, tab_stops
from tagstudio.ui.workspace_window import WorkspaceWindow

_STEP_PX = 40
_AREA = Qt.DockWidgetArea


def _panes(w: WorkspaceWindow) -> list[QWidget]:
    """Those on show that take the focus: the top bar, then from left to right, then the foot."""
    middle = w.panes.currentWidget() or w.panes
    halves = map(middle.widget, range(middle.count())) if isinstance(middle, QSplitter) else ()
    between = [w.docks.library, *(list(filter(None, halves)) or [middle]), w.docks.side]
    between.sort(key=lambda pane: pane.mapToGlobal(pane.rect().center()).x())
    panes = (w.top_bar, *between, w.statusBar())
    return [pane for pane in panes if pane.isVisible() and tab_stops(pane)]


def _go(w: WorkspaceWindow, step: int) -> None:
    panes, around = _panes(w), list(lineage(QApplication.focusWidget()))
    now = next((number for number, pane in enumerate(panes) if pane in around), min(-step, 0))
    if (pane := panes[(now + step) % len(panes)]) is w.top_bar:
        give_focus(w.top_bar.buttons[w.workspace])
    elif pane is w.statusBar():
        give_focus(tab_stops(pane)[0])
    else:
        focus_inside(pane)


def _dock(w: WorkspaceWindow) -> QDockWidget | None:
    """The one that has the focus."""
    around = lineage(QApplication.focusWidget() or w.focusWidget())
    return next((outer for outer in around if isinstance(outer, QDockWidget)), None)


def _resize(w: WorkspaceWindow, step_px: int) -> None:
    """Against its neighbour in a splitter, if it has one, and else against the other panes."""
    for pane in lineage(QApplication.focusWidget() or w.focusWidget()):
        splitter = pane.parentWidget()
        if isinstance(splitter, QSplitter) and all((sizes := splitter.sizes())[:2]):
            first = splitter.indexOf(pane) == 0
            splitter.moveSplitter(sizes[0] + (step_px if first else -step_px), 1)
            return
    if (dock := _dock(w)) and dock.isFloating():
        dock.resize(dock.width() + step_px, dock.height() + step_px)
    elif dock:
        w.resizeDocks([dock], [dock.width() + step_px], Qt.Orientation.Horizontal)
    elif docks := [each for each in (w.docks.library, w.docks.side) if each.isVisible()]:
        widths = [each.width() - step_px // len(docks) for each in docks]
        w.resizeDocks(docks, widths, Qt.Orientation.Horizontal)


def _move(w: WorkspaceWindow, *, floating: bool) -> None:
    if (dock := _dock(w)) is None:
        w.session.context.say("Only the library and the side pane move. F6 goes to them.")
        return
    if floating:
        dock.setFloating(not dock.isFloating())
    else:
        left = w.dockWidgetArea(dock) == _AREA.LeftDockWidgetArea
        dock.setFloating(False)
        w.addDockWidget(_AREA.RightDockWidgetArea if left else _AREA.LeftDockWidgetArea, dock)
    focus_inside(dock)


PANE_KEYS: Menu = (
    Command("next_pane", "&Next Pane", lambda w: _go(w, 1), ("F6",)),
    Command("previous_pane", "Pre&vious Pane", lambda w: _go(w, -1), ("Shift+F6",)),
    Command("enlarge_pane", "&Enlarge This Pane", lambda w: _resize(w, _STEP_PX), ("F9",)),
    Command("shrink_pane", "&Shrink This Pane", lambda w: _resize(w, -_STEP_PX), ("Shift+F9",)),
    Command("move_pane", "Move This Pane to the Other Side", lambda w: _move(w, floating=False)),
    Command("float_pane", "&Detach or Attach This Pane", lambda w: _move(w, floating=True)),
    Command(
        "context_menu",
        "Open the Conte&xt Menu",
        lambda w: show_context_menu(QApplication.focusWidget() or w),
        ("Shift+F10",),
        tip="As a right click would, on what has the focus",
    ),
)
