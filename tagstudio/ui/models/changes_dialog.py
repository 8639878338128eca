"""The tags that the latest Retrain changed. A click lists the recordings."""

from PySide6.QtWidgets import QAbstractItemView, QDialog, QWidget

from tagstudio.evaluation.tables import Sheet
from tagstudio.ui.state.retrain_report import RetrainReport
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import button, column, label, open_at, row, shrinkable
from tagstudio.ui.widgets.table import Index, SheetView

_HEADER = ("Tag", "Gained", "Lost", "Before", "After")
_GAINED, _LOST = 1, 2


class ChangesDialog(QDialog):
    def __init__(self, parent: QWidget, report: RetrainReport) -> None:
        super().__init__(parent)
        self.setWindowTitle("What Retrain Changed")
        open_at(self, 520, 400)
        self._report = report
        self.summary, self.held_out = (shrinkable(label(wrap=True)) for _ in range(2))
        self.table = SheetView("Changed tags")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(self._list)
        hint = label(
            "Click a count, or press Enter, to list its recordings.", quiet=True, wrap=True
        )
        close = button("Close", self.close)
        ending = row((hint, 1), close)
        self.setLayout(column(self.summary, (self.table, 1), self.held_out, ending, margin=GAP))
        report.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        effect, done = self._report.effect, self._report.retraining
        tags = effect.changes.tags if effect else []
        self.table.show_sheet(
            Sheet(_HEADER, [(t.label, len(t.gained), len(t.lost), t.before, t.after) for t in tags])
        )
        if effect and done:
            self.summary.setText(f"Compared with {done.old.name}. {effect.changes}")
        else:
            self.summary.setText("This fills in once a retrained model has tagged the collection.")
        self.held_out.setText(effect.held_out if effect else "")

    def _list(self, index: Index) -> None:
        if effect := self._report.effect:
            tag = effect.changes.tags[self.table.sheet_model.order[index.row()]]
            verb, ids = {_GAINED: ("Gained", tag.gained), _LOST: ("Lost", tag.lost)}.get(
                index.column(), ("Gained or lost", tag.gained + tag.lost)
            )
            self._report.show_recordings(f"{verb} {tag.label}", ids)
