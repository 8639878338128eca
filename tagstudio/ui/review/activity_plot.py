"""Detections per searched hour through the day, with the night shaded."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from tagstudio.evaluation.charts import COLOURS
from tagstudio.survey.count_grid import NOT_SEARCHED, CountGrid
from tagstudio.survey.daylight import Daylight
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.plot import Canvas

_BESIDE_TITLE_PX = 200
"""For the axis and the legend"""


class ActivityPlot(Canvas):
    hour_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Activity by hour of the day")
        self.plot = self.new_plot(0)
        self.plot.setMouseEnabled(False, False)
        self.plot.setLabel("left", "Per searched hour")
        self.plot.setLabel("bottom", "Hour on the recorders' clocks")
        hours = [(h, f"{h:02}:00") for h in range(0, 24, 3)]
        self.plot.getAxis("bottom").setTicks([hours[::2], hours[1::2]])  # the second if they fit
        self._legend = pg.LegendItem(verSpacing=-4)
        self.addItem(self._legend, 0, 1)
        self._legend.setMaximumHeight(120)
        self.ci.layout.setColumnStretchFactor(0, 1)
        self.ci.setContentsMargins(2, 0, 2, 0)
        self.shown: tuple[str, CountGrid, Daylight] | None = None
        self.hour = 0
        """The one that the arrows have reached"""
        self._marker = pg.LinearRegionItem(movable=False, brush=pg.mkBrush(None))
        self._marker.hide()
        self.plot.vb.addItem(self._marker, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._clicked)
        offer_picture(self, "Activity")
        self.restyle()

    def show_activity(self, title: str, grid: CountGrid, sun: Daylight) -> None:
        """The rows of the grid are summed."""
        self.shown = (title, grid, sun)
        self.plot.clear()
        self._legend.clear()
        self._fit_title()
        confirmed, others, searched = grid.hourly_rates()
        top, x = 1.05 * float((confirmed + others).max()) or 1.0, np.arange(24) + 0.5
        for name, spans_h, colour in (
            ("night", sun.nights_h(), tint(colours().quiet, 0.22)),
            ("sunrise, sunset", sun.twilights_h(), tint(COLOURS[6], 0.55)),
        ):
            if spans_h:
                x0, x1 = np.transpose(spans_h)
                self._bars(name, colour, x0=x0, x1=np.maximum(x1, x0 + 0.05), height=top)
        self._bars("confirmed", COLOURS[0], x=x, width=0.8, height=confirmed)
        self._bars("not confirmed", COLOURS[1], x=x, width=0.8, y0=confirmed, height=others)
        gaps = x[~searched]
        marks = pg.ScatterPlotItem(gaps, 0 * gaps, symbol="x", brush=colours().quiet, pen=None)
        self._add(NOT_SEARCHED, marks)
        self.plot.setRange(xRange=(0, 24), yRange=(-0.05 * top, top), padding=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows go through the hours that were searched, and Enter opens one."""
        if not self.shown:
            return
        confirmed, others, searched = self.shown[1].hourly_rates()
        hours = np.flatnonzero(searched).tolist() or [0]
        later, earlier = [h for h in hours if h > self.hour], [h for h in hours if h < self.hour]
        begun, key = self._marker.isVisible(), Qt.Key
        moves: dict[int, int] = {
            key.Key_Right: (*later, hours[-1])[0] if begun else hours[0],
            key.Key_Left: (hours[0], *earlier)[-1] if begun else hours[-1],
            key.Key_Home: hours[0],
            key.Key_End: hours[-1],
        }
        if event.key() in moves:
            self.hour = hour = moves[event.key()]
            self._marker.setRegion((hour, hour + 1))
            self._marker.show()
            text = f"{hour:02}:00: {confirmed[hour] + others[hour]:,.1f} per searched hour"
            point = self.mapFromScene(self.plot.vb.mapViewToScene(pg.Point(hour + 1, 0)))
            QToolTip.showText(self.mapToGlobal(point), text, self)
            announce(self, text)
        elif begun and event.key() in (key.Key_Return, key.Key_Enter):
            self.hour_chosen.emit(self.hour)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event:
            self._fit_title()
        super().resizeEvent(event)

    def focusOutEvent(self, event: QEvent) -> None:
        self._marker.hide()
        super().focusOutEvent(event)

    def restyle(self) -> None:
        super().restyle()
        for line in self._marker.lines:
            line.setPen(colours().text, width=2)
        self._legend.setLabelTextColor(colours().text)
        if self.shown:
            self.show_activity(*self.shown)

    def _fit_title(self) -> None:
        title, room_px = self.shown[0] if self.shown else "", self.width() - _BESIDE_TITLE_PX
        title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, room_px)
        self.plot.setTitle(escape(title), color=colours().text, size="9pt")
        self.plot.titleLabel.setMinimumWidth(0)

    def _bars(self, name: str, colour: Any, **edges: Any) -> None:
        self._add(name, pg.BarGraphItem(brush=colour, pen=pg.mkPen(None), **edges))

    def _add(self, name: str, item: Any) -> None:
        self.plot.addItem(item)
        self._legend.addItem(item, name)

    def _clicked(self, event: Any) -> None:
        if (x := self.clicked_x(self.plot, event)) is not None:
            self.hour_chosen.emit(min(max(int(x), 0), 23))
