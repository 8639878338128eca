"""Show, and let the user change, which recordings each combined table of results searched."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.ui.project.listing_dialog import ListingDialog
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import button, column, label, row, shrinkable
from tagstudio.ui.widgets.table import SheetView
from tagstudio.workflows.effort import SCOPES, Coverage, cover, list_coverage

_HEADER = ("Table", "Named", "Nothing found", "Hours", "Searched")
_HINT = (
    "A detector's combined table leaves out the recordings in which it found nothing. Those that "
    "it searched count as zero, and the others as not searched."
)
_NONE = "This collection has no combined table. A result for one recording marks it as searched."


class EffortDialog(ListingDialog[list[Coverage]]):
    def __init__(self, parent: QWidget, context: Context, collection_id: int) -> None:
        super().__init__(parent, context, lambda project: list_coverage(project, collection_id))
        self.setWindowTitle("What Was Searched")
        self.resize(820, 320)
        self._collection_id = collection_id
        self._listed: list[Coverage] = []
        self.hint = shrinkable(label(_HINT, wrap=True))
        self.table = SheetView("Combined tables")
        self.scope = basics.combo("What it searched", ((t, key) for key, t in SCOPES.items()))
        self.scope.activated.connect(self._change)
        choice = row(
            label("The chosen table searched"), (self.scope, 1), button("Close", self.reject)
        )
        self.setLayout(column(self.hint, (self.table, 1), choice, margin=GAP))
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        self._follow_choice()

    def _show(self, listed: list[Coverage]) -> None:
        before, self._listed = self._chosen(), listed
        rows: list[tuple[Cell, ...]] = [
            (
                f"{each.table.path.parent.name}/{each.table.path.name}",
                *(each.named, each.silent, f"{each.hours:,.2f}", SCOPES[each.table.scope]),
            )
            for each in listed
        ]
        self.table.show_sheet(Sheet(_HEADER, rows))
        self.hint.setText(_HINT if listed else _NONE)
        paths = [listed[number].table.path for number in self.table.sheet_model.order]
        kept = before and before.table.path in paths
        self.table.selectRow(paths.index(before.table.path) if before and kept else len(paths) - 1)
        self._follow_choice()

    def _chosen(self) -> Coverage | None:
        rows, order = self.table.selectionModel().selectedRows(), self.table.sheet_model.order
        return self._listed[order[rows[0].row()]] if rows else None

    def _follow_choice(self) -> None:
        self.scope.setEnabled(bool(chosen := self._chosen()))
        if chosen:
            self.scope.setCurrentIndex(self.scope.findData(chosen.table.scope))

    def _change(self) -> None:
        if (chosen := self._chosen()) and chosen.table.scope != self.scope.currentData():
            project, id_ = self._context.project, self._collection_id
            table = replace(chosen.table, scope=self.scope.currentData())
            self.scope.setEnabled(False)
            self._context.jobs.start(
                lambda progress: cover(project, id_, [table], progress),
                title="Changing what was searched",
                lane=Lane.BATCH,
            )
