"""Rows of values over time, on the spectrogram's own time axis."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)

from tagstudio.parts import Array
from tagstudio.ui.browse.time_aligned import DRAG_PX, TimeAligned
from tagstudio.ui.state.player import Player
from tagstudio.ui.theme import PLAYHEAD, colour_ramp, colours, tint
from tagstudio.ui.viewer.axes import AXIS_WIDTH_PX
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.table import LEFT, RIGHT
from tagstudio.ui.wording import clock

_TALLEST_ROW_PX, _LEAST_BAR_PX = 34, 12
_TIME_AXIS_PX = 22


@dataclass(frozen=True, eq=False)
class Strip:
    name: str
    """Written above it"""
    margin_text: str
    edges_s: Array
    values: Array
    """From 0 to 1, between neighbouring edges. It may end early: the rest is not known yet."""


class Strips(TimeAligned):
    """A click plays from there, a drag marks a range, and a row's name is a button."""

    row_chosen = Signal(int)
    pointed = Signal(str)
    current_moved = Signal(QRectF)

    def __init__(self, name: str, picture: SpectrogramView, player: Player) -> None:
        super().__init__(name, picture, player)
        self.strips: list[Strip] = []
        self.current = 0
        self._pressed_x: float | None = None
        self._drag_s: tuple[float, float] | None = None
        self._on_page = False
        offer_picture(self, name, self._for_page)

    def show_strips(self, strips: list[Strip]) -> None:
        self.strips, self.current = strips, min(self.current, max(len(strips) - 1, 0))
        named = sum(bool(strip.name) for strip in strips)
        self.setMinimumHeight(named * (self.fontMetrics().height() + _LEAST_BAR_PX))
        self.setAccessibleDescription(", ".join(f"{s.name} {s.margin_text}" for s in strips))
        self.update()

    def row_area(self, row: int) -> QRectF:
        (left, right), height = self._sides(), self._row_height
        return QRectF(left, row * height, right - left, height - 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint(colours().base, 1))
            area, height = self.row_area(0), self._row_height
            for row in self._rows_in(event.rect()):
                self._paint_strip(painter, row, area.translated(0, row * height))
            if self._on_page:
                self._paint_times(painter)
                return
            left, right = self._sides()
            painter.setClipRect(QRectF(left, 0, right - left, len(self.strips) * self._row_height))
            if range_s := self._drag_s or self._player.range_s:
                start, end = map(self.x_of, range_s)
                painter.setPen(tint(PLAYHEAD, 1))
                painter.setBrush(tint(PLAYHEAD, 0.2))
                painter.drawRect(QRectF(start, -1, end - start, self.height() + 2).normalized())
            self._paint_playhead(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_x = event.position().x()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, row = event.position(), self._row_at(event.position())
        if self._pressed_x is not None and (
            self._drag_s or abs(point.x() - self._pressed_x) > DRAG_PX
        ):
            self._drag_s = (self._time_at(self._pressed_x), self._time_at(point.x()))
            self.update()
        on_name = row is not None and self._is_on_name(row, point)
        self.setCursor(Qt.CursorShape.PointingHandCursor if on_name else Qt.CursorShape.ArrowCursor)
        self.pointed.emit("" if row is None else self._reading(self.strips[row], point.x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, row = self._pressed_x, self._drag_s, self._row_at(event.position())
        self._pressed_x = self._drag_s = None
        if dragged:
            self._player.mark(dragged)
        elif pressed is not None and row is not None:
            self.current = row
            if self._is_on_name(row, event.position()):
                self.row_chosen.emit(row)
            else:
                self._player.play_from(self._time_at(pressed))

    def leaveEvent(self, event: object) -> None:
        self.pointed.emit("")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Rows that do not all fit scroll, and then zoom only with Ctrl."""
        fits = self.visibleRegion().boundingRect().height() >= self.height()
        if fits or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.strips and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.current = (self.current + step) % len(self.strips)
            self.current_moved.emit(self.row_area(self.current))
            strip = self.strips[self.current]
            reading = self._reading(strip, self.x_of(self._player.position_s))
            self.pointed.emit(reading)
            announce(self, reading or strip.name)
            self.update()
        elif self.strips and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.row_chosen.emit(self.current)
        else:
            super().keyPressEvent(event)

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        """A scroll area shows this part when Tab arrives, and would otherwise go to the middle."""
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self.row_area(self.current).toRect()
        return super().inputMethodQuery(query)

    @property
    def _row_height(self) -> float:
        rows = max(len(self.strips), 1)
        if self._on_page:
            return (self.height() - _TIME_AXIS_PX) / rows
        return min(self.height() / rows, _TALLEST_ROW_PX)

    @contextmanager
    def _for_page(self) -> Iterator[None]:
        """With the rows in view, and a time axis of its own in place of the playhead."""
        every, rows = self.strips, self._rows_in(self.visibleRegion().boundingRect())
        self.strips, self._on_page = [every[row] for row in rows] or every, True
        try:
            yield
        finally:
            self.strips, self._on_page = every, False

    def _rows_in(self, area: QRect) -> range:
        first, last = (int(y // self._row_height) for y in (area.top(), area.bottom()))
        return range(first, min(last + 1, len(self.strips)))

    def _paint_times(self, painter: QPainter) -> None:
        (start_s, end_s), (left, right) = self._picture.span_s, self._sides()
        axis, top = self._picture.time_axis, self.height() - _TIME_AXIS_PX
        ((step_s, times_s),) = axis.tickValues(start_s, end_s, right - left)
        painter.setFont(self.font())
        painter.setPen(tint(colours().quiet, 1))
        painter.drawText(QRectF(0, top + 4, left - 18, 16), RIGHT, axis.unit.text)
        for at_s, text in zip(times_s, axis.tickStrings(times_s, 1, step_s), strict=True):
            x = self.x_of(at_s)
            painter.drawLine(QPointF(x, top), QPointF(x, top + 3))
            painter.drawText(QRectF(x - 50, top + 4, 100, 16), Qt.AlignmentFlag.AlignCenter, text)

    def _sides(self) -> tuple[float, float]:
        return (AXIS_WIDTH_PX + 4, self.width() - 16) if self._on_page else super()._sides()

    def _row_at(self, point: QPointF) -> int | None:
        row = int(point.y() // self._row_height)
        return row if 0 <= row < len(self.strips) else None

    def _name_area(self, row: int, whole: QRectF) -> QRectF:
        name, metrics = self.strips[row].name, self.fontMetrics()
        width = min(metrics.horizontalAdvance(name) + 4, whole.width())
        return QRectF(whole.left(), whole.top(), width, metrics.height() if name else 0)

    def _is_on_name(self, row: int, point: QPointF) -> bool:
        area = self.row_area(row)
        return point.x() < area.left() or self._name_area(row, area).contains(point)

    def _reading(self, strip: Strip, x: float) -> str:
        step = int(np.searchsorted(strip.edges_s, at_s := self._time_at(x), "right")) - 1
        known = 0 <= step < len(strip.values)
        return (
            f"{strip.name or strip.margin_text}: {strip.values[step]:.2f} at {clock(at_s, 1)}"
            if known
            else ""
        )

    def _paint_strip(self, painter: QPainter, row: int, area: QRectF) -> None:
        strip, now, focused = self.strips[row], colours(), row == self.current and self.hasFocus()
        times_s = np.linspace(*self._picture.span_s, max(round(area.width()), 1) + 1)
        # Each pixel shows the mean of what it covers, from the differences of a running sum.
        edges_s = strip.edges_s[: len(strip.values) + 1]
        sums = np.interp(times_s, edges_s, np.append(0, np.cumsum(strip.values * np.diff(edges_s))))
        covered_s = np.diff(np.clip(times_s, edges_s[0], edges_s[-1]))
        steps = np.clip(255 * np.diff(sums) / np.maximum(covered_s, 1e-12), 0, 255).astype(int)
        pixels = np.full((len(steps), 4), 255, np.uint8)
        pixels[:, :3] = colour_ramp("viridis")[steps] // np.where(covered_s > 0, 1, 2)[:, None]
        name_area = self._name_area(row, area)
        bar = area.adjusted(0, name_area.height(), 0, -2 if strip.name else 0)
        painter.drawImage(bar, QImage(pixels.data, len(steps), 1, QImage.Format.Format_RGBX8888))
        if len(edges_s) < len(strip.edges_s):
            known = np.mean(times_s[1:] <= edges_s[-1])
            unknown = bar.adjusted(known * bar.width(), 0, 0, 0)
            painter.fillRect(unknown.toAlignedRect(), tint(now.base, 1))
            painter.fillRect(unknown, QBrush(tint(now.quiet, 0.6), Qt.BrushStyle.BDiagPattern))
        line = name_area if strip.name else area
        font = self.font()
        font.setPixelSize(max(min(self.fontInfo().pixelSize(), round(line.height())), 7))
        font.setBold(focused)
        painter.setFont(font)
        painter.setPen(tint(now.accent if focused else now.quiet, 1))
        margin = QRectF(0, line.top(), area.left() - 6, line.height())
        painter.drawText(margin, RIGHT, strip.margin_text)
        painter.setPen(tint(now.accent if focused else now.text, 1))
        room = QRectF(line.topLeft() + QPointF(3, 0), QPointF(area.right(), line.bottom()))
        elide = painter.fontMetrics().elidedText
        painter.drawText(
            room, LEFT, elide(strip.name, Qt.TextElideMode.ElideRight, round(room.width()))
        )
