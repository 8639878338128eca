"""Boxes drawn over the spectrogram, and the mouse's work on them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from tagstudio.calls.editing import corners
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.spectrogram import Spectrogram

# Light enough to stand out on every colour map but the grey one, which gets them darkened.
_LABEL_COLOURS = ("#4dd2ff", "#7dff8a", "#ffe14d", "#ff9de1", "#5cffe1", "#b9b3ff", "#ffb366")
_UNLABELLED, _PREVIEW = "#e8edf2", "#4dffd2"
_MOST_DETAILED = 300
_LEAST_DRAG_PX = 4


def label_colour(label: str) -> str:
    index = zlib.crc32(label.encode()) % len(_LABEL_COLOURS)
    return _LABEL_COLOURS[index] if label else _UNLABELLED


class BoxLayer(pg.GraphicsObject):
    """One item paints them all: an item for each would make ten thousand boxes crawl."""

    def __init__(self, picture: Spectrogram, *, provisional: bool = False) -> None:
        super().__init__()
        self._picture, self._provisional = picture, provisional
        self.segments: Sequence[Segment] = ()
        self.outlines: Sequence[Array | None] = ()
        self.captions: Sequence[str] = ()
        self.chosen: set[int] = set()
        self._corners = corners([])
        self.setZValue(9 if provisional else 10)
        picture.main.addItem(self, ignoreBounds=True)

    def show_segments(self, segments: Sequence[Segment], outlines: Sequence[Array | None]) -> None:
        self.segments, self.outlines, self._corners = segments, outlines, corners(segments)
        self.update()

    def areas(self) -> Array:
        """(segments, 4): left, right, bottom and top, in the view's own units."""
        axis = self._picture.axis
        heights = axis.height(np.minimum(self._corners[:, 2:], axis.top_hz))
        return np.hstack([self._corners[:, :2], heights])

    def index_at(self, point: QPointF) -> int | None:
        """The smallest box under the point, or within a few pixels of it."""
        left, right, bottom, top = self.areas().T
        across, up = (3 * size for size in self._picture.view.viewPixelSize())
        x, y = point.x(), point.y()
        hits = np.flatnonzero(
            (left - across <= x) & (x <= right + across) & (bottom - up <= y) & (y <= top + up)
        )
        return int(hits[((right - left) * (top - bottom))[hits].argmin()]) if len(hits) else None

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e7, 1)

    def paint(self, painter: QPainter, *_options: Any) -> None:
        (start_s, end_s), to_pixels = self._picture.span_s, painter.transform()
        areas = self.areas()
        visible = np.flatnonzero((areas[:, 1] >= start_s) & (areas[:, 0] <= end_s))
        scale, shift = (
            np.repeat([to_pixels.m11(), to_pixels.m22()], 2),
            np.repeat([to_pixels.dx(), to_pixels.dy()], 2),
        )
        pixels = np.clip(areas[visible] * scale + shift, -1e4, 2e4).round()
        detailed = len(visible) <= _MOST_DETAILED
        if not detailed:  # far out, many boxes fall on the same few pixels
            _, once = np.unique((pixels[:, [0, 3]] // (2, 12)) @ (1e4, 1), return_index=True)
            visible, pixels = visible[once], pixels[once]
        painter.setTransform(type(to_pixels)())
        pens: dict[tuple[str, bool], QPen] = {}
        for index, (left, right, bottom, top) in zip(
            visible.tolist(), pixels.tolist(), strict=True
        ):
            style = (self.segments[index].label, index in self.chosen)
            painter.setPen(pens.get(style) or pens.setdefault(style, self._pen(*style)))
            painter.drawRect(QRectF(left, top, max(right - left, 1), bottom - top))
            if detailed:
                self._paint_details(
                    painter, index, QRectF(left, top, right - left, bottom - top), to_pixels
                )

    def _pen(self, label: str, chosen: bool) -> QPen:
        colour = QColor(_PREVIEW if self._provisional else label_colour(label))
        if self._picture.display.colour_map == "grey":
            colour = colour.darker(200)
        style = Qt.PenStyle.DashLine if self._provisional else Qt.PenStyle.SolidLine
        return QPen(colour, 3 if chosen else 1, style)

    def _paint_details(self, painter: QPainter, index: int, area: QRectF, to_pixels: Any) -> None:
        colour = painter.pen().color()
        if (outline := self.outlines[index]) is not None and area.width() > 8:
            path = pg.arrayToQPath(
                outline[:, 0].astype(float), self._picture.axis.height(outline[:, 1]), "finite"
            )
            painter.setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 120), 1))
            painter.drawPath(to_pixels.map(path))
        caption = self.captions[index] if self.captions else ""
        metrics = painter.fontMetrics()
        text = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, int(area.width()) + 16)
        if len(text) > 2 or (text and text == caption):
            ceiling = to_pixels.map(QPointF(0, self._picture.view.viewRange()[1][1])).y()
            top = max(area.top() - metrics.height(), ceiling)
            plate = QRectF(area.left(), top, metrics.horizontalAdvance(text) + 4, metrics.height())
            painter.fillRect(plate, QColor(0, 0, 0, 170))
            painter.setPen(QColor(label_colour(self.segments[index].label)))
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


class BoxOverlay(QObject):
    """A drag draws a box, a click chooses one, and the chosen box has handles."""

    def __init__(self, session: Session, picture: Spectrogram) -> None:
        super().__init__(picture)
        self._boxes, self._finder, self._player = session.boxes, session.finder, session.player
        self._picture = picture
        self._ids: list[int] = []
        self.layer, self.preview = BoxLayer(picture), BoxLayer(picture, provisional=True)
        self.handles = pg.ROI((0, 0), pen=pg.mkPen("w", width=1), rotatable=False, invertible=True)
        for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
            self.handles.addScaleHandle((x, y), (1 - x, 1 - y))
        self.handles.setZValue(15)
        picture.main.addItem(self.handles, ignoreBounds=True)
        self.handles.sigRegionChangeFinished.connect(self._reshaped)
        # A click inside the chosen box still places the playhead, or chooses a smaller box.
        self.handles.setAcceptedMouseButtons(Qt.MouseButton.LeftButton)
        self.handles.sigClicked.connect(lambda _roi, event: picture.view.mouseClickEvent(event))
        picture.view.clicked.connect(self._clicked)
        picture.view.drawn.connect(self._drawing)
        picture.axis_changed.connect(self._show_selection)
        self._boxes.changed.connect(self._show_boxes)
        self._boxes.guesses_changed.connect(self._show_captions)
        self._boxes.selection_changed.connect(self._show_selection)
        self._finder.preview_changed.connect(self._show_preview)
        self.set_active(False)
        self._show_boxes()

    def set_active(self, active: bool) -> None:
        self._picture.view.drawing = active
        self.layer.setVisible(active)
        self.preview.setVisible(active)
        self._show_selection()

    def _show_boxes(self) -> None:
        self._ids = list(in_view := self._boxes.in_view)
        outlines = [self._boxes.outlines.get(id_) for id_ in in_view]
        self.layer.show_segments([box.segment for box in in_view.values()], outlines)
        self._show_captions()
        self._show_selection()

    def _show_captions(self) -> None:
        guesses = self._boxes.likely_guesses()
        self.layer.captions = [
            box.segment.label or (f"? {guesses[id_]}" if id_ in guesses else "")
            for id_, box in self._boxes.in_view.items()
        ]
        self.layer.update()

    def _show_preview(self) -> None:
        calls = self._finder.preview
        self.preview.show_segments([c.segment for c in calls], [c.outline for c in calls])

    def _show_selection(self) -> None:
        chosen = set(self._boxes.selection)
        self.layer.chosen = {index for index, id_ in enumerate(self._ids) if id_ in chosen}
        self.layer.update()
        alone = self._picture.view.drawing and len(chosen) == len(self.layer.chosen) == 1
        self.handles.setVisible(alone)
        if alone:
            left, right, bottom, top = self.layer.areas()[next(iter(self.layer.chosen))].tolist()
            self._place_handles(QPointF(left, bottom), QPointF(right, top))

    def _place_handles(self, one: QPointF, other: QPointF) -> None:
        area = QRectF(one, other).normalized()
        with QSignalBlocker(self.handles):
            self.handles.setPos(area.topLeft())
            self.handles.setSize((area.width(), area.height()))
        self._shown_area = area

    def _segment(self, one: QPointF, other: QPointF) -> Segment | None:
        """Within the recording; `None` if nothing of it is."""
        length_s = self._player.info.seconds if self._player.info else 0.0
        start_s, end_s = np.clip(sorted((one.x(), other.x())), 0, length_s).tolist()
        heights = np.clip(sorted((one.y(), other.y())), 0, 1)
        low_hz, high_hz = self._picture.axis.hz(heights).tolist()
        inside = start_s < end_s and low_hz < high_hz
        return (
            Segment(start_s, end_s, low_hz, high_hz, "", self._player.channel) if inside else None
        )

    def _clicked(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if not self._picture.view.drawing:
            return
        index = self.layer.index_at(point)
        hit = [] if index is None else [self._ids[index]]
        if modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier):
            before = self._boxes.selection
            hit = [id_ for id_ in (*before, *hit) if (id_ in before) != (id_ in hit)]
        self._boxes.select(hit)

    def _drawing(self, one: QPointF, other: QPointF, finished: bool) -> None:
        self.handles.show()
        self._place_handles(one, other)
        if not finished:
            return
        across, up = self._picture.view.viewPixelSize()
        size_px = min(abs(one.x() - other.x()) / across, abs(one.y() - other.y()) / up)
        if size_px >= _LEAST_DRAG_PX and (segment := self._segment(one, other)):
            self._boxes.draw(segment)
        else:
            self._show_selection()

    def _reshaped(self) -> None:
        one = QPointF(self.handles.pos())
        other = one + QPointF(self.handles.size())
        box = self._boxes.in_view.get(next(iter(self._boxes.selection), 0))
        moved = QRectF(one, other).normalized() != self._shown_area
        if box and moved and (place := self._segment(one, other)):
            kept = box.segment
            self._boxes.reshape(
                box, replace(place, label=kept.label, channel=kept.channel, extra=kept.extra)
            )
        else:
            self._show_selection()
