"""Cross-validate a recipe, or score a saved model on other data."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import (
    PRESENT,
    UNKNOWN,
    Dataset,
    Spellings,
    is_single_label,
    target_matrix,
    vocabulary,
)
from tagstudio.errors import DataError, FileError
from tagstudio.evaluation.measures import measures
from tagstudio.evaluation.result import Evaluation
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus, a_few, read_inputs
from tagstudio.pipeline.grouping import group_rows
from tagstudio.pipeline.held_out import ALWAYS_TRAINING, Trial, run_trials, train_trials
from tagstudio.pipeline.new_sites import with_new_sites
from tagstudio.pipeline.overlaps import joined_by_overlap
from tagstudio.pipeline.provenance import known_to
from tagstudio.pipeline.train import Plan, prepare
from tagstudio.progress import SILENT, Progress

_MOST_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Evaluated:
    """An evaluation, and the files that had to be left out of it."""

    evaluation: Evaluation
    failures: list[FileError]


def cross_validate(dataset: Dataset, plan: Plan, progress: Progress = SILENT) -> Evaluated:
    """Each fold is scored by a model trained from scratch on the others."""
    prepared = prepare(dataset, plan, progress.part(0, 0.08))
    corpus = joined_by_overlap(prepared.corpus, progress.part(0.08, 0.1))
    prepared = replace(prepared, corpus=corpus)
    folds, split = _split(corpus, plan.seed)
    sides = [(folds != fold, folds == fold) for fold in range(folds.max() + 1)]
    sites = len({example.site for example in corpus.examples} - {""})
    has_sites = sites > 1 and plan.settings["site_weight"]
    middle = 0.1 + 0.9 * len(sides) / (len(sides) + min(sites, 5)) if has_sites else 1
    trials = train_trials(prepared, plan, sides, progress.part(0.1, middle), "Fold")
    evaluation, failures = run_trials(corpus, trials, split, prepared.notes)
    if evaluation.site_checks:
        tested, rest = folds != ALWAYS_TRAINING, progress.part(middle, 1)
        evaluation = with_new_sites(evaluation, prepared, tested, plan, rest)
    return Evaluated(replace(evaluation, settings=plan.settings), prepared.failures + failures)


def score_model(dataset: Dataset, model: Model, progress: Progress = SILENT) -> Evaluated:
    """Test on the labelled recordings that the model has not seen, or the `test` rows if any."""
    labelled = [example for example in dataset.examples if example.labels]
    readable, failures = read_inputs(labelled, progress.part(0, 0.1, "Opening recordings"))
    if not readable:
        raise DataError(f"There is no labelled recording to test on. {next(iter(failures), '')}")
    examples = [example for example, _ in readable]
    spell = Spellings(model.labels)
    labels = [example.labels.respelled(spell) for example in examples]
    targets = target_matrix(labels, model.labels)
    if not (targets == PRESENT).any():
        raise DataError(
            f"The data has none of the model's labels. The model knows {a_few(model.labels)}; "
            f"the data has {a_few(vocabulary(labels))}."
        )
    notes = []
    if strange := sorted(set(vocabulary(labels)) - set(model.labels)):
        notes.append(f"The model does not know {len(strange)} labels: {a_few(strange)}.")
    inputs = [input_file for _, input_file in readable]
    groups, grouping = group_rows(readable, progress.muted())
    corpus = Corpus(dataset.name, examples, inputs, model.labels, targets, groups, False, grouping)
    corpus = joined_by_overlap(corpus, progress.part(0.1, 0.2))
    classes = model.single_label and all(len(item.present) == 1 for item in labels)
    if classes:
        corpus.targets[:] = targets == PRESENT
    else:  # data that never uses a label says nothing about it
        corpus.targets[:, ~(targets == PRESENT).any(axis=0)] = UNKNOWN
    seen = known_to(model.trained_on, inputs, progress.muted())
    tested = np.array([example.fold == "test" for example in examples])
    chosen = ~seen & (tested if tested.any() else ~np.isin(corpus.groups, corpus.groups[seen]))
    if not chosen.any():
        raise DataError(
            "The model was trained on all of these recordings, or on others of their groups. "
            "Test it on other data, or cross-validate its recipe."
        )
    split = f"A saved model on {'the test rows' if tested.any() else 'other data'}."
    if left_out := int((~chosen).sum()):
        split += f" Left out {left_out} recordings that it was trained on or that belong with them."
    split += _grouped_as(corpus.grouping)
    if classes:
        chosen &= (corpus.targets == PRESENT).any(axis=1)
    corpus = corpus.rows(np.asarray(chosen))
    corpus = replace(corpus, single_label=classes and is_single_label(corpus.targets))
    trial = Trial(model, np.ones(len(corpus.examples), bool), progress.part(0.2, 1, "Testing"))
    evaluation, unscored = run_trials(corpus, [trial], split, notes)
    failures += unscored
    if not evaluation.names:
        raise DataError(f"No recording could be scored. {next(iter(failures), '')}")
    if evaluation.site_checks:
        note = "For a score at new sites, cross-validate the model's recipe."
        evaluation = replace(evaluation, notes=(*notes, note))
    return Evaluated(evaluation, failures)


def with_scores(model: Model, evaluation: Evaluation) -> Model:
    """The model, carrying the cross-validated measures of its recipe."""
    scores = {name: value for name, value in measures(evaluation).items() if value is not None}
    return replace(model, scores=scores)


def _grouped_as(grouping: str) -> str:
    if grouping:
        return f" Grouped: {grouping}."
    return " No two files share audio. If some were cut from one recording, give them a group."


def _split(corpus: Corpus, seed: int) -> tuple[Array, str]:
    """Each row's fold, and the split in words."""
    given = np.array([example.fold for example in corpus.examples])
    names = sorted(set(given.tolist()) - {"", "train"}, key=lambda name: (len(name), name))
    if "test" in names:
        names = ["test"]
    if not names:
        folds = grouped_folds(corpus.targets, corpus.groups, seed=seed)
        if folds.max() == 0:
            raise DataError(
                f"All recordings are in one group ({corpus.grouping}), so none can be held out. "
                "Add recordings from another group, or give a group column."
            )
        groups = len(set(corpus.groups.tolist()))
        kept = f", keeping each of {groups} groups whole" if groups < len(folds) else ""
        return (
            folds,
            f"{folds.max() + 1}-fold cross-validation{kept}.{_grouped_as(corpus.grouping)}",
        )
    if len(names) > _MOST_FOLDS:
        raise DataError(f"The fold column has {len(names)} values; {_MOST_FOLDS} is the most.")
    folds = np.full(len(given), ALWAYS_TRAINING)
    for fold, name in enumerate(names):
        folds[given == name] = fold
    if (folds == 0).all():
        raise DataError(f"Every row is in the fold “{names[0]}”, so none is left to train on.")
    sides = np.unique(np.column_stack([corpus.groups, folds]), axis=0)[:, 0]
    crossing = int((np.bincount(sides) > 1).sum())
    own = "train and test rows" if names == ["test"] else f"{len(names)} folds"
    split = f"The dataset's own {own}; {crossing} groups cross them."
    split += _grouped_as(corpus.grouping)
    if len(names) > 1 and (outside := int((folds == ALWAYS_TRAINING).sum())):
        split += f" {outside} recordings without a fold were only trained on."
    return folds, split
