"""Rename a label, or merge several, across the project."""

from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from tagstudio.dataset import label_key
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.project.vocabulary import LabelUse, label_uses, rename_labels
from tagstudio.ui.project.listing_dialog import ListingDialog
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import button, column, label, named, open_at, row, shrinkable
from tagstudio.ui.widgets.table import SheetView

_HEADER = ("Label", "Recordings", "Boxes", "Verdicts", "Detections")
_HINT = "Choose a label to rename, or several to merge. Edit > Undo takes either back."


class LabelsDialog(ListingDialog[list[LabelUse]]):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent, context, label_uses)
        self.setWindowTitle("Rename or Merge Labels")
        open_at(self, 640, 480)
        self._uses: list[LabelUse] = []
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.table = SheetView("Labels")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.name = named(QLineEdit(placeholderText="New name"), "New name")
        self.apply = button("Rename", self._rename, primary=True)
        self.status = shrinkable(label(_HINT, quiet=True, wrap=True))
        ending = row((self.name, 1), self.apply, button("Close", self.reject))
        self.setLayout(column(self.search, (self.table, 1), self.status, ending, margin=GAP))
        self.search.textChanged.connect(self._list)
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        self.name.textChanged.connect(self._describe)
        self.name.returnPressed.connect(self.apply.click)
        self._describe()

    def _show(self, uses: list[LabelUse]) -> None:
        self._uses = uses
        self._list()

    def _list(self) -> None:
        wanted = label_key(self.search.text())
        rows: list[tuple[Cell, ...]] = [
            (use.label, use.recordings, use.boxes, use.verdicts, use.detections)
            for use in self._uses
            if wanted in label_key(use.label)
        ]
        self.table.show_sheet(Sheet(_HEADER, rows))
        self._follow_choice()

    def _chosen(self) -> list[str]:
        return [index.data() for index in self.table.selectionModel().selectedRows()]

    def _follow_choice(self) -> None:
        self.name.setText(next(iter(self._chosen()), ""))
        self._describe()

    def _describe(self) -> None:
        chosen, name = self._chosen(), " ".join(self.name.text().split())
        others = (use.label for use in self._uses if use.label not in chosen)
        joined = next((other for other in others if label_key(other) == label_key(name)), None)
        self.apply.setText("Merge" if joined or chosen[1:] else "Rename")
        self.apply.setEnabled(bool(chosen and name and chosen != [name]))
        self.status.setText(f"This merges into the existing “{joined}”." if joined else _HINT)

    def _rename(self) -> None:
        project, chosen, name = self._context.project, self._chosen(), self.name.text()
        self.apply.setEnabled(False)
        self._context.jobs.start(
            lambda _progress: rename_labels(project, chosen, name),
            title="Renaming",
            lane=Lane.BATCH,
        )
