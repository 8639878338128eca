"""Ask which boxes or detections to export, in which format, and where to."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.formats.annotations.files import FORMATS
from tagstudio.ui.dialogs import ask_folder
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.export import ask_output
from tagstudio.workflows.export_scopes import export_scopes


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, what: str = "boxes") -> None:
        """It begins on the first scope of `what`, which is `boxes` or `detections`."""
        super().__init__(parent)
        self.setWindowTitle("Export Annotations")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, library = session, session.library
        self._scopes = export_scopes(
            session.context.project,
            library.collection_id,
            list(library.recordings.values()),
            current=library.current,
            chosen=session.boxes.selected,
            survey=session.survey.survey,
        )
        self.scope = basics.combo("What to export", ((s.title, s.title) for s in self._scopes))
        self.scope.setCurrentIndex(
            next((n for n, s in enumerate(self._scopes) if s.what == what), 0)
        )
        self.kind = basics.combo("Format", ((kind.title, key) for key, kind in FORMATS.items()))
        self.together = basics.check_box(
            "All recordings in one file", "Otherwise each gets its own, in a folder."
        )
        form = QFormLayout(self)
        form.addRow("What", self.scope)
        form.addRow("Format", self.kind)
        form.addRow("", self.together)
        form.addRow(basics.dialog_buttons(self, "Export…"))
        for box in (self.scope, self.kind):
            box.activated.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        scope, exporter = self._scopes[self.scope.currentIndex()], self._session.exporter
        known, kind = scope.recordings, FORMATS[self.kind.currentData()]
        if len(known) != 1 and not (self.together.isEnabled() and self.together.isChecked()):
            for folder in ask_folder(self, "Folder for the Files"):
                exporter.export_each(scope, kind, folder)
                super().accept()
            return
        name = known[0].path.stem if len(known) == 1 else "Selections"
        if sum(r.path.stem == name for r in self._session.library.recordings.values()) > 1:
            name = f"{known[0].folder_name} {name}"
        if output := ask_output(
            self, "Export", name, kind.title, kind.suffix, f"{scope.what} as {kind.title}"
        ):
            exporter.export_together(scope, kind, output)
            super().accept()

    def _refresh(self) -> None:
        several = len(self._scopes[self.scope.currentIndex()].recordings) > 1
        self.together.setEnabled(several and FORMATS[self.kind.currentData()].many_files)
