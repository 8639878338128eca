"""One model's current label in large type, above animated probability bars."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent

from tagstudio.ui.live.pictures import Animated, label_colour, spoken
from tagstudio.ui.state.live import Live
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.table import LEFT, RIGHT

_BARS = 5
_GLIDE = 0.3
_SLACK = 0.03
"""A bar overtakes another only with this lead, or close ones would keep changing places."""


class LabelDisplay(Animated):
    def __init__(self, live: Live, slot: str) -> None:
        super().__init__(slot, live)
        self.setMinimumSize(200, 150)
        self._slot = slot
        self.label = ""
        self.bars: dict[str, float] = {}
        """As drawn, from the top"""
        self._wanted: dict[str, float] = {}
        for signal in (live.updated, live.state_changed):
            signal.connect(self._follow_scores)

    def tick(self) -> None:
        if any(abs(self._wanted[name] - value) > 0.002 for name, value in self.bars.items()):
            self.bars = {
                name: value + _GLIDE * (self._wanted[name] - value)
                for name, value in self.bars.items()
            }
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        now, area = colours(), QRectF(self.rect())
        model, pad = self.live.models.get(self._slot), min(area.width(), area.height()) * 0.04
        head = QRectF(pad, 0, area.width() - 2 * pad, area.height() * 0.46)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, tint(now.base, 1))
            painter.fillRect(
                QRectF(0, 0, area.width(), pad * 0.8),
                tint(label_colour(model, self.label), 1 if self.label else 0.2),
            )
            text = spoken(self.label) or ("…" if self.live.listening else "ready")
            painter.setFont(font := self._fitting(text, head))
            is_named = model is not None and self.label in model.labels
            painter.setPen(tint(now.text if is_named else now.quiet, 1))
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, head.width())
            painter.drawText(head, Qt.AlignmentFlag.AlignCenter, text)
            height = (area.height() - head.height() - pad) / _BARS
            font = self.font()
            font.setPixelSize(max(round(height * 0.55), 10))
            painter.setFont(font)
            for row, (name, value) in enumerate(self.bars.items()):
                track = QRectF(pad, head.bottom() + row * height, head.width(), height * 0.88)
                painter.fillRect(track, tint(now.line, 0.3))
                filled = track.adjusted(0, 0, (value - 1) * track.width(), 0)
                painter.fillRect(
                    filled, tint(label_colour(model, name), 0.6 if name == self.label else 0.3)
                )
                painter.setPen(tint(now.text, 1))
                room = track.width() - 3 * height
                name = QFontMetricsF(font).elidedText(
                    spoken(name), Qt.TextElideMode.ElideRight, room
                )
                painter.drawText(track.adjusted(6, 0, 0, 0), LEFT, name)
                painter.drawText(track.adjusted(0, 0, -6, 0), RIGHT, f"{value:.0%}")

    def _fitting(self, text: str, area: QRectF) -> QFont:
        font = self.font()
        font.setBold(True)
        font.setPixelSize(100)
        by_width = 96 * area.width() / max(QFontMetricsF(font).horizontalAdvance(text), 1)
        font.setPixelSize(round(max(min(area.height() * 0.6, by_width), area.height() * 0.2, 10)))
        return font

    def _follow_scores(self) -> None:
        prediction, self._wanted = self.live.predictions.get(self._slot), {}
        if prediction:
            first = np.argsort(-prediction.smoothed)[: 2 * _BARS].tolist()
            scores = {
                prediction.model.labels[index]: float(prediction.smoothed[index]) for index in first
            }
            leads = {name: _SLACK * (_BARS - row) / _BARS * 2 for row, name in enumerate(self.bars)}
            order = sorted(scores, key=lambda name: -scores[name] - leads.get(name, 0))
            self._wanted = {name: scores[name] for name in order[:_BARS]}
        self.bars = {name: self.bars.get(name, value) for name, value in self._wanted.items()}
        if (label := prediction.label if prediction else "") != self.label:
            self.label = label
            self.setAccessibleDescription(label)
        self.update()
