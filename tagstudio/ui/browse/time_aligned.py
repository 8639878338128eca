"""A widget under the spectrogram that shares its time axis."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.state.player import Player
from tagstudio.ui.theme import PLAYHEAD, tint
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.viewer.time_keys import follow_time_key

DRAG_PX = 4


class TimeAligned(QWidget):
    def __init__(self, name: str, picture: SpectrogramView, player: Player) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._picture, self._player = picture, player
        picture.view.sigRangeChanged.connect(self._repaint)
        picture.view.sigResized.connect(self._repaint)
        player.moved.connect(self._repaint)
        player.state_changed.connect(self._repaint)

    def x_of(self, at_s: float) -> float:
        (start_s, end_s), (left, right) = self._picture.span_s, self._sides()
        return left + (at_s - start_s) / (end_s - start_s) * (right - left)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._picture.zoom(
            0.8 ** (event.angleDelta().y() / 120), 1, self._time_at(event.position().x())
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        follow_time_key(event, self._picture, self._player)

    def _paint_playhead(self, painter: QPainter) -> None:
        at = self.x_of(self._player.position_s)
        painter.fillRect(QRectF(at - 1, 0, 2, self.height()), tint(PLAYHEAD, 1))

    def _repaint(self) -> None:
        self.update()

    def _sides(self) -> tuple[float, float]:
        area, picture = self._picture.view.sceneBoundingRect(), self._picture
        left = self.mapFromGlobal(
            picture.viewport().mapToGlobal(picture.mapFromScene(area.topLeft()))
        )
        return left.x(), left.x() + max(area.width(), 1)

    def _time_at(self, x: float) -> float:
        (start_s, end_s), (left, right) = self._picture.span_s, self._sides()
        return start_s + min(max((x - left) / (right - left), 0), 1) * (end_s - start_s)
