"""Which panes each workspace has, in the middle of the window and in the dock beside it.

A pane is imported and built when it is first asked for, which halves the time to the first window.
It must therefore show the state that it finds, and not wait for a signal.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from tagstudio.ui.calls.label_panel import LabelPanel
from tagstudio.ui.calls.place_panel import PlacePanel
from tagstudio.ui.evaluate.chooser import EvaluationChooser
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.live.teach_panel import TeachPanel
from tagstudio.ui.models.card import ModelCard
from tagstudio.ui.state.session import Session
from tagstudio.ui.tags.pane import TagsPane
from tagstudio.ui.viewer_splitter import ViewerSplitter
from tagstudio.ui.welcome import WelcomePane
from tagstudio.ui.widgets.basics import W, named

if TYPE_CHECKING:
    from tagstudio.ui.browse.pane import BrowseTabs
    from tagstudio.ui.calls.box_keys import BoxKeys
    from tagstudio.ui.calls.find_panel import FindPanel
    from tagstudio.ui.calls.pane import CallsTabs
    from tagstudio.ui.evaluate.pane import EvaluatePane
    from tagstudio.ui.live.pane import LivePane
    from tagstudio.ui.train.pane import TrainPane
    from tagstudio.ui.viewer.pane import ViewerPane
    from tagstudio.ui.widgets.spectrogram_grid import SpectrogramGrid


class Panes(QStackedWidget):
    tab_changed = Signal()
    side_wanted = Signal()

    def __init__(
        self, session: Session, actions: Mapping[str, QAction], rows: LibraryModel
    ) -> None:
        super().__init__()
        self._session, self._actions, self._rows = session, actions, rows
        self.welcome = _added_to(self, WelcomePane(session, actions))
        self._listening = _added_to(self, ViewerSplitter(lambda: self.viewer.frame_px))
        self._above, self._below = self._listening.above, self._listening.below
        self.side = named(QTabWidget(documentMode=True, tabBarAutoHide=True), "Side panels")
        # Tab would stick at a tab widget that passes its focus to a hidden bar.
        self.side.setFocusProxy(None)  # type: ignore[arg-type]
        self.side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.side.currentChanged.connect(self.tab_changed)
        self.tags = TagsPane(session, actions)
        self.side.addTab(self.tags, "Tags")
        self._workspace = self._side_workspace = "browse"
        self.plots_held = False
        """While the program starts, the places of the plots stay empty."""

    def show_workspace(self, name: str) -> str:
        """Returns the title of the dock at the side."""
        self._workspace = name
        if name not in ("browse", "calls"):
            self.setCurrentWidget(getattr(self, name))
        elif self._session.library.collections and self.plots_held:
            self.setCurrentWidget(self._listening)
        elif self._session.library.collections:
            self.viewer.show_calls(name == "calls")
            self._below.setCurrentWidget(getattr(self, name))
            self.setCurrentWidget(self._listening)
            self._show_detections()
            self._suit_tab()
        else:
            self.setCurrentWidget(self.welcome)
        if name == "calls" and self.plots_held:  # its panels need the viewer
            name = "browse"
        panels = self._side_panels(name)
        if name != self._side_workspace:
            self._side_workspace = name
            self.side.clear()
            for title, panel in panels.items():
                self.side.addTab(panel, title)
        return next(iter(panels)) if len(panels) == 1 else name.title()

    def of_workspace(self, name: str) -> list[tuple[str, QWidget]]:
        """Its panes, which this builds. Those at the side come with their titles."""
        if name not in ("browse", "calls"):
            middle = [getattr(self, name)]
        elif self._session.library.collections:
            middle = [self.viewer, getattr(self, name)]
        else:
            middle = [self.welcome]
        return [*(("", pane) for pane in middle), *self._side_panels(name).items()]

    def focus_side(self, panel: QWidget, field: QWidget) -> None:
        self.side_wanted.emit()
        self.side.setCurrentWidget(panel)
        field.setFocus()

    def show_matches(self) -> None:
        """In the workspace on show."""
        tabs = self.browse if self._workspace == "browse" else self.calls
        tabs.setCurrentWidget(tabs.matches)
        tabs.matches.grid.setFocus()

    @property
    def reviewing(self) -> bool:
        return "calls" in vars(self) and self.calls.review.isVisible()

    @property
    def grid(self) -> "SpectrogramGrid | None":
        """That of Review or of an open search, while its tab is in view."""
        if self.reviewing:
            return self.calls.review.grid
        built = (vars(self)[name].matches for name in ("browse", "calls") if name in vars(self))
        shown = (pane.grid for pane in built if pane.isVisible() and self._session.matches.find)
        return next(shown, None)

    def reset_sizes(self) -> None:
        self._listening.reset()

    def release(self) -> None:
        """Close the presentation, and the recording in view."""
        if "live" in vars(self) and self.live.presentation:
            self.live.presentation.close()
        if "viewer" in vars(self):
            self.viewer.spectrogram.show_audio(None, None)

    @cached_property
    def viewer(self) -> "ViewerPane":
        from tagstudio.ui.viewer.pane import ViewerPane

        pane = _added_to(
            self._above, ViewerPane(self._session, self._actions, calls=self._workspace == "calls")
        )
        pane.controls.menu.triggered.connect(self._listening.arrange)
        return pane

    @cached_property
    def browse(self) -> "BrowseTabs":
        from tagstudio.ui.browse.pane import BrowseTabs

        pane = _added_to(
            self._below,
            BrowseTabs(self._session, self._actions, self.viewer.spectrogram, self._rows),
        )
        pane.currentChanged.connect(self.tab_changed)
        self.tags.choice_changed.connect(pane.taggram.show_labels)
        return pane

    @cached_property
    def calls(self) -> "CallsTabs":
        from tagstudio.ui.calls.pane import CallsTabs

        pane = _added_to(self._below, CallsTabs(self._session, self._actions))
        pane.currentChanged.connect(self.tab_changed)
        pane.currentChanged.connect(self._show_detections)
        pane.currentChanged.connect(self._suit_tab)
        return pane

    @cached_property
    def live(self) -> "LivePane":
        from tagstudio.ui.live.pane import LivePane

        return _added_to(self, LivePane(self._session, self._actions))

    @cached_property
    def train(self) -> "TrainPane":
        from tagstudio.ui.train.pane import TrainPane

        return _added_to(self, TrainPane(self._session, self._actions))

    @cached_property
    def evaluate(self) -> "EvaluatePane":
        from tagstudio.ui.evaluate.pane import EvaluatePane

        return _added_to(self, EvaluatePane(self._session, self._actions))

    @cached_property
    def finder(self) -> "FindPanel":
        from tagstudio.ui.calls.find_panel import FindPanel

        return FindPanel(self._session, self._actions, self.viewer.spectrogram)

    @cached_property
    def box_keys(self) -> "BoxKeys":
        from tagstudio.ui.calls.box_keys import BoxKeys

        return BoxKeys(self._session, self.viewer.spectrogram)

    @cached_property
    def box_labels(self) -> LabelPanel:
        panel = LabelPanel(self._session, self._actions)
        panel.labelled.connect(self.calls.focus_boxes)
        return panel

    @cached_property
    def place(self) -> PlacePanel:
        return PlacePanel(self._session)

    @cached_property
    def teach(self) -> TeachPanel:
        return TeachPanel(self._session)

    @cached_property
    def model_card(self) -> ModelCard:
        return ModelCard(self._session, self._actions)

    @cached_property
    def chooser(self) -> EvaluationChooser:
        return EvaluationChooser(self._session, self._actions)

    def _show_detections(self) -> None:
        """They are on the spectrogram while a tab of the survey is in view."""
        calls = vars(self).get("calls")
        in_view = calls is not None and self._below.currentWidget() is calls
        self.viewer.detections.set_active(in_view and self.calls.shows_survey)

    def _suit_tab(self) -> None:
        if isinstance(tabs := self._below.currentWidget(), QTabWidget):
            title = tabs.tabText(tabs.currentIndex()).lower()
            self._listening.suit(f"calls/{title}" if tabs is vars(self).get("calls") else "browse")

    def _side_panels(self, workspace: str) -> dict[str, QWidget]:
        match workspace:
            case "calls":
                return {
                    "Find": self.finder,
                    "Label": self.box_labels,
                    "Species": self.tags,
                    "Place": self.place,
                }
            case "live":
                return {"Teach": self.teach}
            case "train":
                return {"Model": self.model_card}
            case "evaluate":
                return {"Evaluations": self.chooser}
        return {"Tags": self.tags}


def _added_to(stack: QStackedWidget, pane: W) -> W:
    stack.addWidget(pane)
    return pane
