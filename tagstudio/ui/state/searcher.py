"""What the library's search draws on and does: all models' scores, the best passage, teaching."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.browse.scores import Tagging
from tagstudio.browse.terms import Term
from tagstudio.errors import FileError
from tagstudio.progress import Progress
from tagstudio.running.worker import Worker
from tagstudio.segments import Segment
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.experiments import ExperimentResult
from tagstudio.workflows.library_search import best_passage, read_taggings, tagging_of
from tagstudio.workflows.new_words import teach_word
from tagstudio.workflows.tagging import tag_the_rest


class Searcher(QObject):
    taggings_changed = Signal()

    def __init__(
        self, context: Context, library: Library, tagger: Tagger, player: Player, worker: Worker
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger = context, library, tagger
        self._player, self._worker = player, worker
        self.taggings: list[Tagging] = []
        """The chosen model's, and then those of the others that have tagged the collection"""
        self._others: list[Tagging] = []
        self._read_for: int | None = None
        """The model that was chosen when the others were read; `None` if they are out of date"""
        self._reading: Job | None = None
        self._seeking: Job | None = None
        self._arrive: Callable[[], object] | None = None
        context.project_changed.connect(self._forget)
        library.recordings_changed.connect(self._outdate)
        tagger.model_reread.connect(self._outdate)
        tagger.models_changed.connect(self._follow_models)
        library.selection_changed.connect(self.stop_seeking)
        player.audio_changed.connect(self._arrive_when_open)

    def go_to_best_passage(self, terms: Sequence[Term], *, play: bool) -> None:
        """Show the passage of the recording in view in which these terms hold best."""
        self.stop_seeking()
        if not (recording := self._library.current):
            return
        player = self._player

        def arrive(span_s: tuple[float, float] | None) -> None:
            if span_s and player.info and span_s[1] - span_s[0] < 0.9 * player.info.seconds:
                player.go_to(Segment(*span_s))
            if play:
                player.play(span_s[0] if span_s else 0.0)

        def found(span_s: tuple[float, float] | None) -> None:
            self._arrive = partial(arrive, span_s)
            self._arrive_when_open()

        def failed(error: Exception) -> None:
            if not isinstance(error, FileError):  # the viewer says what is wrong with a file
                self._context.report(error)
            found(None)

        work = partial(best_passage, self._context.project, terms, recording)
        self._seeking = self._context.jobs.start(work, found, lane=Lane.AFTER_VIEW, on_error=failed)

    def stop_seeking(self) -> None:
        self._arrive = None
        if self._seeking:
            self._seeking.cancel()

    def teach(self, label: str, then: Callable[[], object]) -> Job | None:
        if not (collection := self._library.collection):
            return None

        def taught(result: ExperimentResult) -> None:
            self._context.report_failures(result.failures)
            self._outdate()
            self._tagger.refresh()
            then()

        work = partial(teach_word, self._context.project, collection, label, run=self._worker.run)
        title = f"Learning “{label}”"
        return self._context.jobs.start(work, taught, title=title, lane=Lane.TRAINING)

    def tag_the_rest(self, tagging: Tagging) -> Job:
        project, id_ = self._context.project, self._library.collection_id
        return self._context.jobs.start(
            partial(tag_the_rest, project, id_, tagging.model_id),
            lambda _: self._outdate(),
            title=f"Tagging with {tagging.name}",
            lane=Lane.TAGGING,
        )

    def _arrive_when_open(self) -> None:
        if self._player.info and (arrive := self._arrive):
            self._arrive = None
            arrive()

    def _forget(self) -> None:
        self._others = []
        self._outdate()

    def _outdate(self) -> None:
        self._read_for = None
        self._follow_models()

    def _follow_models(self) -> None:
        tagger, project = self._tagger, self._context.project
        chosen_id, collection_id = (
            tagger.entry.id if tagger.entry else 0,
            self._library.collection_id,
        )
        if self._read_for != chosen_id and self._library.fully_loaded:
            self._read_for = chosen_id

            def read(progress: Progress) -> list[Tagging]:
                return read_taggings(project, collection_id, [chosen_id], progress)

            self._reading = self._context.jobs.start(
                read, self._show, lane=Lane.AFTER_VIEW, replacing=self._reading
            )
        self._show(self._others)

    def _show(self, others: list[Tagging]) -> None:
        tagger, before = self._tagger, self.taggings
        live = {entry.id for entry in tagger.entries if entry != tagger.entry}
        self._others = [each for each in others if each.model_id in live]
        chosen = []
        if tagger.entry and tagger.model:
            same = [each for each in before[:1] if each.scores is tagger.scores]
            chosen = same or [tagging_of(tagger.entry, tagger.model, tagger.scores)]
        self.taggings = [*chosen, *self._others]
        if self.taggings != before:
            self.taggings_changed.emit()
