"""The menu bar."""

from tagstudio.ui.commands.browse import BROWSE
from tagstudio.ui.commands.calls import CALLS
from tagstudio.ui.commands.command import Command, Menu, at_home_in
from tagstudio.ui.commands.edit import EDIT
from tagstudio.ui.commands.file import FILE
from tagstudio.ui.commands.live import LIVE
from tagstudio.ui.commands.model import MODEL
from tagstudio.ui.commands.sections import SECTIONS
from tagstudio.ui.commands.view import PLAY, VIEW
from tagstudio.ui.help.about import about
from tagstudio.ui.help.shortcuts import ShortcutSheet
from tagstudio.ui.workspace_window import WorkspaceWindow


def _palette(w: WorkspaceWindow) -> None:
    from tagstudio.ui.commands.palette import Palette  # the window opens without it

    Palette(w).open()


MENUS: dict[str, Menu] = {
    "&File": FILE,
    "&Edit": EDIT,
    "&View": VIEW,
    "&Play": PLAY,
    "&Browse": BROWSE,
    "&Sections": at_home_in("browse", SECTIONS),
    "&Calls": at_home_in("calls", CALLS),
    "&Live": at_home_in("live", LIVE),
    "&Model": MODEL,
    "&Help": (
        Command(
            "palette",
            "Find a &Command…",
            _palette,
            ("Ctrl+Shift+P",),
            tip="The command palette: type part of the name of any action",
        ),
        Command("shortcuts", "&Shortcuts", lambda w: ShortcutSheet(w).show(), ("F1",)),
        Command("about", "&About TagStudio", about),
    ),
}
