"""Record live audio, and export what was heard."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.capture import Feed
from tagstudio.audio.record import MOST_FRAMES, record
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.ui.state.context import Context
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


class Recorder(QObject):
    changed = Signal()

    recording: FeedSpan | None
    _recorded: FeedSpan | None

    def __init__(self, context: Context, library: Library, live: Live) -> None:
        super().__init__(context)
        self._context, self._library, self._live = context, library, live
        self._clear()
        context.project_changed.connect(self._clear)

    def toggle_recording(self) -> None:
        if self.recording:
            self.recording.stop = self.recording.feed.frames
        else:
            self._live.with_feed(self._record)

    def export_ribbon(self, kind: str, output: Output) -> None:
        """Export the live labels, timed by the last recording or else by the start of listening."""
        if not (feed := self._live.feed):
            return
        kept = self._recorded if self._recorded and self._recorded.feed is feed else None
        start_s = self._live.feed_start_s + kept.start / feed.rate_hz if kept else 0.0
        end_s = start_s + kept.seconds if kept else self._live.heard_s
        segments = tuple(
            replace(segment, extra={"model": slot})
            for slot, ribbon in self._live.ribbons.items()
            for segment in ribbon.between(start_s, end_s)
        )
        with output.writing() as path:
            labels = Annotated(str(kept.path) if kept else feed.name, segments)
            write_together(path, FORMATS[kind], [labels])
        origin = kept.path.name if kept else "the start of listening"
        self._context.say(
            f"Wrote {path}. Its times count from {'the start of ' if kept else ''}{origin}."
        )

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

        self.recording = self._recorded = span
        self._context.jobs.start(work, lambda _: ended(None), lane=Lane.LIVE, on_error=ended)
        self.changed.emit()

    def _clear(self) -> None:
        self.recording = self._recorded = None
