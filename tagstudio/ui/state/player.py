"""The recording in view as sound: its length, the playhead, the marked range and the loop."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagstudio.audio.decode import probe
from tagstudio.audio.playback import Playback, output_device
from tagstudio.audio.reader import AudioInfo
from tagstudio.errors import FileError, TagStudioError
from tagstudio.formats.matrices import is_matrix
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library

_FRAME_MS = 25
_SHORTEST_RANGE_S = 0.01


class Player(QObject):
    audio_changed = Signal()
    """Another recording, or its length has become known."""
    state_changed = Signal()
    moved = Signal()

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
        self.channel: int | None = None
        self._playback: Playback | None = None
        self._ending: list[Playback] = []
        self._play_when_open: float | None = None
        self._opening: Job | None = None
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        library.selection_changed.connect(self._follow_selection)

    @property
    def playing(self) -> bool:
        return self._playback is not None

    def look_for_device(self) -> None:
        self._context.jobs.start(lambda _progress: output_device(), on_error=self._no_device)

    def play(self, from_s: float | None = None) -> None:
        if self.path is None or self.info is None:
            self._play_when_open = from_s or 0.0
            return
        self.pause()
        start_s, end_s = self.range_s or (0.0, self.info.seconds)
        from_s = self.position_s if from_s is None else from_s
        self.position_s = from_s if start_s <= from_s < end_s - 0.005 else start_s
        self._playback = Playback(
            self.path, self.position_s, (start_s, end_s), loop=self.loop, channel=self.channel
        )
        self.sound_problem = ""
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
        """Seeking outside the marked range lets go of it."""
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
                    self.rewind()

    def _no_device(self, error: Exception) -> None:
        self.sound_problem = str(error)
        self.state_changed.emit()

    def _follow_selection(self) -> None:
        current = self._library.current
        path, stamp = (current.path, current.stamp) if current else (None, "")
        if path == self.path and self.stamp in ("", stamp) and not self.file_problem:
            self.stamp = stamp
            return
        self._play_when_open = 0.0 if self.playing else None  # browsing by ear carries on
        self.pause()
        self.path, self.stamp, self.info, self.file_problem = path, stamp, None, ""
        self.position_s, self.range_s = 0.0, None
        if self._opening:
            self._opening.cancel()
        if path and is_matrix(path):
            self.file_problem = "These are ready-made features, so there is no sound to show."
        elif path:
            self._opening = self._context.jobs.start(
                lambda _progress: (probe(path), path.stat().st_mtime_ns),
                self._opened,
                on_error=self._unreadable,
            )
        self.audio_changed.emit()
        self.moved.emit()

    def _opened(self, facts: tuple[AudioInfo, int]) -> None:
        self.info, self.modified_ns = facts
        if self.channel is not None and self.channel >= self.info.channels:
            self.channel = None
        self.audio_changed.emit()
        if self._play_when_open is not None:
            self.play(self._play_when_open)

    def _unreadable(self, error: Exception) -> None:
        if not isinstance(error, TagStudioError):
            self._context.report(error)
        self.file_problem = (
            f"{error.path}\n{error.cause}" if isinstance(error, FileError) else str(error)
        )
        self.audio_changed.emit()
