"""The overview strip, the waveform, and the spectrogram of one channel or of all, stacked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent

from tagstudio.audio.reader import AudioInfo
from tagstudio.parts import Array
from tagstudio.spectra.mosaic import BACKGROUND_DB, CoarseTile, Mosaic, assemble, automatic_range_db
from tagstudio.spectra.scales import CONSTANT_Q, FrequencyAxis
from tagstudio.spectra.tiles import TileCache, TileSource
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.viewer.axes import AXIS_WIDTH_PX, TimeAxis
from tagstudio.ui.viewer.channel_plot import ChannelPlot, SmoothImage
from tagstudio.ui.viewer.display import Display
from tagstudio.ui.viewer.gestures import TimeView
from tagstudio.ui.viewer.tile_feed import TileFeed
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.plot import Canvas

MOST_STACKED = 16
_FIRST_VIEW_S = 30.0
_FEWEST_SAMPLES = 128
_OVERVIEW_PX, _WAVEFORM_PX, _SPACING_PX = 22, 34, 1
_FRAME_PX = _OVERVIEW_PX + TimeAxis.HEIGHT_PX + 3 * _SPACING_PX + 4
_ROOMY_FROM_PX = 260
"""Below this height the waveform gives way to the spectrogram."""
_UPPER_CACHE_BYTES = 20 << 20


class SpectrogramView(Canvas):
    """`main` is the lowest plot and has the time axis. Stacked, it shows the last channel."""

    range_chosen = Signal(float, float)
    """The darkest and brightest level now in use, in dB."""
    axis_changed = Signal()
    plot_added = Signal(object)
    """A `ChannelPlot` above the main one. It is kept for later recordings."""

    def __init__(self, context: Context) -> None:
        self.channel_plots: list[ChannelPlot] = []
        """Those on show, from the top"""
        super().__init__("Spectrogram")
        self.display = Display()
        self.whole_up_to_s = _FIRST_VIEW_S
        """A longer recording opens on its first seconds."""
        self._context, self._range_db = context, (-100.0, -20.0)
        self._range_fitted_at = 0
        """The samples per column at which the automatic contrast was last fitted"""
        self._draw_pending = self._overview_drawn = self._mirroring = False
        self._on_page = False
        self._overview_coarse: CoarseTile | None = None

        self.wave_view, self.time_axis = TimeView(vertical=False), TimeAxis()
        self.overview = self._strip(0, pg.ViewBox(enableMouse=False, defaultPadding=0))
        self.waveform = self._strip(1, self.wave_view)
        self._upper_plots: list[ChannelPlot] = []
        self._upper = self.ci.addLayout(2, 0)
        self._upper.setContentsMargins(0, 0, 0, 0)
        self._upper.setSpacing(_SPACING_PX)
        self.main = self._channel_plot(TileCache(), bottom=self.time_axis)
        self.main.layout.addItem(self.time_axis.unit, 3, 0)
        self.ci.addItem(self.main, 3, 0)
        self.channel_plots = [self.main]
        self.view, self.image = self.main.view, self.main.image
        self.ci.setContentsMargins(2, 2, 10, 0)
        self.ci.setSpacing(_SPACING_PX)

        self._overview_image = SmoothImage()
        self.overview.addItem(self._overview_image)
        self._overview_image.setCacheMode(self.image.CacheMode.DeviceCoordinateCache)
        self._overview_feed = TileFeed(
            context.jobs, self.main.cache, self._draw_overview, lambda _: 0
        )
        self._wave = pg.PlotCurveItem(skipFiniteCheck=True)
        self.waveform.addItem(self._wave)
        self.window_region = pg.LinearRegionItem(
            pen=pg.mkPen("w", width=2), brush=(255, 255, 255, 50)
        )
        self.overview.addItem(self.window_region)

        self.view.sigRangeChanged.connect(self._view_moved)
        self.view.sigResized.connect(self._resized)
        self.wave_view.sigXRangeChanged.connect(lambda _view, span: self._follow(span))
        self.window_region.sigRegionChanged.connect(lambda item: self._follow(item.getRegion()))
        self.scene().sigMouseClicked.connect(self._jump)
        offer_picture(self, "Spectrogram", self._for_page)
        self._share_height()
        self.restyle()

    @property
    def axis(self) -> FrequencyAxis:
        return self.main.axis

    @property
    def span_s(self) -> tuple[float, float]:
        return self.main.span_s

    @property
    def picture(self) -> TileSource | None:
        return self.main.source

    @property
    def info(self) -> AudioInfo | None:
        return self.main.info

    @property
    def mosaic(self) -> Mosaic | None:
        return self.main.mosaic

    @property
    def frame_px(self) -> int:
        """The height of everything but the spectrograms, where there is room for all of it."""
        return _FRAME_PX + _WAVEFORM_PX * self.display.waveform

    def show_audio(
        self, picture: TileSource | None, info: AudioInfo | None, *, stacked: bool = False
    ) -> None:
        """Another recording starts at its beginning; the same one keeps its view."""
        same = self.picture and picture and (self.picture.path, self.info) == (picture.path, info)
        count = min(info.channels, MOST_STACKED) if info and stacked else 1
        self._stack(count)
        whole = bool(info and info.seconds < self.whole_up_to_s)
        for channel, plot in enumerate(self.channel_plots):
            source = replace(picture, channel=channel) if picture and count > 1 else picture
            plot.show_audio(source, info, Lane.VIEW if whole else Lane.AFTER_VIEW)
        self._range_fitted_at, self._overview_drawn = 0, False
        if not same:
            self._overview_feed.release()
            self._overview_image.clear()
            self._wave.clear()
        if info:
            self._set_axis(replace(self.axis, scale=self.display.scale, top_hz=info.rate_hz / 2))
            least_s = min(_FEWEST_SAMPLES / info.rate_hz, info.seconds)
            self._mirroring = True
            for view in (self.wave_view, *(plot.view for plot in self.channel_plots)):
                view.setLimits(xMin=0, xMax=info.seconds, minXRange=least_s)
            self.window_region.setBounds((0, info.seconds))
            self._mirroring = False
            if not same:
                self.overview.setRange(xRange=(0, info.seconds), yRange=(0, 1), padding=0)
                end_s = info.seconds if whole else _FIRST_VIEW_S
                self.view.setRange(xRange=(0, end_s), yRange=(0, 1))
            self._view_moved()
            self.axis_changed.emit()
        self._draw_soon()

    def set_display(self, display: Display) -> None:
        if display.scale != self.axis.scale:
            band_hz = self.axis.hz(self.view.viewRange()[1])
            whole = self.view.viewRange()[1] == [0, 1]
            self._set_axis(replace(self.axis, scale=display.scale))
            self.view.setYRange(*((0, 1) if whole else self.axis.height(band_hz)))
            self.axis_changed.emit()
        self.display, self._range_fitted_at, self._overview_drawn = display, 0, False
        for plot in (self.main, *self._upper_plots):
            plot.display = display
        self._share_height()
        self._view_moved()
        self.viewport().update()

    def set_tuning(self, a4_hz: float) -> None:
        if a4_hz != self.axis.a4_hz:
            self._set_axis(replace(self.axis, a4_hz=a4_hz))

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
        """Seconds, hertz and dB at a point of the scene, if that is on a spectrogram."""
        return next(filter(None, (plot.reading_at(point) for plot in self.channel_plots)), None)

    def restyle(self) -> None:
        super().restyle()
        self._wave.setPen(tint(colours().accent, 1))
        self.time_axis.unit.setText(self.time_axis.unit.text, color=colours().quiet)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.channel_plots:  # pyqtgraph calls this while it is being built
            self._share_height()
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._context.jobs.frame.release()

    def customEvent(self, _event: QEvent) -> None:
        self._draw_pending = False
        self._draw()
        self.scene().prepareForPaint()  # left to the repaint, this would ask for another

    @contextmanager
    def _for_page(self) -> Iterator[None]:
        """Without the overview strip and the playheads."""
        try:
            self._on_page = True
            self._share_height()
            with self.without_playheads():
                yield
        finally:
            self._on_page = False
            self._share_height()

    def _draw_soon(self) -> None:
        """Ahead of the repaint that a move has queued, so that one repaint shows both."""
        if not self._draw_pending:
            self._draw_pending = True
            self._context.jobs.frame.claim()
            urgent = Qt.EventPriority.HighEventPriority.value
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), urgent)

    def _strip(self, row: int, view: Any) -> Any:
        plot = self.new_plot(row, viewBox=view)
        plot.hideAxis("bottom")
        plot.getAxis("left").setWidth(AXIS_WIDTH_PX)
        plot.getAxis("left").setTicks([[]])
        return plot

    def _channel_plot(self, cache: TileCache, **axes: Any) -> ChannelPlot:
        plot = ChannelPlot(self._context, cache, self._draw_soon, **axes)
        plot.display = self.display
        self.adopt_plot(plot)
        return plot

    def _stack(self, count: int) -> None:
        """Show this many channels."""
        if count == len(self.channel_plots):
            return
        for plot in self.channel_plots[:-1]:
            plot.show_audio(None, None, Lane.VIEW)
            plot.cache.clear()
            self._upper.layout.removeItem(plot)
            plot.hide()
        while len(self._upper_plots) < count - 1:
            self._upper_plots.append(plot := self._channel_plot(TileCache(_UPPER_CACHE_BYTES)))
            plot.setParentItem(self._upper)
            plot.view.sigRangeChanged.connect(lambda _view, ranges: self._follow(*ranges))
            self.plot_added.emit(plot)
        self.channel_plots = [*self._upper_plots[: count - 1], self.main]
        for channel, plot in enumerate(self.channel_plots):
            plot.stacked = count > 1
            if plot is not self.main:
                self._upper.layout.addItem(plot, channel, 0)
                plot.show()
        self._share_height()
        self.restyle()

    def _share_height(self) -> None:
        share = 1 - 1 / len(self.channel_plots)
        wave_px = _WAVEFORM_PX * (self.display.waveform and self.height() >= _ROOMY_FROM_PX)
        self.waveform.setVisible(bool(wave_px))
        self.overview.setVisible(not self._on_page)
        overview_px = 4 if self._on_page else _OVERVIEW_PX
        plots_px = max(self.height() - _FRAME_PX + _OVERVIEW_PX - overview_px - wave_px, 0)
        for row, px in enumerate((overview_px, wave_px, plots_px * share)):
            self.ci.layout.setRowFixedHeight(row, px)
        for channel, plot in enumerate(self.channel_plots):
            plot.hertz.entitle(channel if plot.stacked else None, plots_px * (1 - share))

    def _set_axis(self, axis: FrequencyAxis) -> None:
        for plot in self.channel_plots:
            plot.hertz.set_axis(axis)

    def _follow(self, span_s: Sequence[float], heights: Sequence[float] | None = None) -> None:
        if not self._mirroring:
            self.view.setRange(xRange=span_s, yRange=heights, padding=0)

    def _view_moved(self) -> None:
        self._mirroring = True
        if self.waveform.isVisible():
            self.wave_view.setXRange(*self.span_s, padding=0)
        for plot in self.channel_plots[:-1]:
            plot.view.setRange(xRange=self.span_s, yRange=self.view.viewRange()[1], padding=0)
        self.window_region.setRegion(self.span_s)
        self._mirroring = False
        self._draw_soon()

    def _resized(self) -> None:
        self._overview_drawn = False
        self._view_moved()

    def _jump(self, event: Any) -> None:
        if self.overview.vb.sceneBoundingRect().contains(event.scenePos()):
            at_s = self.overview.vb.mapSceneToView(event.scenePos()).x()
            self.view.translateBy(x=at_s - sum(self.span_s) / 2)

    def _draw(self) -> None:
        mosaics = (
            [plot.gather() for plot in self.channel_plots] if self.picture and self.info else []
        )
        if any(mosaic.missing for mosaic in mosaics):
            self._context.jobs.sharp_picture.claim()
        else:
            self._context.jobs.sharp_picture.release()
        if not (mosaics and self.info):
            return
        self._fit_contrast(mosaics)
        for plot, mosaic in zip(self.channel_plots, mosaics, strict=True):
            plot.draw(plot.image, mosaic, self._range_db)
        if self.waveform.isVisible():
            self._draw_waveform(mosaics, self.info.rate_hz)
        is_drawn = self._overview_drawn and self._overview_coarse is self.main.coarse
        if not (is_drawn or mosaics[-1].missing):  # it waits for what the user looks at
            self._draw_overview()

    def _draw_waveform(self, mosaics: Sequence[Mosaic], rate_hz: int) -> None:
        """Stacked channels share one waveform, which reaches as far as any of them."""
        last = mosaics[-1]
        alike = [m for m in mosaics if (m.start, len(m.low)) == (last.start, len(last.low))]
        low, high = np.min([m.low for m in alike], 0), np.max([m.high for m in alike], 0)
        times_s = (last.start + (np.arange(len(low)) + 0.5) * last.column_samples) / rate_hz
        self._wave.setData(np.repeat(times_s, 2), np.column_stack([low, high]).ravel())
        peak = max(float(high.max()), -float(low.min()), 1e-4)
        self.wave_view.setYRange(-peak, peak, padding=0.04)

    def _fit_contrast(self, mosaics: Sequence[Mosaic]) -> None:
        """Fit the contrast once per zoom level, since pooling raises the background.

        Stacked channels share it, so that the louder one looks louder.
        """
        column_samples, missing = mosaics[-1].column_samples, any(m.missing for m in mosaics)
        if self.display.range_db:
            self._range_db = self.display.range_db
        elif self._range_fitted_at != column_samples and any(m.steps.any() for m in mosaics):
            if not missing or not self._range_fitted_at:
                self._range_db = self._automatic_range_db(np.hstack([m.steps for m in mosaics]))
                if self.display.denoised:  # the background's own flutter stays dark
                    floor_db = BACKGROUND_DB + 7
                    self._range_db = (floor_db, max(self._range_db[1], floor_db + 20))
                self.range_chosen.emit(*self._range_db)
            if not missing:
                self._range_fitted_at = column_samples

    def _automatic_range_db(self, steps: Array) -> tuple[float, float]:
        return automatic_range_db(steps, dense=self.display.scale == CONSTANT_Q)

    def _draw_overview(self) -> None:
        if self.picture and self.info:
            main, pixels = self.main, int(self.overview.vb.width())
            self._overview_drawn, self._overview_coarse = True, main.coarse
            whole = assemble(main.cache, self.picture, 0, self.info.frames, pixels, main.coarse)
            self._overview_feed.want(whole.missing)
            main.draw(self._overview_image, whole, self._automatic_range_db(whole.steps))
