"""The tabs under the spectrogram in the Calls workspace."""

from collections.abc import Mapping
from datetime import date

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QTabWidget

from tagstudio.ui.calls.gallery import Gallery
from tagstudio.ui.calls.table import BoxTable
from tagstudio.ui.library.calendar_pane import CalendarPane
from tagstudio.ui.library.day_pane import DayPane
from tagstudio.ui.review.detected_pane import DetectedPane
from tagstudio.ui.review.matches_pane import MatchesPane
from tagstudio.ui.review.queue_pane import QueuePane
from tagstudio.ui.review.summary_pane import SummaryPane
from tagstudio.ui.settings import user_settings
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.basics import action_button, boxed, row

_LAST_TAB = "calls tab"
_SPACING_PX = 4
_HINT = "Draw or choose one to twenty boxes around a sound, to find the others like it."


class CallsTabs(QTabWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Boxes, matches, gallery, review and summary")
        self.boxes, self.gallery = BoxTable(session, actions), Gallery(session, actions)
        self.detected = DetectedPane(session, actions)
        self.review, self.summary = QueuePane(session, actions), SummaryPane(session, actions)
        self.matches = MatchesPane(session, actions, actions["find_like_these"], _HINT)
        self.calendar, self.day = CalendarPane(session, actions), DayPane(session)
        self.calendar.day_wanted.connect(self._show_day)
        for title, pane in (
            ("Boxes", self.boxes),
            ("Matches", self.matches),
            ("Gallery", self.gallery),
            ("Detected", self.detected),
            ("Review", self.review),
            ("Summary", self.summary),
            ("Calendar", self.calendar),
            ("Day", self.day),
        ):
            self.addTab(pane, title)
            if title == user_settings().value(_LAST_TAB):
                self.setCurrentWidget(pane)
        self.currentChanged.connect(
            lambda at: user_settings().setValue(_LAST_TAB, self.tabText(at))
        )
        like = action_button(actions["find_like_these"])
        export = action_button(actions["export_annotations"], "Export…")
        self._corner_buttons = like, export
        self.setCornerWidget(boxed(row(like, export, spacing=_SPACING_PX)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The buttons give way to the tabs. Their commands are in the menu too."""
        spare_px = self.width() - self.tabBar().sizeHint().width()
        for button in self._corner_buttons:
            spare_px -= button.sizeHint().width() + _SPACING_PX
            button.setVisible(spare_px >= 0)
        super().resizeEvent(event)

    @property
    def shows_survey(self) -> bool:
        return self.currentWidget() in (self.detected, self.review, self.summary)

    def _show_day(self, site: str, day: date) -> None:
        self.setCurrentWidget(self.day)
        self.day.setFocus()
        self.day.show_day(site, day)

    def focus_boxes(self) -> None:
        """Give the keyboard focus back to the boxes, for the number keys and the arrows."""
        (self.gallery.view if self.gallery.isVisible() else self.boxes.table).setFocus()
