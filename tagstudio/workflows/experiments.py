"""Train and evaluate on a project's collection, and keep the results in the project.

Each function takes the project's path, so that it can run in the worker process.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.models.parameters import show
from tagstudio.models.recipes import find_recipe
from tagstudio.progress import Progress
from tagstudio.project import recordings, results
from tagstudio.project.passages import collection_dataset
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.workflows.adapt import adapt
from tagstudio.workflows.evaluate import cross_validate, score_model, with_scores
from tagstudio.workflows.library import mark_unreadable
from tagstudio.workflows.train import Plan, train

_NUMBER = re.compile(r" \(\d+\)$")
_CORRECTED = ", corrected"


@dataclass(frozen=True)
class Stored:
    """The new model's or evaluation's id."""

    id: int
    failures: list[FileError]
    notes: list[str] = field(default_factory=list)


def train_collection(path: Path, collection: Collection, plan: Plan, progress: Progress) -> Stored:
    with Project(path) as project:
        trained = train(collection_dataset(project, collection), plan, progress)
        _mark(project, collection, trained.failures)
        model_id = results.add_model(project, _name(collection, plan), trained.model)
        return Stored(model_id, trained.failures, trained.notes)


def retrain_collection(
    path: Path, collection: Collection, entry: results.ModelEntry, progress: Progress
) -> Stored:
    """A new model that knows the corrections: trained anew if this is its data, else adapted."""
    with Project(path) as project:
        model, dataset = (
            results.read_model(project, entry.id),
            collection_dataset(project, collection),
        )
        if model.trained_on.name == collection.name and not model.card:
            plan = Plan(model.recipe, model.settings, model.seed, model.network_names)
            trained, name = train(dataset, plan, progress), _NUMBER.sub("", entry.name)
        else:
            trained = adapt(model, dataset, progress)
            name = _NUMBER.sub("", entry.name).removesuffix(_CORRECTED) + _CORRECTED
        _mark(project, collection, trained.failures)
        return Stored(
            results.add_model(project, name, trained.model), trained.failures, trained.notes
        )


def evaluate_collection(
    path: Path, collection: Collection, plan: Plan, model_id: int | None, progress: Progress
) -> Stored:
    """`model_id` is a model trained by the same plan, which then carries the scores."""
    with Project(path) as project:
        done = cross_validate(collection_dataset(project, collection), plan, progress)
        _mark(project, collection, done.failures)
        if model_id:
            model = with_scores(results.read_model(project, model_id), done.evaluation)
            results.replace_model(project, model_id, model)
        name = _name(collection, plan)
        stored = results.add_evaluation(project, name, done.evaluation, collection.id, model_id)
        return Stored(stored, done.failures)


def score_collection(
    path: Path, collection: Collection, model: results.ModelEntry, progress: Progress
) -> Stored:
    with Project(path) as project:
        dataset = collection_dataset(project, collection)
        done = score_model(dataset, results.read_model(project, model.id), progress)
        name = f"{model.name}, tested on {collection.name}"
        stored = results.add_evaluation(project, name, done.evaluation, collection.id, model.id)
        return Stored(stored, done.failures)


def _name(collection: Collection, plan: Plan) -> str:
    defaults = find_recipe(plan.recipe).settings({})
    changes = [f"{k}={show(v)}" for k, v in plan.settings.items() if v != defaults[k]]
    return " ".join([f"{collection.name}: {plan.name}", *changes])


def _mark(project: Project, collection: Collection, failures: list[FileError]) -> None:
    if errors := {str(failure.path): failure for failure in failures}:
        known = recordings.list_recordings(project, collection.id)
        mark_unreadable(project, {r.id: errors[r.file] for r in known if r.file in errors})
