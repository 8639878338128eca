"""What a right click offers on a box, in the spectrogram or in the table."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from tagstudio.ui.state.boxes import Boxes
from tagstudio.ui.wording import menu_text

_GROUPS = (
    ("play_box", "zoom_to_box", "find_like_these"),
    ("label_boxes", "accept_guess", "unlabel_boxes"),
    ("split_box", "merge_boxes", "delete_boxes"),
    ("export_clips",),
)
BOX_COMMANDS = [name for group in _GROUPS for name in group if name != "zoom_to_box"]
"""Those that also suit boxes of recordings that are not in view"""


def add_box_commands(menu: QMenu, boxes: Boxes, actions: Mapping[str, QAction]) -> None:
    """The commands for the chosen boxes, with the labels of the number keys."""
    for group in _GROUPS:
        if "label_boxes" in group:
            for number, name in enumerate(boxes.hotkeys, 1):
                if name:
                    text = f"Label “{menu_text(name)}”\t{number}"
                    menu.addAction(text, partial(boxes.label, name))
        menu.addActions([actions[name] for name in group])
        menu.addSeparator()
