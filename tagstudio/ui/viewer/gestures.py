"""What the mouse does on a time axis."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

_ZOOM_PER_NOTCH = 0.8
_Modifier = Qt.KeyboardModifier


class TimeView(pg.ViewBox):
    """Wheel zooms time, Ctrl+wheel frequency, and Shift+wheel scrolls. A drag pans, Shift+drag
    marks a range, and a click is reported. While `drawing`, the left button draws instead of
    panning."""

    clicked = Signal(QPointF, object)
    """Where, and with which modifier keys."""
    drawn = Signal(QPointF, QPointF, bool)
    marked = Signal(float, float, bool)
    """From, to, and whether the drag has ended."""

    def __init__(self, *, vertical: bool) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.setMouseEnabled(True, vertical)
        self.disableAutoRange()
        self._vertical = vertical
        self.drawing = False

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        notches, centre = event.delta() / 120, self.mapSceneToView(event.scenePos())
        sideways = event.orientation() == Qt.Orientation.Horizontal
        if sideways or event.modifiers() & _Modifier.ShiftModifier:
            self.translateBy(x=-0.1 * notches * self.viewRect().width())
        elif axis == 1 or event.modifiers() & _Modifier.ControlModifier:
            if self._vertical:
                self.scaleBy(y=_ZOOM_PER_NOTCH**notches, center=centre)
        else:
            self.scaleBy(x=_ZOOM_PER_NOTCH**notches, center=centre)
        event.accept()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(self.mapSceneToView(event.scenePos()), event.modifiers())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            self._marking = bool(event.modifiers() & _Modifier.ShiftModifier)
        one, other = (
            self.mapSceneToView(p) for p in (event.buttonDownScenePos(), event.scenePos())
        )
        if self._marking:
            self.marked.emit(one.x(), other.x(), event.isFinish())
        elif self.drawing and axis is None and event.button() == Qt.MouseButton.LeftButton:
            self.drawn.emit(one, other, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)
        event.accept()
