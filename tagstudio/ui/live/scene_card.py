"""The scene's icon and name on its colour, or the reason why none is named.

Without a model of scenes it shows the main sound.
"""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagstudio.live.smoothing import NOT_SURE
from tagstudio.pipeline.listen import ONLY_ZEROS
from tagstudio.ui.live import looks
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SOUNDS

_ALARM = "#a4161a"


class Headline(NamedTuple):
    text: str
    icon: str
    colour: str = looks.NEUTRAL
    reason: str = ""


class SceneCard(QWidget):
    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setAccessibleName("Scene")
        self.setMinimumSize(160, 64)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._live = live
        self.headline = self._wanted()
        for signal in (live.updated, live.state_changed, live.slots.changed):
            signal.connect(self._follow)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, (text, icon, colour, reason) = QRectF(self.rect()), self.headline
        height, ink = min(area.height(), area.width()), looks.ink_on(colour)
        reason_font = looks.fitted(self.font(), reason, area.width() * 0.9, 0, height / 10)
        reason_px = QFontMetricsF(reason_font).height() if reason else 0
        top, rest = (area.height() - height) / 2, height - reason_px
        line = QRectF(area.width() * 0.05, top + rest * 0.58, area.width() * 0.9, rest * 0.36)
        below = QRectF(line.left(), line.bottom(), line.width(), reason_px)
        side = rest * 0.46
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(area, height * 0.04, height * 0.04)
            square = QRectF((area.width() - side) / 2, top + rest * 0.1, side, side)
            looks.draw_icon(painter, icon, ink, square)
            painter.setPen(QColor(ink))
            painter.setFont(looks.fitted(self.font(), text, line.width(), rest / 12, rest / 4))
            looks.draw_text(painter, line, looks.CENTRE, text)
            painter.setFont(reason_font)
            looks.draw_text(painter, below, looks.CENTRE, reason)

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
        if not (prediction := live.predictions.get(slot := live.slots.main_slot)):
            return Headline("listening…", "microphone")
        label, doubt = prediction.label, prediction.doubt
        if slot == SOUNDS and (live.sounds.shown or label in live.sounds.hidden):
            label, doubt = next(iter(live.sounds.shown), NOT_SURE), ""
        colour = looks.label_colour(live, slot, label)
        return Headline(looks.spoken(label), looks.icon_name(label), colour, doubt)

    def _follow(self) -> None:
        if (headline := self._wanted()) != self.headline:
            self.headline = headline
            self.setAccessibleDescription(f"{headline.text} {headline.reason}".strip())
            self.update()
