"""Score held-out recordings, and gather the scores into an evaluation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.errors import FileError
from tagstudio.evaluation.result import Evaluation
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, PreparedDataset, fit
from tagstudio.progress import Progress

ALWAYS_TRAINING = -1
"""The fold of a row that is never held out"""
_VOTES_NOTE = "A label counts as true where at least half of the listeners voted for it."


@dataclass(frozen=True, eq=False)
class Trial:
    """A model, and the rows of a corpus that it is tested on."""

    model: Model
    held: Array
    """bool (recordings,)"""
    progress: Progress


def train_trials(
    prepared: PreparedDataset,
    plan: Plan,
    sides: list[tuple[Array, Array]],
    progress: Progress,
    name: str,
) -> Iterator[Trial]:
    """For each pair of training and held-out rows, a model trained from scratch, one at a time."""
    corpus, count = prepared.corpus, len(sides)
    for fold, (training, held) in enumerate(sides):
        prefix = f"{name} {fold + 1} of {count}: " if count > 1 else ""
        share = progress.part(fold / count, (fold + 1) / count, prefix=prefix)
        unseen = set(corpus.fingerprints[held].tolist())
        unlabelled = [s for s in prepared.unlabelled if s.content.fingerprint not in unseen]
        model = fit(corpus.rows(training), unlabelled, plan, share.part(0, 0.9))
        yield Trial(model, held, share.part(0.9, 1, "Testing"))


def run_trials(
    corpus: Corpus, trials: Iterable[Trial], split: str, notes: list[str]
) -> tuple[Evaluation, list[FileError]]:
    """Each trial is a fold. A file that fails is left out of the evaluation."""
    scores, heard, expected = np.zeros((3, *corpus.targets.shape), np.float32)
    folds = np.full(len(scores), ALWAYS_TRAINING)
    failures, priors, thresholds, used_site = [], [], [], False
    for fold, trial in enumerate(trials):
        model, examples = trial.model, corpus.rows(trial.held).examples
        results = predict(model, examples, progress=trial.progress)
        for row, example, result in zip(np.flatnonzero(trial.held), examples, results, strict=True):
            if isinstance(result, FileError):
                failures.append(result)
                continue
            folds[row], scores[row] = fold, result.pooled
            heard[row] = result.acoustic
            expected[row] = model.trained_on.priors
            if model.site_prior and (example.site or example.position):
                expected[row] = model.site_prior.frequencies(example.site, example.position)
                used_site = True
        priors.append(model.trained_on.priors)
        thresholds.append(model.thresholds)
    scored = folds != ALWAYS_TRAINING
    held = corpus.rows(scored)
    if any(example.labels.votes for example in held.examples):
        notes = [*notes, _VOTES_NOTE]
    evaluation = Evaluation(
        data=corpus.name,
        recipe=model.method,
        settings=model.settings,
        seed=model.seed,
        split=split,
        notes=tuple(notes),
        labels=corpus.labels,
        single_label=corpus.single_label,
        names=tuple(example.name for example in held.examples),
        paths=tuple(str(example.path) for example in held.examples),
        spans_s=np.array([input_file.extent_s for input_file in held.inputs]),
        groups=held.groups,
        folds=folds[scored],
        truth=held.targets,
        scores=scores[scored],
        priors=np.array(priors),
        fold_thresholds=np.array(thresholds),
    )
    if used_site:
        checks = {
            "without_site": replace(evaluation, scores=heard[scored]),
            "site_only": replace(evaluation, scores=expected[scored]),
        }
        evaluation = replace(evaluation, site_checks=checks)
    return evaluation, failures
