"""Shares the height between the viewer and the tabs below it, differently for each of Calls."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget

from tagstudio.ui.settings import user_settings
from tagstudio.ui.widgets.fitting import least_size
from tagstudio.ui.widgets.tabs import FlatTabs

_GROUP = "viewer share"
_USUAL_SHARE = 0.45
_SHARES = {
    "browse": 0.54,
    "calls/summary": 0.28,
    "calls/calendar": 0.45,
    "calls/day": 0.5,
}
"""The viewer's part of the height, until the user drags the handle"""
_LEAST_ABOVE_PX, _LEAST_BELOW_PX = 150, 92


class ViewerSplitter(QSplitter):
    """Over the box table, the spectrogram itself gets half of the window's height.

    `frame_px` gives the height of the rest of the viewer.
    """

    def __init__(self, frame_px: Callable[[], int]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._frame_px, self._tab = frame_px, "browse"
        self.above, self.below = QStackedWidget(), QStackedWidget()
        # Without a minimum of its own, a stack would take that of its tallest page.
        for stack, least_px in ((self.above, _LEAST_ABOVE_PX), (self.below, _LEAST_BELOW_PX)):
            stack.setMinimumHeight(least_px)
            self.addWidget(stack)
        self.splitterMoved.connect(self._remember)
        self.below.currentChanged.connect(self._lower_tabs)

    def suit(self, tab: str) -> None:
        """`tab` is a workspace, perhaps with a slash and a tab's title."""
        self._tab = tab
        self.arrange()

    def arrange(self) -> None:
        total_px = self.height() - self.handleWidth()
        chosen = user_settings().value(f"{_GROUP}/{self._tab}/share", 0.0, float)
        if isinstance(chosen, float) and 0 < chosen < 1:
            above_px = round(chosen * total_px)
        elif self._tab == "calls/boxes":
            above_px = (self.window().height() + 1) // 2 + self._frame_px()
        else:
            above_px = round(_SHARES.get(self._tab, _USUAL_SHARE) * total_px)
        below_px = max(total_px - above_px, _LEAST_BELOW_PX)
        if not chosen:
            below_px = max(below_px, self._least_below_px())
        self.setSizes([max(total_px - below_px, _LEAST_ABOVE_PX), below_px])

    def reset(self) -> None:
        user_settings().remove(_GROUP)
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.arrange()

    def _least_below_px(self) -> int:
        """All tabs of Browse have one height, so the tallest counts."""
        tabs = self.below.currentWidget() or self.below
        return (tabs.minimumSizeHint() if self._tab == "browse" else least_size(tabs)).height()

    def _lower_tabs(self) -> None:
        """At the window's edge they stay under the pointer, however the height is shared."""
        tabs = self.below.currentWidget()
        if isinstance(tabs, QTabWidget) and tabs.tabPosition() != QTabWidget.TabPosition.South:
            tabs.setTabPosition(QTabWidget.TabPosition.South)
            FlatTabs(tabs)

    def _remember(self) -> None:
        user_settings().setValue(f"{_GROUP}/{self._tab}/share", self.sizes()[0] / sum(self.sizes()))
