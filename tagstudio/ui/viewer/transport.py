"""Play, pause, loop and the clock. It stays in sight in every workspace."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFontDatabase
from PySide6.QtWidgets import QWidget

from tagstudio.audio.playback import audible_speed
from tagstudio.ui.state.player import SPEEDS
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.wording import clock


class Transport(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._player, self._library = session.player, session.library
        self.time = basics.label()
        self.time.setAccessibleName("Position")
        self.time.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.message = ElidedLabel(quiet=True)
        self.speed = basics.combo("Speed", ((f"{speed:g}×", speed) for speed in SPEEDS))
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.activated.connect(lambda: self._player.set_speed(self.speed.currentData()))
        buttons = (basics.tool_button(actions[name]) for name in ("rewind", "play", "loop"))
        self.setLayout(
            basics.row(basics.row(*buttons, spacing=0), self.speed, self.time, (self.message, 1))
        )
        self._player.moved.connect(self._show_time)
        self._player.audio_changed.connect(self._show_state)
        self._player.state_changed.connect(self._show_state)
        self._show_state()

    def _show_time(self) -> None:
        length_s = self._player.info.seconds if self._player.info else 0.0
        length = clock(length_s, 2)
        self.time.setText(f"{clock(self._player.position_s, 2):>{len(length)}} / {length}")

    def _show_state(self) -> None:
        current = self._library.current
        text = self._player.sound_problem or (current.display_name if current else "")
        info, speed = self._player.info, self._player.speed
        if info and not self._player.sound_problem and audible_speed(speed, info) != speed:
            text = f"Plays at {audible_speed(speed, info):g}× real time · {text}"
        self.message.setText(text)
        self._show_time()
