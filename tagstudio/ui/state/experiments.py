"""The queue of trainings and evaluations."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import IncompleteLabelsError
from tagstudio.pipeline.train import Plan
from tagstudio.progress import Loss
from tagstudio.project.recordings import Collection
from tagstudio.project.results import ModelEntry
from tagstudio.running.worker import Worker
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows import experiments
from tagstudio.workflows.experiments import ExperimentResult
from tagstudio.workflows.retrain_effect import Retraining
from tagstudio.workflows.takes import TEACHING_PLAN


class Experiments(QObject):
    losses_changed = Signal()
    retrained = Signal(Retraining)

    def __init__(
        self,
        context: Context,
        library: Library,
        tagger: Tagger,
        evaluations: Evaluations,
        worker: Worker,
    ) -> None:
        super().__init__(context)
        self._context, self._library = context, library
        self._tagger, self._evaluations = tagger, evaluations
        self._worker = worker
        self.losses: dict[str, list[float]] = {}
        """The curves of the latest training that drew any"""
        self._losses_of: object = None
        self._retesting: tuple[Retraining, Job] | None = None
        """The cross-validation that follows a Retrain"""
        context.project_changed.connect(self._forget)

    def warm_up(self) -> None:
        self._context.jobs.start(lambda _progress: self._worker.warm_up())

    def train(
        self,
        plans: Sequence[Plan],
        *,
        evaluate: bool,
        collection: Collection | None = None,
        then: Callable[[int], object] | None = None,
    ) -> None:
        """Queue the plans. Their evaluations follow, and are then shown side by side.

        `then` is given each new model's id.
        """
        if not (chosen := collection or self._library.collection):
            return
        together: list[int] = []

        def trained(plan: Plan, stored: ExperimentResult) -> None:
            self._tagger.choose(stored.id, chosen.id, as_default=plan != TEACHING_PLAN)
            self._report_notes(stored)
            if then:
                then(stored.id)
            if evaluate:
                self._cross_validate(chosen, plan, stored.id, together)

        for plan in plans:
            self._run(
                f"Training {plan.name} on {chosen.name}",
                partial(experiments.train_collection, self._context.project, chosen, plan),
                partial(trained, plan),
                partial(self._add_loss, object()),
            )

    def retrain(self, base: ModelEntry | None = None) -> None:
        """Train `base`, or the chosen model, with the user's corrections. Both stay in the list."""
        if not ((collection := self._library.collection) and (entry := self._tagger.entry)):
            return
        model, base = self._tagger.model, base or entry
        old_scores: Mapping[str, float] = model.scores if model else {}
        if self._retesting and self._retesting[0].new_id == entry.id and not old_scores:
            old_scores = self._retesting[0].old_scores
            self._retesting[1].cancel()  # or each round of corrections would wait for the last test

        def trained(stored: ExperimentResult) -> None:
            done = Retraining(collection.id, entry, stored.id, stored.held_out, old_scores)
            self.retrained.emit(done)
            self._tagger.choose(stored.id, collection.id)
            self._report_notes(stored)
            if old_scores and stored.plan:
                self._retesting = done, self._cross_validate(collection, stored.plan, stored.id, [])

        work = partial(experiments.retrain_collection, self._context.project, collection, base)
        self._run(f"Retraining {base.name} on your corrections", work, trained)

    def cross_validate(self, plans: Sequence[Plan], swept: str = "") -> None:
        together: list[int] = []
        if collection := self._library.collection:
            for plan in plans:
                self._cross_validate(collection, plan, None, together, swept)

    def score_model(self) -> None:
        """Test the chosen model on what it has not seen of the collection in view."""
        if (collection := self._library.collection) and (model := self._tagger.entry):
            self._run(
                f"Testing {model.name}",
                partial(experiments.score_collection, self._context.project, collection, model),
                partial(self._evaluated, collection, [], False),
            )

    def _cross_validate(
        self,
        collection: Collection,
        plan: Plan,
        model_id: int | None,
        together: list[int],
        swept: str = "",
    ) -> Job:
        project = self._context.project
        return self._run(
            f"Cross-validating {plan.name} on {collection.name}",
            partial(
                experiments.evaluate_collection, project, collection, plan, model_id, swept=swept
            ),
            partial(self._evaluated, collection, together, model_id is not None),
        )

    def _run(
        self,
        title: str,
        work: Callable[..., ExperimentResult],
        done: Callable[[ExperimentResult], object],
        on_loss: Callable[[Loss], object] | None = None,
    ) -> Job:
        return self._context.jobs.start(
            partial(work, run=self._worker.run),
            done,
            title=title,
            lane=Lane.TRAINING,
            on_event=on_loss,
            on_error=self._failed,
        )

    def _evaluated(
        self,
        collection: Collection,
        together: list[int],
        after_training: bool,
        stored: ExperimentResult,
    ) -> None:
        together.append(stored.id)
        in_view = self._library.collection and self._library.collection.id == collection.id
        self._evaluations.choose(together if in_view else self._evaluations.chosen_ids)
        if after_training:
            self._tagger.refresh(reread=True)
        else:
            self._report_notes(stored)

    def _forget(self) -> None:
        self._retesting = None

    def _report_notes(self, stored: ExperimentResult) -> None:
        for note in stored.notes:
            self._context.say(note)
        if stored.failures:
            self._context.report_failures(stored.failures)
            self._library.reload()

    def _add_loss(self, training: object, loss: Loss) -> None:
        if training is not self._losses_of:
            self.losses, self._losses_of = {}, training
        self.losses.setdefault(loss.curve, []).append(loss.value)
        self.losses_changed.emit()

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, IncompleteLabelsError):
            self._context.report(error)
            return

        def mark() -> None:
            labelled = [r for r in self._library.recordings.values() if r.labels]
            self._library.mark_complete(labelled, True)

        offer = ("Mark Labelled Recordings Complete", mark)
        self._context.noticed.emit(Notice(str(error), is_error=True, offer=offer))
