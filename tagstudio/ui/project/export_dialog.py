"""Ask which of the project's tables to export."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.export import ask_output

_TABLES = (
    ("Library: recordings and their labels", "library"),
    ("Boxes and passages", "boxes"),
    ("Detections and verdicts", "detections"),
    ("Species that were detected", "species"),
    ("Calendar: what each site recorded each day", "calendar"),
    ("Survey: species by site and day", "survey"),
    ("Detection history, for unmarked", "history"),
)


class TableExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.table = basics.combo("Table", _TABLES)
        each = ((collection.name, collection.id) for collection in session.library.collections)
        self.collection = basics.combo("Collection", [("All collections", None), *each])
        self.positions = basics.check_box(
            "With latitude and longitude", "Whoever gets the file then knows where you recorded."
        )
        form = QFormLayout(self)
        form.addRow("Table", self.table)
        form.addRow("Of", self.collection)
        form.addRow("", self.positions)
        form.addRow(basics.dialog_buttons(self, "Export…"))

    def accept(self) -> None:
        name, wanted = self.table.currentData(), self.collection.currentData()
        if output := ask_output(self, "Export Table", name, "CSV", ".csv", name):
            chosen = [c for c in self._session.library.collections if wanted in (None, c.id)]
            positions = self.positions.isChecked()
            self._session.exporter.export_table(name, chosen, output, positions=positions)
            super().accept()
