"""Axes that read in minutes and seconds, and in hertz or notes on any frequency scale."""

from datetime import datetime, timedelta
from math import ceil, floor
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QFontMetricsF

from tagstudio.parts import Array
from tagstudio.spectra.notes import note_at, note_hz, note_name
from tagstudio.spectra.scales import CONSTANT_Q, FrequencyAxis
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.wording import clock

AXIS_WIDTH_PX = 54
_TIME_STEPS_S = (
    *(factor * 10.0**power for power in range(-4, 0) for factor in (1, 2, 5)),
    *(1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400),
)
_ROUND_HZ = [factor * 10**power for factor in (1, 5, 2, 3, 7) for power in range(1, 6)]
_LABEL_HEIGHT_PX, _NOTE_HEIGHT_PX = 26, 15
_NAMED_NOTES = (range(12), (0, 2, 4, 5, 7, 9, 11), (0, 4, 7), (0, 7), (0,))
"""Pitch classes to label, from where there is room for all to where there is least"""
_TITLE_LETTER_PX = 8
_BEAT_PX, _CLOSEST_BEATS_PX = 4, 3


class TimeAxis(pg.AxisItem):
    """To leave the height to the spectrogram, `unit` stands beside it in place of a title."""

    HEIGHT_PX = 20

    def __init__(self) -> None:
        super().__init__("bottom")
        self.setHeight(self.HEIGHT_PX)
        self.unit = pg.LabelItem(justify="left", size="8pt")
        self.unit.setMaximumSize(AXIS_WIDTH_PX, self.HEIGHT_PX)
        self.beats_s: Array = np.zeros(0)
        self.show_clock(None)

    def show_beats(self, beats_s: Array) -> None:
        self.beats_s = beats_s
        self.update()

    def paint(self, painter: Any, *_options: Any) -> None:
        """Every frame of a pan draws it anew, for which pyqtgraph's own way is too slow."""
        (start_s, end_s), width = self.range, self.geometry().width()
        if not (start_s < end_s and width):
            return
        px_per_s = width / (end_s - start_s)
        ((step_s, offset_s),) = self.tickSpacing(start_s, end_s, width)
        steps = range(ceil((start_s - offset_s) / step_s), floor((end_s - offset_s) / step_s) + 1)
        ticks_s = [offset_s + step * step_s for step in steps]
        places = [(at_s - start_s) * px_per_s for at_s in ticks_s]
        painter.setPen(self.pen())
        ticks = (QLineF(x, 0, x, self.style["tickLength"]) for x in places)
        painter.drawLines([QLineF(-1, 1, width + 1, 1), *ticks])
        painter.setPen(self.textPen())
        metrics = QFontMetricsF(painter.font())
        for x, text in zip(places, self.tickStrings(ticks_s, 1, step_s), strict=True):
            if (half := metrics.horizontalAdvance(text) / 2) <= x <= width - half:
                painter.drawText(QPointF(x - half, _BEAT_PX + metrics.ascent()), text)
        beats_s = self.beats_s[(start_s <= self.beats_s) & (self.beats_s <= end_s)]
        if 0 < len(beats_s) * _CLOSEST_BEATS_PX <= width:  # or they would run together
            places = ((beats_s - start_s) * px_per_s).round().tolist()
            painter.setPen(tint(colours().accent, 1))
            painter.drawLines([QLineF(x, 0, x, _BEAT_PX) for x in places])

    def show_clock(self, started: datetime | None) -> None:
        """The time of day if the recording's start is given, or else the time into it."""
        self._started = started
        zone = started and (started.tzname() or "").removesuffix(":00")
        self.unit.setText((zone or "clock") if started else "min:s")
        self.update()

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        # A narrow figure would be left with one tick. Fractions of a clock's second need the room.
        apart_px = 85 if pixels > 500 or (self._started and high - low < 5) else 60
        least_s = (high - low) * apart_px / max(pixels, 1)
        step_s = next((step for step in _TIME_STEPS_S if step >= least_s), least_s)
        return [(step_s, -self._since_midnight_s % step_s)]

    @property
    def _since_midnight_s(self) -> float:
        at = self._started
        return at.hour * 3600 + at.minute * 60 + at.second + at.microsecond / 1e6 if at else 0.0

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = max(0, -int(np.floor(np.log10(spacing) + 1e-9)))
        if self._started is None:
            return [clock(value, decimals) for value in values]
        moments = (self._started + timedelta(seconds=value + 1e-5) for value in values)
        return [f"{moment:%H:%M:%S.%f}"[: 9 + decimals].rstrip(".") for moment in moments]


class HertzAxis(pg.AxisItem):
    """The view's y runs from 0 to 1 whatever the scale; `axis` says what that is in hertz."""

    def __init__(self) -> None:
        super().__init__("left")
        self.axis = FrequencyAxis("linear", 8000.0)  # until there is audio; must suit every scale
        self._is_stacked = False
        self._titled: tuple[int | None, float] = (None, np.inf)
        self.setLabel("Frequency (kHz)")

    def entitle(self, channel: int | None, height_px: float) -> None:
        """With the longest title that fits. A `channel` is one of several that are stacked."""
        self._is_stacked, self._titled = channel is not None, (channel, height_px)
        name = "Frequency" if channel is None else f"Ch {channel + 1}"
        title = f"{name} (kHz)"
        if self.axis.scale == CONSTANT_Q:
            title = name if self._is_stacked else f"A4 = {self.axis.a4_hz:.0f} Hz"
        elif height_px < _TITLE_LETTER_PX * len(title):
            title = "kHz" if channel is None else name
        if channel is not None and height_px < _TITLE_LETTER_PX * len(name):
            title = str(channel + 1)
        if title != self.labelText:
            self.setLabel(title)

    def set_axis(self, axis: FrequencyAxis) -> None:
        self.axis, self.picture = axis, None
        self.entitle(*self._titled)
        self.update()

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[Any, list[float]]]:
        low_hz, high_hz = self.axis.hz([low, high])
        if self.axis.scale == CONSTANT_Q:
            return [(None, self._note_ticks(low_hz, high_hz, pixels))]
        least = (high - low) * _LABEL_HEIGHT_PX / max(pixels, 1)
        if self.axis.scale == "linear" or high_hz < 5 * low_hz:
            rough_hz = max((high_hz - low_hz) * 1.3 * least / max(high - low, 1e-9), 1e-3)
            power = 10 ** np.floor(np.log10(rough_hz))
            step = next(f * power for f in (1, 2, 5, 10) if f * power >= rough_hz)
            wanted = np.arange(np.ceil(low_hz / step) * step, high_hz + 1e-6, step).tolist()
        else:
            wanted = [hz for hz in (0, *_ROUND_HZ) if low_hz <= hz <= high_hz]
        ticks: list[float] = []
        for height in self.axis.height(wanted).tolist():  # the roundest get a place first
            if all(abs(height - other) >= least for other in ticks):
                ticks.append(height)
        if self._is_stacked:  # the top one would lie on the lowest of the channel above
            ticks = [height for height in ticks if high - height >= least / 2]
        return [(None, ticks)]

    def tickStrings(self, values: list[float], scale: float, spacing: Any) -> list[str]:
        if self.axis.scale == CONSTANT_Q:
            notes = note_at(self.axis.hz(values), self.axis.a4_hz)
            return [note_name(round(note)) for note in notes.tolist()]
        return [f"{round(hz) / 1000:g}" for hz in self.axis.hz(values).tolist()]

    def _note_ticks(self, low_hz: float, high_hz: float, pixels: float) -> list[float]:
        low, high = note_at([low_hz, high_hz], self.axis.a4_hz)
        least = (high - low) * _NOTE_HEIGHT_PX / max(pixels, 1)
        notes = np.arange(np.ceil(low), high)
        for classes in _NAMED_NOTES:
            named = notes[np.isin(notes % 12, classes)]
            if np.diff(named).min(initial=12) >= least:
                break
        named = named[:: max(int(np.ceil(least / 12)), 1)]
        return list(self.axis.height(note_hz(named, self.axis.a4_hz)))
