"""A ring that the arrow keys move along a chart's lines, in place of the mouse's pointer."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from tagstudio.evaluation.charts import Chart, Line
from tagstudio.ui.theme import colours, tint

_KEY = Qt.Key
_LINE_STEPS = {_KEY.Key_Up: -1, _KEY.Key_Down: 1}
_POINT_STEPS = {_KEY.Key_Left: -1, _KEY.Key_Right: 1, _KEY.Key_Home: -np.inf, _KEY.Key_End: np.inf}
_STEPS_ALONG = 40


class ChartCursor:
    """It appears at the first arrow key. Shift makes the steps single points."""

    def __init__(self, plot: Any) -> None:
        self._plot, self._chart = plot, Chart("", "", "", [])
        self._lines: list[Line] = []
        self._line, self._point = 0, -1
        self._trace, self._ring = pg.PlotCurveItem(antialias=True), pg.ScatterPlotItem(size=14)
        for item in (self._trace, self._ring):
            item.setZValue(20)
            plot.vb.addItem(item, ignoreBounds=True)
        self._text = pg.TextItem(anchor=(1, 1))
        self._text.setParentItem(plot.vb)
        self.hide()

    @property
    def line(self) -> Line | None:
        """The one that it is on, while it shows."""
        return self._lines[self._line] if self._ring.isVisible() else None

    @property
    def point(self) -> QPointF:
        """In the plot's own units."""
        line = self._lines[self._line]
        return QPointF(self._across(line)[self._point], line.y[self._point])

    @property
    def reading(self) -> str:
        line, chart = self._lines[self._line], self._chart
        x, y = line.x[self._point], line.y[self._point]
        return f"{line.name}\n{chart.x_title} {x:.4g}\n{chart.y_title} {y:.4g}"

    def follow(self, chart: Chart) -> None:
        """It keeps its place if the line is still there."""
        before, shown = [line.name for line in self._lines[self._line :]][:1], self.line
        self._chart = chart
        self._lines = sorted(
            (line for line in chart.lines if len(line.x)), key=lambda line: line.colour is None
        )
        same = [number for number, line in enumerate(self._lines) if line.name in before]
        self._line, self._point = (same[0], self._point) if same else (0, -1)
        self.hide()
        if shown and same:
            self._show()

    def move(self, event: QKeyEvent) -> bool:
        """Whether the key was one of its own."""
        key = _KEY(event.key())
        if not self._lines or key not in {*_LINE_STEPS, *_POINT_STEPS}:
            return False
        if self.line and key in _LINE_STEPS:
            self._line, self._point = (self._line + _LINE_STEPS[key]) % len(self._lines), -1
        elif self.line:
            x, fine = self.line.x, event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            step = _POINT_STEPS[key] * (1 if fine else max(len(x) // _STEPS_ALONG, 1))
            step = -step if x[0] > x[-1] else step
            self._point = int(np.clip(self._point + step, 0, len(x) - 1))
        self._show()
        return True

    def hide(self) -> None:
        for item in (self._trace, self._ring, self._text):
            item.hide()

    def _across(self, line: Line) -> Any:
        return np.log10(line.x) if self._chart.log_x else line.x

    def _show(self) -> None:
        line, now, area = self._lines[self._line], colours(), self._plot.vb.boundingRect()
        if not 0 <= self._point < len(line.x):
            self._point = len(line.x) // 2
        self._trace.setData(self._across(line), line.y, pen=pg.mkPen(now.text, width=1.5))
        self._trace.setVisible(line.colour is None and line.joined)
        self._ring.setData(pos=[self.point.toTuple()], pen=pg.mkPen(now.text, width=2), brush=None)
        fit = self._plot.getViewWidget().fontMetrics().elidedText
        rows = (
            escape(fit(row, Qt.TextElideMode.ElideMiddle, int(area.width()) - 16))
            for row in self.reading.splitlines()
        )
        self._text.fill = pg.mkBrush(tint(now.base, 0.85))
        self._text.setHtml(f"<div style='color: {now.text}'>{'<br>'.join(rows)}</div>")
        self._text.setPos(area.bottomRight() - QPointF(2, 2))
        self._ring.show()
        self._text.show()
