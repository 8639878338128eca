"""Playback of the recording in view: its length, the playhead, the marked range and the loop."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagstudio.audio.decode import probe
from tagstudio.audio.devices import output_device
from tagstudio.audio.playback import Playback
from tagstudio.audio.reader import AudioInfo
from tagstudio.errors import REPLACED, FileError
from tagstudio.files import stamp_of
from tagstudio.formats.matrices import is_matrix
from tagstudio.segments import Segment
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library

SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.05)
_AUDIBLE_HZ = 12_000
_FRAME_MS = 25
_SHORTEST_RANGE_S = 0.01


class Player(QObject):
    audio_changed = Signal()
    """Another recording, or its length has become known."""
    file_changed = Signal()
    """The file of the recording in view is not as the project knows it."""
    state_changed = Signal()
    moved = Signal()
    segment_shown = Signal(Segment)

    def __init__(self, context: Context, library: Library) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self.path: Path | None = None
        self.stamp = ""
        self.info: AudioInfo | None = None
        self.modified_ns = 0
        self.file_problem = ""
        self.sound_problem = ""
        self.position_s = 0.0
        self.range_s: tuple[float, float] | None = None
        self.loop = False
        self.speed = 1.0
        self.band_only = True
        """Whether a box plays without what lies above and below it"""
        self._whole = True
        self.channel: int | None = None
        self._playback: Playback | None = None
        self._ending: list[Playback] = []
        self._when_open: Callable[[], object] | None = None
        self._home_s = 0.0
        """Where the playhead returns when the sound ends"""
        self._opening: Job | None = None
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        library.selection_changed.connect(self._follow_selection)

    @property
    def playing(self) -> bool:
        return self._playback is not None

    def check_file(self) -> None:
        if self.path and self.stamp:
            path, known = self.path, self.stamp
            self._context.jobs.start(
                lambda _progress: stamp_of(path) != known,
                lambda changed: self.file_changed.emit() if changed else None,
            )

    def look_for_device(self) -> None:
        self._context.jobs.start(lambda _progress: output_device(), on_error=self._no_device)

    def play(self, from_s: float | None = None) -> None:
        if self.info is None:
            self._when_open = partial(self.play, from_s)
            return
        start_s, end_s = self.range_s or (0.0, self.info.seconds)
        from_s = self.position_s if from_s is None else from_s
        self._whole = True
        self._start(from_s if start_s <= from_s < end_s - 0.005 else start_s, (start_s, end_s))

    def play_from(self, at_s: float) -> None:
        """Also from outside the marked range, which is then cleared."""
        self.seek(at_s)
        self.play(at_s)

    def show_segment(self, segment: Segment, *, play: bool) -> None:
        """Bring it into view, and perhaps play it alone. Ultrasound is slowed to be audible."""
        if self.info is None:
            self._when_open = partial(self.show_segment, segment, play=play)
            return
        self.segment_shown.emit(segment)
        if play:
            band_hz = (segment.low_hz or 0.0, segment.high_hz or self.info.rate_hz / 2)
            audible = _AUDIBLE_HZ / band_hz[1] if band_hz[0] > _AUDIBLE_HZ else 1
            speed = next((s for s in SPEEDS if s <= min(self.speed, audible)), SPEEDS[-1])
            span_s = (segment.start_s, max(segment.end_s, segment.start_s + 0.02))
            limited = self.band_only and segment.high_hz is not None
            channel = segment.channel if (segment.channel or 0) < self.info.channels else None
            self._whole = False
            self._start(span_s[0], span_s, speed, band_hz if limited else None, channel)

    def go_to(self, segment: Segment) -> None:
        """Bring it into view, with the playhead at its start."""
        if self.info is None:
            self._when_open = partial(self.go_to, segment)
            return
        self.seek(segment.start_s)
        self.segment_shown.emit(segment)

    def _start(
        self,
        from_s: float,
        span_s: tuple[float, float],
        speed: float | None = None,
        band_hz: tuple[float, float] | None = None,
        channel: int | None = None,
    ) -> None:
        assert self.path
        self.pause()
        self.position_s, self._home_s, self.sound_problem = from_s, span_s[0], ""
        self._playback = Playback(
            self.path,
            from_s,
            span_s,
            loop=self.loop,
            channel=self.channel if channel is None else channel,
            speed=speed or self.speed,
            band_hz=band_hz,
            loudspeaker=Preferences.load().loudspeaker,
        )
        self._timer.start()
        self.state_changed.emit()

    def pause(self) -> None:
        if playback := self._playback:
            self.position_s, self._playback = playback.position_s, None
            playback.stop()
            self._ending = [playback, *(item for item in self._ending if not item.finished)]
            self._timer.stop()
            self.state_changed.emit()
            self.moved.emit()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, to_s: float) -> None:
        """Move the playhead. Seeking outside the marked range clears that."""
        if self.info is None:
            return
        to_s = min(max(to_s, 0.0), self.info.seconds)
        if self.range_s and not self.range_s[0] <= to_s <= self.range_s[1]:
            self.range_s = None
            self.state_changed.emit()
        if self.playing:
            self.play(to_s)
        else:
            self.position_s = to_s
        self.moved.emit()

    def rewind(self) -> None:
        self.seek(self.range_s[0] if self.range_s else 0.0)

    def mark(self, range_s: tuple[float, float] | None) -> None:
        """Limit playing and looping to a range."""
        self.range_s = None
        if range_s and self.info:
            start_s, end_s = max(min(range_s), 0.0), min(max(range_s), self.info.seconds)
            if end_s - start_s >= _SHORTEST_RANGE_S:
                self.range_s = (start_s, end_s)
                self.seek(start_s)
        self._changed()

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        self._changed()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._changed()

    def set_band_only(self, band_only: bool) -> None:
        self.band_only = band_only

    def set_channel(self, channel: int | None) -> None:
        self.channel = channel
        self._changed()

    def close(self) -> None:
        self.pause()
        for playback in self._ending:
            playback.join()

    def _changed(self) -> None:
        if self.playing:
            self.play()
        self.state_changed.emit()

    def _tick(self) -> None:
        if playback := self._playback:
            self.position_s = playback.position_s
            self.moved.emit()
            if playback.finished:
                self.sound_problem = playback.error
                self.pause()
                if not playback.error:
                    self.seek(self._home_s)

    def _no_device(self, error: Exception) -> None:
        self.sound_problem = str(error)
        self.state_changed.emit()

    def _follow_selection(self) -> None:
        current = self._library.current
        path, stamp = (current.path, current.stamp) if current else (None, "")
        if path == self.path and self.stamp in ("", stamp) and not self.file_problem:
            self.stamp = stamp
            return
        self._when_open = self.play if self.playing and self._whole else None  # browsing by ear
        self.pause()
        self.path, self.stamp, self.info, self.file_problem = path, stamp, None, ""
        self.position_s, self.range_s = 0.0, None
        if self._opening:
            self._opening.cancel()
        if path and is_matrix(path):
            self.file_problem = "These are ready-made features, so there is no sound to show."
        elif current and current.error == REPLACED:
            self.file_problem = f"{current.file}\n{REPLACED}"
        elif path:
            self._opening = self._context.jobs.start(
                lambda _progress: (probe(path), path.stat().st_mtime_ns, stamp_of(path)),
                self._opened,
                on_error=self._unreadable,
            )
        self.audio_changed.emit()
        self.moved.emit()

    def _opened(self, facts: tuple[AudioInfo, int, str]) -> None:
        if self.stamp not in ("", facts[2]):  # it may be other audio, which must not be annotated
            self.file_problem = "The file has changed. Checking that it is the same recording…"
            self.audio_changed.emit()
            self.file_changed.emit()
            return
        self.info, self.modified_ns, _ = facts
        if self.channel is not None and self.channel >= self.info.channels:
            self.channel = None
        self.audio_changed.emit()
        if self._when_open:
            self._when_open()

    def _unreadable(self, error: Exception) -> None:
        text = self._context.explain(error)
        self.file_problem = f"{error.path}\n{error.cause}" if isinstance(error, FileError) else text
        self.audio_changed.emit()
