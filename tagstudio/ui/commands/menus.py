"""The menu bar."""

from tagstudio.ui import dialogs
from tagstudio.ui.commands.browse import BROWSE
from tagstudio.ui.commands.calls import CALLS
from tagstudio.ui.commands.command import Command, Menu
from tagstudio.ui.commands.edit import EDIT
from tagstudio.ui.commands.file import FILE
from tagstudio.ui.commands.live import LIVE
from tagstudio.ui.commands.model import MODEL
from tagstudio.ui.commands.view import PLAY, VIEW

MENUS: dict[str, Menu] = {
    "&File": FILE,
    "&Edit": EDIT,
    "&View": VIEW,
    "&Play": PLAY,
    "&Browse": BROWSE,
    "&Calls": CALLS,
    "&Live": LIVE,
    "&Model": MODEL,
    "&Help": (Command("about", "&About TagStudio", dialogs.about),),
}
