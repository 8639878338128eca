"""One model's most probable labels, as bars."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.live import looks
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SOUNDS, TAUGHT_SOUNDS
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.table import LEFT, RIGHT

_BARS = 3
_SLACK = 0.02
"""A bar overtakes another only with this lead, or close ones would keep changing places."""


class Bars(QWidget):
    def __init__(self, live: Live, slot: str) -> None:
        super().__init__()
        self.setAccessibleName(f"{slot}: probabilities")
        self._live, self._slot = live, slot
        self.values: dict[str, float] = {}
        """From the top"""
        for signal in (live.updated, live.state_changed):
            signal.connect(self._follow)

    def minimumSizeHint(self) -> QSize:
        """In a low window there are fewer bars."""
        return QSize(100, self.fontMetrics().height() + 5)

    def sizeHint(self) -> QSize:
        return QSize(100, _BARS * (self.fontMetrics().height() + 8))

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = min(max(self.height() // self.minimumSizeHint().height(), 1), _BARS)
        now, height = colours(), self.height() / rows
        tracks = [QRectF(0, row * height, self.width(), height - 3) for row in range(rows)]
        with QPainter(self) as painter:
            for track in tracks:
                painter.fillRect(track, tint(now.base, 1))
            painter.setPen(tint(now.text, 1))
            for track, (name, value) in zip(tracks, self.values.items(), strict=False):
                filled = track.adjusted(0, 0, (value - 1) * track.width(), 0)
                painter.fillRect(
                    filled, tint(looks.label_colour(self._live, self._slot, name), 0.5)
                )
                room = track.adjusted(6, 0, -2 * height, 0)
                looks.draw_text(painter, room, LEFT, looks.spoken(name))
                painter.drawText(track.adjusted(0, 0, -6, 0), RIGHT, f"{value:.0%}")

    def _follow(self) -> None:
        scores = {}
        if prediction := self._live.predictions.get(self._slot):
            first = np.argsort(-prediction.smoothed)[: 2 * _BARS].tolist()
            scores = {prediction.model.labels[n]: float(prediction.smoothed[n]) for n in first}
        if self._slot == SOUNDS and (taught := self._live.predictions.get(TAUGHT_SOUNDS)):
            scores = {n: p for n, p in scores.items() if n not in self._live.sounds.hidden}
            for name in taught.named:
                scores[name] = float(taught.smoothed[taught.model.labels.index(name)])
        leads = {name: _SLACK * (_BARS - row) for row, name in enumerate(self.values)}
        order = sorted(scores, key=lambda name: -scores[name] - leads.get(name, 0))
        values = {name: round(scores[name], 2) for name in order[:_BARS]}
        if list(values.items()) != list(self.values.items()):
            self.values = values
            self.setAccessibleDescription(", ".join(f"{n} {p:.0%}" for n, p in values.items()))
            self.update()
