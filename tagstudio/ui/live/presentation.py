"""The full-screen presentation, with only what can be read from the back of a room."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.live.frame_clock import FrameClock
from tagstudio.ui.live.looks import sized
from tagstudio.ui.live.map_view import SceneMap
from tagstudio.ui.live.ribbon_view import RibbonView
from tagstudio.ui.live.scene_card import SceneCard
from tagstudio.ui.live.sound_chips import SoundChips
from tagstudio.ui.live.spectrogram import RollingSpectrogram
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE, SOUNDS, TAUGHT_SOUNDS
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import column, label, row, shrinkable


class Presentation(QWidget):
    left = Signal()

    def __init__(self, parent: QWidget, live: Live, actions: Mapping[str, QAction]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("TagStudio Live")
        self._live, clock = live, FrameClock(self, live)
        self.card, self.sounds, self.map = SceneCard(live), SoundChips(live), SceneMap(live, clock)
        self.spectrogram, self.ribbon = RollingSpectrogram(live, clock), RibbonView(live)
        self.status = shrinkable(label(wrap=True))
        for picture in (self.card, self.map, self.ribbon):  # a focus ring would show on the wall
            picture.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        named = column((self.card, 1), self.sounds, spacing=2 * GAP)
        self.setLayout(
            column(
                (row((named, 1), (self.map, 1), spacing=2 * GAP), 5),
                (self.spectrogram, 1),
                self.ribbon,
                self.status,
                margin=2 * GAP,
            )
        )
        self.addAction(actions["listen"])
        for signal in (live.state_changed, live.slots.changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFont(sized(self.font(), max(self.height() / 48, 12)))
        self.status.setFixedHeight(2 * self.fontMetrics().height())  # room for a problem
        self.sounds.setFixedHeight(max(self.height() // 12, 30))

    def hideEvent(self, event: QHideEvent) -> None:
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()
        elif event.key() == Qt.Key.Key_Space:
            self._live.toggle()

    def _refresh(self) -> None:
        live, role = self._live, QPalette.ColorRole
        self.map.setVisible(bool(live.slots.choices[SCENE]))
        self.sounds.setVisible(
            bool(live.slots.choices[SOUNDS] or live.slots.choices[TAUGHT_SOUNDS])
        )
        source = "Listening to a file" if live.listening else "Microphone off"
        source = "● Microphone on" if live.microphone_on else source
        self.status.setText(f"{source} · {live.problem or 'Space starts and stops · Esc leaves'}")
        self.status.setForegroundRole(role.BrightText if live.problem else role.PlaceholderText)
