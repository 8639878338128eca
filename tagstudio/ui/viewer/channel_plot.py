"""The spectrogram of one channel, or of the mix, drawn from tiles."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from tagstudio.audio.reader import AudioInfo
from tagstudio.parts import Array
from tagstudio.spectra.mosaic import CoarseTile, Mosaic, assemble, denoised, to_rows
from tagstudio.spectra.scales import FrequencyAxis
from tagstudio.spectra.tiles import FLOOR_DB, STEP_DB, TileCache, TileSource, compute_coarse_tile
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.viewer.axes import AXIS_WIDTH_PX, HertzAxis
from tagstudio.ui.viewer.display import Display, colour_table
from tagstudio.ui.viewer.gestures import TimeView
from tagstudio.ui.viewer.tile_feed import TileFeed

_COARSE_FROM_S = 15.0
"""For shorter audio, the real tiles are as quick as a coarse one."""


class ChannelPlot(pg.PlotItem):
    """`on_tiles` is called when there is more to draw."""

    def __init__(
        self, context: Context, cache: TileCache, on_tiles: Callable[[], object], **axes: Any
    ) -> None:
        view, hertz = TimeView(vertical=True), HertzAxis()
        super().__init__(viewBox=view, axisItems={"left": hertz, **axes}, enableMenu=False)
        self.view, self.hertz = view, hertz
        view.setLimits(xMin=0, xMax=1, yMin=0, yMax=1, minYRange=0.005)
        hertz.setWidth(AXIS_WIDTH_PX)
        self.showAxis("bottom", "bottom" in axes)
        self.image = SmoothImage()
        self.addItem(self.image)
        self.display = Display()
        self.source: TileSource | None = None
        self.info: AudioInfo | None = None
        self.stacked = False
        """Whether the recording's other channels are on show too"""
        self.mosaic: Mosaic | None = None
        self.cache, self._jobs, self._on_tiles = cache, context.jobs, on_tiles
        self.coarse: CoarseTile | None = None
        self._coarse_job: Job | None = None
        self._feed = TileFeed(context.jobs, cache, on_tiles, context.report)

    @property
    def axis(self) -> FrequencyAxis:
        return self.hertz.axis

    @property
    def span_s(self) -> tuple[float, float]:
        start_s, end_s = self.view.viewRange()[0]
        return start_s, end_s

    def shows(self, channel: int | None) -> bool:
        """Whether a box of this channel is drawn here. One of the mix is drawn on every channel."""
        return not self.stacked or bool(self.source and channel in (None, self.source.channel))

    def show_audio(self, source: TileSource | None, info: AudioInfo | None, lane: Lane) -> None:
        """`lane` is where to compute the coarse tile."""
        if not (self.source and source and (self.source.path, self.info) == (source.path, info)):
            self._feed.release()
            self.image.clear()
        self.source, self.info, self.mosaic, self.coarse = source, info, None, None
        if self._coarse_job:
            self._coarse_job.cancel()
        self._coarse_job = None
        if source and info and info.seconds > _COARSE_FROM_S:
            self._coarse_job = self._jobs.start(
                lambda progress: CoarseTile(
                    compute_coarse_tile(source, info, progress.check), info.frames
                ),
                self._show_coarse,
                lane=lane,
                on_error=lambda _error: self._show_coarse(None),  # the tiles say what is wrong
            )

    def gather(self) -> Mosaic:
        """What is in view, as it is to be drawn. Asks for the tiles that it lacks."""
        assert self.source and self.info
        rate_hz, (start_s, end_s) = self.info.rate_hz, self.span_s
        start, stop = max(int(start_s * rate_hz), 0), int(np.ceil(end_s * rate_hz))
        stop = min(stop, self.info.frames)
        # Stretched over a small part of the recording, a coarse tile would only be stripes.
        zoomed_out = 4 * (stop - start) > self.info.frames
        coarse, pixels = self.coarse if zoomed_out else None, self._pixels(self.view.width())
        self.mosaic = mosaic = assemble(self.cache, self.source, start, stop, pixels, coarse)
        # Side by side, the tiles would take the time that the coarse tile is meant to save.
        self._feed.want(() if zoomed_out and self._coarse_job else mosaic.missing)
        return replace(mosaic, steps=denoised(mosaic.steps)) if self.display.denoised else mosaic

    def draw(self, image: Any, mosaic: Mosaic, range_db: tuple[float, float]) -> None:
        """Into its own image or another plot's, on its frequency scale."""
        assert self.source and self.info
        view = image.getViewBox()
        bottom, top = view.viewRange()[1]
        edges_hz = self.axis.hz(np.linspace(bottom, top, self._pixels(view.height()) + 1))
        rows = to_rows(mosaic.steps, self.source.bin_at(edges_hz, self.info.rate_hz))
        image.show_steps(rows, self.display.colour_map, range_db)
        start_s, end_s = mosaic.start / self.info.rate_hz, mosaic.stop / self.info.rate_hz
        image.setRect(QRectF(start_s, bottom, end_s - start_s, top - bottom))

    def contains_point(self, point: QPointF) -> bool:
        """Whether a point of the scene is on the spectrogram."""
        return bool(self.source and self.view.sceneBoundingRect().contains(point))

    def reading_at(self, point: QPointF) -> tuple[float, float, float] | None:
        """Seconds, hertz and dB at a point of the scene, if that is on the spectrogram."""
        if not (self.source and self.info and self.mosaic and self.contains_point(point)):
            return None
        where, steps = self.view.mapSceneToView(point), self.mosaic.steps
        hz = float(self.axis.hz(where.y()))
        along = (where.x() * self.info.rate_hz - self.mosaic.start) / self.mosaic.column_samples
        row = round(float(self.source.bin_at(hz, self.info.rate_hz)))
        step = steps[np.clip(row, 0, len(steps) - 1), np.clip(int(along), 0, steps.shape[1] - 1)]
        return where.x(), hz, FLOOR_DB + STEP_DB * int(step)

    def _show_coarse(self, coarse: CoarseTile | None) -> None:
        self.coarse, self._coarse_job = coarse, None
        self._on_tiles()

    def _pixels(self, length: float) -> int:
        return max(round(length * self.getViewWidget().devicePixelRatioF()), 16)


class SmoothImage(pg.ImageItem):
    """Steps of a tile in their colours, with none of pyqtgraph's levels to work through."""

    def show_steps(self, steps: Array, colour_map: str, range_db: tuple[float, float]) -> None:
        self._colours = _packed_colours(colour_map, range_db)
        self.setImage(np.ascontiguousarray(steps), autoLevels=False)

    def render(self) -> None:
        height, width = self.image.shape
        indexed = QImage(self.image, width, height, width, QImage.Format.Format_Indexed8)
        indexed.setColorTable(self._colours)
        # Qt stretches this format several times as fast.
        self.qimage = indexed.convertToFormat(QImage.Format.Format_RGB32)
        self._renderRequired = self._unrenderable = False

    def paint(self, painter: Any, *arguments: Any) -> None:
        painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *arguments)


@lru_cache(maxsize=8)
def _packed_colours(colour_map: str, range_db: tuple[float, float]) -> list[int]:
    """0xAARRGGBB for each step."""
    packed = colour_table(colour_map, range_db) @ np.array([1 << 16, 1 << 8, 1]) + (0xFF << 24)
    return list(packed.tolist())
