"""The recording in view: its picture, the playhead and the marked range."""

from collections.abc import Mapping

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QWidget

from tagstudio.audio.reader import CUT_SHORT
from tagstudio.segments import Segment
from tagstudio.spectra.tiles import TileSource
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, PLAYHEAD
from tagstudio.ui.viewer.box_overlay import BoxOverlay
from tagstudio.ui.viewer.detection_overlay import DetectionOverlay
from tagstudio.ui.viewer.display import Display, DisplayControls
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row, shrinkable
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_HINT = "Wheel zooms time, with Ctrl frequency · Drag pans, with Shift marks"
_CALLS_HINT = "Drag draws a box · Wheel zooms · Shift+wheel scrolls · Ctrl+click chooses several"
_WHOLE_CALLS_S, _WHOLE_SONG_S = 45, 900
_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class ViewerPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._library, self._player = session.library, session.player
        self._boxes = session.boxes
        self._calls = False
        self._shown: tuple[object, ...] = ()
        self.spectrogram = picture = SpectrogramView(session.context)
        self.controls = DisplayControls()
        self.channel = basics.combo("Channel")
        self.title = shrinkable(basics.label(scale=1.15))
        self.facts = basics.label(quiet=True)
        self.readout = shrinkable(basics.label(_HINT, quiet=True))
        zoom = (basics.tool_button(actions[name]) for name in ("zoom_out", "zoom_in", "zoom_all"))
        self.placeholder = Placeholder(
            boxed(
                column(
                    row((self.controls, 1), self.channel, spacing=6),
                    (picture, 1),
                    row((self.readout, 1), *zoom, spacing=0),
                    spacing=4,
                )
            )
        )
        heading = row((self.title, 1), self.facts)
        self.setLayout(column(heading, (self.placeholder, 1), margin=GAP // 2, spacing=4))

        self.playheads = [pg.InfiniteLine(pen=pg.mkPen(PLAYHEAD, width=2)) for _ in picture.plots]
        for plot, playhead in zip(picture.plots, self.playheads, strict=True):
            playhead.setZValue(20)
            plot.addItem(playhead, ignoreBounds=True)
        self.marked = pg.LinearRegionItem(brush=(51, 187, 238, 45), pen=PLAYHEAD)
        self.highlight = pg.LinearRegionItem(brush=(255, 255, 255, 25), pen="w", movable=False)
        for region in (self.marked, self.highlight):
            region.hide()
            picture.main.addItem(region, ignoreBounds=True)

        self.marked.sigRegionChangeFinished.connect(
            lambda: self._player.mark(self.marked.getRegion())
        )
        for view in (picture.view, picture.wave_view):
            view.clicked.connect(lambda point, _keys: self._player.seek(point.x()))
            view.marked.connect(self._marking)
        picture.scene().sigMouseMoved.connect(self._read_out)
        picture.range_chosen.connect(self.controls.show_range)
        picture.keyPressEvent = self._key_pressed
        self.controls.changed.connect(self._set_display)
        self.channel.activated.connect(lambda: self._player.set_channel(self.channel.currentData()))
        self._library.selection_changed.connect(self._show_title)
        self._player.audio_changed.connect(self._show_recording)
        self._player.state_changed.connect(self._show_state)
        self._player.moved.connect(self._move_playhead)
        self._player.segment_shown.connect(self._show_segment)
        self._library.details_changed.connect(self._show_title)
        self.overlay = BoxOverlay(session, picture)
        self.detections = DetectionOverlay(session, picture)
        self.show_calls(False)
        self._show_recording()

    def show_calls(self, calls: bool) -> None:
        """Boxes and the time of day for the Calls workspace; the waveform for Browse."""
        self._calls = calls
        self.controls.use_profile("calls" if calls else "songs")
        self.spectrogram.show_waveform(not calls)
        self.spectrogram.whole_up_to_s = _WHOLE_CALLS_S if calls else _WHOLE_SONG_S
        self.overlay.set_active(calls)
        self._boxes.want_guesses(calls)
        self._show_title()
        self._read_out(QPointF(-1, -1))

    def box_marked_range(self) -> None:
        if range_s := self._player.range_s:
            low_hz, high_hz = self.spectrogram.axis.hz(
                self.spectrogram.view.viewRange()[1]
            ).tolist()
            self._boxes.draw(Segment(*range_s, low_hz, high_hz, "", self._player.channel))
            self._player.mark(None)

    def zoom(self, time_factor: float = 1, frequency_factor: float = 1) -> None:
        self.spectrogram.zoom(time_factor, frequency_factor, self._player.position_s)

    def _show_title(self) -> None:
        current = self._library.current
        name = current and (current.name_with_folder if self._calls else current.display_name)
        names = (name, current.artist) if current else ()
        self.title.setText(" — ".join(filter(None, names)))
        self.spectrogram.time_axis.show_clock(
            current.place.started if current and self._calls else None
        )

    def _show_segment(self, segment: Segment) -> None:
        self.spectrogram.bring_into_view(segment.start_s, segment.end_s)
        self.highlight.setRegion((segment.start_s, segment.end_s))
        is_chosen_box = self._calls and any(
            box.segment == segment for box in self._boxes.selected[:1]
        )
        self.highlight.setVisible(segment.high_hz is None or not is_chosen_box)

    def _show_recording(self) -> None:
        player, info = self._player, self._player.info
        self.highlight.hide()
        self.placeholder.say(player.file_problem if player.path else "Select a recording.")
        if info:
            kind = {1: "mono", 2: "stereo"}.get(info.channels, f"{info.channels} channels")
            self.facts.setText(
                f"{info.rate_hz / 1000:g} kHz, {kind}" + ", cut short" * info.cut_short
            )
            self.facts.setToolTip(CUT_SHORT * info.cut_short)
            choices = [("Mix", None), *((f"Channel {n + 1}", n) for n in range(info.channels))]
            basics.fill(self.channel, choices, player.channel)
            self.channel.setVisible(info.channels > 1)
        else:
            self.facts.clear()
        self._show_state()

    def _set_display(self, display: Display) -> None:
        self.spectrogram.set_display(display)
        self._show_state()

    def _show_state(self) -> None:
        player, picture = self._player, None
        if player.path and player.info:
            size = self.spectrogram.display.size
            picture = TileSource(player.path, player.channel, size, player.modified_ns)
        if (picture, player.info) != self._shown:
            self._shown = (picture, player.info)
            self.spectrogram.show_audio(picture, player.info)
        self._show_range(player.range_s)

    def _show_range(self, range_s: tuple[float, float] | None) -> None:
        self.marked.setVisible(range_s is not None)
        if range_s:
            with QSignalBlocker(self.marked):
                self.marked.setRegion(range_s)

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
            self.readout.setText(f"{clock(at_s, 3)}    {hz:,.0f} Hz    {level_db:.0f} dB")
        else:
            self.readout.setText(_CALLS_HINT if self._calls else _HINT)

    def _key_pressed(self, event: QKeyEvent) -> None:
        if pan := _PANS.get(Qt.Key(event.key())):
            area = self.spectrogram.view.viewRect()
            self.spectrogram.view.translateBy(
                (pan[0] * area.width() / 5, pan[1] * area.height() / 5)
            )
        else:
            event.ignore()
