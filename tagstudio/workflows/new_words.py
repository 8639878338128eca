"""Teach the search a word from a few examples, and leave the model in use as it is."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Dataset, Example, Labels
from tagstudio.errors import DataError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model, default_thresholds
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.musicality import MUSIC
from tagstudio.progress import SILENT, Progress
from tagstudio.project import results
from tagstudio.project.recordings import Collection
from tagstudio.project.store import Project
from tagstudio.running.worker import Run, run_here
from tagstudio.workflows.datasets import project_dataset
from tagstudio.workflows.experiments import ExperimentResult
from tagstudio.workflows.model_choice import chosen_model
from tagstudio.workflows.tagging import tag_the_rest

_MOST_OF_EACH_KIND = 100


def teach_word(
    project: Project,
    collection: Collection,
    label: str,
    progress: Progress = SILENT,
    run: Run = run_here,
) -> ExperimentResult:
    """Add a model that has learnt `label` from people's word on it, and tag the collection.

    It replaces one that was taught the same word here before, unless that is the chosen model.
    """
    entry = chosen_model(project, collection)
    base = results.read_model(project, entry.id) if entry else ready_model(MUSIC)
    base = ready_model(MUSIC) if base.searches else base
    dataset = _examples_of(project, collection, label)
    trained = run(partial(adapt, base, dataset), progress.part(0, 0.5))
    name = f"“{label}”, taught on {collection.name}"
    earlier = [
        each.id for each in results.list_models(project) if each.name == name and each != entry
    ]
    with project.step(f"Replace the Model of “{label}”"):
        project.remove("models", earlier)
    model_id = results.add_model(project, name, _with_usual_threshold(trained.model, label))
    tag_the_rest(project, collection.id, model_id, progress.part(0.5, 1, "Tagging"))
    return ExperimentResult(model_id, trained.failures, trained.notes)


def _with_usual_threshold(model: Model, label: str) -> Model:
    """That of any rare tag. A few examples lift few other recordings over a higher one."""
    usual = default_thresholds(model.trained_on.priors, model.pooling)
    is_taught = np.array(model.labels) == label
    return replace(model, thresholds=np.where(is_taught, usual, model.thresholds))


def _examples_of(project: Project, collection: Collection, label: str) -> Dataset:
    """The collection with no other label, so that the work does not grow with its size."""
    dataset = project_dataset(project, collection)
    kinds: dict[int, list[Example]] = {PRESENT: [], ABSENT: [], UNKNOWN: []}
    for example in dataset.examples:
        # An imported list that is complete in other words says nothing against a new one.
        complete = example.labels.complete and label in (example.vocabulary or ())
        verdict = replace(example.labels, complete=complete).verdict(label)
        if verdict != UNKNOWN or example.span_s is None:
            said = Labels().with_verdict(label, verdict)
            kinds[verdict].append(replace(example, labels=said, fold=""))
    if not kinds[PRESENT]:
        raise DataError(f"No recording has the label “{label}” yet. Say yes to a few first.")
    kept = (evenly_spaced(examples, _MOST_OF_EACH_KIND) for examples in kinds.values())
    return replace(dataset, examples=tuple(chain(*kept)))
