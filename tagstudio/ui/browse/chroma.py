"""The recording's pitch classes over time, above its tempo and key."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.music.frames import STEP_S
from tagstudio.music.keys import pitch_class_names
from tagstudio.ui.browse.strips import Strip, Strips
from tagstudio.ui.browse.tempo_and_key import TempoAndKeyBar
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets.basics import column
from tagstudio.ui.widgets.placeholder import Placeholder


class Chromagram(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], picture: SpectrogramView
    ) -> None:
        super().__init__()
        self._session = session
        self.strips = Strips("Chromagram", picture, session.player)
        self.bar = TempoAndKeyBar(session, actions)
        self._placeholder = Placeholder(self.strips)
        self.setLayout(column((self._placeholder, 1), self.bar, margin=GAP // 2, spacing=2))
        session.analysis.frames_changed.connect(self._show)
        session.library.details_changed.connect(self._show)
        session.library.recordings_changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        analysis, current = self._session.analysis, self._session.library.current
        if not self.isVisible():
            return
        if analysis.frames is None or current is None:
            analysis.want_frames()
            waiting = "Analysing…" if self._session.player.info else "Select a recording."
            self._placeholder.say(analysis.problem or waiting)
            return
        written = np.roll(analysis.chroma, current.music.semitones_flat, axis=1)
        edges_s = (np.arange(len(written) + 1) - 0.5) * STEP_S
        rows = [
            Strip("", name, edges_s, values)
            for name, values in zip(pitch_class_names(current.key), written.T, strict=True)
        ]
        self.strips.show_strips(rows[::-1])
        self._placeholder.say("")
