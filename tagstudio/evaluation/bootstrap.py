"""The main measures on resampled data, and their bootstrap confidence intervals.

Groups, not recordings, are resampled, since a group's recordings are alike. A draw is a column of
weights, so each ranking is sorted once for all draws.
"""

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.evaluation.measures import fold_rows, scorable_labels
from tagstudio.evaluation.result import Evaluation
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

DRAWS = 200


def intervals(
    evaluation: Evaluation, point: dict[str, float | None], progress: Progress = SILENT
) -> dict[str, tuple[float, float]]:
    """95% intervals around the `point` estimates of accuracy, macro AUC and MAP."""
    _, member = np.unique(evaluation.groups, return_inverse=True)
    count = member.max() + 1
    if count < 2:
        return {}
    rng = np.random.default_rng(evaluation.seed)
    weights = rng.multinomial(count, np.full(count, 1 / count), DRAWS).T.astype(np.float32)
    draws, _ = resampled(evaluation, member, weights, progress)
    result = {}
    for name, values in draws.items():
        if (centre := point.get(name)) is not None and len(known := values[np.isfinite(values)]):
            # Repeated rows inflate average precision, so only the draws' spread is used.
            low, middle, high = np.quantile(known, (0.025, 0.5, 0.975))
            result[name] = (
                max(float(centre + low - middle), 0.0),
                min(float(centre + high - middle), 1.0),
            )
    return result


def resampled(
    evaluation: Evaluation, member: Array, weights: Array, progress: Progress = SILENT
) -> tuple[dict[str, Array], Array]:
    """Accuracy, macro AUC and MAP as (draws,), and each label's AUC as (labels, draws).

    `member` is each recording's row of `weights`, which is (groups, draws). What a draw cannot
    score is NaN.
    """
    draws, count = {}, weights.shape[1]
    if evaluation.single_label:
        right = evaluation.truth.argmax(axis=1) == evaluation.scores.argmax(axis=1)
        hits, sizes = (np.bincount(member, each, len(weights)) for each in (right, None))
        draws["accuracy"] = hits @ weights / (sizes @ weights)
    sums, shares = np.zeros((2, len(evaluation.labels), count)), np.zeros((1, 1, 1))
    scorable = np.flatnonzero(scorable_labels(evaluation))
    for rows in fold_rows(evaluation):
        # Draws that leave this fold as it is are computed once, in the first column.
        changed = (weights[np.unique(member[rows])] != 1).any(axis=0)
        own = np.insert(weights[:, changed], 0, 1, axis=1)[member[rows]]
        values = np.full((2, len(evaluation.labels), own.shape[1]), np.nan)
        for label in scorable:
            progress.check()
            truth, scores = evaluation.truth[rows, label], evaluation.scores[rows, label]
            values[:, label] = _weighted_ranking(truth, scores, own)
        values = values[..., np.cumsum(changed) * changed]
        known = np.isfinite(values[:1])
        share = known / np.maximum(known.sum(axis=1), 1)
        sums, shares = sums + share * np.nan_to_num(values), shares + share
    with np.errstate(invalid="ignore"):
        draws["macro_auc"], draws["map"] = sums.sum(axis=1) / shares.sum(axis=1)
        return draws, sums[0] / shares[0]


def _weighted_ranking(truth: Array, scores: Array, weights: Array) -> Array:
    """(2, draws): AUC and average precision, NaN where a draw lacks one kind of example."""
    present, absent = (np.flatnonzero(truth == value) for value in (PRESENT, ABSENT))

    def weight_above(rows: Array) -> tuple[Array, Array, Array]:
        """Of `rows`: the weight above each present score, the weight from it up, and in all."""
        rows = rows[np.argsort(-scores[rows])]
        running = np.zeros((len(rows) + 1, weights.shape[1]), weights.dtype)
        np.cumsum(weights[rows], axis=0, out=running[1:])
        above = np.searchsorted(-scores[rows], -scores[present], "left")
        from_it = np.searchsorted(-scores[rows], -scores[present], "right")
        return running[above], running[from_it], running[-1]

    _, hits, positives = weight_above(present)
    outranked, false_alarms, negatives = weight_above(absent)
    own = weights[present]
    with np.errstate(divide="ignore", invalid="ignore"):
        auc = 1 - (own * (outranked + false_alarms) / 2).sum(axis=0) / (positives * negatives)
        precision = (own * hits / np.maximum(hits + false_alarms, 1)).sum(axis=0) / positives
    return np.array([auc, np.where(negatives > 0, precision, np.nan)])
