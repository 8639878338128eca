"""What was heard when: the last minute in full, above a summary of all the time so far."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from tagstudio.live.smoothing import NOT_SURE
from tagstudio.segments import Segment
from tagstudio.ui.live import looks
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE, SOUNDS
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.table import LEFT, RIGHT
from tagstudio.ui.wording import clock, tooltip

_RECENT_S = 60
_ARROWS = {
    Qt.Key.Key_Left: (-1, ""),
    Qt.Key.Key_Right: (1, ""),
    Qt.Key.Key_Up: (0, SCENE),
    Qt.Key.Key_Down: (0, SOUNDS),
}
_SPANS_MIN = (2, 4, 8, 12, 20, 32, 48, 60, 80, 120)
"""That the summary covers, in turn. They divide by four, for its axis."""


class RibbonView(QWidget):
    """The arrows step through what was heard, and name the blocks too short for their text."""

    def __init__(self, live: Live) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus)
        self._slot, self._at_s = SCENE, math.inf
        self.reading = ""
        self.setAccessibleName("What was heard when")
        self._live, self._drawn_s = live, 0.0
        live.updated.connect(self._advance)
        live.state_changed.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 3 * self._row_px + 2 * self.fontMetrics().height() + 2)

    def summary(self) -> tuple[list[Segment], float]:
        """Blocks that are each wide enough for an icon, and the seconds that the row covers."""
        heard_s = self._live.heard_s
        hours_s = 7200 * (heard_s // 7200 + 1)
        span_s = next((60 * span for span in _SPANS_MIN if 60 * span >= heard_s), hours_s)
        cells = max((self.width() - looks.margin_px(self)) // self._row_px, 1)
        return self._live.ribbons[self._live.slots.main_slot].summary(span_s / cells), span_s

    def paintEvent(self, event: QPaintEvent) -> None:
        live, row_px, line_px = self._live, self._row_px, self.fontMetrics().height()
        start_s, (blocks, span_s) = max(live.heard_s - _RECENT_S, 0), self.summary()
        with QPainter(self) as painter:
            for top, slot in ((0, SCENE), (row_px, SOUNDS)):
                recent = live.ribbons[slot].between(start_s, start_s + _RECENT_S)
                self._draw_row(painter, top, slot, recent, _RECENT_S, slot)
            self._draw_axis(painter, 2 * row_px - 2, start_s, _RECENT_S)
            top = 2 * row_px + line_px + 2
            self._draw_row(painter, top, "So far", blocks, span_s, live.slots.main_slot)
            self._draw_axis(painter, top + row_px - 2, 0, span_s)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key not in _ARROWS:
            super().keyPressEvent(event)
            return
        step, slot = _ARROWS[key]
        self._slot = slot or self._slot
        self.reading = f"{self._slot}: nothing yet"
        if heard := self._live.ribbons[self._slot].between(0, math.inf):
            here = sum(segment.end_s <= self._at_s for segment in heard)
            found = heard[min(max(here + step, 0), len(heard) - 1)]
            self._at_s, when = found.start_s, f"{clock(found.start_s)} to {clock(found.end_s)}"
            self.reading = f"{self._slot}: {looks.spoken(found.label)}, {when}"
        QToolTip.showText(self.mapToGlobal(self.rect().center()), tooltip(self.reading), self)
        announce(self, self.reading)

    @property
    def _row_px(self) -> int:
        return self.fontMetrics().height() + 8

    def _draw_row(
        self,
        painter: QPainter,
        top: int,
        title: str,
        segments: Sequence[Segment],
        span_s: float,
        slot: str,
    ) -> None:
        now, left, height = colours(), looks.margin_px(self), self._row_px - 2
        scale = (self.width() - left) / span_s
        painter.setPen(tint(now.quiet, 1))
        painter.drawText(QRectF(0, top, left - 6, height), RIGHT, title)
        painter.fillRect(QRectF(left, top, self.width(), height), tint(now.base, 1))
        for segment in segments:
            width = segment.seconds * scale
            colour = looks.label_colour(self._live, slot, segment.label)
            block = QRectF(left + segment.start_s * scale, top, max(width - 1, 1), height)
            unsure = segment.label == NOT_SURE
            painter.fillRect(block, tint(colour, 0.25 if unsure else 1))
            ink, text = now.quiet if unsure else looks.ink_on(colour), looks.spoken(segment.label)
            if width >= height:
                square = QRectF(block.left() + 2, top + 2, height - 4, height - 4)
                looks.draw_icon(painter, looks.icon_name(segment.label), ink, square)
            if width > height + self.fontMetrics().horizontalAdvance(text[:8]) + 4:
                painter.setPen(QColor(ink))
                looks.draw_text(painter, block.adjusted(height + 1, 0, 0, 0), LEFT, text)

    def _draw_axis(self, painter: QPainter, top: int, start_s: float, span_s: float) -> None:
        left = looks.margin_px(self)
        axis = QRectF(left, top, self.width() - left, self.fontMetrics().height())
        painter.setPen(tint(colours().quiet, 1))
        for quarter, flag in enumerate((LEFT, looks.CENTRE, looks.CENTRE, looks.CENTRE, RIGHT)):
            shift = axis.width() * (quarter - 2) / 4 if flag == looks.CENTRE else 0
            painter.drawText(axis.translated(shift, 0), flag, clock(start_s + span_s * quarter / 4))

    def _advance(self) -> None:
        if abs(self._live.heard_s - self._drawn_s) > 0.3:
            self._drawn_s = self._live.heard_s
            self.update()
