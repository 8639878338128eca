"""Draw, move and resize a box on the spectrogram with the keyboard."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGraphicsRectItem, QWidget

from tagstudio.segments import Segment
from tagstudio.ui.state.context import Notice
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.wording import CONTROL_KEY

_TOPIC = "box keys"
_HINT = f"Arrows move it, and with Shift or {CONTROL_KEY} resize it. Enter keeps it."
_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}
_EDGES = {
    _Modifier.NoModifier: (True, True),
    _Modifier.ShiftModifier: (False, True),
    _Modifier.ControlModifier: (True, False),
}
"""Whether the lower and the upper edge move"""
_STEPS_ACROSS, _STEPS_UP = 100, 50
"""In the visible range, so that zooming in makes them finer"""


class BoxKeys(QObject):
    """The keys shape an outline, which is stored as one step of undo when they are done."""

    def __init__(self, session: Session, picture: SpectrogramView) -> None:
        super().__init__(picture)
        self._context, self._boxes, self._player = session.context, session.boxes, session.player
        self._picture, self._plot = picture, picture.main
        self.draft: Segment | None = None
        self._box_id: int | None = None
        """Of the box that the draft replaces"""
        self._focus_before: QWidget | None = None
        self._outline = QGraphicsRectItem()
        self._outline.setPen(pg.mkPen("w", width=2, style=Qt.PenStyle.DashLine))
        self._outline.setBrush(pg.mkBrush(255, 255, 255, 40))
        self._outline.setZValue(16)
        self._player.audio_changed.connect(self._end)

    def draw(self) -> None:
        """Begin a box over the marked range, or else at the playhead if that is in view."""
        self._keep()
        left_s, right_s = self._picture.span_s
        bottom, top = self._picture.view.viewRange()[1]
        length_s, at_s = (right_s - left_s) / 10, self._player.position_s
        at_s = min(at_s, right_s - length_s) if left_s <= at_s <= right_s else left_s
        heights = [bottom + share * (top - bottom) for share in (0.2, 0.6)]
        low_hz, high_hz = self._picture.axis.hz(heights).tolist()
        channel = source.channel if (source := self._picture.picture) else None
        start_s, end_s = self._player.range_s or (at_s, at_s + length_s)
        self._player.mark(None)
        self._begin(None, Segment(start_s, end_s, low_hz, high_hz, channel=channel))

    def adjust(self) -> None:
        """Begin on the chosen box."""
        self._keep()
        for box in self._boxes.selected[:1]:
            self._player.show_segment(box.segment, play=False)
            self._begin(box.id, box.segment)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusOut:
            self._focus_before = None
            self._keep()
        if not (isinstance(event, QKeyEvent) and kind != QEvent.Type.KeyRelease):
            return False
        modifiers = event.modifiers() & ~_Modifier.KeypadModifier
        arrow = modifiers in _EDGES and _ARROWS.get(_Key(event.key()))
        keeps = event.key() in (_Key.Key_Return, _Key.Key_Enter)
        cancels = event.key() == _Key.Key_Escape or event.matches(QKeySequence.StandardKey.Undo)
        if not (arrow or keeps or cancels):
            if event.text() and modifiers == _Modifier.NoModifier:  # a label's key, for one
                self._keep()
            return False
        if kind == QEvent.Type.ShortcutOverride:
            event.accept()
        elif arrow:
            self._nudge(*arrow, _EDGES[modifiers])
        elif keeps:
            self._keep()
        else:
            self._end()
        return True

    def _begin(self, box_id: int | None, segment: Segment) -> None:
        plots = (plot for plot in self._picture.channel_plots if plot.shows(segment.channel))
        self._box_id, self._plot = box_id, next(plots, self._picture.main)
        self._focus_before = QApplication.focusWidget()
        self._picture.setFocus()
        self._picture.installEventFilter(self)
        self._plot.view.addItem(self._outline, ignoreBounds=True)
        self._context.noticed.emit(Notice(_HINT, lasting=True, topic=_TOPIC))
        self._show(segment)

    def _nudge(self, across: int, up: int, edges: tuple[bool, bool]) -> None:
        box, info, view = self.draft, self._player.info, self._picture.view
        if not (box and info):
            return
        if across:
            step_s = across * view.viewRect().width() / _STEPS_ACROSS
            start_s, end_s = _shifted(box.start_s, box.end_s, step_s, edges, info.seconds)
            box, (left_s, right_s) = replace(box, start_s=start_s, end_s=end_s), self._plot.span_s
            leading_s = end_s if edges[1] and (across > 0 or not edges[0]) else start_s
            view.translateBy(x=leading_s - min(max(leading_s, left_s), right_s))
        else:
            before, step = self._heights(box), up * view.viewRect().height() / _STEPS_UP
            if (after := _shifted(*before, step, edges, 1)) != before:
                low_hz, high_hz = self._picture.axis.hz(after).tolist()
                box = replace(box, low_hz=low_hz, high_hz=high_hz)
        self._show(box)
        band = f", {box.low_hz or 0:.0f} to {box.high_hz:.0f} Hz" if box.high_hz else ""
        announce(self._picture, f"{box.start_s:.3f} to {box.end_s:.3f} s{band}", urgent=True)

    def _heights(self, box: Segment) -> tuple[float, float]:
        axis = self._picture.axis
        low, high = axis.height([box.low_hz or 0, box.high_hz or axis.top_hz]).clip(0, 1).tolist()
        return low, high

    def _show(self, box: Segment) -> None:
        self.draft, (low, high) = box, self._heights(box)
        self._outline.setRect(QRectF(box.start_s, low, box.seconds, high - low))

    def _keep(self) -> None:
        draft = self.draft
        self._end()
        if draft and self._box_id is None:
            self._boxes.draw(draft)
        elif draft and (box := self._boxes.in_view.get(self._box_id or 0)):
            self._boxes.reshape(box, replace(draft, label=box.segment.label))

    def _end(self) -> None:
        if self.draft:
            self.draft = None
            self._picture.removeEventFilter(self)
            self._plot.view.removeItem(self._outline)
            self._context.noticed.emit(Notice("", topic=_TOPIC))
            if self._focus_before:
                self._focus_before.setFocus()


def _shifted(
    low: float, high: float, step: float, edges: tuple[bool, bool], most: float
) -> tuple[float, float]:
    """An interval after a step of its `edges`. It stays within 0 to `most`, and never closes."""
    if all(edges):
        step = min(max(step, -low), max(most - high, 0))
        return low + step, high + step
    middle = (low + high) / 2
    if edges[0]:
        return min(max(low + step, 0), middle), high
    return low, max(min(high + step, most), middle)
