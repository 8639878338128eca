"""Whose labels, boxes and detections a collection has, and the removal of one source."""

from PySide6.QtWidgets import QWidget

from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.project.sources import Source, list_sources, remove_source
from tagstudio.ui.project.listing_dialog import ListingDialog
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import button, column, label, open_at, row, shrinkable
from tagstudio.ui.widgets.table import SheetView

_HEADER = ("Source", "Kind", "Labels", "Boxes", "Detections", "Verdicts")
_HINT = "Boxes that you changed or vouched for stay, and so do your verdicts. Undo brings it back."


class SourcesDialog(ListingDialog[list[Source]]):
    def __init__(self, parent: QWidget, context: Context, library: Library) -> None:
        assert library.collection
        id_ = library.collection.id
        super().__init__(parent, context, lambda project: list_sources(project, id_))
        self.setWindowTitle(f"Sources of {library.collection.name}")
        open_at(self, 720, 360)
        self._collection_id = id_
        self._sources: list[Source] = []
        self.table = SheetView("Sources")
        self.remove = button("Remove Source", self._remove)
        hint = shrinkable(label(_HINT, quiet=True, wrap=True))
        ending = row((hint, 1), self.remove, button("Close", self.reject))
        self.setLayout(column((self.table, 1), ending, margin=GAP))
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        self._follow_choice()

    def _show(self, sources: list[Source]) -> None:
        self._sources = sources
        rows: list[tuple[Cell, ...]] = [
            (s.name, s.kind, s.labels, s.boxes, s.detections, s.verdicts) for s in sources
        ]
        self.table.show_sheet(Sheet(_HEADER, rows))
        self._follow_choice()

    def _chosen(self) -> Source | None:
        rows, order = self.table.selectionModel().selectedRows(), self.table.sheet_model.order
        return self._sources[order[rows[0].row()]] if rows else None

    def _follow_choice(self) -> None:
        chosen = self._chosen()
        self.remove.setEnabled(bool(chosen and chosen.kind != "person"))

    def _remove(self) -> None:
        if source := self._chosen():
            project, id_ = self._context.project, self._collection_id
            self.remove.setEnabled(False)
            self._context.jobs.start(
                lambda _progress: remove_source(project, id_, source.id),
                title=f"Removing {source.name}",
                lane=Lane.BATCH,
            )
