"""What a command is, and the conditions that several menus share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtGui import QAction, QKeySequence

from tagstudio.ui.workspace_window import WorkspaceWindow

Question = Callable[[WorkspaceWindow], object]


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Question
    keys: tuple[str, ...] = ()
    enabled: Question = lambda _window: True
    checked: Question | None = None
    icon: str | Callable[[WorkspaceWindow], str] = ""
    tip: str = ""
    retitled: Callable[[WorkspaceWindow], str] | None = None
    """Gives its current title, if that changes"""
    home: tuple[str, ...] = ()
    """The workspaces that show what it does. From any other, the palette goes to the first."""
    only_at_home: bool = False


class CommandAction(QAction):
    def __init__(self, command: Command, window: WorkspaceWindow) -> None:
        super().__init__(command.title, window, checkable=command.checked is not None)
        self.command = command
        self.setShortcuts(sequences := [QKeySequence(keys) for keys in command.keys])
        # As the system writes them. Unlike the shortcuts, these stay while a button has Space.
        self.setData([each.toString(QKeySequence.SequenceFormat.NativeText) for each in sequences])


Menu = tuple[Command | str, ...]
SEPARATOR, RECENT_PROJECTS, PANES = "separator", "recent", "panes"
"""Places in a menu for what is not a command of this table."""


def at_home_in(workspace: str, menu: Menu) -> Menu:
    return tuple(
        replace(item, home=(workspace,)) if isinstance(item, Command) else item for item in menu
    )


def has_audio(w: WorkspaceWindow) -> object:
    return w.session.player.info


def has_collection(w: WorkspaceWindow) -> object:
    return w.session.library.fully_loaded and w.session.library.collection


def has_selection(w: WorkspaceWindow) -> object:
    return w.session.library.selection


def has_model(w: WorkspaceWindow) -> object:
    return w.session.tagger.entry


def has_audio_model(w: WorkspaceWindow) -> object:
    return w.session.tagger.model and w.session.tagger.model.front_end


def has_scores(w: WorkspaceWindow) -> object:
    return w.session.library.fully_loaded and w.session.tagger.scores.scored.any()
