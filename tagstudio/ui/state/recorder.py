"""Record live audio: takes of scenes to train on, and whole recordings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.capture import Feed
from tagstudio.audio.record import MOST_FRAMES, record
from tagstudio.dataset import Spellings
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS
from tagstudio.outputs import Output
from tagstudio.pipeline.corpus import a_few
from tagstudio.progress import Progress
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import SCENE, Live
from tagstudio.ui.wording import clock
from tagstudio.workflows import takes
from tagstudio.workflows.annotation_export import write_together

TAKE_S, CORRECTION_S = 10, 5


@dataclass
class FeedSpan:
    """The frames of a feed that are written to a file. Ending it early lowers `stop`."""

    feed: Feed
    path: Path
    start: int
    stop: int
    scene: str = ""

    @property
    def seconds(self) -> float:
        """The length recorded so far."""
        return (min(self.feed.frames, self.stop) - self.start) / self.feed.rate_hz


class Recorder(QObject):
    changed = Signal()

    scenes: dict[str, list[Recording]]
    take: FeedSpan | None
    recording: FeedSpan | None
    _recorded: FeedSpan | None
    _kept: list[tuple[FeedSpan, str]]
    """The takes since listening began, each with its group"""

    def __init__(
        self, context: Context, library: Library, live: Live, experiments: Experiments
    ) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self._live, self._experiments = live, experiments
        self._clear()
        context.project_changed.connect(self._clear)
        library.labels_changed.connect(self.refresh)
        library.recordings_changed.connect(self.refresh)

    def refresh(self) -> None:
        self.scenes = takes.takes_by_scene(self._context.project)
        self.changed.emit()

    def record_take(self, scene: str) -> None:
        """Record the next ten seconds as a take of `scene`, and start listening if need be."""

        def begin(feed: Feed) -> None:
            self.take = self._keep(
                feed, feed.frames, feed.frames + TAKE_S * feed.rate_hz, scene, lambda: None
            )
            self.changed.emit()

        if scene.strip() and not self.take:
            self._live.with_feed(begin)

    def correct(self, scene: str) -> None:
        """Keep the last seconds as a take of `scene`, and train again."""
        if scene.strip() and self._live.listening and (feed := self._live.feed):
            self._keep(
                feed,
                max(feed.frames - CORRECTION_S * feed.rate_hz, 0),
                feed.frames,
                scene,
                self.train,
            )

    def end_take(self) -> None:
        if self.take:
            self.take.stop = self.take.feed.frames

    def forget_last(self, scene: str) -> None:
        """Remove a scene's last take, as a step of undo. Its file stays."""
        if scene in self.scenes:
            last = self.scenes[scene][-1].id
            self._context.edit("Remove Take", lambda project: project.remove("recordings", [last]))

    def train(self) -> None:
        collection = takes.taught_collection(self._context.project)
        if len(self.scenes) < 2 or collection is None:
            self._context.say(
                "Record at least two scenes, so that there is something to tell apart."
            )
            return
        self._experiments.train(
            [takes.TEACHING_PLAN],
            evaluate=not takes.scenes_with_one_take(self.scenes),
            collection=collection,
            then=partial(self._live.choose, SCENE),
        )

    def score(self) -> str:
        """A sentence on the scene model's held-out accuracy, or on why there is none."""
        if lone := takes.scenes_with_one_take(self.scenes):
            return (
                f"A score needs a second take of each scene, to test on. {a_few(lone)}: one so far."
            )
        model = self._live.models.get(SCENE)
        if model and self.scenes and "accuracy" in model.scores:
            return f"Right on {model.scores['accuracy']:.0%} of the recordings that were held out."
        return ""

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

    def _show_in_library(self) -> None:
        shown = self._library.collection
        self._library.show_collection(shown.id if shown else None)

    def _record(self, feed: Feed) -> None:
        project = self._context.project
        span = FeedSpan(
            feed, takes.new_path(project, "Live"), feed.frames, feed.frames + MOST_FRAMES
        )
        takes.add_recording(project, span.path)  # first, so that it is listed after a crash

        def work(_progress: Progress) -> None:
            try:
                _write(span)
            finally:
                takes.finish_recording(project, span.path)

        def ended(error: Exception | None) -> None:
            self.recording = None
            self.changed.emit()
            self._show_in_library()
            if error:
                self._context.report(error)
            elif feed.running and span.stop - span.start == MOST_FRAMES:
                self._record(feed)
            else:
                self._context.say(f"Recorded {clock(span.seconds)} to {span.path}.")

        self.recording = self._recorded = span
        self._context.jobs.start(work, lambda _: ended(None), lane=Lane.LIVE, on_error=ended)
        self.changed.emit()

    def _keep(
        self, feed: Feed, start: int, stop: int, scene: str, then: Callable[[], object]
    ) -> FeedSpan:
        project, name = self._context.project, Spellings(self.scenes)(scene.replace(";", ","))
        span = FeedSpan(feed, takes.new_path(project, name), start, stop, name)
        shared = (group for old, group in self._kept if old.feed is feed and old.stop > start)
        self._kept = [(old, g) for old, g in self._kept if old.feed is feed]
        self._kept.append((span, group := next(shared, span.path.stem)))

        def work(_progress: Progress) -> bool:
            seconds = _write(span) / feed.rate_hz
            return takes.keep_take(project, span.path, seconds, name, group)

        def ended(outcome: bool | Exception) -> None:
            self.take = None if self.take is span else self.take
            self.refresh()
            self._show_in_library()
            if isinstance(outcome, Exception):
                self._context.report(outcome)
            elif outcome:
                then()
            else:
                self._context.say(f"That was under {takes.LEAST_TAKE_S} s, so it was not kept.")

        self._context.jobs.start(work, ended, lane=Lane.LIVE, on_error=ended)
        return span

    def _clear(self) -> None:
        self.scenes, self._kept = {}, []
        self.take = self.recording = self._recorded = None


def _write(span: FeedSpan) -> int:
    return record(span.feed, span.path, span.start, lambda: span.stop)
