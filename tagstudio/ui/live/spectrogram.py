"""The rolling spectrogram."""

import time

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.live.waterfall import SHOWN_S, Waterfall
from tagstudio.ui.live.frame_clock import FrameClock
from tagstudio.ui.live.looks import CENTRE, margin_px
from tagstudio.ui.state.live import Live
from tagstudio.ui.theme import colour_ramp, colours, tint
from tagstudio.ui.widgets.table import RIGHT

_LAG_S = 0.12
"""Drivers deliver sound in bursts. Drawing a little behind them keeps the picture smooth."""


class RollingSpectrogram(QWidget):
    def __init__(self, live: Live, clock: FrameClock) -> None:
        super().__init__()
        self.setAccessibleName("Rolling spectrogram")
        self.setMinimumHeight(60)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.frames_drawn = 0
        """Those that showed something new"""
        self._live = live
        self._waterfall: Waterfall | None = None
        self._fresh = False
        self._shown, self._shown_at = 0.0, 0.0
        ramp = colour_ramp("magma").astype(np.uint32)
        self._palette = 0xFF000000 | ramp[:, 0] << 16 | ramp[:, 1] << 8 | ramp[:, 2]
        clock.timeout.connect(self._advance)
        live.state_changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, waterfall = self._area(), self._waterfall
        with QPainter(self) as painter:
            if not (waterfall and waterfall.feed is self._live.feed):
                painter.fillRect(self.rect(), self.palette().window())
                painter.fillRect(area, tint(colours().base, 1))
                painter.setPen(tint(colours().quiet, 1))
                painter.drawText(
                    area, CENTRE, "The microphone is off. Nothing is stored unless you record."
                )
                return
            if not area.contains(event.rect()):
                self._draw_axes(painter, QRectF(area), waterfall)
            bands, columns = waterfall.pixels.shape
            image = QImage(waterfall.pixels.data, columns, bands, QImage.Format.Format_RGB32)
            painter.drawImage(area, image, QRect(waterfall.oldest, 0, columns // 2, bands))
        self.frames_drawn, self._fresh = self.frames_drawn + self._fresh, False

    def _area(self) -> QRect:
        return self.rect().adjusted(margin_px(self), 0, 0, -self.fontMetrics().height() - 2)

    def _advance(self) -> None:
        if not (feed := self._live.feed):
            return
        if not (self._waterfall and self._waterfall.feed is feed):
            self._waterfall, self._shown = Waterfall(feed, self._palette), 0.0
            self.update()
        now, behind = time.monotonic(), feed.frames - _LAG_S * feed.rate_hz
        steady = self._shown + (now - self._shown_at) * feed.rate_hz
        self._shown, self._shown_at = min(steady + 0.05 * (behind - steady), feed.frames), now
        if self._waterfall.advance(int(self._shown)):
            self._fresh = True
            self.update(self._area())

    def _draw_axes(self, painter: QPainter, area: QRectF, waterfall: Waterfall) -> None:
        line_px = self.fontMetrics().height()
        painter.fillRect(self.rect(), self.palette().window())
        painter.setPen(tint(colours().quiet, 1))
        last_y = area.bottom() + line_px / 2
        for khz in (1, 2, 4, 8):
            y = area.bottom() - area.height() * waterfall.height_of(1000 * khz)
            if line_px / 2 <= y <= last_y - line_px:
                place = QRectF(0, y - line_px / 2, area.left() - 6, line_px)
                painter.drawText(place, RIGHT, f"{khz} kHz")
                last_y = y
        for ago_s in range(0, SHOWN_S, 2):
            x = area.right() - area.width() * ago_s / SHOWN_S
            place = QRectF(x - 100, area.bottom() + 2, 100 if ago_s == 0 else 200, line_px)
            painter.drawText(place, CENTRE if ago_s else RIGHT, f"−{ago_s} s" if ago_s else "now")
