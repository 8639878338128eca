"""A site's day on the clock, as a long-term spectrogram. A click or a key opens a moment."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.evaluation.charts import COLOURS
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.segments import Segment
from tagstudio.spectra.long_term import COLUMN_S
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, PLAYHEAD, colour_ramp
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import column, row
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import Canvas
from tagstudio.ui.wording import NO_SITE, count
from tagstudio.workflows.day_spectrogram import DaySpectrogram, day_spectrogram, step_through
from tagstudio.workflows.recording_calendar import days_of

_DAY_S = 86_400
_TICK_STEPS_S = (60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600)
_NEAR_PIXELS = 4
_KEY_STEPS = 200
"""Across the visible range"""
_STRIP_SHARE = 0.06
"""Of the height, above the picture, for the marks of when the recorder ran"""
_NOT_RECORDED = (128, 128, 128, 70)
"""A grey that differs from silence, in light and dark"""


@dataclass(frozen=True, eq=False)
class _Drawn:
    day: DaySpectrogram
    shown: Array
    pixels: Array
    """uint8 (bands, columns, 4), clear where there is no audio"""
    has_pauses: bool


def _draw(day: DaySpectrogram, widened: bool) -> _Drawn:
    picture = day.picture(shown := day.on_clock(widened=widened))
    heard = ~np.isnan(picture)
    sample = picture[heard][::37]
    sample = sample[sample > -99]  # digital silence would take up most of the scale
    low_db, high_db = np.percentile(sample, (15, 99.8)) if len(sample) else (-99, 0)
    shades = (np.nan_to_num(picture) - low_db) * (255 / max(high_db - low_db, 20))
    colours = colour_ramp("magma")[np.clip(shades, 0, 255).astype(np.uint8)]
    has_pauses = not np.array_equal(shown, day.on_clock(widened=not widened))
    return _Drawn(day, shown, np.dstack([colours, heard * np.uint8(255)]), has_pauses)


def _time_of_day(seconds: float) -> str:
    return f"{round(seconds) // 3600:02}:{round(seconds) % 3600 // 60:02}"


class _ClockAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        least_s = (high - low) * 60 / max(size, 1)
        return [(next((s for s in _TICK_STEPS_S if s >= least_s), _TICK_STEPS_S[-1]), 0)]

    def tickStrings(self, values: list[float], *_scale: float) -> list[str]:
        return list(map(_time_of_day, values))


class DayPane(QWidget):
    """It follows the recording in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._library, self._player, self._jobs = (
            session.library,
            session.player,
            session.context.jobs,
        )
        self.place: tuple[str, date] | None = None
        self.drawn: _Drawn | None = None
        self._drawing: Job | None = None
        self._at_s: float | None = None
        """The time of day from which the arrows step"""
        self.canvas = Canvas("Long-term spectrogram")
        self.canvas.ci.setContentsMargins(0, 2, 14, 0)
        self.canvas.setMinimumHeight(90)
        self.plot = self.canvas.new_plot(0, axisItems={"bottom": _ClockAxis("bottom")})
        self.plot.setLabel("left", "kHz")
        self.plot.setMouseEnabled(True, False)
        self.plot.setLimits(xMin=0, xMax=_DAY_S, minXRange=300)
        self._image = pg.ImageItem(autoDownsample=True)
        self._playhead = pg.InfiniteLine(pen=pg.mkPen(PLAYHEAD, width=2))
        # Its pen has a width on screen, so that it shows a recording that is under a pixel long.
        self.recorded = pg.PlotCurveItem(pen=pg.mkPen(COLOURS[0], width=4), connect="pairs")
        for item in (self._image, self.recorded, self._playhead):
            self.plot.addItem(item)
        self.plot.getViewBox().setBackgroundColor(_NOT_RECORDED)
        self.canvas.restyle()
        self.canvas.scene().sigMouseClicked.connect(self._clicked)
        offer_picture(self.canvas, "Long-term spectrogram", self.canvas.without_playheads)

        self.title = ElidedLabel()
        self.widened = basics.check_box(
            "Fill the pauses",
            "Stretch each recording over the pause that follows it. The blue marks above them show "
            "when the recorder ran.",
            checked=True,
        )
        self.widened.toggled.connect(self._load)
        self.earlier = basics.button("Day Before", partial(self._step, -1), tip="Page Up")
        self.later = basics.button("Day After", partial(self._step, 1), tip="Page Down")
        ending = row((self.title, 1), self.widened, self.earlier, self.later, spacing=4)
        self._placeholder = Placeholder(self.canvas)
        self.setLayout(column((self._placeholder, 1), ending, margin=GAP // 2, spacing=4))
        self._library.selection_changed.connect(self._follow_selection)
        for signal in (self._library.recordings_changed, self._library.details_changed):
            signal.connect(self._start_anew)
        self._player.moved.connect(self._move_playhead)
        keys: dict[str, Callable[[], None]] = {
            "Left": partial(self._go, -1),
            "Right": partial(self._go, 1),
            "Home": partial(self._go, -math.inf),
            "End": partial(self._go, math.inf),
            "Up": partial(self._zoom, 0.5),
            "Down": partial(self._zoom, 2),
            "PgUp": self.earlier.click,
            "PgDown": self.later.click,
        }
        for key, run in keys.items():
            shortcut = QShortcut(QKeySequence(key), self, run)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def show_day(self, site: str, day: date) -> None:
        self.place, self.drawn = (site, day), None
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        self._start_anew()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._drawing:
            self._drawing.cancel()

    def _start_anew(self) -> None:
        if not self._follow_selection():
            self._load()

    def _follow_selection(self) -> bool:
        """Returns whether it has turned to another day."""
        if not self.isVisible():
            return False
        recording = self._library.current
        if not (recording and (started := recording.place.started)):
            self.place = self.drawn = None
            self._load()
            return True
        places = [(recording.place.site, day) for day, _ in days_of(started, recording.seconds)]
        if turning := self.place not in places:
            self.show_day(*places[0])
        return turning

    def _step(self, days: int) -> None:
        if self.place:
            self.show_day(self.place[0], self.place[1] + timedelta(days=days))

    def _go(self, steps: float) -> None:
        if not self.drawn:
            return
        left_s, right_s = self.plot.viewRange()[0]
        by_s = steps * max((right_s - left_s) / _KEY_STEPS, COLUMN_S)
        if self._at_s is None and math.isfinite(by_s):
            by_s = -math.copysign(math.inf, by_s)  # begin at the end from which the key comes
        at_s = step_through(self.drawn.shown, self._at_s or 0, by_s)
        self._open(at_s + COLUMN_S / 2)
        self._at_s = at_s
        announce(self.canvas, _time_of_day(at_s))
        if not left_s <= at_s <= right_s:
            self.plot.vb.translateBy(x=at_s - (left_s + right_s) / 2)

    def _zoom(self, factor: float) -> None:
        self.plot.vb.scaleBy(x=factor, center=None if self._at_s is None else (self._at_s, 0))

    def _say(self, text: str) -> None:
        """The focus stays in the pane while there is no picture, so that its keys go on working."""
        focused = self.hasFocus() or self.canvas.hasFocus()
        self._placeholder.say(text)
        if focused:
            (self if text else self.canvas).setFocus()

    def _load(self) -> None:
        if self._drawing:
            self._drawing.cancel()
        for control in (self.earlier, self.later):
            control.setVisible(bool(self.place))
        if self.drawn is None:
            self.widened.hide()
            self.title.setText(f"{self.place[0] or NO_SITE}, {self.place[1]}" if self.place else "")
            hint = "Choose a recording that has a start time, to see its site's whole day."
            self._say("Reading the day…" if self.place else hint)
        if not (self.place and self.isVisible()):
            return
        known, widened = list(self._library.recordings.values()), self.widened.isChecked()
        site, day = self.place

        def work(progress: Progress) -> _Drawn | None:
            def send(event: object) -> None:
                progress.send(_draw(event, widened) if isinstance(event, DaySpectrogram) else event)

            whole = day_spectrogram(known, site, day, Progress(send, progress.is_cancelled))
            return _draw(whole, widened) if whole else None

        self._drawing = self._jobs.start(
            work, self._show, title="Reading the day", lane=Lane.AFTER_VIEW, on_event=self._show
        )

    def _show(self, drawn: _Drawn | None) -> None:
        before, self.drawn = self.drawn, drawn
        self._say("" if drawn else "Nothing was recorded at this site on this day.")
        if not (drawn and self.place):
            return
        day, top_khz = drawn.day, drawn.day.top_hz / 1000
        self._image.setImage(drawn.pixels, levels=(0, 255))
        self._image.setRect(QRectF(0, 0, _DAY_S, top_khz))
        if before is None:
            first, last = np.flatnonzero(drawn.shown >= 0)[[0, -1]]
            self.plot.setXRange(first * COLUMN_S, (last + 1) * COLUMN_S, padding=0.01)
        spans_s = day.spans_s.ravel()
        self.recorded.setData(spans_s, np.full(len(spans_s), (1 + _STRIP_SHARE / 2) * top_khz))
        self.plot.setYRange(0, (1 + _STRIP_SHARE) * top_khz, padding=0)
        self.widened.setVisible(drawn.has_pauses)
        recordings = count(len(day.recordings), "recording")
        self.title.setText(f"{self.place[0] or NO_SITE}, {self.place[1]}: {recordings}")
        self._move_playhead()

    def _move_playhead(self) -> None:
        current, at_s = self._library.current, None
        if self.drawn and current and self.isVisible():
            at_s = self.drawn.day.clock_s(self.drawn.shown, current.id, self._player.position_s)
        self._playhead.setVisible(at_s is not None)
        self._playhead.setPos(at_s or 0)
        if self._player.info or at_s is None:  # a recording that is still opening has no position
            self._at_s = at_s

    def _clicked(self, event: Any) -> None:
        if (clock_s := self.canvas.clicked_x(self.plot, event)) is not None:
            self._open(clock_s, _NEAR_PIXELS * self.plot.vb.viewPixelSize()[0])

    def _open(self, clock_s: float, near_s: float = 0) -> None:
        if self.drawn and (moment := self.drawn.day.moment(self.drawn.shown, clock_s, near_s)):
            recording, start_s = moment
            self._library.select([recording.id])
            self._player.go_to(Segment(start_s, min(start_s + COLUMN_S, recording.seconds)))
