"""Train and evaluate on a project's collection, and keep the results in the project.

The work can run in the worker process, which reads a copy of the project. Only the caller writes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from tagstudio.dataset import Dataset
from tagstudio.errors import FileError
from tagstudio.models.model import Model
from tagstudio.models.parameters import show
from tagstudio.models.recipes import find_recipe
from tagstudio.pipeline.adapt import Corrected, adapt
from tagstudio.pipeline.evaluate import cross_validate, score_model, with_scores
from tagstudio.pipeline.train import Plan, Trained, train
from tagstudio.progress import SILENT, Progress
from tagstudio.project import names, recordings, results
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.running.worker import Run, run_here
from tagstudio.workflows.audio_files import mark_unreadable
from tagstudio.workflows.datasets import project_dataset
from tagstudio.workflows.starter_editions import CORRECTED

T = TypeVar("T")
R = TypeVar("R")

_NUMBER = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class ExperimentResult:
    """The id of the new model or evaluation, with the files that failed and any warnings."""

    id: int
    failures: list[FileError]
    notes: list[str] = field(default_factory=list)
    held_out: str = ""
    """For an adapted model, its score on held-out corrections, in words"""
    plan: Plan | None = None
    """For a model that Retrain trained anew"""


def train_collection(
    project: Project,
    collection: Collection,
    plan: Plan,
    progress: Progress = SILENT,
    run: Run = run_here,
) -> ExperimentResult:
    trained = run(partial(_on_copy, train, project.path, collection, plan), progress)
    return _keep(project, collection, _name(collection, plan), trained, from_scratch=True)


def retrain_collection(
    project: Project,
    collection: Collection,
    entry: results.ModelEntry,
    progress: Progress = SILENT,
    run: Run = run_here,
) -> ExperimentResult:
    """Train a new model with the user's corrections. A model from elsewhere is adapted."""
    model, name = results.read_model(project, entry.id), _NUMBER.sub("", entry.name)
    if entry.collection_id == collection.id:
        plan = Plan(model.recipe, model.settings, model.seed, model.network_names)
        trained = run(partial(_on_copy, train, project.path, collection, plan), progress)
        return replace(_keep(project, collection, name, trained, from_scratch=True), plan=plan)
    adapted = run(partial(_on_copy, _adapt, project.path, collection, model), progress)
    name = name.removesuffix(CORRECTED) + CORRECTED
    stored = _keep(project, collection, name, adapted, from_scratch=False)
    return replace(stored, held_out=adapted.held_out)


def evaluate_collection(
    project: Project,
    collection: Collection,
    plan: Plan,
    model_id: int | None,
    progress: Progress = SILENT,
    run: Run = run_here,
    swept: str = "",
) -> ExperimentResult:
    """Cross-validate a plan. The scores are also stored in the model `model_id`, if given.

    `swept` is the setting that tells it from the other plans of a sweep.
    """
    done = run(partial(_on_copy, cross_validate, project.path, collection, plan), progress)
    _mark(project, collection, done.failures)
    if model_id:
        results.change_model(project, model_id, lambda model: with_scores(model, done.evaluation))
    name = (
        names.name_of(project, "models", model_id) if model_id else _name(collection, plan, swept)
    )
    stored = results.add_evaluation(project, name, done.evaluation, collection.id, model_id)
    return ExperimentResult(stored, done.failures)


def score_collection(
    project: Project,
    collection: Collection,
    entry: results.ModelEntry,
    progress: Progress = SILENT,
    run: Run = run_here,
) -> ExperimentResult:
    model = results.read_model(project, entry.id)
    done = run(partial(_on_copy, score_model, project.path, collection, model), progress)
    name = f"{entry.name}, tested on {collection.name}"
    stored = results.add_evaluation(project, name, done.evaluation, collection.id, entry.id)
    return ExperimentResult(stored, done.failures)


def _on_copy(
    work: Callable[[Dataset, T, Progress], R],
    path: Path,
    collection: Collection,
    argument: T,
    progress: Progress,
) -> R:
    with Project(path, scratch=True) as copy:
        dataset = project_dataset(copy, collection)
    return work(dataset, argument, progress)


def _adapt(dataset: Dataset, model: Model, progress: Progress) -> Corrected:
    return adapt(model, dataset, progress)


def _keep(
    project: Project, collection: Collection, name: str, trained: Trained, *, from_scratch: bool
) -> ExperimentResult:
    _mark(project, collection, trained.failures)
    origin = collection.id if from_scratch else None
    model_id = results.add_model(project, name, trained.model, collection_id=origin)
    return ExperimentResult(model_id, trained.failures, trained.notes)


def _name(collection: Collection, plan: Plan, swept: str = "") -> str:
    """The recipe, with one setting at most. The project numbers names that are the same."""
    defaults, settings = find_recipe(plan.recipe).settings({}), plan.settings
    changed = [swept] if swept else [key for key in settings if settings[key] != defaults[key]]
    name = f"{collection.name}: {plan.name}"
    if len(changed) != 1:
        return name
    return f"{name}, {changed[0].replace('_', ' ')} {show(settings[changed[0]])}"


def _mark(project: Project, collection: Collection, failures: list[FileError]) -> None:
    if errors := {str(failure.path): failure for failure in failures}:
        known = recordings.list_recordings(project, collection.id)
        mark_unreadable(
            project, {r.id: errors[r.file] for r in known if r.file in errors and not r.error}
        )
