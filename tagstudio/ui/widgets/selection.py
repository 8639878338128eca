"""Keeps a view's selected rows and a list of ids the same, in both directions."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, QRect
from PySide6.QtWidgets import QAbstractItemView, QTableView

_Flag = QItemSelectionModel.SelectionFlag


class SelectionLink(QObject):
    """`row_ids` gives each row's id. `on_chosen` gets the ids that the user selects."""

    def __init__(
        self,
        view: QAbstractItemView,
        row_ids: Callable[[], Sequence[int]],
        on_chosen: Callable[[list[int]], object],
    ) -> None:
        super().__init__(view)
        self._view, self._row_ids, self._on_chosen = view, row_ids, on_chosen
        self._showing = False
        view.selectionModel().selectionChanged.connect(self._tell)

    def chosen(self) -> list[int]:
        # By ranges: asking for each selected index would take seconds on 100,000 rows.
        ids, current = self._row_ids(), self._view.currentIndex().row()
        spans = self._view.selectionModel().selection().toList()
        rows = {number for span in spans for number in range(span.top(), span.bottom() + 1)}
        return [ids[number] for number in sorted(rows, key=lambda row: (row != current, row))]

    def show(self, ids: Sequence[int]) -> list[int]:
        """Select those that have a row, and return them."""
        wanted = set(ids)
        if set(self.chosen()) == wanted:
            return list(ids)
        model, selection = self._view.model(), self._view.selectionModel()
        row_of = {id_: number for number, id_ in enumerate(self._row_ids()) if id_ in wanted}
        rows, spans = set(row_of.values()), QItemSelection()
        starts = sorted(number for number in rows if number - 1 not in rows)
        ends = sorted(number for number in rows if number + 1 not in rows)
        last_column = model.columnCount() - 1 if isinstance(self._view, QTableView) else 0
        for first, last in zip(starts, ends, strict=True):
            spans.select(model.index(first, 0), model.index(last, last_column))
        shown = [id_ for id_ in ids if id_ in row_of]
        self._showing = True
        if shown:
            first_column = (
                self._view.horizontalHeader().logicalIndex(0)
                if isinstance(self._view, QTableView)
                else 0
            )
            selection.setCurrentIndex(model.index(row_of[shown[0]], first_column), _Flag.NoUpdate)
        selection.select(spans, _Flag.ClearAndSelect)
        self._showing = False
        return shown

    def _tell(self) -> None:
        if not self._showing:
            self._on_chosen(self.chosen())


def shows_chosen(view: QAbstractItemView) -> bool:
    """Whether any of its selected rows is on the screen."""

    def area(row: int) -> QRect:
        return view.visualRect(view.model().index(row, 0))

    return view.isVisible() and any(
        area(rows.top()).top() < view.viewport().height() and area(rows.bottom()).bottom() >= 0
        for rows in view.selectionModel().selection().toList()
    )
