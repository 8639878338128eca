"""The level of the input, with a light for clipping."""

import time

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.audio.levels import FULL_SCALE
from tagstudio.spectra.stft import decibels
from tagstudio.ui.live.frame_clock import FrameClock
from tagstudio.ui.state.live import Live
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.table import RIGHT

_FLOOR_DB = -72
_STEP_S, _FALL_DB = 0.08, 3
_CLIP_SHOWN_S = 1.5


class LevelMeter(QWidget):
    def __init__(self, live: Live, clock: FrameClock) -> None:
        super().__init__()
        self.setAccessibleName("Level")
        self.setMinimumSize(110, 20)
        self.setToolTip("The level in dB of full scale. The light turns red when the input clips.")
        self._live = live
        self.level_db, self._clipped_at, self._seen = float(_FLOOR_DB), -np.inf, 0
        clock.timeout.connect(self._measure)
        live.state_changed.connect(self.update)

    @property
    def clipping(self) -> bool:
        return time.monotonic() - self._clipped_at < _CLIP_SHOWN_S

    def _measure(self) -> None:
        if (feed := self._live.feed) and abs(feed.frames - self._seen) > _STEP_S * feed.rate_hz:
            frames = feed.frames
            start = self._seen if 0 < frames - self._seen < feed.rate_hz else max(frames - 1024, 0)
            recent, self._seen = np.nan_to_num(feed.read(start, frames)), frames
            if recent.size:
                level_db = float(decibels(np.square(recent).mean()))
                self.level_db = max(level_db, self.level_db - _FALL_DB)
                if np.abs(recent).max() >= FULL_SCALE:
                    self._clipped_at = time.monotonic()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        now, on, middle = colours(), self._live.listening, self.height() / 2
        text_px = self.fontMetrics().horizontalAdvance("−100 dB ")
        track = QRectF(text_px, middle - 4, self.width() - text_px - 20, 8)
        share = min(max(1 - self.level_db / _FLOOR_DB, 0), 1) * on
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(tint(now.quiet, 1))
            painter.drawText(
                QRectF(0, 0, text_px - 6, self.height()),
                RIGHT,
                f"{self.level_db:.0f} dB" if on else "Level",
            )
            painter.fillRect(track, tint(now.line, 0.7))
            painter.fillRect(
                track.adjusted(0, 0, (share - 1) * track.width(), 0), tint(now.good, 1)
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(now.bad if on and self.clipping else now.line, 1))
            painter.drawEllipse(QRectF(track.right() + 6, middle - 6, 12, 12))
