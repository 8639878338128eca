"""The tabs under the spectrogram in the Browse workspace."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget

from tagstudio.ui.browse.chroma import Chromagram
from tagstudio.ui.browse.compare import ComparePane
from tagstudio.ui.browse.map import CollectionMap
from tagstudio.ui.browse.structure import StructurePane
from tagstudio.ui.browse.taggram import Taggram
from tagstudio.ui.browse.timeline_feed import TimelineFeed
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.review.matches_pane import MatchesPane
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.spectrogram import SpectrogramView

_HINT = "Mark a passage by dragging with Shift, to find the passages like it."


class BrowseTabs(QTabWidget):
    def __init__(
        self,
        session: Session,
        actions: Mapping[str, QAction],
        picture: SpectrogramView,
        rows: LibraryModel,
    ) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Taggram, structure, chroma, map, comparison and matches")
        feed = TimelineFeed(session, self)
        self.taggram = Taggram(session, actions, picture, feed)
        self.structure = StructurePane(session, actions, picture, feed)
        self.chroma = Chromagram(session, actions, picture)
        self.map = CollectionMap(session, actions)
        self.compare = ComparePane(session, actions, rows)
        self.matches = MatchesPane(session, actions, actions["like_passage"], _HINT)
        self.addTab(self.taggram, "Tags over Time")
        self.addTab(self.structure, "Structure")
        self.addTab(self.chroma, "Tempo and Key")
        self.addTab(self.map, "Map")
        self.addTab(self.compare, "Compare")
        self.addTab(self.matches, "Matches")
