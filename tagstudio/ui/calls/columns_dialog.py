"""Preview an annotation table, and ask what its columns mean."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from tagstudio.errors import FileError, TagStudioError
from tagstudio.evaluation.tables import Cell, Sheet
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated
from tagstudio.formats.annotations.columns import AnnotationColumnsError
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.formats.annotations.table_files import Preview, preview_table
from tagstudio.formats.annotations.titles import NO_COLUMN, ROLES, UNITS
from tagstudio.ui.state.jobs import Jobs
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, row, shrinkable
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.wording import count

_PREVIEWED_ROWS = 200
_TITLE_CHARACTERS = 16
_RESULT_HEADER = (
    *("Recording", "Start (s)", "End (s)", "Low (Hz)", "High (Hz)"),
    *("Label", "Channel", "Score"),
)


class ColumnsDialog(QDialog):
    chosen = Signal(object, object)
    """The table's path, and the `columns` for `read_annotations`"""

    def __init__(self, parent: QWidget | None, jobs: Jobs, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        basics.open_at(self, 980, 540)
        self._jobs, self._path = jobs, path
        self.columns = {role: basics.combo(f"Column of the {ROLES[role]}") for role in ROLES}
        self.units = {role: basics.combo(f"Unit of the {ROLES[role]}") for role in UNITS}
        self.table, self.segments = SheetView("The table"), SheetView("As it will be imported")
        self.summary = shrinkable(label("Reading…", wrap=True))
        self.import_button = button("Import", self.accept, primary=True)
        self.import_button.setDefault(True)
        self.import_button.setEnabled(False)

        form = QGridLayout()
        for line, (role, box) in enumerate(self.columns.items()):
            box.setPlaceholderText("Choose…")
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(_TITLE_CHARACTERS)
            form.addWidget(label(ROLES[role].capitalize()), line, 0)
            form.addWidget(box, line, 1)
            box.activated.connect(self._read)
            if unit := self.units.get(role):
                basics.fill(unit, [("Auto", ""), *((name, name) for name in UNITS[role])])
                form.addWidget(unit, line, 2)
                unit.activated.connect(self._read)
        previews = column(
            label("The table", quiet=True),
            (self.table, 1),
            label("As it will be imported", quiet=True),
            (self.segments, 1),
        )
        sides = row(column(label("Columns", quiet=True), form, STRETCH), (previews, 1))
        ending = row((self.summary, 1), button("Cancel", self.reject), self.import_button)
        self.setLayout(column((sides, 1), ending, margin=GAP))
        self._reading = jobs.start(
            lambda _: preview_table(path), self._offer, on_error=self._failed
        )

    def done(self, result: int) -> None:
        self._reading.cancel()
        if result == QDialog.DialogCode.Accepted:
            self.chosen.emit(self._path, self._choices())
        super().done(result)

    def _choices(self) -> dict[str, str]:
        """Without the roles that are still to be chosen."""
        choices = {}
        for role, box in self.columns.items():
            if title := box.currentData():
                unit = self.units[role].currentData() if role in self.units else ""
                choices[role] = f"{title}:{unit}" if unit and title != NO_COLUMN else title
        return choices

    def _offer(self, preview: Preview) -> None:
        self.table.show_sheet(Sheet(tuple(preview.titles), list(map(tuple, preview.rows))))
        for role, box in self.columns.items():
            title, unit = preview.known.get(role, ("", ""))
            basics.fill(box, [("None", NO_COLUMN), *((each, each) for each in preview.titles)])
            box.setCurrentIndex(box.findData(title))
            if role in self.units:
                self.units[role].setCurrentIndex(self.units[role].findData(unit))
        self._read()

    def _read(self) -> None:
        self.import_button.setEnabled(False)
        path, choices = self._path, self._choices()
        for role, unit in self.units.items():
            unit.setEnabled(choices.get(role) != NO_COLUMN)
        self._reading = self._jobs.start(
            lambda _: read_annotations(path, choices),
            self._show,
            on_error=self._failed,
            replacing=self._reading,
        )

    def _show(self, files: list[Annotated]) -> None:
        self.segments.show_sheet(_sheet(files))
        segments = count(sum(1 for file in files for _ in file.segments), "segment")
        text = f"{segments} in {count(len(files), 'recording')}."
        if problems := [problem for file in files for problem in file.problems]:
            text += f" {count(len(problems), 'row')} will be left out. {problems[0]}"
        self.summary.setText(text)
        self.import_button.setEnabled(True)

    def _failed(self, error: Exception) -> None:
        self.segments.show_sheet(_sheet([]))
        if isinstance(error, AnnotationColumnsError):
            self.summary.setText(f"{error.ambiguity} Choose on the left.")
        else:
            self.summary.setText(error.cause if isinstance(error, FileError) else str(error))
        if not isinstance(error, TagStudioError):
            self._jobs.failed.emit(error)


def _sheet(files: Sequence[Annotated]) -> Sheet:
    placed = ((file.file, segment) for file in files for segment in file.segments)
    rows: list[tuple[Cell, ...]] = [
        (
            *(file, segment.start_s, segment.end_s),
            *("" if hz is None else round(hz) for hz in (segment.low_hz, segment.high_hz)),
            segment.label,
            "" if segment.channel is None else segment.channel + 1,
            segment.extra.get(CONFIDENCE, ""),
        )
        for file, segment in islice(placed, _PREVIEWED_ROWS)
    ]
    return Sheet(_RESULT_HEADER, rows)
