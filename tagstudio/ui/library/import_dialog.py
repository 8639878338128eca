"""Preview a label table, choose its columns, and see which rows name no recording."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QTabWidget, QWidget

from tagstudio.dataset import Dataset, vocabulary
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.formats.label_columns import LabelColumns, guess_columns
from tagstudio.formats.label_table import dataset_of, read_any_table
from tagstudio.formats.tables import Table
from tagstudio.ui.dialogs import ask_folder
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, row, shrinkable
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.wording import count

_PREVIEWED_ROWS = 200
_WITHOUT = {
    "file": "",
    "labels": "One column for each label",
    "group": "None",
    "fold": "None",
    "site": "None",
}


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        basics.open_at(self, 860, 520)
        self._session, self._path, self._root = session, path, path.parent
        self._table: Table | None = None
        self._dataset: Dataset | None = None
        self.columns = {name: basics.combo(f"Column of the {name}") for name in _WITHOUT}
        self.complete = basics.check_box(
            "Labels not listed are absent", "Otherwise they count as unknown.", checked=True
        )
        self.preview, self.unmatched = SheetView("Preview"), SheetView("Unmatched rows")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.preview, "Preview")
        self.tabs.addTab(self.unmatched, "Unmatched Rows")
        self.summary = shrinkable(label("Reading…", wrap=True))
        self.import_button = button("Import", self.accept, primary=True)
        self.import_button.setEnabled(False)

        form = QFormLayout()
        for name, box in self.columns.items():
            form.addRow(name.title(), box)
            box.activated.connect(self._read)
        folder = button("Audio Is in Another Folder…", self._ask_root)
        sides = row(column(form, self.complete, folder, STRETCH), (self.tabs, 1))
        ending = row((self.summary, 1), button("Cancel", self.reject), self.import_button)
        self.setLayout(column((sides, 1), ending, margin=GAP))
        self.complete.toggled.connect(self._read)
        jobs = session.context.jobs
        self._reading: Job = jobs.start(
            lambda _: read_any_table(path), self._offer, on_error=self._failed
        )

    def done(self, result: int) -> None:
        self._reading.cancel()
        if result == QDialog.DialogCode.Accepted and self._dataset:
            self._session.importer.import_dataset(self._dataset)
        super().done(result)

    def _ask_root(self) -> None:
        for folder in ask_folder(self, "Folder of the Audio"):
            self._root = folder
            self._read()

    def _offer(self, table: Table) -> None:
        self._table, guess = table, guess_columns(table)
        titles = [(title or f"Column {n + 1}", n) for n, title in enumerate(table.titles)]
        for name, box in self.columns.items():
            without = [(_WITHOUT[name], None)] if _WITHOUT[name] else []
            basics.fill(box, [*without, *titles], getattr(guess, name))
        self._read()

    def _read(self) -> None:
        if table := self._table:
            self.import_button.setEnabled(False)
            columns = LabelColumns(
                **{name: box.currentData() for name, box in self.columns.items()}
            )
            read = partial(
                dataset_of,
                self._path,
                table,
                columns,
                self._root,
                complete=self.complete.isChecked(),
            )
            self._reading = self._session.context.jobs.start(
                lambda _: read(), self._show, on_error=self._failed, replacing=self._reading
            )

    def _show(self, dataset: Dataset) -> None:
        self._dataset, examples = dataset, dataset.examples
        rows: list[tuple[Cell, ...]] = [
            (e.line, e.name, "; ".join(sorted(e.labels.present)), e.group, e.fold, e.site)
            for e in examples[:_PREVIEWED_ROWS]
        ]
        self.preview.show_sheet(Sheet(("Line", "File", "Labels", "Group", "Fold", "Site"), rows))
        lost: list[tuple[Cell, ...]] = [
            (e.line, e.problem.partition(": ")[2]) for e in examples if e.problem
        ]
        self.unmatched.show_sheet(Sheet(("Line", "Cause"), lost))
        self.tabs.setTabText(1, f"Unmatched Rows ({len(lost):,})")
        labels = vocabulary(example.labels for example in examples)
        text = f"{count(len(examples), 'recording')} with {count(len(labels), 'label')}."
        if any(example.labels.votes for example in examples):
            text += (
                " Shares of the votes are trained on as they are, and count as labels from half up."
            )
        missing = f" No audio was found for {count(len(lost), 'row')}; the labels are kept."
        self.summary.setText(text + missing * bool(lost))
        self.import_button.setEnabled(True)

    def _failed(self, error: Exception) -> None:
        self.summary.setText(self._session.context.explain(error))
        if table := self._table:  # as it is, to help with the choice of columns
            cells = (tuple(r.cells[: len(table.titles)]) for r in table.rows.head(_PREVIEWED_ROWS))
            self.preview.show_sheet(Sheet(tuple(table.titles), list(cells)))
