"""Paints any number of boxes over the spectrogram."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from tagstudio.calls.editing import corners
from tagstudio.calls.measure import Measurements
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.scales import FrequencyAxis
from tagstudio.ui.viewer.channel_plot import ChannelPlot

# Light enough to stand out on every colour map but the grey one, which gets them darkened.
_COLOURS = ("#e8edf2", "#4dd2ff", "#7dff8a", "#ffe14d", "#ff9de1", "#5cffe1", "#b9b3ff", "#ffb366")
_PREVIEW = "#4dffd2"
_MOST_DETAILED = 300
_CAPTIONED_FROM_PX = 8


def _shade(label: str) -> int:
    """The first colour is for boxes without a label."""
    return 1 + zlib.crc32(label.encode()) % (len(_COLOURS) - 1) if label else 0


class BoxLayer(pg.GraphicsObject):
    """One item paints them all: an item for each would make ten thousand boxes crawl."""

    def __init__(self, plot: ChannelPlot, *, provisional: bool = False) -> None:
        super().__init__()
        self._plot, self._provisional = plot, provisional
        self.segments: Sequence[Segment] = ()
        self.outlines: Sequence[Array | None] = ()
        self.captions: Sequence[str] = ()
        self.measurements: Sequence[Measurements | None] = ()
        self.chosen: set[int] = set()
        self._corners = corners([])
        self._shades = np.zeros(0, int)
        """Each segment's place in `_COLOURS`"""
        self._areas: tuple[FrequencyAxis, Array] | None = None
        self._rectangles = PrimitiveArray(QRectF, 4)
        self.setZValue(9 if provisional else 10)
        plot.addItem(self, ignoreBounds=True)
        plot.view.sigRangeChanged.connect(lambda: self.prepareGeometryChange())

    def show_segments(self, segments: Sequence[Segment], outlines: Sequence[Array | None]) -> None:
        self.segments, self.outlines, self._corners = segments, outlines, corners(segments)
        self._shades, self._areas = np.array([_shade(each.label) for each in segments], int), None
        self.update()

    def areas(self) -> Array:
        """(segments, 4): left, right, bottom and top, in the view's own units."""
        axis = self._plot.axis
        if self._areas is None or self._areas[0] != axis:
            heights = axis.height(np.minimum(self._corners[:, 2:], axis.top_hz))
            self._areas = axis, np.hstack([self._corners[:, :2], heights])
        return self._areas[1]

    def index_at(self, point: QPointF) -> int | None:
        """The smallest box under the point, or within a few pixels of it."""
        left, right, bottom, top = self.areas().T
        across, up = (3 * size for size in self._plot.view.viewPixelSize())
        x, y = point.x(), point.y()
        hits = np.flatnonzero(
            (left - across <= x) & (x <= right + across) & (bottom - up <= y) & (y <= top + up)
        )
        return int(hits[((right - left) * (top - bottom))[hits].argmin()]) if len(hits) else None

    def boundingRect(self) -> QRectF:
        """Only what is in view. Zoomed far in, a whole recording has more pixels than Qt counts."""
        return QRectF(self._plot.view.viewRect())

    def paint(self, painter: QPainter, *_options: Any) -> None:
        (start_s, end_s), to_pixels = self._plot.span_s, painter.transform()
        areas = self.areas()
        visible = np.flatnonzero((areas[:, 1] >= start_s) & (areas[:, 0] <= end_s))
        scale = np.repeat([to_pixels.m11(), to_pixels.m22()], 2)
        shift = np.repeat([to_pixels.dx(), to_pixels.dy()], 2)
        left, right, bottom, top = np.clip(areas[visible] * scale + shift, -1e4, 2e4).round().T
        pixels = np.column_stack([left, top, np.maximum(right - left, 1), bottom - top])
        chosen = np.zeros(len(areas), bool)
        chosen[list(self.chosen)] = True
        chosen = chosen[visible]
        drawn = np.arange(len(visible))
        if len(visible) > _MOST_DETAILED:  # far out, many boxes fall on the same few pixels
            cells = (left // 3 * 1e4 + top // 24) * 2 + chosen
            _, drawn = np.unique(cells, return_index=True)
        painter.setTransform(QTransform())
        for bold in (False, True):
            rows = drawn[chosen[drawn] == bold]
            shades = self._shades[visible[rows]]
            for shade in np.flatnonzero(np.bincount(shades)).tolist():
                painter.setPen(self._pen(shade, 3 if bold else 1))
                self._rectangles.resize(len(alike := pixels[rows[shades == shade]]))
                self._rectangles.ndarray()[:] = alike
                painter.drawRects(*self._rectangles.drawargs())
        if len(visible) <= _MOST_DETAILED:
            for row in np.flatnonzero(pixels[:, 2] >= _CAPTIONED_FROM_PX):
                self._paint_details(painter, visible[row], QRectF(*pixels[row]), to_pixels)

    def _pen(self, shade: int, width_px: int = 1) -> QPen:
        colour = QColor(_PREVIEW if self._provisional else _COLOURS[shade])
        if self._plot.display.colour_map == "grey":
            colour = colour.darker(200)
        style = Qt.PenStyle.DashLine if self._provisional else Qt.PenStyle.SolidLine
        return QPen(colour, width_px, style)

    def _paint_details(
        self, painter: QPainter, index: int, area: QRectF, to_pixels: QTransform
    ) -> None:
        colour = self._pen(self._shades[index]).color()
        display, axis = self._plot.display, self._plot.axis
        if (
            display.contours
            and self.measurements
            and (measured := self.measurements[index])
            and measured.contour
        ):
            segment, hz = self.segments[index], measured.contour_hz()
            times_s = segment.start_s + (np.arange(len(hz)) + 0.5) / len(hz) * segment.seconds
            path = to_pixels.map(pg.arrayToQPath(times_s, axis.height(hz)))
            painter.setPen(QPen(colour, 1))
            painter.drawPath(path)
        if display.outlines and (outline := self.outlines[index]) is not None:
            path = pg.arrayToQPath(
                outline[:, 0].astype(float), axis.height(outline[:, 1]), "finite"
            )
            painter.setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 120), 1))
            painter.drawPath(to_pixels.map(path))
        caption = self.captions[index] if self.captions else ""
        metrics = painter.fontMetrics()
        text = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, int(area.width()) + 16)
        if len(text) > 3 or (text and text == caption):
            ceiling = to_pixels.map(QPointF(0, self._plot.view.viewRange()[1][1])).y()
            top = max(area.top() - metrics.height(), ceiling)
            plate = QRectF(area.left(), top, metrics.horizontalAdvance(text) + 4, metrics.height())
            painter.fillRect(plate, QColor(0, 0, 0, 170))
            painter.setPen(QColor(_COLOURS[self._shades[index]]))
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
