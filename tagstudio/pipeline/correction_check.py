"""Score corrections by cross-validation: each is predicted from those of other groups alone."""

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.evaluation.curves import curve
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus, grouped
from tagstudio.pipeline.correction_fit import Learn, Lessons
from tagstudio.pipeline.overlaps import joined_by_overlap
from tagstudio.pipeline.provenance import known_to
from tagstudio.progress import Progress

_LEAST_RECORDINGS, _LEAST_GROUPS, _LEAST_PER_SIDE = 8, 3, 3


def check_corrections(
    base: Model,
    corrected: Model,
    corpus: Corpus,
    lessons: Lessons,
    learn: Learn,
    progress: Progress,
) -> str:
    """The scores of `base` and of the corrections, in words."""
    owners = lessons.owners[lessons.passages]
    usable = np.isin(np.arange(len(corpus.inputs)), owners) & (corpus.targets != UNKNOWN).any(1)
    if usable.sum() < _LEAST_RECORDINGS:
        return _too_few(f"you have judged {usable.sum()}")
    fair = usable & ~known_to(base.trained_on, corpus.inputs, progress.muted())
    if fair.sum() < _LEAST_RECORDINGS:
        return (
            f"There is no held-out score: it takes {_LEAST_RECORDINGS} judged recordings that are "
            f"new to the model, which was trained on {(usable & ~fair).sum():,} of your "
            f"{usable.sum():,}."
        )
    groups = joined_by_overlap(grouped(corpus, progress.muted()), progress.muted()).groups
    if (count := len(np.unique(groups[fair]))) < _LEAST_GROUPS:
        return _too_few(f"yours are from {count}")
    fold_of = np.full(groups.max() + 1, -1)
    fold_of[groups[fair]] = grouped_folds(corpus.targets[fair], groups[fair])
    folds, vectors = fold_of[groups[owners]], lessons.vectors

    before, after = np.zeros((2, len(vectors), len(corpus.labels)), np.float32)
    before[:, : len(base.labels)] = base.predictor.probabilities(vectors)
    for fold in progress.track(range(folds.max() + 1), folds.max() + 1):
        predictor = learn(lessons.rows(folds != fold), progress.muted())
        found = predictor.probabilities(vectors[folds == fold])
        after[folds == fold, : found.shape[1]] = found
    pool = np.max if base.pooling == "max" else np.mean
    before, after = (
        np.array([pool(scores[owners == row], axis=0) for row in np.flatnonzero(fair)])
        for scores in (before, after)
    )
    return _in_words(corrected, len(base.labels), corpus.targets[fair], before, after)


def _too_few(cause: str) -> str:
    return (
        f"There are too few corrections for a held-out score. It takes {_LEAST_RECORDINGS} "
        f"judged recordings (from {_LEAST_GROUPS} artists or groups), and {cause}."
    )


def _in_words(model: Model, base_labels: int, truth: Array, before: Array, after: Array) -> str:
    yes, no = truth == PRESENT, truth == ABSENT
    parts = []
    for verb, kind, given in (("found", "confirmed", yes), ("left off", "rejected", no)):
        if given.any():
            old, new = ((model.decide(each) == yes)[given].sum() for each in (before, after))
            parts.append(
                f"it {verb} {old:,} of {given.sum():,} {kind} tags before, and {new:,} after"
            )
    ranked = np.flatnonzero(np.minimum(yes.sum(axis=0), no.sum(axis=0)) >= _LEAST_PER_SIDE)

    def auc(scores: Array, labels: Array) -> str:
        curves = filter(None, (curve(truth[:, n], scores[:, n]) for n in labels))
        return f"{np.mean([each.auc for each in curves]):.2f}"

    if len(own := ranked[ranked < base_labels]):
        parts.append(f"mean AUC was {auc(before, own)}, and is {auc(after, own)}")
    if len(added := ranked[ranked >= base_labels]):
        parts.append(f"the new tags have a mean AUC of {auc(after, added)}")
    text = f"Held out, on the {len(truth):,} recordings that you judged: {'; '.join(parts)}."
    if not no.any():
        return f"{text} You have rejected nothing, so this cannot show tags that are wrongly added."
    if not yes.any():
        return f"{text} You have confirmed nothing, so this cannot show tags that are wrongly lost."
    return text
