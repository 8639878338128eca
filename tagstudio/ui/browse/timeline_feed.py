"""The chosen model's tags over time in the recording in view, for the tabs that show them."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.pipeline.timeline import Timeline, follow
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.wording import clock


class TimelineFeed(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._tagger, self._player = session, session.tagger, session.player
        self._timeline: Timeline | None = None
        self.problem = ""
        self._heard: tuple[object, ...] = ()
        self._hearing: Job | None = None
        self._viewers: set[QObject] = set()
        for signal in (
            self._player.audio_changed,
            self._tagger.models_changed,
            self._tagger.scores_changed,
        ):
            signal.connect(self._follow)

    @property
    def timeline(self) -> Timeline | None:
        return self._timeline if self._heard == self._wanted else None

    @property
    def note(self) -> str:
        """How far the model has come, while a part of the recording is not analysed."""
        if not (timeline := self.timeline) or timeline.is_whole:
            return ""
        so_far = f"Analysed up to {clock(timeline.edges_s[len(timeline.probabilities)], 0)}"
        return f"{so_far}. {self.problem}" if self.problem else f"{so_far}. Listening to the rest…"

    def set_watching(self, viewer: QObject, watching: bool) -> None:
        """The model listens only while something shows what it hears."""
        self._viewers = self._viewers | {viewer} if watching else self._viewers - {viewer}
        if self._viewers:
            self._follow()
        elif self._hearing in self._session.context.jobs.active:
            self._hearing.cancel()
            self._heard = ()

    @property
    def _wanted(self) -> tuple[object, ...]:
        tagger, player, current = self._tagger, self._player, self._session.library.current
        tagged = bool(current and current.id in tagger.scores and player.info)
        return tagger.entry, tagger.model is None, player.path, player.modified_ns, tagged

    def _follow(self) -> None:
        """Start the timeline after the recording's tags, which compute half of its windows."""
        if self._viewers and (wanted := self._wanted) != self._heard:
            self._heard, self._timeline, self.problem = wanted, None, ""
            if self._hearing:
                self._hearing.cancel()
            if (model := self._tagger.model) and (path := self._player.path) and wanted[-1]:
                self._hearing = self._session.context.jobs.start(
                    partial(follow, model, path),
                    lane=Lane.AFTER_VIEW,
                    on_event=self._arrived,
                    on_error=self._failed,
                )
        self.changed.emit()

    def _arrived(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.problem = self._session.context.explain(error)
        self.changed.emit()
