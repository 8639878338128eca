"""Paints any number of boxes over the spectrogram."""

import zlib
from collections.abc import Sequence
from functools import cache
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
_CAPTION_COLOURS = [QColor(colour) for colour in _COLOURS]
_PREVIEW = "#4dffd2"
_PLATE = QColor(0, 0, 0, 170)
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
        if not (segments or self.segments):
            return
        self.segments, self.outlines, self._corners = segments, outlines, corners(segments)
        self._shades, self._areas = np.array([_shade(each.label) for each in segments], int), None
        self.update()

    def areas(self) -> Array:
        """(segments, 4): left, right, bottom and top, in the view's own units."""
        axis = self._plot.axis
        if self._areas is None or self._areas[0] != axis:
            heights = axis.height(np.minimum(self._corners[:, 2:], axis.top_hz))
            self._areas = axis, np.asfortranarray(np.hstack([self._corners[:, :2], heights]))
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
        if not self.segments:
            return
        (start_s, end_s), to_pixels = self._plot.span_s, painter.transform()
        areas = self.areas().T
        visible = np.flatnonzero((areas[1] >= start_s) & (areas[0] <= end_s))
        scale = np.repeat([to_pixels.m11(), to_pixels.m22()], 2)[:, None]
        shift = np.repeat([to_pixels.dx(), to_pixels.dy()], 2)[:, None]
        edges = np.rint(np.clip(areas.take(visible, 1) * scale + shift, -1e4, 2e4))
        chosen = np.zeros(len(self.segments), bool)
        chosen[list(self.chosen)] = True
        if not (detailed := len(visible) <= _MOST_DETAILED):
            kept = _first_in_each_cell(edges[0], edges[3], chosen[visible])
            visible, edges = visible[kept], edges.take(kept, 1)
        left, right, bottom, top = edges
        pixels = np.column_stack([left, top, np.maximum(right - left, 1), bottom - top])
        styles = self._shades[visible] + len(_COLOURS) * chosen[visible]
        painter.setTransform(QTransform())
        for style in np.flatnonzero(np.bincount(styles)).tolist():
            bold, shade = divmod(style, len(_COLOURS))
            painter.setPen(self._pen(shade, 3 if bold else 1))
            self._rectangles.resize(len(alike := pixels.compress(styles == style, 0)))
            self._rectangles.ndarray()[:] = alike
            painter.drawRects(*self._rectangles.drawargs())
        if detailed:
            wide = pixels[:, 2] >= _CAPTIONED_FROM_PX
            boxes = list(zip(visible[wide].tolist(), pixels[wide].tolist(), strict=True))
            for index, _ in boxes if self._plot.display.contours and self.measurements else ():
                self._paint_contour(painter, index, to_pixels)
            for index, _ in boxes if self._plot.display.outlines else ():
                self._paint_outline(painter, index, to_pixels)
            if self.captions:
                ceiling = to_pixels.map(QPointF(0, self._plot.view.viewRange()[1][1])).y()
                self._paint_captions(painter, boxes, ceiling)

    def _pen(self, shade: int, width_px: int = 1) -> QPen:
        return _box_pen(shade, width_px, self._provisional, self._plot.display.colour_map == "grey")

    def _paint_contour(self, painter: QPainter, index: int, to_pixels: QTransform) -> None:
        if (measured := self.measurements[index]) and measured.contour:
            segment, hz = self.segments[index], measured.contour_hz()
            times_s = segment.start_s + (np.arange(len(hz)) + 0.5) / len(hz) * segment.seconds
            painter.setPen(QPen(self._pen(self._shades[index]).color(), 1))
            painter.drawPath(to_pixels.map(pg.arrayToQPath(times_s, self._plot.axis.height(hz))))

    def _paint_outline(self, painter: QPainter, index: int, to_pixels: QTransform) -> None:
        if (outline := self.outlines[index]) is not None:
            heights = self._plot.axis.height(outline[:, 1])
            path = pg.arrayToQPath(outline[:, 0].astype(float), heights, "finite")
            colour = self._pen(self._shades[index]).color()
            colour.setAlpha(120)
            painter.setPen(QPen(colour, 1))
            painter.drawPath(to_pixels.map(path))

    def _paint_captions(
        self, painter: QPainter, boxes: Sequence[tuple[int, Sequence[float]]], ceiling: float
    ) -> None:
        """`boxes` has the index of each, with its left, top, width and height in pixels."""
        metrics, centred = painter.fontMetrics(), Qt.AlignmentFlag.AlignCenter
        height = metrics.height()

        @cache
        def fitted(caption: str, width_px: int) -> tuple[str, int]:
            text = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, width_px + 16)
            legible = len(text) > 3 or text == caption
            return text * legible, metrics.horizontalAdvance(text)

        for index, (left, top, width, _) in boxes:
            text, text_px = fitted(self.captions[index], int(width))
            if text:
                plate = QRectF(left, max(top - height, ceiling), text_px + 4, height)
                painter.fillRect(plate, _PLATE)
                painter.setPen(_CAPTION_COLOURS[self._shades[index]])
                painter.drawText(plate, centred, text)


@cache
def _box_pen(shade: int, width_px: int, provisional: bool, darkened: bool) -> QPen:
    colour = QColor(_PREVIEW if provisional else _COLOURS[shade])
    style = Qt.PenStyle.DashLine if provisional else Qt.PenStyle.SolidLine
    return QPen(colour.darker(200) if darkened else colour, width_px, style)


def _first_in_each_cell(left: Array, top: Array, chosen: Array) -> Array:
    """Far out, many boxes fall on the same few pixels. The indexes of one for each such place."""
    across, down = (left / 3).astype(int), (top / 24).astype(int)
    across, down = across - across.min(), down - down.min()
    cells = (across * (down.max() + 1) + down) * 2 + chosen
    first, indexes = np.empty(cells.max() + 1, np.int32), np.arange(len(cells))
    first[cells[::-1]] = indexes[::-1]  # unlike `np.unique`, this needs no sorting
    return np.flatnonzero(first[cells] == indexes)
