"""The sounds that are heard now, side by side, each with its icon."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.live import looks
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SOUNDS
from tagstudio.ui.theme import colours
from tagstudio.ui.widgets.table import LEFT

_MOST_SOUNDS = 3


class SoundChips(QWidget):
    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setAccessibleName("Sounds")
        self._live = live
        self.sounds: list[str] = []
        for signal in (live.updated, live.state_changed):
            signal.connect(self._follow)
        live.state_changed.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, round(2.2 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        now, height, left = colours(), self.height(), 0.0
        font = looks.sized(self.font(), height * 0.44, bold=bool(self.sounds))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            if self._live.listening and not self.sounds:
                painter.setPen(QColor(now.quiet))
                looks.draw_text(painter, QRectF(self.rect()), LEFT, "no particular sound")
            for sound in self.sounds:
                text = looks.spoken(sound)
                width = QFontMetricsF(font).horizontalAdvance(text) + 1.45 * height
                if left and left + width > self.width():
                    break
                chip = QRectF(left, 0, min(width, self.width()), height)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colour := looks.label_colour(self._live, SOUNDS, sound)))
                painter.drawRoundedRect(chip, height / 2, height / 2)
                square = QRectF(left + height * 0.3, height * 0.18, height * 0.64, height * 0.64)
                looks.draw_icon(
                    painter, looks.icon_name(sound), ink := looks.ink_on(colour), square
                )
                painter.setPen(QColor(ink))
                looks.draw_text(painter, chip.adjusted(1.05 * height, 0, -6, 0), LEFT, text)
                left += width + height / 5

    def _follow(self) -> None:
        heard = self._live.sounds.shown[:_MOST_SOUNDS]
        if set(heard) != set(self.sounds):
            self.sounds = heard
            self.setAccessibleDescription(", ".join(heard))
            self.update()
