"""The menu bar."""

from tagstudio.ui.commands.browse import BROWSE
from tagstudio.ui.commands.calls import CALLS
from tagstudio.ui.commands.command import Command, Menu
from tagstudio.ui.commands.edit import EDIT
from tagstudio.ui.commands.file import FILE
from tagstudio.ui.commands.live import LIVE
from tagstudio.ui.commands.model import MODEL
from tagstudio.ui.commands.sections import SECTIONS
from tagstudio.ui.commands.view import PLAY, VIEW
from tagstudio.ui.help.about import about
from tagstudio.ui.help.shortcuts import ShortcutSheet

MENUS: dict[str, Menu] = {
    "&File": FILE,
    "&Edit": EDIT,
    "&View": VIEW,
    "&Play": PLAY,
    "&Browse": BROWSE,
    "&Sections": SECTIONS,
    "&Calls": CALLS,
    "&Live": LIVE,
    "&Model": MODEL,
    "&Help": (
        Command("shortcuts", "&Shortcuts", lambda w: ShortcutSheet(w).show(), ("F1",)),
        Command("about", "&About TagStudio", about),
    ),
}
