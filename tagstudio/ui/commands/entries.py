"""What the command palette offers: the menus, and the tabs and controls of every pane."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDockWidget,
    QLineEdit,
    QMenu,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from tagstudio.ui.commands.command import CommandAction
from tagstudio.ui.toolbar import WORKSPACES
from tagstudio.ui.widgets import focus_order
from tagstudio.ui.widgets.basics import ActionButton, menu_entries
from tagstudio.ui.widgets.focus_order import give_focus, lineage, tabs_of
from tagstudio.ui.widgets.table import RowTable
from tagstudio.ui.wording import plain_text
from tagstudio.ui.workspace_window import WorkspaceWindow

_Place = tuple[str, ...]
_FIELDS = QLineEdit | QAbstractSpinBox | QAbstractSlider | QComboBox
_MOST_CHOICES = 200


@dataclass(frozen=True)
class Entry:
    title: str
    place: _Place
    run: Callable[[], object]
    enabled: bool = True
    checked: bool = False
    keys: str = ""
    tip: str = ""
    minor: bool = False
    """A field, a check box or one choice of a list. Commands that match as well come before it."""
    aliases: str = ""
    """What its buttons call it"""
    home: tuple[str, ...] = ()
    """The workspaces that it belongs to. With none, it belongs to the whole window."""


class Collector:
    """Gathers entries in steps, since a workspace that was never shown has to be built first."""

    def __init__(self, window: WorkspaceWindow) -> None:
        self._window = window
        self._seen: set[QAction | QWidget] = set()
        self._found: dict[object, Entry] = {}

    def steps(self) -> Iterator[list[Entry]]:
        """Each gives all that was found so far. The first has what is on show."""
        window = self._window
        self._seen.update(window.docks.toggles())
        for path, action in menu_entries(window.menuBar()):
            if action not in window.docks.toggles():
                self._add_command(action, path)
        self._add_page(window.library, "Library", ("View",), "")
        for dock, name in ((window.docks.library, "Library"), (window.docks.side, "Side Pane")):
            tip = f"The {dock.windowTitle()} pane"
            self._add(Entry(f"Hide the {name}", ("View",), dock.close, dock.isVisible(), tip=tip))
        for action in window.actions():
            self._add_command(action, ("Calls",))
        for bar, place in (
            (window.top_bar, "Top bar"),
            (window.library, "Library"),
            (window.statusBar(), "Status bar"),
            (window.banners, "Message"),
        ):
            self._walk(bar, (place,), "")
        for name in sorted(WORKSPACES, key=lambda name: name != window.workspace):
            for title, pane in window.panes.of_workspace(name):
                if title:
                    self._add_page(pane, title, (name.title(),), name)
                self._walk(pane, (name.title(), title) if title else (name.title(),), name)
            yield list(self._found.values())

    def _add(self, entry: Entry) -> None:
        key = (entry.place, entry.title)
        if entry.title and (key not in self._found or not self._found[key].enabled):
            self._found[key] = entry

    def _add_command(self, action: QAction, place: _Place) -> None:
        self._seen.add(action)
        entry, window = _of_action(action, place), self._window
        if isinstance(action, CommandAction):
            command = action.command
            entry = replace(
                entry, keys=", ".join(action.data()), tip=command.tip, home=command.home
            )
            if command.home and window.workspace not in command.home:
                enabled = bool(command.enabled(window))
                entry = replace(entry, run=partial(_run_at_home, window, action), enabled=enabled)
        self._found[action] = entry

    def _add_page(self, page: QWidget, title: str, place: _Place, workspace: str) -> None:
        go = partial(focus_order.focus_inside, page)
        self._add_in_pane(Entry(title, place, go, tip=_described(page)), page, workspace)

    def _add_in_pane(self, entry: Entry, owner: QWidget, workspace: str) -> None:
        """A pane that is out of view may not be up to date, so it is asked again once it shows."""
        window = self._window

        def run() -> None:
            if workspace not in ("", window.workspace):
                window.show_workspace(workspace)
            if exists := isValid(owner):  # a message may have expired
                focus_order.bring_forward(owner)
            if exists and owner.isVisible() and owner.isEnabled():
                entry.run()
            else:
                window.session.context.say(f"“{entry.title}” is not available now.")

        may_show = workspace not in ("", window.workspace) or _may_show(owner)
        if may_show or workspace:  # what a bar has put away has no meaning now, and often no text
            enabled = entry.enabled and may_show and owner.isEnabled()
            self._add(replace(entry, run=run, enabled=enabled, home=(workspace,) * bool(workspace)))

    def _walk(
        self, widget: QWidget, place: _Place, workspace: str, *, put_away: bool = False
    ) -> None:
        """Of what a pane has `put_away`, such as another recipe's form, only buttons are listed."""
        if widget in self._seen:
            return
        self._seen.add(widget)
        for entry in self._offered_by(widget, place):
            if not (put_away and entry.minor):
                self._add_in_pane(entry, widget, workspace)
        if isinstance(widget, _FIELDS | QTabBar | QAbstractItemView):
            return
        inside = focus_order.children(widget)
        if isinstance(widget, QStackedWidget):
            inside.sort(key=widget.indexOf)
        for child in inside:
            inner = place
            if tabs := tabs_of(child):
                title = plain_text(tabs.tabText(tabs.indexOf(child)))
                self._add_page(child, title, place, workspace)
                inner = (*place, title)
            if not child.isWindow():
                hidden = child.isHidden() and not isinstance(widget, QStackedWidget)
                self._walk(child, inner, workspace, put_away=put_away or hidden)

    def _offered_by(self, widget: QWidget, place: _Place) -> Iterator[Entry]:
        if isinstance(widget, QAbstractButton):
            yield from self._of_button(widget, place)
            return
        yield from self._of_menu(widget, place)
        for menu in focus_order.children(widget):  # one that only a context menu leads to
            if isinstance(menu, QMenu) and menu.title() and menu not in self._seen:
                yield from self._of_menu(menu, (*place, plain_text(menu.title())))
        if isinstance(widget, RowTable):
            yield from _of_table(widget, place)
        elif isinstance(widget, _FIELDS):
            yield from _of_field(widget, place)

    def _of_menu(self, owner: QWidget, place: _Place) -> Iterator[Entry]:
        self._seen.add(owner)
        for path, action in menu_entries(owner):
            if action not in self._seen:
                self._seen.add(action)
                yield _of_action(action, (*place, *path))

    def _of_button(self, button: QAbstractButton, place: _Place) -> Iterator[Entry]:
        title = button.accessibleName() or plain_text(button.text())
        if isinstance(button, ActionButton) and (entry := self._found.get(button.action)):
            self._found[button.action] = replace(entry, aliases=f"{entry.aliases} {title}")
        elif isinstance(button, QPushButton | QToolButton) and (menu := button.menu()):
            if menu not in self._seen:
                yield from self._of_menu(menu, (*place, title))
        elif not (isinstance(button, QToolButton) and button.defaultAction()):
            entry = Entry(title, place, button.click, tip=_described(button))
            yield replace(entry, checked=button.isChecked(), minor=isinstance(button, QCheckBox))


def _described(widget: QWidget) -> str:
    """All that it says about itself, besides its name."""
    texts = [plain_text(widget.toolTip()), widget.accessibleDescription()]
    if isinstance(widget, QLineEdit):
        texts.append(widget.placeholderText())
    if tabs := tabs_of(widget):
        texts.append(plain_text(tabs.tabToolTip(tabs.indexOf(widget))))
    said = (text for text in dict.fromkeys(texts) if text != widget.accessibleName())
    return " ".join(" ".join(said).split())


def _of_action(action: QAction, place: _Place) -> Entry:
    title, tip = plain_text(action.text()), plain_text(action.toolTip())
    entry = Entry(title, place, action.trigger, action.isEnabled(), action.isChecked())
    return entry if tip == action.iconText() else replace(entry, tip=tip)


def _of_table(table: RowTable, place: _Place) -> Iterator[Entry]:
    for number, title in table.shown_columns().items():
        sort = partial(table.sort_or_reverse, number)
        yield Entry(f"Sort {table.accessibleName()} by {title}", place, sort, minor=True)


def _of_field(field: QWidget, place: _Place) -> Iterator[Entry]:
    name = field.accessibleName().partition(":")[0]
    yield Entry(name, place, partial(give_focus, field), tip=_described(field), minor=True)
    if name and isinstance(field, QComboBox):
        choices: Sequence[int] = range(min(field.count(), _MOST_CHOICES))
        for text in filter(None, map(field.itemText, choices)):
            choose, now = partial(_choose, field, text), text == field.currentText()
            yield Entry(f"{name}: {text}", place, choose, checked=now, minor=True)


def _choose(box: QComboBox, text: str) -> None:
    """As if from its list, which may have been filled again meanwhile."""
    if (index := box.findText(text)) >= 0:
        box.setCurrentIndex(index)
        box.activated.emit(index)
        box.textActivated.emit(text)


def _run_at_home(window: WorkspaceWindow, action: CommandAction) -> None:
    window.show_workspace(action.command.home[0])
    action.trigger()


def _may_show(widget: QWidget) -> bool:
    """Whether it is on show, or lies behind a tab or in a closed dock."""
    hidden = [outer for outer in lineage(widget) if outer.isHidden()]
    return not hidden or isinstance(hidden[-1], QDockWidget) or tabs_of(hidden[-1]) is not None
