"""Say what the latest Retrain changed, once the new model has tagged the collection."""

from PySide6.QtCore import QObject, Signal

from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows.retrain_effect import RetrainEffect, Retraining, retrain_effect

_TOPIC = "retrain"


class RetrainReport(QObject):
    changed = Signal()
    wanted = Signal()
    """The table of changes should open."""

    def __init__(
        self, context: Context, library: Library, tagger: Tagger, experiments: Experiments
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger = context, library, tagger
        self.retraining: Retraining | None = None
        self.effect: RetrainEffect | None = None
        self._comparing: Job | None = None
        self._announced: tuple[int, str] | None = None
        experiments.retrained.connect(self._follow)
        context.project_changed.connect(self._follow)
        tagger.tagging_ended.connect(self._follow_tagging)

    def open(self) -> None:
        """Show what is known so far, as after tagging was cancelled."""
        self._compare()
        self.wanted.emit()

    def show_recordings(self, title: str, ids: list[int]) -> None:
        if not self.retraining:
            return
        if self._library.collection_id == self.retraining.collection_id:
            self._library.subset_shown.emit(Subset(title, ids))
        else:
            self._context.say("Those recordings are in another collection. Choose it first.")

    def _follow(self, retraining: Retraining | None = None) -> None:
        if self._comparing:
            self._comparing.cancel()
        self.retraining, self.effect, self._announced = retraining, None, None
        self.changed.emit()
        if retraining:
            text = f"Retrained. What has changed follows once all is tagged. {retraining.held_out}"
            self._context.noticed.emit(Notice(text, topic=_TOPIC, lasting=True))

    def _follow_tagging(self) -> None:
        done, entry = self.retraining, self._tagger.entry
        in_view = done and done.collection_id == self._library.collection_id
        if done and entry and in_view and entry.id == done.new_id:
            self._compare()

    def _compare(self) -> None:
        if done := self.retraining:
            project = self._context.project
            self._comparing = self._context.jobs.start(
                lambda _: retrain_effect(project, done), self._show, replacing=self._comparing
            )

    def _show(self, effect: RetrainEffect) -> None:
        self.effect, changes = effect, effect.changes
        self.changed.emit()
        if (news := (changes.moved, effect.held_out)) != self._announced:
            self._announced = news
            text = f"Retrained. {changes.summary} {effect.held_out}"
            offer = ("Show Changes", self.wanted.emit)
            self._context.noticed.emit(Notice(text, offer=offer, topic=_TOPIC))
