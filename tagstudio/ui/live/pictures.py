"""The rolling spectrogram, the level meter and the ribbon of labels."""

import time
import zlib

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QImage, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.evaluation.charts import COLOURS
from tagstudio.live.smoothing import NOT_SURE, QUIET
from tagstudio.live.waterfall import SHOWN_S, Waterfall
from tagstudio.models.model import Model
from tagstudio.spectra.stft import decibels
from tagstudio.ui.state.live import SLOTS, Live
from tagstudio.ui.theme import colour_ramp, colours, tint
from tagstudio.ui.widgets.table import LEFT, RIGHT
from tagstudio.ui.wording import clock

_CENTRE = Qt.AlignmentFlag.AlignCenter
_FRAME_MS = 24
_LAG_S = 0.12
"""Drivers deliver sound in bursts. Drawing a little behind them keeps the picture smooth."""
_METER_FLOOR_DB = -72
_CLIPPED, _CLIP_SHOWN_S = 0.99, 1.5
_RIBBON_S = (60, 600)


def label_colour(model: Model | None, label: str) -> str:
    if label in (QUIET, NOT_SURE, ""):
        return colours().quiet
    few = model and len(model.labels) <= len(COLOURS) and label in model.labels
    number = model.labels.index(label) if model and few else zlib.crc32(label.encode())
    return COLOURS[number % len(COLOURS)]


class Animated(QWidget):
    """Calls `tick` for each frame, but only while it is on show and Live is listening."""

    def __init__(self, name: str, live: Live) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.live = live
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        live.state_changed.connect(self._follow)

    def tick(self) -> None:
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _follow(self) -> None:
        self._timer.start() if self.live.listening and self.isVisible() else self._timer.stop()
        self.update()


class RollingSpectrogram(Animated):
    def __init__(self, live: Live) -> None:
        super().__init__("Rolling spectrogram", live)
        self.setMinimumHeight(90)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.frames_drawn = 0
        """Those that showed something new"""
        self._waterfall: Waterfall | None = None
        self._fresh = False
        self._shown, self._shown_at = 0.0, 0.0
        ramp = colour_ramp("magma").astype(np.uint32)
        self._palette = 0xFF000000 | ramp[:, 0] << 16 | ramp[:, 1] << 8 | ramp[:, 2]

    def tick(self) -> None:
        if not (feed := self.live.feed):
            return
        if not (self._waterfall and self._waterfall.feed is feed):
            self._waterfall, self._shown = Waterfall(feed), 0.0
        now, behind = time.monotonic(), feed.frames - _LAG_S * feed.rate_hz
        steady = self._shown + (now - self._shown_at) * feed.rate_hz
        self._shown, self._shown_at = min(steady + 0.05 * (behind - steady), feed.frames), now
        if self._waterfall.advance(int(self._shown)):
            self._fresh = True
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line_px, now = self.fontMetrics().height(), colours()
        area = QRectF(self.rect()).adjusted(_margin_px(self), 0, 0, -line_px - 2)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().window())
            painter.setPen(tint(now.quiet, 1))
            if not (self._waterfall and self._waterfall.feed is self.live.feed):
                painter.fillRect(area, tint(now.base, 1))
                painter.drawText(
                    area, _CENTRE, "The microphone is off. Nothing is stored unless you record."
                )
                return
            pixels = self._palette[self._waterfall.picture()]
            painter.drawImage(
                area, QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGB32)
            )
            last_y = area.bottom() + line_px / 2
            for khz in (0.5, 1, 2, 4, 8):
                y = area.bottom() - area.height() * self._waterfall.height_of(1000 * khz)
                if line_px / 2 <= y <= last_y - line_px:
                    painter.drawText(
                        QRectF(0, y - line_px / 2, area.left() - 6, line_px), RIGHT, f"{khz:g} kHz"
                    )
                    last_y = y
            for ago_s in range(0, SHOWN_S, 2):
                x = area.right() - area.width() * ago_s / SHOWN_S
                place = QRectF(x - 100, area.bottom() + 2, 100 if ago_s == 0 else 200, line_px)
                painter.drawText(
                    place, _CENTRE if ago_s else RIGHT, f"−{ago_s} s" if ago_s else "now"
                )
        self.frames_drawn, self._fresh = self.frames_drawn + self._fresh, False


class LevelMeter(Animated):
    def __init__(self, live: Live) -> None:
        super().__init__("Level", live)
        self.setMinimumSize(150, 20)
        self.setToolTip("The level in dB of full scale. The light turns red when the input clips.")
        self.level_db, self._clipped_at, self._seen = float(_METER_FLOOR_DB), -np.inf, 0

    @property
    def clipping(self) -> bool:
        return time.monotonic() - self._clipped_at < _CLIP_SHOWN_S

    def tick(self) -> None:
        if (feed := self.live.feed) and (frames := feed.frames) != self._seen:
            start = self._seen if 0 < frames - self._seen < feed.rate_hz else max(frames - 1024, 0)
            recent, self._seen = np.nan_to_num(feed.read(start, frames)), frames
            if recent.size:
                self.level_db = max(float(decibels(np.square(recent).mean())), self.level_db - 1)
                if np.abs(recent).max() >= _CLIPPED:
                    self._clipped_at = time.monotonic()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        now, on, middle = colours(), self.live.listening, self.height() / 2
        text_px = self.fontMetrics().horizontalAdvance("−100 dB ")
        track = QRectF(text_px, middle - 4, self.width() - text_px - 20, 8)
        share = min(max(1 - self.level_db / _METER_FLOOR_DB, 0), 1) * on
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


class RibbonView(QWidget):
    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setAccessibleName("What was heard when")
        self._live = live
        for signal in (live.updated, live.state_changed):
            signal.connect(self._repaint)

    def sizeHint(self) -> QSize:
        return QSize(300, 3 * self.fontMetrics().height() + 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        feed, metrics, now = self._live.feed, self.fontMetrics(), colours()
        heard_s = feed.frames / feed.rate_hz if feed else 0.0
        start_s, end_s = max(heard_s - _RIBBON_S[1], 0), max(heard_s, _RIBBON_S[0])
        left, height = _margin_px(self), metrics.height() + 8
        scale = (self.width() - left) / (end_s - start_s)
        with QPainter(self) as painter:
            for row, slot in enumerate(SLOTS):
                painter.setPen(tint(now.quiet, 1))
                painter.drawText(QRectF(0, row * height, left - 6, height), RIGHT, slot)
                painter.fillRect(
                    QRectF(left, row * height, self.width(), height - 2), tint(now.base, 1)
                )
                for segment in self._live.ribbons[slot].between(start_s, end_s):
                    block = QRectF(
                        left + segment.start_s * scale,
                        row * height,
                        segment.seconds * scale,
                        height - 2,
                    )
                    colour = label_colour(self._live.models.get(slot), segment.label)
                    painter.fillRect(block, tint(colour, 0.25 if colour == now.quiet else 0.6))
                    painter.fillRect(
                        QRectF(block.left(), block.top(), 1, block.height()), tint(now.base, 1)
                    )
                    if block.width() > 3 * metrics.averageCharWidth() + 8:
                        painter.setPen(tint(now.text, 1))
                        name = metrics.elidedText(
                            spoken(segment.label),
                            Qt.TextElideMode.ElideRight,
                            round(block.width()) - 6,
                        )
                        painter.drawText(block.adjusted(4, 0, 0, 0), LEFT, name)
            axis = QRectF(left, 2 * height, self.width() - left, metrics.height())
            painter.setPen(tint(now.quiet, 1))
            for flag, text in (
                (LEFT, clock(start_s)),
                (_CENTRE, "Time since listening began (min:s)"),
                (RIGHT, clock(end_s)),
            ):
                painter.drawText(axis, flag, text)

    def _repaint(self) -> None:
        self.update()


def spoken(label: str) -> str:
    return label.replace("_", " ")


def _margin_px(widget: QWidget) -> int:
    return widget.fontMetrics().horizontalAdvance("Sounds") + 12
