"""The box table, linked both ways to the spectrogram, with its choice of columns."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QAbstractItemModel, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMenu, QStyledItemDelegate, QWidget

from tagstudio.calls.measure import COLUMNS, CONTOUR
from tagstudio.ui.calls.table_model import GUESS_COLUMNS, LABEL, BoxModel
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.box_menu import add_box_commands
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, action_button, column, popup_menu, row, tool_button
from tagstudio.ui.widgets.export import offer_table
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.widgets.table import Index, RowTable
from tagstudio.ui.wording import menu_text
from tagstudio.workflows.model_choice import can_name_calls

_HIDDEN_AT_FIRST = {
    *(COLUMNS[name] for name in ("low_5_hz", "high_95_hz", "window_size", "inband_power_db")),
    *(title for name, title in COLUMNS.items() if name.startswith("contour")),
    *(COLUMNS["mean_entropy_bits"], CONTOUR, "Window Type", "Window Overlap (%)"),
}
_TEXT_PX, _WIDEST_PX = 110, 220
_LEAST_HEIGHT_PX = 104
"""Three rows, between the titles and a scroll bar"""


class _TextDelegate(QStyledItemDelegate):
    """Stores only what was typed, and keeps it while the table is refreshed."""

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not (isinstance(editor, QLineEdit) and editor.isModified()):
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            model.setData(index, editor.text())


class BoxTable(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._boxes, self._tagger, self._player = session.boxes, session.tagger, session.player
        self._actions = actions
        self.model = BoxModel(session)
        self.table = RowTable("Boxes", self.model)
        self.table.setItemDelegate(_TextDelegate(self))
        triggers = self.table.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        offer_table(self.table, "Measurements", lambda: self.model.sheet(self.shown_titles()))
        header = self.table.horizontalHeader()
        header.setMaximumSectionSize(4 * _WIDEST_PX)
        self.table.setMinimumHeight(_LEAST_HEIGHT_PX)
        for owner, show in ((self.table, self._show_box_menu), (header, self._show_column_menu)):
            owner.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            owner.customContextMenuRequested.connect(show)
        self.columns_menu = QMenu("Columns", self)
        self.columns_menu.aboutToShow.connect(self._fill_columns_menu)
        self._placeholder = Placeholder(
            self.table, action_button(actions["find_here"], primary=True)
        )
        self.columns_button = tool_button(actions["choose_columns"])
        self.setLayout(row((self._placeholder, 1), column(self.columns_button, STRETCH), spacing=0))
        self._link = SelectionLink(self.table, lambda: self.model.ids, self._chosen)
        self.model.modelReset.connect(self._reset)
        for signal in (
            self._boxes.changed,
            self._boxes.columns_changed,
            self._player.audio_changed,
        ):
            signal.connect(self._hide_columns)
        self._boxes.selection_changed.connect(lambda: self._link.show(self._boxes.selection))
        self.table.activated.connect(actions["play_box"].trigger)
        self._sized: list[str] = []
        self._reset()

    def shown_titles(self) -> list[str]:
        return list(filter(self._is_shown, self.model.titles()))

    def choose_columns(self) -> None:
        self.columns_menu.popup(
            self.columns_button.mapToGlobal(self.columns_button.rect().bottomLeft())
        )

    def _is_shown(self, title: str) -> bool:
        if title in GUESS_COLUMNS and not can_name_calls(self._tagger.model):
            return False
        is_mono = not self._player.info or self._player.info.channels == 1
        usually = not (title in _HIDDEN_AT_FIRST or (title == "Channel" and is_mono))
        return self._boxes.shown_columns.get(title, usually)

    def _chosen(self, ids: list[int]) -> None:
        self._boxes.select(ids)
        if len(ids) == 1:
            self._boxes.reveal(ids[0])

    def _reset(self) -> None:
        hint = "No boxes yet. To draw one, drag on the spectrogram or press D."
        self._placeholder.say("" if self.model.ids else hint)
        self._hide_columns()
        self._link.show(self._boxes.selection)

    def _hide_columns(self) -> None:
        shown = self.shown_titles()
        for number, title in enumerate(self.model.titles()):
            self.table.setColumnHidden(number, title not in shown)
        if self.model.ids and self._sized != shown:
            self._sized = shown
            self.table.resizeColumnsToContents()
            for number, title in enumerate(self.model.titles()):
                typed = title in (LABEL, *self.model.annotations)
                least_px = 170 if title == "Guess" else _TEXT_PX * typed
                width_px = min(max(self.table.columnWidth(number), least_px), _WIDEST_PX)
                self.table.setColumnWidth(number, width_px)

    def _show_box_menu(self, at: QPoint) -> None:
        menu = popup_menu(self)
        add_box_commands(menu, self._boxes, self._actions)
        menu.addActions([self.columns_menu.menuAction(), *self.table.actions()])
        menu.popup(self.table.viewport().mapToGlobal(at))

    def _show_column_menu(self, at: QPoint) -> None:
        self.columns_menu.popup(self.table.horizontalHeader().viewport().mapToGlobal(at))

    def _fill_columns_menu(self) -> None:
        menu, boxes = self.columns_menu, self._boxes
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        basics.empty_menu(menu)
        menu.addAction("Add Column…", partial(self._ask_title, "Add Column", "", boxes.add_column))
        if self.model.annotations:
            renaming, deleting = menu.addMenu("Rename Column"), menu.addMenu("Delete Column")
            for title in self.model.annotations:
                rename = partial(boxes.rename_column, title)
                ask = partial(self._ask_title, "Rename Column", title, rename)
                renaming.addAction(menu_text(title), ask)
                deleting.addAction(menu_text(title), partial(boxes.delete_column, title))
        menu.addSeparator()
        measurements = menu.addMenu("Measurements")
        for title in self.model.titles()[1:]:
            if title not in GUESS_COLUMNS or can_name_calls(self._tagger.model):
                place = measurements if title in (*COLUMNS.values(), CONTOUR) else menu
                action = place.addAction(menu_text(title))
                action.setCheckable(True)
                action.setChecked(self._is_shown(title))
                action.toggled.connect(partial(boxes.show_column, title))

    def _ask_title(self, heading: str, title: str, use: Callable[[str], object]) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle(heading)
        dialog.setLabelText("Title, such as Call type or Notes:")
        dialog.setTextValue(title)
        dialog.textValueSelected.connect(use)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
