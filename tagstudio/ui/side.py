"""The dock beside the workspace: each workspace shows its own few of these panels."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget, QWidget

from tagstudio.ui.calls.find_panel import FindPanel
from tagstudio.ui.calls.label_panel import LabelPanel
from tagstudio.ui.calls.place_panel import PlacePanel
from tagstudio.ui.evaluate.chooser import EvaluationChooser
from tagstudio.ui.live.teach_panel import TeachPanel
from tagstudio.ui.models.card import ModelCard
from tagstudio.ui.state.session import Session
from tagstudio.ui.tags.pane import TagsPane
from tagstudio.ui.viewer.spectrogram import Spectrogram


class SidePanels(QTabWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], picture: Spectrogram
    ) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self.setAccessibleName("Side panels")
        self.finder, self.box_labels = (
            FindPanel(session, actions, picture),
            LabelPanel(session, actions),
        )
        self.tags, self.place = TagsPane(session, actions), PlacePanel(session)
        self.model_card, self.chooser = (
            ModelCard(session, actions),
            EvaluationChooser(session, actions),
        )
        self.teach = TeachPanel(session)
        self._panels: dict[str, dict[str, QWidget]] = {
            "browse": {"Tags": self.tags},
            "calls": {
                "Find": self.finder,
                "Label": self.box_labels,
                "Species": self.tags,
                "Place": self.place,
            },
            "live": {"Teach": self.teach},
            "train": {"Model": self.model_card},
            "evaluate": {"Evaluations": self.chooser},
        }
        self._workspace = ""
        for panel in (p for panels in self._panels.values() for p in panels.values()):
            self.addTab(panel, "")  # a parent for each, also while it is not on show

    def show_workspace(self, name: str) -> str:
        """Returns the dock's title."""
        panels = self._panels[name]
        if name != self._workspace:
            self._workspace = name
            self.clear()
            for title, panel in panels.items():
                self.addTab(panel, title)
        return next(iter(panels)) if len(panels) == 1 else name.title()

    def focus_box_label(self) -> None:
        self._focus(self.box_labels, self.box_labels.entry)

    def focus_scene_name(self) -> None:
        self._focus(self.teach, self.teach.name)

    def focus_tag_entry(self) -> None:
        self._focus(self.tags, self.tags.entry)

    def _focus(self, panel: QWidget, field: QWidget) -> None:
        if dock := self.parentWidget():
            dock.show()
        self.setCurrentWidget(panel)
        field.setFocus()
