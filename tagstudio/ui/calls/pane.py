"""The tabs under the spectrogram in the Calls workspace."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget

from tagstudio.ui.calls.gallery import Gallery
from tagstudio.ui.calls.table import BoxTable
from tagstudio.ui.review.queue_pane import QueuePane
from tagstudio.ui.review.summary_pane import SummaryPane
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.basics import action_button


class CallsTabs(QTabWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Boxes, gallery, review and summary")
        self.boxes, self.gallery = BoxTable(session, actions), Gallery(session, actions)
        self.review, self.summary = QueuePane(session, actions), SummaryPane(session, actions)
        for title, pane in (
            ("Boxes", self.boxes),
            ("Gallery", self.gallery),
            ("Review", self.review),
            ("Summary", self.summary),
        ):
            self.addTab(pane, title)
        self.setCornerWidget(action_button(actions["export_annotations"], "Export…"))

    def find_similar(self) -> None:
        self.gallery.find_similar()
        self.setCurrentWidget(self.gallery)

    def focus_boxes(self) -> None:
        """Give the keyboard focus back to the boxes, for the number keys and the arrows."""
        (self.gallery.view if self.gallery.isVisible() else self.boxes.table).setFocus()
