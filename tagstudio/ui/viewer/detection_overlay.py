"""Shows a survey's detections on the spectrogram, and centres it on the one under review."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.segments import Segment
from tagstudio.species import common_name
from tagstudio.survey.detections import NO_DETECTIONS, Detection, Detections
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.review import segment_of
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.spectrogram import SpectrogramView

# The spectrogram is as dark in the light theme, so these do not follow it.
_COLOURS = {PRESENT: "#7dff8a", ABSENT: "#ff8a80", UNKNOWN: "#c3c9d1", None: "#ffe14d"}
_MARKS = {PRESENT: "✓ ", ABSENT: "✗ ", UNKNOWN: "? ", None: ""}
_PLATE = QColor(0, 0, 0, 170)
_MOST_DRAWN, _MOST_LANES = 200, 4
_CONTEXT, _LEAST_CONTEXT_S = 5, 1.0
"""The view shows at most this many lengths of the detection under review, or this long."""


class DetectionOverlay(pg.GraphicsObject):
    """A named bar along the top for each detection, and a box for one that has a band."""

    def __init__(self, session: Session, picture: SpectrogramView) -> None:
        super().__init__()
        self._state, self._review, self._library = session.survey, session.review, session.library
        self._jobs, self._picture = session.context.jobs, picture
        self._reading: Job | None = None
        self._recording_id: int | None = None
        self.found = NO_DETECTIONS
        """Of the recording in view"""
        self.setZValue(11)
        self.hide()
        picture.main.addItem(self, ignoreBounds=True)
        picture.view.sigRangeChanged.connect(lambda: self.prepareGeometryChange())
        self._state.changed.connect(self._read)
        self._library.selection_changed.connect(self._read)
        session.player.segment_shown.connect(self._centre)

    def set_active(self, active: bool) -> None:
        if active != self.isVisible():
            self.setVisible(active)
            self._read()

    def boundingRect(self) -> QRectF:
        return QRectF(self._picture.view.viewRect())

    def paint(self, painter: QPainter, *_options: Any) -> None:
        (start_s, end_s), found, shown = self._picture.span_s, self.found, self._review.shown
        rows = np.flatnonzero((found.end_s > start_s) & (found.start_s < end_s))
        rows = rows[np.argsort(-found.score[rows], kind="stable")[:_MOST_DRAWN]]
        to_pixels = painter.transform()
        painter.setTransform(QTransform())
        area, lane_px = to_pixels.mapRect(self.boundingRect()), painter.fontMetrics().height() + 2
        items = [(item, bool(shown and _same(item, shown))) for item in found[rows]]
        lanes: list[list[tuple[float, float]]] = [[] for _ in range(_MOST_LANES)]
        for item, current in sorted(items, key=lambda pair: not pair[1]):
            edges_s = max(item.start_s, start_s), min(item.end_s, end_s)
            left, right = (to_pixels.map(QPointF(at_s, 0)).x() for at_s in edges_s)
            right = max(right - 1, left + 2)
            painter.setPen(QPen(QColor(_COLOURS[item.verdict]), 2 if current else 1))
            if item.band_hz:
                axis = self._picture.axis
                heights = axis.height(np.minimum(item.band_hz, axis.top_hz)).tolist()
                low, high = (to_pixels.map(QPointF(0, height)).y() for height in heights)
                painter.drawRect(QRectF(QPointF(left, high), QPointF(right, low)))
            for number, lane in enumerate(lanes):
                if all(right <= a or b <= left for a, b in lane):
                    lane.append((left, right))
                    top = area.top() + 1 + number * (lane_px + 2)
                    _paint_bar(painter, QRectF(left, top, right - left, lane_px), item)
                    break

    def _read(self) -> None:
        survey, current = self._state.survey, self._library.current
        if not (self.isVisible() and survey and current) or current.id != self._recording_id:
            self._show(NO_DETECTIONS)
        self._recording_id = current.id if current else None
        if self._reading:
            self._reading.cancel()
        if self.isVisible() and survey and current:
            self._reading = self._jobs.start(lambda _: survey.in_recording(current.id), self._show)

    def _show(self, found: Detections) -> None:
        self.found = found
        self.update()

    def _centre(self, segment: Segment) -> None:
        if (item := self._review.shown) and segment == segment_of(item):
            (left_s, right_s), length_s = self._picture.span_s, segment.seconds
            widest_s = max(_CONTEXT * length_s, _LEAST_CONTEXT_S)
            width_s = max(min(right_s - left_s, widest_s), 1.3 * length_s)
            middle_s = (segment.start_s + segment.end_s) / 2
            self._picture.show_span(middle_s - width_s / 2, middle_s + width_s / 2)
        self.update()


def _same(one: Detection, other: Detection) -> bool:
    """Whether they are one sound. A run is listed in parts once a part has a verdict."""
    alike = (one.recording_id, one.label) == (other.recording_id, other.label)
    return alike and one.start_s < other.end_s and other.start_s < one.end_s


def _paint_bar(painter: QPainter, bar: QRectF, item: Detection) -> None:
    painter.fillRect(bar, _PLATE)
    painter.drawRect(bar)
    score = "" if item.probability is None else f" {item.probability:.2f}"
    metrics, room_px = painter.fontMetrics(), int(bar.width()) - 4
    name = _MARKS[item.verdict] + common_name(item.label)
    text = name + score if metrics.horizontalAdvance(name + score) <= room_px else name
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room_px)
    if len(text) > 3:
        painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, text)
