"""The overview strip, the waveform and the spectrogram, drawn from tiles."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage

from tagstudio.audio.reader import AudioInfo
from tagstudio.spectra.mosaic import (
    BACKGROUND_DB,
    CoarseTile,
    Mosaic,
    assemble,
    automatic_range_db,
    denoised,
    to_rows,
)
from tagstudio.spectra.scales import FrequencyAxis
from tagstudio.spectra.tiles import FLOOR_DB, STEP_DB, TileCache, TileSource, compute_coarse_tile
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.viewer.axes import HertzAxis, TimeAxis
from tagstudio.ui.viewer.display import Display, colour_table
from tagstudio.ui.viewer.gestures import TimeView
from tagstudio.ui.viewer.tile_feed import TileFeed
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.plot import Canvas

_FIRST_VIEW_S = 30.0
_FEWEST_SAMPLES = 128
_COARSE_FROM_S = 15.0
"""For shorter audio, the real tiles are as quick as a coarse one."""
_AXIS_WIDTH_PX = 54
_WAVEFORM_PX = 40


class SpectrogramView(Canvas):
    range_chosen = Signal(float, float)
    """The darkest and brightest level now in use, in dB."""
    axis_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__("Spectrogram")
        self.display = Display()
        self.whole_up_to_s = _FIRST_VIEW_S
        """A longer recording opens on its first seconds."""
        self.picture: TileSource | None = None
        self.info: AudioInfo | None = None
        self.mosaic: Mosaic | None = None
        self._range_db = (-100.0, -20.0)
        self._range_fitted_at = 0
        """The samples per column at which the automatic contrast was last fitted"""
        self._cache, self._jobs = TileCache(), context.jobs
        self._coarse: CoarseTile | None = None
        self._coarse_job: Job | None = None
        self._draw_pending = False
        self._feed = TileFeed(context.jobs, self._cache, self._draw_soon, context.report)
        self._overview_feed = TileFeed(context.jobs, self._cache, self._draw_overview, lambda _: 0)
        self._overview_drawn = False

        self.view, self.wave_view = TimeView(vertical=True), TimeView(vertical=False)
        self.view.setLimits(xMin=0, xMax=1, yMin=0, yMax=1, minYRange=0.005)
        self.overview = self._strip(0, 34, pg.ViewBox(enableMouse=False, defaultPadding=0))
        self.waveform = self._strip(1, _WAVEFORM_PX, self.wave_view)
        self._hertz = HertzAxis()
        self.time_axis = TimeAxis()
        axes = {"left": self._hertz, "bottom": self.time_axis}
        self.main = self.new_plot(2, viewBox=self.view, axisItems=axes)
        self._hertz.setWidth(_AXIS_WIDTH_PX)
        self.ci.setContentsMargins(2, 6, 10, 2)
        self.ci.setSpacing(4)

        self.image, self._overview_image = _SmoothImage(), _SmoothImage()
        self.main.addItem(self.image)
        self.overview.addItem(self._overview_image)
        self._overview_image.setCacheMode(self.image.CacheMode.DeviceCoordinateCache)
        self._wave = pg.PlotCurveItem(skipFiniteCheck=True)
        self.waveform.addItem(self._wave)
        self.window_region = pg.LinearRegionItem(
            pen=pg.mkPen("w", width=2), brush=(255, 255, 255, 50)
        )
        self.overview.addItem(self.window_region)

        self.view.sigRangeChanged.connect(self._view_moved)
        self.view.sigResized.connect(self._resized)
        self.wave_view.sigXRangeChanged.connect(lambda _view, span: self._follow(*span))
        self.window_region.sigRegionChanged.connect(lambda item: self._follow(*item.getRegion()))
        self.scene().sigMouseClicked.connect(self._jump)
        self._mirroring = False
        offer_picture(self, "Spectrogram")
        self.restyle()

    @property
    def axis(self) -> FrequencyAxis:
        return self._hertz.axis

    @property
    def span_s(self) -> tuple[float, float]:
        start_s, end_s = self.view.viewRange()[0]
        return start_s, end_s

    def show_audio(self, picture: TileSource | None, info: AudioInfo | None) -> None:
        """Another recording starts at its beginning; the same one keeps its view."""
        same = self.picture and picture and (self.picture.path, self.info) == (picture.path, info)
        self.picture, self.info, self.mosaic = picture, info, None
        self._range_fitted_at, self._overview_drawn = 0, False
        self._start_coarse()
        if not same:
            for feed in (self._feed, self._overview_feed):
                feed.release()
            for item in (self.image, self._overview_image, self._wave):
                item.clear()
        if info and not same:
            self._hertz.set_axis(FrequencyAxis(self.display.scale, info.rate_hz / 2))
            least_s = min(_FEWEST_SAMPLES / info.rate_hz, info.seconds)
            for view in (self.view, self.wave_view):
                view.setLimits(xMin=0, xMax=info.seconds, minXRange=least_s)
            self.window_region.setBounds((0, info.seconds))
            self.overview.setRange(xRange=(0, info.seconds), yRange=(0, 1), padding=0)
            whole = info.seconds < self.whole_up_to_s
            self.view.setRange(xRange=(0, info.seconds if whole else _FIRST_VIEW_S), yRange=(0, 1))
            self._view_moved()
            self.axis_changed.emit()
        self._draw_soon()

    def set_display(self, display: Display) -> None:
        if display.scale != self.axis.scale:
            band_hz = self.axis.hz(self.view.viewRange()[1])
            whole = self.view.viewRange()[1] == [0, 1]
            self._hertz.set_axis(FrequencyAxis(display.scale, self.axis.top_hz))
            self.view.setYRange(*((0, 1) if whole else self.axis.height(band_hz)))
            self.axis_changed.emit()
        self.display, self._range_fitted_at, self._overview_drawn = display, 0, False
        self._draw_soon()

    def show_span(self, start_s: float, end_s: float) -> None:
        self.view.setXRange(start_s, end_s, padding=0)

    def zoom(
        self, time_factor: float = 1, frequency_factor: float = 1, about_s: float = -1
    ) -> None:
        """Keeps the moment `about_s` in place, if it is in view."""
        centre = self.view.viewRect().center()
        if self.span_s[0] <= about_s <= self.span_s[1]:
            centre.setX(about_s)
        self.view.scaleBy((time_factor, frequency_factor), centre)

    def show_waveform(self, shown: bool) -> None:
        self.waveform.setVisible(shown)
        self.ci.layout.setRowFixedHeight(1, _WAVEFORM_PX if shown else 0)
        self._view_moved()

    def bring_into_view(self, start_s: float, end_s: float) -> None:
        """Moves and zooms no more than it must for the stretch to be whole, and large enough."""
        (left_s, right_s), length_s = self.span_s, end_s - start_s
        width_s = min(max(right_s - left_s, 1.3 * length_s), max(60 * length_s, 8.0))
        if not (left_s <= start_s and end_s <= right_s and right_s - left_s <= width_s + 1e-6):
            self.show_span((start_s + end_s - width_s) / 2, (start_s + end_s + width_s) / 2)

    def show_all(self) -> None:
        if self.info:
            self.view.setRange(xRange=(0, self.info.seconds), yRange=(0, 1))

    def reading_at(self, point: QPointF) -> tuple[float, float, float] | None:
        """Seconds, hertz and dB at a point of the scene, if that is on the spectrogram."""
        if not (self.info and self.mosaic and self.view.sceneBoundingRect().contains(point)):
            return None
        where, steps = self.view.mapSceneToView(point), self.mosaic.steps
        hz = float(self.axis.hz(where.y()))
        along = (where.x() * self.info.rate_hz - self.mosaic.start) / self.mosaic.column_samples
        row = round(hz / self.axis.top_hz * (len(steps) - 1))
        step = steps[np.clip(row, 0, len(steps) - 1), np.clip(int(along), 0, steps.shape[1] - 1)]
        return where.x(), hz, FLOOR_DB + STEP_DB * int(step)

    def restyle(self) -> None:
        super().restyle()
        self._wave.setPen(tint(colours().accent, 1))

    def customEvent(self, _event: QEvent) -> None:
        self._draw_pending = False
        self._draw()
        self.scene().prepareForPaint()  # left to the repaint, this would ask for another

    def _draw_soon(self) -> None:
        """Ahead of the repaint that a move has queued, so that one repaint shows both."""
        if not self._draw_pending:
            self._draw_pending = True
            urgent = Qt.EventPriority.HighEventPriority.value
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), urgent)

    def _start_coarse(self) -> None:
        self._coarse, picture, info = None, self.picture, self.info
        if self._coarse_job:
            self._coarse_job.cancel()
        self._coarse_job = None
        if picture and info and info.seconds > _COARSE_FROM_S:
            self._coarse_job = self._jobs.start(
                lambda progress: CoarseTile(
                    compute_coarse_tile(picture, info, progress.check), info.frames
                ),
                self._show_coarse,
                lane=Lane.VIEW if info.seconds < self.whole_up_to_s else Lane.AFTER_VIEW,
                on_error=lambda _error: self._show_coarse(None),  # the tiles say what is wrong
            )

    def _show_coarse(self, coarse: CoarseTile | None) -> None:
        self._coarse, self._coarse_job, self._overview_drawn = coarse, None, False
        self._draw_soon()

    def _strip(self, row: int, height_px: int, view: Any) -> Any:
        plot = self.new_plot(row, viewBox=view)
        plot.hideAxis("bottom")
        plot.getAxis("left").setWidth(_AXIS_WIDTH_PX)
        plot.getAxis("left").setTicks([[]])
        self.ci.layout.setRowFixedHeight(row, height_px)
        return plot

    def _follow(self, start_s: float, end_s: float) -> None:
        if not self._mirroring:
            self.show_span(start_s, end_s)

    def _view_moved(self) -> None:
        self._mirroring = True
        if self.waveform.isVisible():
            self.wave_view.setXRange(*self.span_s, padding=0)
        self.window_region.setRegion(self.span_s)
        self._mirroring = False
        self._draw_soon()

    def _resized(self) -> None:
        self._overview_drawn = False
        self._draw_soon()

    def _jump(self, event: Any) -> None:
        if self.overview.vb.sceneBoundingRect().contains(event.scenePos()):
            at_s = self.overview.vb.mapSceneToView(event.scenePos()).x()
            self.view.translateBy(x=at_s - sum(self.span_s) / 2)

    def _pixels(self, length: float) -> int:
        return max(round(length * self.devicePixelRatioF()), 16)

    def _draw(self) -> None:
        if not (self.picture and self.info):
            return
        rate_hz, (start_s, end_s) = self.info.rate_hz, self.span_s
        start, stop = max(int(start_s * rate_hz), 0), int(np.ceil(end_s * rate_hz))
        stop = min(stop, self.info.frames)
        # Stretched over a small part of the recording, a coarse tile would only be stripes.
        zoomed_out = 4 * (stop - start) > self.info.frames
        coarse = self._coarse if zoomed_out else None
        pixels = self._pixels(self.view.width())
        mosaic = assemble(self._cache, self.picture, start, stop, pixels, coarse)
        self.mosaic = mosaic
        # Side by side, the tiles would take the time that the coarse tile is meant to save.
        self._feed.want(() if zoomed_out and self._coarse_job else mosaic.missing)
        if self.display.denoised:
            mosaic = replace(mosaic, steps=denoised(mosaic.steps))
        self._fit_contrast(mosaic)
        self._paint(self.image, mosaic, self.view, self._range_db)
        if self.waveform.isVisible():
            self._draw_waveform(mosaic, rate_hz)
        if not (mosaic.missing or self._overview_drawn):  # it waits for what the user looks at
            self._draw_overview()

    def _draw_waveform(self, mosaic: Mosaic, rate_hz: int) -> None:
        columns = np.arange(len(mosaic.low)) + 0.5
        times_s = (mosaic.start + columns * mosaic.column_samples) / rate_hz
        self._wave.setData(
            np.repeat(times_s, 2), np.column_stack([mosaic.low, mosaic.high]).ravel()
        )
        peak = max(float(mosaic.high.max()), -float(mosaic.low.min()), 1e-4)
        self.wave_view.setYRange(-peak, peak, padding=0.04)

    def _fit_contrast(self, mosaic: Mosaic) -> None:
        """Fit the contrast once per zoom level, since pooling raises the background."""
        if self.display.range_db:
            self._range_db = self.display.range_db
        elif self._range_fitted_at != mosaic.column_samples and mosaic.steps.any():
            if not mosaic.missing or not self._range_fitted_at:
                self._range_db = automatic_range_db(mosaic.steps)
                if self.display.denoised:  # the background's own flutter stays dark
                    floor_db = BACKGROUND_DB + 7
                    self._range_db = (floor_db, max(self._range_db[1], floor_db + 20))
                self.range_chosen.emit(*self._range_db)
            if not mosaic.missing:
                self._range_fitted_at = mosaic.column_samples

    def _draw_overview(self) -> None:
        if self.picture and self.info:
            self._overview_drawn = True
            view = self.overview.vb
            whole = assemble(
                self._cache, self.picture, 0, self.info.frames, int(view.width()), self._coarse
            )
            self._overview_feed.want(whole.missing)
            self._paint(self._overview_image, whole, view, automatic_range_db(whole.steps))

    def _paint(self, image: Any, mosaic: Mosaic, view: Any, range_db: tuple[float, float]) -> None:
        assert self.info
        bottom, top = view.viewRange()[1]
        edges_hz = self.axis.hz(np.linspace(bottom, top, self._pixels(view.height()) + 1))
        rows = to_rows(mosaic.steps, edges_hz / self.axis.top_hz * (len(mosaic.steps) - 1))
        lookup = colour_table(self.display.colour_map, range_db)
        image.setImage(rows, autoLevels=False, levels=(0, 255), lut=lookup)
        start_s, end_s = mosaic.start / self.info.rate_hz, mosaic.stop / self.info.rate_hz
        image.setRect(QRectF(start_s, bottom, end_s - start_s, top - bottom))


class _SmoothImage(pg.ImageItem):
    qimage: Any

    def render(self) -> None:
        super().render()
        if self.qimage is not None:  # Qt stretches this format several times as fast
            self.qimage = self.qimage.convertToFormat(QImage.Format.Format_RGB32)

    def paint(self, painter: Any, *arguments: Any) -> None:
        painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *arguments)
