"""Label the chosen boxes, by typing or by a number key."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QWidget

from tagstudio.ui.state.boxes import HOTKEYS
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, action_button, column, named, row, shrinkable
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.wording import count, tooltip


class LabelPanel(QWidget):
    labelled = Signal()

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._boxes = session.boxes
        self.chosen = shrinkable(basics.label(wrap=True))
        self.entry = LabelEntry("Label the chosen boxes", session.boxes.known_labels)
        self.entry.entered.connect(self._boxes.label)
        self.entry.entered.connect(self.labelled)
        self.keys = [named(QLineEdit(), f"Label of key {number + 1}") for number in range(HOTKEYS)]
        rows = []
        for index, field in enumerate(self.keys):
            field.editingFinished.connect(partial(self._rename, index))
            key = action_button(actions[f"hotkey_{index + 1}"], str(index + 1))
            named(key, f"Give label {index + 1}").setFixedWidth(30)
            rows.append(row(key, (field, 1), spacing=4))
        hint = basics.label(
            "Number keys label too. A new label takes a free one.", quiet=True, wrap=True
        )
        others = (action_button(actions[name]) for name in ("unlabel_boxes", "accept_guess"))
        content = column(
            self.chosen, self.entry, hint, *rows, *others, STRETCH, margin=GAP // 2, spacing=4
        )
        self.setLayout(column(basics.scrolling(content)))
        self._boxes.hotkeys_changed.connect(self._show_keys)
        self._boxes.selection_changed.connect(self._show_selection)
        self._show_keys()
        self._show_selection()

    def _rename(self, index: int) -> None:
        if self.keys[index].text() != self._boxes.hotkeys[index]:
            self._boxes.set_hotkey(index, self.keys[index].text())

    def _show_keys(self) -> None:
        for field, name in zip(self.keys, self._boxes.hotkeys, strict=True):
            field.setText(name)
            field.setCursorPosition(0)
            field.setToolTip(tooltip(name))

    def _show_selection(self) -> None:
        chosen = len(self._boxes.selection)
        self.chosen.setText(
            f"{count(chosen, 'box', 'boxes')} chosen" if chosen else "No box is chosen."
        )
        self.entry.setEnabled(chosen > 0)
