"""The self-similarity matrix, with time running right and down."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tagstudio.parts import Array
from tagstudio.ui.browse.section_band import section_colours
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import PLAYHEAD, colour_ramp, colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.table import LEFT, RIGHT
from tagstudio.ui.wording import clock

_KEY_PX = 7
_KEY_STEPS = 50
_GAMMA = 0.7
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class SimilarityPicture(QWidget):
    """A click or Enter plays the moment across. With Shift it plays the moment down."""

    pointed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Self-similarity")
        self.setToolTip(
            "Bright where two moments sound alike. A click plays the moment across, and with"
            " Shift the moment down."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._editor, self._player = session.sections, session.player
        self.show_matrix(np.zeros((0, 0)), 0)
        self._editor.changed.connect(self.update)
        self._player.moved.connect(self.update)
        self._on_page = False
        offer_picture(self, "Self-Similarity", self._for_page)

    def show_matrix(self, matrix: Array, seconds: float) -> None:
        self.matrix, self._seconds, self._cursor_s = matrix, seconds, np.zeros(2)
        pixels, size = colour_ramp("magma")[(255 * matrix**_GAMMA).astype(int)], len(matrix)
        self._image = QImage(
            pixels.tobytes(), size, size, 3 * size, QImage.Format.Format_RGB888
        ).copy()
        self.update()

    def point_of(self, across_s: float, down_s: float) -> QPointF:
        area = self._area
        return area.topLeft() + QPointF(across_s, down_s) * (area.width() / self._seconds)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """It stays square, as far as that leaves room beside it."""
        side = min(self.height() - self.fontMetrics().height(), self.window().width() // 3)
        if not self._on_page:
            self.setFixedWidth(max(side, 2 * _KEY_PX))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._seconds:
            return
        area, sections = self._area, self._editor.sections
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self._image)
            painter.setPen(tint(colours().quiet, 1))
            below = QRectF(area.left(), area.bottom(), area.width(), self.fontMetrics().height())
            painter.drawText(below, LEFT, clock(0))
            painter.drawText(below, RIGHT, clock(self._seconds))
            painter.setClipRect(QRectF(QPointF(), area.bottomRight()))
            for (start_s, end_s, _), fill in zip(sections, section_colours(sections), strict=True):
                block = QRectF(self.point_of(start_s, start_s), self.point_of(end_s, end_s))
                painter.fillRect(QRectF(block.left(), 0, block.width(), _KEY_PX - 1), fill)
                painter.fillRect(QRectF(0, block.top(), _KEY_PX - 1, block.height()), fill)
                painter.setPen(tint("white", 0.6))
                painter.drawRect(block)
            if self._on_page:
                return
            x = self.point_of(self._player.position_s, 0).x()
            painter.setPen(tint(PLAYHEAD, 1))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            if self.hasFocus():
                painter.drawEllipse(self.point_of(*self._cursor_s), 5, 5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._read_out(self._moments_s(event.position()))

    def leaveEvent(self, event: object) -> None:
        self.pointed.emit("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._cursor_s = self._moments_s(event.position())
            self._play(event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := _ARROWS.get(Qt.Key(event.key())):
            moved_s = self._cursor_s + np.multiply(arrow, self._seconds / _KEY_STEPS)
            self._cursor_s = moved_s.clip(0, self._seconds)
            announce(self, self._read_out(self._cursor_s))
            self.update()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._play(event.modifiers())
        else:
            super().keyPressEvent(event)

    @contextmanager
    def _for_page(self) -> Iterator[None]:
        self._on_page = True
        try:
            yield
        finally:
            self._on_page = False

    @property
    def _area(self) -> QRectF:
        side = max(min(self.width(), self.height() - self.fontMetrics().height()) - _KEY_PX, 1)
        return QRectF(_KEY_PX, _KEY_PX, side, side)

    def _moments_s(self, point: QPointF) -> Array:
        shares = (point - self._area.topLeft()) / self._area.width()
        return np.clip([shares.x(), shares.y()], 0, 1) * self._seconds

    def _read_out(self, moments_s: Array) -> str:
        reading = ""
        if self._seconds:
            cells = (moments_s / self._seconds * len(self.matrix)).astype(int)
            likeness = self.matrix[tuple(cells.clip(max=len(self.matrix) - 1))]
            reading = f"{clock(moments_s[0])} and {clock(moments_s[1])}: {likeness:.2f}"
        self.pointed.emit(reading)
        return reading

    def _play(self, keys: Qt.KeyboardModifier) -> None:
        if self._seconds:
            down = bool(keys & Qt.KeyboardModifier.ShiftModifier)
            self._player.play_from(float(self._cursor_s[int(down)]))
