"""Record live audio, and export what was heard."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.capture import Feed, FileFeed
from tagstudio.audio.record import MOST_FRAMES, record
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.live.ribbon import Ribbon
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.demo import refuses_audio
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import Live
from tagstudio.ui.wording import clock
from tagstudio.workflows import takes
from tagstudio.workflows.annotation_export import write_together


@dataclass
class FeedSpan:
    """The frames of a feed that are written to a file. Ending it early lowers `stop`."""

    feed: Feed
    path: Path
    start: int
    stop: int

    @property
    def seconds(self) -> float:
        """The length recorded so far."""
        return (min(self.feed.frames, self.stop) - self.start) / self.feed.rate_hz

    def write(self) -> None:
        """Returns once the last frame has arrived, or the feed has ended."""
        record(self.feed, self.path, self.start, lambda: self.stop)


@dataclass(frozen=True)
class _Stretch:
    """Where a file's audio lies on these ribbons."""

    span: FeedSpan
    ribbons: dict[str, Ribbon]
    start_s: float


class Recorder(QObject):
    changed = Signal()

    recording: FeedSpan | None
    _recorded: _Stretch | None

    def __init__(self, context: Context, library: Library, live: Live) -> None:
        super().__init__(context)
        self._context, self._library, self._live = context, library, live
        self._clear()
        context.project_changed.connect(self._clear)

    def toggle_recording(self) -> None:
        if self.recording:
            self.recording.stop = self.recording.feed.frames
        elif not refuses_audio(self._context):
            self._live.with_feed(self._record)

    def export_ribbon(self, kind: str, output: Output, *, whole: bool = False) -> None:
        """Export the labels of the last recording or file, with its times, or else all of them."""
        live, kept = self._live, None if whole else self._last_stretch()
        if not live.feed:
            return
        start_s = kept.start_s if kept else 0.0
        end_s = start_s + kept.span.seconds if kept else live.heard_s
        segments = tuple(
            replace(s, start_s=round(s.start_s, 3), end_s=round(s.end_s, 3), extra={"model": slot})
            for slot, ribbon in live.ribbons.items()
            for s in ribbon.between(start_s, end_s)
        )
        with output.writing() as path:
            labels = Annotated(str(kept.span.path) if kept else live.feed.name, segments)
            write_together(path, FORMATS[kind], [labels])
        covered = (
            f"It covers {kept.span.path.name}, with its times. The Live menu exports the whole too."
            if kept
            else "Its times are those of the ribbon."
        )
        self._context.say(f"Wrote {path}. {covered}")

    def _last_stretch(self) -> _Stretch | None:
        live, feed = self._live, self._live.feed
        kept = self._recorded if self._recorded and self._recorded.ribbons is live.ribbons else None
        if isinstance(feed, FileFeed) and not (kept and kept.span.feed is feed):
            return _Stretch(
                FeedSpan(feed, feed.path, 0, feed.frames), live.ribbons, live.feed_start_s
            )
        return kept

    def _record(self, feed: Feed) -> None:
        project = self._context.project
        span = FeedSpan(
            feed, takes.new_path(project, "Live"), feed.frames, feed.frames + MOST_FRAMES
        )
        takes.add_recording(project, span.path)  # first, so that it is listed after a crash

        def work(_progress: Progress) -> None:
            try:
                span.write()
            finally:
                takes.finish_recording(project, span.path)

        def ended(error: Exception | None) -> None:
            self.recording = None
            self.changed.emit()
            self._library.show_collection(self._library.collection_id or None)
            if error:
                self._context.report(error)
            elif feed.running and span.stop - span.start == MOST_FRAMES:
                self._record(feed)
            else:
                self._context.say(f"Recorded {clock(span.seconds)} to {span.path}.")

        start_s = self._live.feed_start_s + span.start / feed.rate_hz
        self.recording, self._recorded = span, _Stretch(span, self._live.ribbons, start_s)
        self._context.jobs.start(work, lambda _: ended(None), lane=Lane.LIVE, on_error=ended)
        self.changed.emit()

    def _clear(self) -> None:
        self.recording = self._recorded = None
