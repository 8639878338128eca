"""Ask which boxes or detections to export, in which format, and where to."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.project import boxes
from tagstudio.project.recordings import Recording
from tagstudio.ui.dialogs import ask_folder
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.export import ask_where
from tagstudio.workflows.exchange import boxes_to_export, detections_to_export
from tagstudio.workflows.surveys import standing_detections

Gather = Callable[[], list[Annotated]]


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Annotations")
        self._session, self._scopes = session, _scopes(session)
        self.scope = basics.combo("What to export", ((title, title) for title in self._scopes))
        self.kind = basics.combo("Format", ((kind.title, key) for key, kind in FORMATS.items()))
        self.together = basics.check_box(
            "All recordings in one file", "Otherwise each gets its own, in a folder."
        )
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.button(standard.Ok).setText("Export…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("What", self.scope)
        form.addRow("Format", self.kind)
        form.addRow("", self.together)
        form.addRow(buttons)
        for box in (self.scope, self.kind):
            box.activated.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        known, gather = self._scopes[self.scope.currentData()]
        kind = FORMATS[self.kind.currentData()]
        as_folder = len(known) > 1 and not (self.together.isEnabled() and self.together.isChecked())
        if as_folder:
            target = next(iter(ask_folder(self, "Folder for the Files")), None)
        else:
            name = known[0].path.stem if len(known) == 1 else "Selections"
            target = ask_where(self, "Export", name, kind.title, kind.suffix)
        if target:
            self._session.exchange.export(gather, kind, target, as_folder=as_folder)
            super().accept()

    def _refresh(self) -> None:
        several = len(self._scopes[self.scope.currentData()][0]) > 1
        self.together.setEnabled(several and FORMATS[self.kind.currentData()].many_files)


def _scopes(session: Session) -> dict[str, tuple[list[Recording], Gather]]:
    """By title: the recordings concerned, and how to get their segments off the window's thread."""
    project, library, survey = session.context.project, session.library, session.review.queue.survey
    everything, collection_id = (
        list(library.recordings.values()),
        library.collection.id if library.collection else 0,
    )
    scopes: dict[str, tuple[list[Recording], Gather]] = {}
    if current := library.current:
        scopes["Boxes of this recording"] = (
            [current],
            lambda: boxes_to_export([current], boxes.boxes_of(project, current.id)),
        )
    if chosen := session.boxes.selected:
        holders = {box.recording_id for box in chosen}
        known = [recording for recording in everything if recording.id in holders]
        scopes["The chosen boxes"] = known, partial(boxes_to_export, known, chosen)
    for title, condition in (("All boxes", "1"), ("Labelled boxes", "label != ''")):
        read = partial(boxes.boxes_in, project, collection_id, condition)
        scopes[f"{title} of the collection"] = (
            everything,
            partial(lambda read: boxes_to_export(everything, read()), read),
        )
    if survey:
        searched = [
            library.recordings[e.recording_id]
            for e in survey.efforts
            if e.recording_id in library.recordings
        ]
        found = partial(standing_detections, project, survey, by_species=False)
        scopes[f"Detections of {survey.name}, as reviewed"] = (
            searched,
            lambda: detections_to_export(searched, found(), survey.name),
        )
    return scopes
