"""Turns the table of commands into actions and menus, and keeps them up to date."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu

from tagstudio.ui.commands.calls import KEYS_ONLY
from tagstudio.ui.commands.command import PANES, RECENT_PROJECTS, SEPARATOR, Command, CommandAction
from tagstudio.ui.commands.menus import MENUS
from tagstudio.ui.settings import recent_projects
from tagstudio.ui.theme import colours, icon
from tagstudio.ui.wording import menu_text
from tagstudio.ui.workspace_window import WorkspaceWindow


class Actions(Mapping[str, QAction]):
    def __init__(self, window: WorkspaceWindow) -> None:
        self._window = window
        listed = (item for items in (*MENUS.values(), KEYS_ONLY) for item in items)
        self._commands = [item for item in listed if isinstance(item, Command)]
        self._actions = {command.id: self._action(command) for command in self._commands}
        self._icons: dict[str, tuple[str, str]] = {}

    def __getitem__(self, id_: str) -> QAction:
        return self._actions[id_]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actions)

    def __len__(self) -> int:
        return len(self._actions)

    def refresh(self) -> None:
        colour = colours().text
        for command in self._commands:
            action = self[command.id]
            away = command.only_at_home and self._window.workspace not in command.home
            action.setEnabled(not away and bool(command.enabled(self._window)))
            if command.retitled:
                action.setText(command.retitled(self._window))
            if command.checked:
                action.setChecked(bool(command.checked(self._window)))
            name = command.icon if isinstance(command.icon, str) else command.icon(self._window)
            if name and self._icons.get(command.id) != (name, colour):
                self._icons[command.id] = (name, colour)
                action.setIcon(icon(name))

    def yield_space_to_buttons(self) -> None:
        """Space plays, except on a control that the keyboard could not work without it."""
        needs_it = isinstance(QApplication.focusWidget(), QAbstractButton | QComboBox)
        self["play"].setShortcut(QKeySequence() if needs_it else QKeySequence("Space"))

    def build_menus(self, panes: list[QAction]) -> None:
        special: dict[str, Callable[[QMenu], object]] = {
            SEPARATOR: QMenu.addSeparator,
            RECENT_PROJECTS: self._add_recent,
            PANES: lambda menu: menu.addActions(panes),
        }
        self._window.addActions([self[command.id] for command in KEYS_ONLY])
        for title, items in MENUS.items():
            menu = self._window.menuBar().addMenu(title)
            for item in items:
                if isinstance(item, Command):
                    menu.addAction(self[item.id])
                else:
                    special[item](menu)

    def _action(self, command: Command) -> QAction:
        action = CommandAction(command, self._window)
        keys = f" ({action.data()[0]})" if command.keys else ""
        action.setToolTip((command.tip or action.iconText()) + keys)
        action.triggered.connect(lambda: command.run(self._window))
        action.triggered.connect(lambda: self.refresh())
        return action

    def _add_recent(self, menu: QMenu) -> None:
        recent = menu.addMenu("&Recent Projects")

        def fill() -> None:
            recent.clear()
            for path in recent_projects():
                switch = partial(self._window.session.switch_project, path)
                recent.addAction(menu_text(f"{path.stem} ({path.parent})"), switch)

        recent.aboutToShow.connect(fill)
