"""Draw, select and resize boxes on the spectrogram with the mouse."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, QRectF, QSignalBlocker, Qt

from tagstudio.project.boxes import Box
from tagstudio.segments import Segment
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.box_layer import BoxLayer
from tagstudio.ui.viewer.channel_plot import ChannelPlot
from tagstudio.ui.viewer.spectrogram import SpectrogramView

_LEAST_DRAG_PX = 4


class BoxOverlay(QObject):
    """A drag draws a box, a click chooses one, and the chosen box has handles."""

    def __init__(self, session: Session, picture: SpectrogramView, plot: ChannelPlot) -> None:
        super().__init__(picture)
        self._boxes, self._finder, self._player = session.boxes, session.finder, session.player
        self._plot = plot
        self._shown: list[Box] = []
        self.layer, self.preview = BoxLayer(plot), BoxLayer(plot, provisional=True)
        self._matches, self.matches = session.matches, BoxLayer(plot, provisional=True)
        self.handles = pg.ROI((0, 0), pen=pg.mkPen("w", width=1), rotatable=False, invertible=True)
        for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
            self.handles.addScaleHandle((x, y), (1 - x, 1 - y))
        self.handles.setZValue(15)
        plot.addItem(self.handles, ignoreBounds=True)
        self.handles.sigRegionChangeFinished.connect(self._reshaped)
        # A click inside the chosen box still places the playhead, or chooses a smaller box.
        self.handles.setAcceptedMouseButtons(Qt.MouseButton.LeftButton)
        self.handles.sigClicked.connect(lambda _roi, event: plot.view.mouseClickEvent(event))
        plot.view.clicked.connect(self._clicked)
        plot.view.drawn.connect(self._drawing)
        self._channel_shown = self._channel_key()
        picture.axis_changed.connect(self._follow_picture)
        self._boxes.changed.connect(self._show_boxes)
        self._boxes.guesses_changed.connect(self._show_captions)
        self._boxes.selection_changed.connect(self._show_selection)
        self._finder.preview_changed.connect(self._show_preview)
        self._matches.changed.connect(self._show_matches)
        session.library.selection_changed.connect(self._show_matches)
        self.set_active(False)
        self._show_boxes()

    def set_active(self, active: bool) -> None:
        self._plot.view.drawing = active
        self.layer.setVisible(active)
        self.preview.setVisible(active)
        self._show_selection()

    def box_at(self, point: QPointF) -> int | None:
        """The id of the box under a point of the scene."""
        if not (self._plot.view.drawing and self._plot.contains_point(point)):
            return None
        index = self.layer.index_at(self._plot.view.mapSceneToView(point))
        return None if index is None else self._shown[index].id

    def _channel_key(self) -> tuple[bool, int | None]:
        return self._plot.stacked, self._plot.source.channel if self._plot.source else None

    def _follow_picture(self) -> None:
        if self._channel_shown == self._channel_key():
            self._show_selection()
        else:
            self._channel_shown = self._channel_key()
            self._show_boxes()

    def _show_boxes(self) -> None:
        shows, outlines = self._plot.shows, self._boxes.outlines
        self._shown = shown = [b for b in self._boxes.in_view.values() if shows(b.segment.channel)]
        self.layer.measurements = [box.measurements for box in shown]
        self.layer.show_segments([b.segment for b in shown], [outlines.get(b.id) for b in shown])
        self._show_captions()
        self._show_selection()

    def _show_captions(self) -> None:
        guesses = self._boxes.likely_guesses()
        self.layer.captions = [
            box.segment.label or (f"? {guesses[box.id]}" if box.id in guesses else "")
            for box in self._shown
        ]
        self.layer.update()

    def _show_preview(self) -> None:
        calls = self._finder.preview
        self.preview.show_segments([c.segment for c in calls], [c.outline for c in calls])

    def _show_matches(self) -> None:
        segments = self._matches.in_view()
        self.matches.show_segments(segments, [None] * len(segments))

    def _show_selection(self) -> None:
        chosen = set(self._boxes.selection)
        self.layer.chosen = {index for index, box in enumerate(self._shown) if box.id in chosen}
        self.layer.update()
        alone = self._plot.view.drawing and len(chosen) == len(self.layer.chosen) == 1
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
        """The segment clipped to the recording; `None` if it lies outside."""
        length_s = self._player.info.seconds if self._player.info else 0.0
        start_s, end_s = np.clip(sorted((one.x(), other.x())), 0, length_s).tolist()
        heights = np.clip(sorted((one.y(), other.y())), 0, 1)
        low_hz, high_hz = self._plot.axis.hz(heights).tolist()
        inside = start_s < end_s and low_hz < high_hz
        return (
            Segment(start_s, end_s, low_hz, high_hz, "", self._channel_key()[1]) if inside else None
        )

    def _clicked(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if not self._plot.view.drawing:
            return
        index = self.layer.index_at(point)
        hit = [] if index is None else [self._shown[index].id]
        if modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier):
            before = self._boxes.selection
            hit = [id_ for id_ in (*before, *hit) if (id_ in before) != (id_ in hit)]
        self._boxes.select(hit)

    def _drawing(self, one: QPointF, other: QPointF, finished: bool) -> None:
        self.handles.show()
        self._place_handles(one, other)
        if not finished:
            return
        across, up = self._plot.view.viewPixelSize()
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
