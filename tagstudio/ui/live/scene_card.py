"""The scene's icon and name on its colour, or the reason why none is named.

Without a model of scenes it shows the main sound.
"""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.pipeline.listen import ONLY_ZEROS
from tagstudio.ui.live import looks
from tagstudio.ui.state.live import SCENE, SOUNDS, Live

_ALARM = "#a4161a"


class Headline(NamedTuple):
    text: str
    icon: str
    colour: str = looks.NEUTRAL


class SceneCard(QWidget):
    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setAccessibleName("Scene")
        self.setMinimumSize(160, 100)
        self._live = live
        self.headline = self._wanted()
        for signal in (live.updated, live.state_changed, live.choices_changed):
            signal.connect(self._follow)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, (text, icon, colour) = QRectF(self.rect()), self.headline
        height, ink = min(area.height(), area.width()), looks.ink_on(colour)
        top, side = (area.height() - height) / 2, height * 0.46
        line = QRectF(area.width() * 0.05, top + height * 0.58, area.width() * 0.9, height * 0.36)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(area, height * 0.04, height * 0.04)
            square = QRectF((area.width() - side) / 2, top + height * 0.1, side, side)
            looks.draw_icon(painter, icon, ink, square)
            painter.setPen(QColor(ink))
            painter.setFont(looks.fitted(self.font(), text, line.width(), height / 12, height / 4))
            looks.draw_text(painter, line, looks.CENTRE, text)

    def _wanted(self) -> Headline:
        live = self._live
        if live.waiting:
            return Headline("microphone lost", "microphone-off", _ALARM)
        if live.problem == ONLY_ZEROS:
            return Headline("microphone muted", "microphone-off", _ALARM)
        if not live.listening:
            if live.problem:
                return Headline("cannot listen", "microphone-off", _ALARM)
            return Headline("not listening", "microphone-off")
        if not (prediction := live.predictions.get(SCENE if live.choices[SCENE] else SOUNDS)):
            return Headline("listening…", "microphone")
        label = prediction.label
        colour = looks.label_colour(label, live.scenes_met)
        return Headline(looks.spoken(label), looks.icon_name(label), colour)

    def _follow(self) -> None:
        if (headline := self._wanted()) != self.headline:
            self.headline = headline
            self.setAccessibleDescription(headline.text)
            self.update()
