"""The boxes of the recording in view as a table, linked both ways to the spectrogram."""

from collections.abc import Callable, Mapping, Sequence, Sized
from datetime import timedelta
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tagstudio.calls.measure import COLUMNS
from tagstudio.evaluation.tables import Sheet
from tagstudio.project.boxes import Box
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.basics import action_button, column
from tagstudio.ui.widgets.export import offer_table
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel, RowTable
from tagstudio.workflows.model_choice import can_name_calls

BOX_COMMANDS = (
    "play_box",
    "label_boxes",
    "accept_guess",
    "find_like_these",
    "split_box",
    "merge_boxes",
    "delete_boxes",
    "export_clips",
)

Value = float | str | None
_DECIMALS = {"(s)": 3, "(dB)": 1, "Score": 2, "Probability": 2}


class BoxModel(RowModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._boxes, self._library = session.boxes, session.library
        self.ids: list[int] = []
        self.columns: dict[str, Callable[[Box], Value]] = {}
        self._titles: list[str] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)
        self._boxes.changed.connect(self._arrange)
        self._library.details_changed.connect(self._arrange)
        self._boxes.guesses_changed.connect(self.repaint_all)
        self._arrange()

    def sheet(self) -> Sheet:
        rows = (self._boxes.in_view[id_] for id_ in self.ids)
        values = [[read(box) for read in self.columns.values()] for box in rows]
        return Sheet(
            tuple(self.columns), [tuple("" if v is None else v for v in row) for row in values]
        )

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self._arrange()

    def titles(self) -> Sequence[str]:
        return self._titles

    def rows(self) -> Sized:
        return self.ids

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        box = self._boxes.in_view.get(self.ids[index.row()])
        if box is None or role not in (Role.DisplayRole, Role.TextAlignmentRole):
            return None
        value = self.columns[title := self._titles[index.column()]](box)
        if value is None or isinstance(value, str):
            return value if role == Role.DisplayRole else None
        decimals = _DECIMALS.get(title.rpartition(" ")[2], 0)
        return f"{value:.{decimals}f}" if role == Role.DisplayRole else RIGHT

    def _arrange(self) -> None:
        self.beginResetModel()
        self.columns = self._columns()
        self._titles, in_view = list(self.columns), self._boxes.in_view
        self.ids, (column, order) = list(in_view), self._sorting
        if 0 <= column < len(self._titles):
            values = {id_: self.columns[self._titles[column]](box) for id_, box in in_view.items()}
            known = {id_: value for id_, value in values.items() if value not in (None, "")}
            descending = order == Qt.SortOrder.DescendingOrder
            ranked = sorted(known, key=lambda id_: known[id_] or 0, reverse=descending)
            self.ids = [*ranked, *(id_ for id_ in values if id_ not in known)]
        self.endResetModel()

    def _columns(self) -> dict[str, Callable[[Box], Value]]:
        def guess(box: Box) -> tuple[Value, Value]:
            return self._boxes.guesses.get(box.id, (None, None))

        def measured(name: str) -> Callable[[Box], Value]:
            return lambda box: getattr(box.measurements, name, None)

        def further(title: str) -> Callable[[Box], Value]:
            return lambda box: box.segment.extra.get(title)

        def clock_time(box: Box) -> Value:
            started = self._library.current and self._library.current.place.started
            return (
                f"{started + timedelta(seconds=box.segment.start_s):%H:%M:%S}" if started else None
            )

        columns: dict[str, Callable[[Box], Value]] = {
            "Label": lambda box: box.segment.label,
            "Guess": lambda box: guess(box)[0],
            "Probability": lambda box: guess(box)[1],
            "Begin (s)": lambda box: box.segment.start_s,
            "End (s)": lambda box: box.segment.end_s,
            "Low (Hz)": lambda box: box.segment.low_hz,
            "High (Hz)": lambda box: box.segment.high_hz,
            **{title: measured(name) for name, title in COLUMNS.items()},
            "Clock": clock_time,
            "Score": lambda box: box.score,
            "Source": lambda box: self._boxes.sources.get(box.source_id),
        }
        titles = (title for box in self._boxes.in_view.values() for title in box.segment.extra)
        return columns | {title: further(title) for title in titles if title not in columns}


class BoxTable(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._boxes, self._tagger = session.boxes, session.tagger
        self.model = BoxModel(session)
        self.table = RowTable("Boxes", self.model)
        self.table.addActions([actions[name] for name in BOX_COMMANDS])
        offer_table(self.table, "Measurements", self.model.sheet)
        self._placeholder = Placeholder(
            self.table, action_button(actions["find_here"], primary=True)
        )
        self.setLayout(column(self._placeholder))
        self._link = SelectionLink(self.table, lambda: self.model.ids, self._chosen)
        self.model.modelReset.connect(self._reset)
        self._boxes.selection_changed.connect(lambda: self._link.show(self._boxes.selection))
        self.table.activated.connect(actions["play_box"].trigger)
        self._titles: list[str] = []
        self._reset()

    def _chosen(self, ids: list[int]) -> None:
        self._boxes.select(ids)
        if len(ids) == 1:
            self._boxes.reveal(ids[0])

    def _reset(self) -> None:
        hint = "No boxes in this recording yet. Drag on the spectrogram to draw one, or:"
        self._placeholder.say("" if self.model.ids else hint)
        if self.model.ids and self._titles != list(self.model.columns):
            self._titles = list(self.model.columns)
            self.table.resizeColumnsToContents()
            for number, width_px in enumerate((110, 170)):
                self.table.setColumnWidth(number, width_px)
        for number in (1, 2):
            self.table.setColumnHidden(number, not can_name_calls(self._tagger.model))
        self._link.show(self._boxes.selection)
