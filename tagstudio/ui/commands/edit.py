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

if TYPE_CHECKING:
    from tagstudio.ui.main_window import MainWindow


def _has_tag(w: "MainWindow") -> object:
    return w.tags.isVisible() and not w.calls.review.isVisible() and w.tags.bars.selected_labels()


def _verdict(id_: str, title: str, verdict: int, key: str, tip: str) -> Command:
    return Command(id_, title, lambda w: w.tags.give_verdict(verdict), (key,), _has_tag, tip=tip)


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
        lambda w: w.tags.show_recordings(),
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
)
