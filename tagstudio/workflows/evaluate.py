"""Cross-validate a recipe, or score a saved model on other data."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import (
    PRESENT,
    UNKNOWN,
    Dataset,
    Labels,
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
from tagstudio.progress import SILENT, Progress
from tagstudio.workflows.corpus import Corpus, a_few, group_rows, read_sources
from tagstudio.workflows.predict import predict
from tagstudio.workflows.train import Plan, fit, prepare

_ALWAYS_TRAINING = -1
_MOST_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Evaluated:
    evaluation: Evaluation
    failures: list[FileError]


def cross_validate(dataset: Dataset, plan: Plan, progress: Progress = SILENT) -> Evaluated:
    """Each fold is scored by a model trained from scratch on the others."""
    material = prepare(dataset, plan, progress.part(0, 0.1))
    corpus, failures = material.corpus, list(material.failures)
    folds, split = _split(corpus, plan.seed)
    count = int(folds.max()) + 1
    scores = np.full(corpus.targets.shape, np.nan, np.float32)
    priors, thresholds = [], []
    for fold in range(count):
        name = f"Fold {fold + 1} of {count}: " if count > 1 else ""
        share = progress.part(0.1 + 0.9 * fold / count, 0.1 + 0.9 * (fold + 1) / count, prefix=name)
        held = corpus.rows(folds == fold)
        unseen = set(held.fingerprints.tolist())
        unlabelled = [s for s in material.unlabelled if s.content.fingerprint not in unseen]
        model = fit(corpus.rows(folds != fold), unlabelled, plan, share.part(0, 0.9))
        scores[folds == fold] = _scores(model, held, failures, share.part(0.9, 1, "Testing"))
        priors.append(model.trained_on.priors)
        thresholds.append(model.thresholds)
    result = _evaluation(corpus, scores, folds, model, split, material.notes)
    return Evaluated(
        replace(
            result,
            settings=plan.settings,
            priors=np.array(priors),
            fold_thresholds=np.array(thresholds),
        ),
        failures,
    )


def score_model(dataset: Dataset, model: Model, progress: Progress = SILENT) -> Evaluated:
    """Test on the labelled recordings that the model has not seen, or the `test` rows if any."""
    labelled = [example for example in dataset.examples if example.labels]
    readable, failures = read_sources(labelled, progress.part(0, 0.1, "Opening recordings"))
    if not readable:
        raise DataError(f"There is no labelled recording to test on. {next(iter(failures), '')}")
    examples = [example for example, _ in readable]
    spell = Spellings(model.labels)
    labels = [
        Labels(
            frozenset(map(spell, item.present)), frozenset(map(spell, item.absent)), item.complete
        )
        for item in (example.labels for example in examples)
    ]
    targets = target_matrix(labels, model.labels)
    if not (targets == PRESENT).any():
        raise DataError(
            f"The data has none of the model's labels. The model knows {a_few(model.labels)}; "
            f"the data has {a_few(vocabulary(labels))}."
        )
    notes = []
    if strange := sorted(set(vocabulary(labels)) - set(model.labels)):
        notes.append(f"The model does not know {len(strange)} labels: {a_few(strange)}.")
    sources, groups = [source for _, source in readable], group_rows(readable)
    corpus = Corpus(dataset.name, examples, sources, model.labels, targets, groups, False)
    classes = model.single_label and all(len(item.present) == 1 for item in labels)
    if classes:
        corpus.targets[:] = targets == PRESENT
    else:  # data that never uses a label says nothing about it
        corpus.targets[:, ~(targets == PRESENT).any(axis=0)] = UNKNOWN
    seen = np.isin(corpus.fingerprints, model.trained_on.fingerprints)
    tested = np.array([example.fold == "test" for example in examples])
    chosen = ~seen & (tested if tested.any() else ~np.isin(groups, groups[seen]))
    if not chosen.any():
        raise DataError(
            "The model was trained on all of these recordings, or on others of their groups. "
            "Test it on other data, or cross-validate its recipe."
        )
    split = f"A saved model on {'the test rows' if tested.any() else 'other data'}."
    if left_out := int((~chosen).sum()):
        split += f" Left out {left_out} recordings that it was trained on or that belong with them."
    if classes:
        chosen &= (corpus.targets == PRESENT).any(axis=1)
    corpus = corpus.rows(np.asarray(chosen))
    corpus = replace(corpus, single_label=classes and is_single_label(corpus.targets))
    scores = _scores(model, corpus, failures, progress.part(0.1, 1, "Testing"))
    if np.isnan(scores).all():
        raise DataError(f"No recording could be scored. {next(iter(failures), '')}")
    folds = np.zeros(len(scores), int)
    return Evaluated(_evaluation(corpus, scores, folds, model, split, notes), failures)


def with_scores(model: Model, evaluation: Evaluation) -> Model:
    """The model, carrying the cross-validated measures of its recipe."""
    scores = {name: value for name, value in measures(evaluation).items() if value is not None}
    return replace(model, scores=scores)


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
                "All recordings are in one group, so none can be held out. Add recordings from "
                "another group."
            )
        groups = len(set(corpus.groups.tolist()))
        kept = f", keeping each of {groups} groups whole" if groups < len(folds) else ""
        return folds, f"{folds.max() + 1}-fold cross-validation{kept}."
    if len(names) > _MOST_FOLDS:
        raise DataError(f"The fold column has {len(names)} values; {_MOST_FOLDS} is the most.")
    folds = np.full(len(given), _ALWAYS_TRAINING)
    for fold, name in enumerate(names):
        folds[given == name] = fold
    if (folds == 0).all():
        raise DataError(f"Every row is in the fold “{names[0]}”, so none is left to train on.")
    sides = np.unique(np.column_stack([corpus.groups, folds]), axis=0)[:, 0]
    crossing = int((np.bincount(sides) > 1).sum())
    own = "train and test rows" if names == ["test"] else f"{len(names)} folds"
    split = f"The dataset's own {own}; {crossing} groups cross them."
    if len(names) > 1 and (outside := int((folds == _ALWAYS_TRAINING).sum())):
        split += f" {outside} recordings without a fold were only trained on."
    return folds, split


def _scores(model: Model, held: Corpus, failures: list[FileError], progress: Progress) -> Array:
    """(recordings, labels). A file that fails gets NaN, and its error joins `failures`."""
    scores = np.full(held.targets.shape, np.nan, np.float32)
    for row, result in enumerate(predict(model, held.examples, progress=progress)):
        if isinstance(result, FileError):
            failures.append(result)
        else:
            scores[row] = result.pooled
    return scores


def _evaluation(
    corpus: Corpus, scores: Array, folds: Array, model: Model, split: str, notes: list[str]
) -> Evaluation:
    scored = ~np.isnan(scores).any(axis=1)
    held = corpus.rows(scored)
    return Evaluation(
        data=corpus.name,
        recipe=model.recipe,
        settings=model.settings,
        seed=model.seed,
        split=split,
        notes=tuple(notes),
        labels=corpus.labels,
        single_label=corpus.single_label,
        names=tuple(example.name for example in held.examples),
        paths=tuple(str(example.path) for example in held.examples),
        spans_s=np.array([source.extent_s for source in held.sources]),
        groups=held.groups,
        folds=folds[scored],
        truth=held.targets,
        scores=scores[scored],
        priors=model.trained_on.priors[None],
        fold_thresholds=model.thresholds[None],
    )
