"""The boxes of the recording in view as rows and columns."""

from collections.abc import Callable, Sequence, Sized
from datetime import timedelta
from functools import partial
from typing import Any

from PySide6.QtCore import Qt

from tagstudio.calls.measure import COLUMNS, CONTOUR, DELTA_FREQUENCY, DELTA_TIME, height_hz
from tagstudio.evaluation.tables import Sheet
from tagstudio.project.boxes import Box
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel
from tagstudio.workflows.box_columns import is_annotation

LABEL = "Label"
GUESS_COLUMNS = ("Guess", "Probability")

Value = float | str | None
_DECIMALS = {"(s)": 3, "(dB)": 1, "FS)": 1, "FS/Hz)": 1, "(bits)": 2, "(Hz/ms)": 2}
_DECIMALS |= {"Score": 2, "Probability": 2}


class BoxModel(RowModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._boxes, self._library = session.boxes, session.library
        self.ids: list[int] = []
        self.columns: dict[str, Callable[[Box], Value]] = {}
        self.annotations: list[str] = []
        """The titles of the person's own columns, and of imported ones that were typed"""
        self._titles: list[str] = []
        self._sorting = ("", Qt.SortOrder.AscendingOrder)
        self._boxes.changed.connect(self._arrange)
        self._boxes.columns_changed.connect(self._arrange)
        self._library.details_changed.connect(self._arrange)
        self._boxes.guesses_changed.connect(self.repaint_all)
        self._arrange()

    def sheet(self, titles: Sequence[str]) -> Sheet:
        rows = (self._boxes.in_view[id_] for id_ in self.ids)
        values = [[self.columns[title](box) for title in titles] for box in rows]
        return Sheet(tuple(titles), [tuple("" if v is None else v for v in row) for row in values])

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (self._titles[column] if 0 <= column < len(self._titles) else "", order)
        self._arrange()

    def titles(self) -> Sequence[str]:
        return self._titles

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        """A title is aligned as the cells below it."""
        if role == Role.TextAlignmentRole and self.ids and section < len(self._titles):
            return self.data(self.index(0, section), role)
        return super().headerData(section, orientation, role)

    def rows(self) -> Sized:
        return self.ids

    def flags(self, index: Index) -> Qt.ItemFlag:
        # Only the columns at the front are edited, and Qt asks for every cell of a selection.
        if index.column() <= len(self.annotations):
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        box = self._boxes.in_view.get(self.ids[index.row()])
        if box is None or role not in (Role.DisplayRole, Role.EditRole, Role.TextAlignmentRole):
            return None
        value = self.columns[title := self._titles[index.column()]](box)
        if value is None or isinstance(value, str):
            return None if role == Role.TextAlignmentRole else value or ""
        decimals = _DECIMALS.get(title.rpartition(" ")[2], 0)
        return RIGHT if role == Role.TextAlignmentRole else f"{value:.{decimals}f}"

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """What is typed for one of the chosen boxes goes to them all."""
        if (id_ := self.ids[index.row()]) not in self._boxes.selection:
            self._boxes.select([id_])
        if (title := self._titles[index.column()]) == LABEL:
            self._boxes.label(value)
        else:
            self._boxes.fill_column(title, value)
        return True

    def _arrange(self) -> None:
        in_view, (sorted_by, order) = self._boxes.in_view, self._sorting
        columns, ids = self._columns(), list(in_view)
        if read := columns.get(sorted_by):
            values = {id_: read(box) for id_, box in in_view.items()}
            known = {id_: value for id_, value in values.items() if value not in (None, "")}
            descending = order == Qt.SortOrder.DescendingOrder
            ranked = sorted(known, key=lambda id_: known[id_] or 0, reverse=descending)
            ids = [*ranked, *(id_ for id_ in values if id_ not in known)]
        if (ids, list(columns)) == (self.ids, self._titles):  # a reset would end an edit
            self.repaint_all()
        else:
            self.beginResetModel()
            self.ids, self.columns, self._titles = ids, columns, list(columns)
            self.endResetModel()

    def _columns(self) -> dict[str, Callable[[Box], Value]]:
        def guess(box: Box) -> tuple[Value, Value]:
            return self._boxes.guesses.get(box.id, (None, None))

        def measured(name: str, box: Box) -> Value:
            return getattr(box.measurements, name, None)

        def further(title: str, box: Box) -> Value:
            return box.segment.extra.get(title)

        def channel(box: Box) -> Value:
            return "mix" if box.segment.channel is None else str(box.segment.channel + 1)

        def clock_time(box: Box) -> Value:
            started = self._library.current and self._library.current.place.started
            return (
                f"{started + timedelta(seconds=box.segment.start_s):%H:%M:%S}" if started else None
            )

        fixed: dict[str, Callable[[Box], Value]] = {
            "Guess": lambda box: guess(box)[0],
            "Probability": lambda box: guess(box)[1],
            "Channel": channel,
            "Begin (s)": lambda box: box.segment.start_s,
            "End (s)": lambda box: box.segment.end_s,
            "Low (Hz)": lambda box: box.segment.low_hz,
            "High (Hz)": lambda box: box.segment.high_hz,
            DELTA_TIME: lambda box: box.segment.seconds,
            DELTA_FREQUENCY: lambda box: height_hz(box.segment),
            **{title: partial(measured, name) for name, title in COLUMNS.items()},
            CONTOUR: partial(measured, "contour"),
            "Clock": clock_time,
            "Score": lambda box: box.score,
            "Source": lambda box: self._boxes.sources.get(box.source_id),
        }
        boxes = self._boxes.in_view.values()
        imported = dict.fromkeys(title for box in boxes for title in box.segment.extra)
        self.annotations = [
            *dict.fromkeys((*self._boxes.own_columns, *filter(is_annotation, imported)))
        ]
        columns: dict[str, Callable[[Box], Value]] = {LABEL: lambda box: box.segment.label}
        columns |= {title: partial(further, title) for title in self.annotations} | fixed
        return columns | {t: partial(further, t) for t in imported if t not in columns}
