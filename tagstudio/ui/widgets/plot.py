"""pyqtgraph in the window's palette, and a view of any `Chart`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent

from tagstudio.evaluation.charts import COLOURS, Chart, Line
from tagstudio.ui.theme import PLAYHEAD, colours, tint
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.chart_cursor import ChartCursor
from tagstudio.ui.widgets.export import offer_picture

pg.setConfigOptions(imageAxisOrder="row-major")

_BESIDE_TEXT_PX, _KEY_PX = 76, 40


class Canvas(pg.GraphicsLayoutWidget):
    """Plots that follow light and dark. Subclasses extend `restyle`."""

    def __init__(self, name: str) -> None:
        self.plots: list[Any] = []
        super().__init__()
        self.setAccessibleName(name)

    def new_plot(self, row: int, **options: Any) -> Any:
        return self.adopt_plot(self.addPlot(row, 0, enableMenu=False, **options))

    def adopt_plot(self, plot: Any) -> Any:
        plot.hideButtons()
        for side in plot.axes:  # even a hidden axis would lay its title out on every move
            plot.getAxis(side).enableAutoSIPrefix(False)
        self.plots.append(plot)
        return plot

    @staticmethod
    def clicked_x(plot: Any, event: Any) -> float | None:
        """Where a click of the scene lies along a plot, if it is a left click inside it."""
        inside = plot.vb.sceneBoundingRect().contains(event.scenePos())
        if inside and event.button() == Qt.MouseButton.LeftButton:
            return float(plot.vb.mapSceneToView(event.scenePos()).x())
        return None

    @contextmanager
    def without_playheads(self) -> Iterator[None]:
        with ExitStack() as undo:
            for line in (item for item in self.items() if isinstance(item, pg.InfiniteLine)):
                is_edge = isinstance(line.parentItem(), pg.LinearRegionItem)
                if line.isVisible() and line.pen.color().name() == PLAYHEAD and not is_edge:
                    undo.callback(line.show)
                    line.hide()
            yield

    def restyle(self) -> None:
        self.setBackground(colours().base)
        for plot in self.plots:
            for axis in map(plot.getAxis, ("left", "bottom")):
                axis.setPen(colours().line)
                axis.setTextPen(colours().quiet)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A menu swallows the right button's release, and the scene would think it still held."""
        has_menu = self.contextMenuPolicy() != Qt.ContextMenuPolicy.DefaultContextMenu
        if not (has_menu and event.button() == Qt.MouseButton.RightButton):
            super().mousePressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plots:
            self.restyle()
        super().changeEvent(event)


class ChartView(Canvas):
    point_clicked = Signal(QPointF)
    """In the plot's own units. Enter clicks where the arrow keys have put the `marker`."""

    def __init__(self, name: str) -> None:
        self.chart: Chart | None = None
        super().__init__(name)
        self.plot = self.new_plot(0)
        self.plot.setMouseEnabled(False, False)
        self.plot.showGrid(True, True, 0.35)
        self.plot.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setStyle(maxTickLevel=1)
        self._legend = pg.LegendItem(verSpacing=-6, labelTextSize=f"{self.font().pointSizeF()}pt")
        self.addItem(self._legend, 1, 0)
        self._items: list[Any] = []
        self.marker = ChartCursor(self.plot)
        self.ci.setContentsMargins(4, 4, 14, 4)
        self.ci.layout.setRowStretchFactor(0, 1)
        self.setMinimumSize(200, 180)
        self.scene().sigMouseClicked.connect(self._clicked)
        offer_picture(self, name)
        self.restyle()

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        for item in self._items:
            self.plot.removeItem(item)
        self._legend.clear()
        self._items = []
        names = [line.name for line in chart.lines if line.colour is not None]
        row_px = sum(self.fontMetrics().horizontalAdvance(name) + _KEY_PX for name in names)
        self._legend.setColumnCount(len(names) if 0 < 2 * row_px < self.width() else 1)
        self.plot.setTitle(
            self._fitted(chart.title, 1.3),
            color=colours().text,
            size=f"{1.1 * self.font().pointSizeF():.1f}pt",
        )
        self.plot.titleLabel.setMinimumWidth(0)
        self.plot.setLabel("bottom", self._fitted(chart.x_title))
        self.plot.setLabel("left", self._fitted(chart.y_title, 1.2 * self.width() / self.height()))
        self.plot.getAxis("bottom").setLogMode(chart.log_x)
        if chart.diagonal:
            self._add([0, 1], [0, 1], pen=pg.mkPen(colours().quiet, style=Qt.PenStyle.DotLine))
        if faint := [line for line in chart.lines if line.colour is None]:
            # One item with gaps draws far quicker than an item for each of 200 labels.
            x = np.concatenate([np.append(line.x, np.nan) for line in faint])
            y = np.concatenate([np.append(line.y, np.nan) for line in faint])
            self._add(x, y, pen=tint(colours().quiet, 0.3), connect="finite")
        for line in chart.lines:
            if line.colour is not None:
                self._add_line(line, COLOURS[line.colour % len(COLOURS)], chart.log_x)
        if chart.unit_square:
            side = (chart.square_from, 1)
            self.plot.setRange(xRange=side, yRange=side, padding=0.055)
        else:
            self.plot.enableAutoRange()
        self.plot.getAxis("bottom").setTicks(_ticks_at_points(chart))
        self.marker.follow(chart)
        self.setAccessibleDescription("; ".join([chart.title, *names]))

    def restyle(self) -> None:
        super().restyle()
        self._legend.setLabelTextColor(colours().text)
        if self.chart:
            self.show_chart(self.chart)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if self.chart and event:
            self.show_chart(self.chart)
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.marker.line and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.point_clicked.emit(self.marker.point)
        elif self.marker.move(event):
            announce(self, self.marker.reading)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.marker.hide()
        super().mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.marker.hide()
        super().focusOutEvent(event)

    def _fitted(self, text: str, scale: float = 1) -> str:
        """As markup, and cut short in the middle: long text would push the plot out of view."""
        room_px = round((self.width() - _BESIDE_TEXT_PX) / scale)
        return escape(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room_px))

    def _clicked(self, event: Any) -> None:
        if self.chart and self.clicked_x(self.plot, event) is not None:
            self.point_clicked.emit(self.plot.vb.mapSceneToView(event.scenePos()))

    def _add_line(self, line: Line, colour: str, log_x: bool) -> None:
        style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
        options = {"pen": pg.mkPen(colour, width=2, style=style) if line.joined else None}
        if line.marked:
            options |= {"symbol": "o", "symbolSize": 7, "symbolBrush": colour, "symbolPen": None}
        item = self._add(np.log10(line.x) if log_x else line.x, line.y, **options)
        self._legend.addItem(item, self._fitted(line.name))

    def _add(self, x: Any, y: Any, **options: Any) -> Any:
        self._items.append(item := self.plot.plot(x, y, antialias=True, **options))
        return item


def _ticks_at_points(chart: Chart) -> list[list[tuple[float, str]]] | None:
    if not (chart.log_x and chart.lines):
        return None
    return [[(float(np.log10(x)), f"{x:g}") for x in chart.lines[0].x]]
