"""One timer for all that moves in a view, so that each frame reaches the screen once."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from tagstudio.ui.state.live import Live

FRAME_S = 0.032


class FrameClock(QTimer):
    """Runs only while its view is on show and Live is listening."""

    def __init__(self, view: QWidget, live: Live) -> None:
        super().__init__(view, interval=round(1000 * FRAME_S), timerType=Qt.TimerType.PreciseTimer)
        self._live, self._shown = live, False
        view.installEventFilter(self)
        live.state_changed.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._shown = event.type() == QEvent.Type.Show
            self._follow()
        return False

    def _follow(self) -> None:
        self.start() if self._live.listening and self._shown else self.stop()
