"""Ask which boxes or detections to export, in which format, and where to."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.formats.annotations.files import FORMATS
from tagstudio.project import boxes
from tagstudio.project.boxes import Box
from tagstudio.project.recordings import Recording
from tagstudio.ui.dialogs import ask_folder
from tagstudio.ui.state.exchange import Gather
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.export import ask_output
from tagstudio.workflows.annotation_export import boxes_to_export, survey_to_export
from tagstudio.workflows.audio_files import checked_anew


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Annotations")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._scopes = session, _scopes(session)
        self.scope = basics.combo("What to export", ((title, title) for title in self._scopes))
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
        (known, gather, what), exchange = (
            self._scopes[self.scope.currentData()],
            self._session.exchange,
        )
        kind = FORMATS[self.kind.currentData()]
        if len(known) != 1 and not (self.together.isEnabled() and self.together.isChecked()):
            for folder in ask_folder(self, "Folder for the Files"):
                exchange.export_each(gather, what, kind, folder)
                super().accept()
            return
        name = known[0].path.stem if len(known) == 1 else "Selections"
        if sum(r.path.stem == name for r in self._session.library.recordings.values()) > 1:
            name = f"{known[0].folder_name} {name}"
        if output := ask_output(
            self, "Export", name, kind.title, kind.suffix, f"{what} as {kind.title}"
        ):
            exchange.export_together(gather, what, kind, output)
            super().accept()

    def _refresh(self) -> None:
        several = len(self._scopes[self.scope.currentData()][0]) > 1
        self.together.setEnabled(several and FORMATS[self.kind.currentData()].many_files)


def _scopes(session: Session) -> dict[str, tuple[list[Recording], Gather, str]]:
    """By title: the recordings concerned, how to get their segments, and what those are."""
    project, library, survey = session.context.project, session.library, session.review.queue.survey
    everything = list(library.recordings.values())
    collection_id = library.collection.id if library.collection else 0

    checked = partial(checked_anew, project, collection_id)

    def of_boxes(
        known: list[Recording], read: Callable[[], list[Box]]
    ) -> tuple[list[Recording], Gather, str]:
        return known, lambda: boxes_to_export(checked(known), read()), "boxes"

    scopes = {}
    if current := library.current:
        read = partial(boxes.boxes_of, project, current.id)
        scopes["Boxes of this recording"] = of_boxes([current], read)
    if chosen := session.boxes.selected:
        holders = {box.recording_id for box in chosen}
        known = [recording for recording in everything if recording.id in holders]
        scopes["The chosen boxes"] = of_boxes(known, lambda: chosen)
    for title, which in (("All boxes", "all"), ("Labelled boxes", "labelled")):
        read = partial(boxes.boxes_in, project, collection_id, which)
        scopes[f"{title} of the collection"] = of_boxes(everything, read)
    if survey:
        covered = {effort.recording_id for effort in survey.efforts}
        searched = [recording for recording in everything if recording.id in covered]
        scopes[f"Detections of {survey.name}, with verdicts"] = (
            searched,
            lambda: survey_to_export(project, survey, checked(searched)),
            "detections",
        )
    return scopes
