"""How a recipe does at sites that it was not trained on."""

from dataclasses import replace

import numpy as np

from tagstudio.evaluation.result import Evaluation
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.held_out import run_trials, train_trials
from tagstudio.pipeline.train import Plan, PreparedDataset
from tagstudio.progress import Progress

_LEAST_TRAINING_ROWS = 4


def with_new_sites(
    evaluation: Evaluation, prepared: PreparedDataset, tested: Array, plan: Plan, progress: Progress
) -> Evaluation:
    """Adds the check `new_sites` on the `tested` rows, or a note that there can be none."""
    corpus = prepared.corpus
    if not (sides := site_sides(corpus, tested, plan.seed)):
        note = (
            "Sites cannot be left out in turn: too little would be left to train on, since "
            "groups are kept whole."
        )
        return replace(evaluation, notes=(*evaluation.notes, note))
    sites = len({example.site for example in corpus.rows(tested).examples} - {""})
    manner = "one at a time" if sites == len(sides) else f"in {len(sides)} folds"
    split = f"{sites} sites, left out {manner}. Each is scored by a model trained on other sites."
    trials = train_trials(prepared, plan, sides, progress, "New sites")
    check = replace(run_trials(corpus, trials, split, [])[0], site_checks={})
    return replace(evaluation, site_checks=evaluation.site_checks | {"new_sites": check})


def site_sides(corpus: Corpus, tested: Array, seed: int) -> list[tuple[Array, Array]]:
    """bool (recordings,) of training and of held-out rows, for at most five sets of whole sites.

    As in the evaluation itself, only `tested` rows are held out and no `test` row is trained on.
    """
    sites = np.array([example.site for example in corpus.examples])
    trainable = np.array([example.fold != "test" for example in corpus.examples])
    scored = tested & (sites != "")
    folds = grouped_folds(corpus.targets[scored], sites[scored], seed=seed)
    sides = []
    for fold in np.unique(folds):
        there = np.isin(sites, sites[scored][folds == fold])
        sides.append((trainable & ~np.isin(corpus.groups, corpus.groups[there]), scored & there))
    return sides if all(rows.sum() >= _LEAST_TRAINING_ROWS for rows, _ in sides) else []
