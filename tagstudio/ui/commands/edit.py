"""The Edit menu."""

from typing import TYPE_CHECKING

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui.commands.command import (
    SEPARATOR,
    UNDO_AND_REDO,
    Command,
    Menu,
    has_collection,
    has_selection,
)
from tagstudio.ui.help.preferences import PreferencesDialog

if TYPE_CHECKING:
    from tagstudio.ui.main_window import MainWindow


def _preferences(w: "MainWindow") -> None:
    dialog = PreferencesDialog(w, w.session.context)
    dialog.changed.connect(w.follow_preferences)
    dialog.open()


def _has_tag(w: "MainWindow") -> object:
    return (
        w.panes.tags.isVisible() and not w.panes.reviewing and w.panes.tags.bars.selected_labels()
    )


def _verdict(id_: str, title: str, verdict: int, key: str, tip: str) -> Command:
    return Command(
        id_, title, lambda w: w.panes.tags.give_verdict(verdict), (key,), _has_tag, tip=tip
    )


EDIT: Menu = (
    UNDO_AND_REDO,
    SEPARATOR,
    Command("filter", "&Find Recordings", lambda w: w.focus_filter(), ("Ctrl+F",), has_collection),
    Command(
        "add_label",
        "Add a &Label",
        lambda w: w.focus_label_entry(),
        ("Ctrl+L",),
        has_selection,
    ),
    _verdict("confirm", "&Confirm", PRESENT, "Y", "The chosen tag applies"),
    _verdict("reject", "&Reject", ABSENT, "N", "The chosen tag does not apply"),
    _verdict("clear_label", "Cl&ear", UNKNOWN, "U", "Take back your word on the chosen tag"),
    Command(
        "show_like_label",
        "&Show Recordings with This Tag",
        lambda w: w.panes.tags.show_recordings(),
        enabled=_has_tag,
    ),
    SEPARATOR,
    Command(
        "remove_recordings",
        "Re&move from Library",
        lambda w: w.session.library.remove_selected(),
        enabled=has_selection,
        tip="The audio files stay where they are",
    ),
    Command(
        "remove_collection",
        "Remove C&ollection",
        lambda w: w.session.library.remove_collection(),
        enabled=has_collection,
    ),
    SEPARATOR,
    Command("preferences", "&Preferences…", _preferences, ("Ctrl+,",)),
)
