"""What a command is, and the conditions that several menus share."""

from collections.abc import Callable
from dataclasses import dataclass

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


Menu = tuple[Command | str, ...]
SEPARATOR, RECENT_PROJECTS, PANES = "separator", "recent", "panes"
"""Places in a menu for what is not a command of this table."""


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
