"""The recording in view: its picture, the playhead and the marked range."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tagstudio.audio.reader import CUT_SHORT
from tagstudio.calls.editing import merged
from tagstudio.segments import Segment
from tagstudio.spectra.notes import STANDARD_A4_HZ, note_at, note_name
from tagstudio.spectra.scales import CONSTANT_Q
from tagstudio.spectra.tiles import TileSource
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, PLAYHEAD
from tagstudio.ui.viewer.box_menu import add_box_commands
from tagstudio.ui.viewer.box_overlay import BoxOverlay
from tagstudio.ui.viewer.channel_plot import ChannelPlot
from tagstudio.ui.viewer.detection_overlay import DetectionOverlay
from tagstudio.ui.viewer.display import Display, DisplayControls
from tagstudio.ui.viewer.gestures import TimeView
from tagstudio.ui.viewer.spectrogram import MOST_STACKED, SpectrogramView
from tagstudio.ui.viewer.time_keys import follow_time_key
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import CONTROL_KEY, clock

_HINT = "Wheel zooms · Shift+drag marks"
_CALLS_HINT = "Drag draws a box · Wheel zooms"
_GESTURES = (
    f"The wheel zooms time, with {CONTROL_KEY} frequency, and with Shift it scrolls. "
    "Shift+drag marks."
)
_STACKED = -1
_SPACING_PX = 2
_DIGIT_WIDE = "\N{FIGURE SPACE}"
_SHORTEST_ZOOM_S = 0.001
_WHOLE_CALLS_S, _WHOLE_SONG_S = 45, 900


class ViewerPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction], *, calls: bool) -> None:
        super().__init__()
        self._library, self._player = session.library, session.player
        self._session, self._boxes, self._actions = session, session.boxes, actions
        self._calls = self._stacked = False
        self._shown: tuple[object, ...] = ()
        self.spectrogram = picture = SpectrogramView(session.context)
        self.controls = DisplayControls()
        self.channel = basics.combo("Channel")
        self.channel.setSizeAdjustPolicy(self.channel.SizeAdjustPolicy.AdjustToContents)
        self.title = ElidedLabel(scale=1.15)
        self.facts = basics.label(quiet=True)
        self.readout = basics.label(quiet=True)
        self.readout.setMinimumWidth(1)
        self.readout.setToolTip(_GESTURES)
        zoom = [basics.tool_button(actions[name]) for name in ("zoom_out", "zoom_in", "zoom_all")]
        for button in zoom:
            button.setIconSize(QSize(16, 16))
        tools = row(self.controls)
        self.placeholder = Placeholder(boxed(column(tools, (picture, 1), spacing=_SPACING_PX)))
        heading = row(
            (self.title, 1), self.readout, self.facts, self.channel, row(*zoom, spacing=0)
        )
        heading.addStrut(self.channel.sizeHint().height())  # which mono recordings do without
        self._rows = (heading, tools)
        layout = column(heading, (self.placeholder, 1), spacing=_SPACING_PX)
        layout.setContentsMargins(GAP // 2, 0, GAP // 2, 0)
        self.setLayout(layout)

        self.playheads: list[pg.InfiniteLine] = []
        self._marks: list[pg.LinearRegionItem] = []
        self._highlights: list[pg.LinearRegionItem] = []
        self._overlays: list[BoxOverlay] = []
        self._add_playhead(picture.overview)
        self._add_playhead(picture.waveform)
        self._follow_mouse(picture.wave_view)
        self._furnish(picture.main)
        self.marked, self.highlight = self._marks[0], self._highlights[0]
        self.overlay = self._overlays[0]
        picture.plot_added.connect(self._furnish)
        picture.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        picture.customContextMenuRequested.connect(self._show_menu)
        picture.scene().sigMouseMoved.connect(self._read_out)
        picture.range_chosen.connect(self.controls.show_range)
        picture.keyPressEvent = self._key_pressed
        self.controls.changed.connect(self._set_display)
        self.channel.activated.connect(self._choose_channel)
        self._library.selection_changed.connect(self._show_title)
        self._player.audio_changed.connect(self._show_recording)
        self._player.state_changed.connect(self._show_state)
        self._player.moved.connect(self._move_playhead)
        self._player.segment_shown.connect(self._show_segment)
        self._library.details_changed.connect(self._show_title)
        session.analysis.beats_changed.connect(self._show_beats)
        session.sections.changed.connect(self._show_beats)
        self.detections = DetectionOverlay(session, picture)
        self.show_calls(calls)
        self._show_recording()

    @property
    def frame_px(self) -> int:
        """The height of everything but the spectrogram itself."""
        rows_px = sum(each.sizeHint().height() + _SPACING_PX for each in self._rows)
        return rows_px + self.spectrogram.frame_px

    def show_calls(self, calls: bool) -> None:
        """The Calls workspace has boxes, and the time of day."""
        self._calls = calls
        self.spectrogram.whole_up_to_s = _WHOLE_CALLS_S if calls else _WHOLE_SONG_S
        self.controls.use_profile("calls" if calls else "songs")
        for overlay in self._overlays:
            overlay.set_active(calls)
        self._boxes.want_guesses(calls)
        self._show_title()
        self._read_out(QPointF(-1, -1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_hint()

    def leaveEvent(self, event: object) -> None:
        self._show_hint()

    def box_marked_range(self) -> None:
        if range_s := self._player.range_s:
            low_hz, high_hz = self.spectrogram.axis.hz(
                self.spectrogram.view.viewRange()[1]
            ).tolist()
            self._boxes.draw(Segment(*range_s, low_hz, high_hz, "", self._player.channel))
            self._player.mark(None)

    def zoom(self, time_factor: float = 1, frequency_factor: float = 1) -> None:
        self.spectrogram.zoom(time_factor, frequency_factor, self._player.position_s)

    def zoom_to_boxes(self) -> None:
        """Fill the view with the chosen boxes, and some room around them."""
        in_view, picture = self._boxes.in_view, self.spectrogram
        if chosen := [in_view[id_].segment for id_ in self._boxes.selection if id_ in in_view]:
            whole = merged(chosen)
            band = picture.axis.height([whole.low_hz or 0, whole.high_hz or picture.axis.top_hz])
            span_s = (whole.start_s, max(whole.end_s, whole.start_s + _SHORTEST_ZOOM_S))
            picture.view.setRange(xRange=span_s, yRange=band.tolist(), padding=0.3)

    def _add_playhead(self, plot: pg.PlotItem) -> None:
        playhead = pg.InfiniteLine(self._player.position_s, pen=pg.mkPen(PLAYHEAD, width=2))
        playhead.setZValue(20)
        plot.addItem(playhead, ignoreBounds=True)
        self.playheads.append(playhead)

    def _follow_mouse(self, view: TimeView) -> None:
        view.clicked.connect(lambda point, _keys: self._player.seek(point.x()))
        view.marked.connect(self._marking)

    def _furnish(self, plot: ChannelPlot) -> None:
        """Give a channel's plot its playhead, ranges and boxes."""
        self._add_playhead(plot)
        self._follow_mouse(plot.view)
        marked = pg.LinearRegionItem(brush=(51, 187, 238, 45), pen=PLAYHEAD)
        highlight = pg.LinearRegionItem(brush=(255, 255, 255, 25), pen="w", movable=False)
        for region, regions in ((marked, self._marks), (highlight, self._highlights)):
            region.hide()
            plot.addItem(region, ignoreBounds=True)
            regions.append(region)
        marked.sigRegionChangeFinished.connect(lambda: self._player.mark(marked.getRegion()))
        self._overlays.append(overlay := BoxOverlay(self._session, self.spectrogram, plot))
        overlay.set_active(self._calls)

    def _show_menu(self, at: QPoint) -> None:
        """On a box, its commands. Elsewhere, what to show and the export of the picture."""
        picture, menu = self.spectrogram, basics.popup_menu(self)
        hits = (overlay.box_at(picture.mapToScene(at)) for overlay in self._overlays)
        if box_id := next(filter(None, hits), None):
            if box_id not in self._boxes.selection:
                self._boxes.select([box_id])
            add_box_commands(menu, self._boxes, self._actions)
        else:
            menu.addActions(self.controls.menu.actions())
            menu.addSeparator()
            menu.addActions(picture.actions())
        menu.popup(picture.viewport().mapToGlobal(at))

    def _choose_channel(self) -> None:
        """Stacked channels are heard as their mix."""
        self._stacked = (chosen := self.channel.currentData()) == _STACKED
        self._player.set_channel(None if self._stacked else chosen)

    def _show_title(self) -> None:
        current = self._library.current
        name = current and (current.name_with_folder if self._calls else current.display_name)
        names = (name, current.artist) if current else ()
        self.title.setText(" — ".join(filter(None, names)))
        started = current.place.started if current and self._calls else None
        self.spectrogram.time_axis.show_clock(started)
        self.spectrogram.set_tuning(current.music.a4_hz if current else STANDARD_A4_HZ)
        facts, info = [f"{started:%Y-%m-%d}"] if started else [], self._player.info
        if info:
            kind = {1: "mono", 2: "stereo"}.get(info.channels, f"{info.channels} channels")
            facts += [f"{info.rate_hz / 1000:g} kHz", kind, *["cut short"] * info.cut_short]
        self.facts.setText(", ".join(facts))
        self.facts.setToolTip(CUT_SHORT if info and info.cut_short else "")
        self._show_hint()

    def _show_segment(self, segment: Segment) -> None:
        self.spectrogram.bring_into_view(segment.start_s, segment.end_s)
        is_chosen_box = self._calls and any(
            box.segment == segment for box in self._boxes.selected[:1]
        )
        for highlight in self._highlights:
            highlight.setRegion((segment.start_s, segment.end_s))
            highlight.setVisible(segment.high_hz is None or not is_chosen_box)

    def _show_recording(self) -> None:
        player, info = self._player, self._player.info
        for highlight in self._highlights:
            highlight.hide()
        self.placeholder.say(player.file_problem if player.path else "Select a recording.")
        if info:
            stacked = "Stacked" if info.channels <= MOST_STACKED else f"First {MOST_STACKED}"
            choices = [("Mix", None), (stacked, _STACKED)]
            choices += [(f"Channel {n + 1}", n) for n in range(info.channels)]
            basics.fill(self.channel, choices, _STACKED if self._stacked else player.channel)
        self.channel.setVisible(bool(info and info.channels > 1))
        self._show_title()
        self._show_state()
        self._show_beats()

    def _set_display(self, display: Display) -> None:
        self.spectrogram.set_display(display)
        self._show_state()
        self._show_beats()

    def _show_beats(self) -> None:
        analysis = self._session.analysis
        wanted = self._session.sections.shown or self.spectrogram.display.beats
        if wanted and self._player.info:
            analysis.want_frames()
        self.spectrogram.time_axis.show_beats(analysis.beats_s if wanted else np.zeros(0))

    def _show_state(self) -> None:
        player, picture = self._player, None
        if player.path and player.info:
            display = self.spectrogram.display
            size = None if display.scale == CONSTANT_Q else display.size
            picture = TileSource(player.path, player.channel, size, player.modified_ns)
        if (shown := (picture, player.info, self._stacked)) != self._shown:
            self._shown = shown
            self.spectrogram.show_audio(picture, player.info, stacked=self._stacked)
        self._show_range(player.range_s)

    def _show_range(self, range_s: tuple[float, float] | None) -> None:
        for marked in self._marks:
            marked.setVisible(range_s is not None)
            if range_s:
                with QSignalBlocker(marked):
                    marked.setRegion(range_s)

    def _marking(self, from_s: float, to_s: float, finished: bool) -> None:
        self._show_range((from_s, to_s))
        if finished:
            self._player.mark((from_s, to_s))

    def _move_playhead(self) -> None:
        """Move the playhead. The view pages along with it, unless the user has scrolled away."""
        at_s, (start_s, end_s) = self._player.position_s, self.spectrogram.span_s
        was_in_view = start_s <= self.playheads[0].value() <= end_s
        for playhead in self.playheads:
            playhead.setValue(at_s)
        if was_in_view and not start_s <= at_s <= end_s:
            self.spectrogram.show_span(at_s, at_s + end_s - start_s)

    def _read_out(self, point: QPointF) -> None:
        if reading := self.spectrogram.reading_at(point):
            at_s, hz, level_db = reading
            pitch, axis = f"{hz:{_DIGIT_WIDE}>6,.0f} Hz", self.spectrogram.axis
            if axis.scale == CONSTANT_Q:
                note = float(note_at(hz, axis.a4_hz))
                cents = round(100 * (note - round(note)))
                pitch = f"{note_name(round(note))} {cents:+}¢  {pitch}"
            self.readout.setText(f"{clock(at_s, 3)}    {pitch}    {level_db:{_DIGIT_WIDE}>4.0f} dB")
        else:
            self._show_hint()

    def _show_hint(self) -> None:
        """Only where the title leaves room for it."""
        hint = _CALLS_HINT if self._calls else _HINT
        self.readout.setText(hint)
        self._rows[0].invalidate()
        if self._rows[0].sizeHint().width() + self.title.sizeHint().width() > self.width() - GAP:
            self.readout.clear()

    def _key_pressed(self, event: QKeyEvent) -> None:
        follow_time_key(event, self.spectrogram, self._player)
