"""The numbers of an evaluation. A number that the data cannot give is `None`, never 0 or NaN."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.evaluation.curves import Curve, curve
from tagstudio.evaluation.result import Evaluation
from tagstudio.parts import Array

TOO_FEW = "too few examples"
LEAST_TO_SCORE = 2
DIVERSITY = 1.25
TAGS_PER_SONG = 10

MEASURES = {
    "accuracy": ("Accuracy", "The share of recordings whose most probable class is right."),
    "macro_auc": ("Macro AUC", "Area under each label's ROC curve, averaged over labels (AROC)."),
    "micro_auc": ("Micro AUC", "Area under one ROC curve over all recordings and labels."),
    "map": ("MAP", "Average precision of each label's ranking, averaged over labels."),
    "p_at_3": ("P@3", "Precision among a label's 3 highest-ranked recordings."),
    "p_at_5": ("P@5", "Precision among a label's 5 highest-ranked recordings."),
    "p_at_10": ("P@10", "Precision among a label's 10 highest-ranked recordings."),
    "annotation_precision": ("Top-10 precision", "Per label, when each song gets ten tags."),
    "annotation_recall": ("Top-10 recall", "Per label, when each song gets ten tags."),
    "annotation_f": ("Top-10 F", "The harmonic mean of top-10 precision and recall."),
}
"""Each measure's title and meaning."""
AVERAGING = (
    "Ranking measures and their curves are averaged over labels within each fold, then over folds. "
    "A label that only some folds can score weighs less."
)
RANKING = ("macro_auc", "map", "p_at_3", "p_at_5", "p_at_10")


@dataclass(frozen=True)
class LabelScore:
    label: str
    examples: int
    auc: float | None
    average_precision: float | None
    p_at_10: float | None
    precision: float | None
    recall: float | None
    f: float | None
    threshold: float | None
    weight: float | None
    """Its weight in macro averages. The mean is 1; a label that some folds cannot score has less.
    """


@dataclass(frozen=True, eq=False)
class Rankings:
    """A curve for each label in each fold that has both kinds of example of it.

    Every figure and line of a ranking measure is a mean of these, under these weights.
    """

    curves: list[Curve]
    labels: Array
    """(curves,): the column of each"""
    weights: Array
    """(curves,), summing to 1. The folds count equally, and so do the labels within a fold."""
    values: Array
    """(curves, `RANKING`)"""

    def of_label(self, label: int) -> "Rankings":
        own = np.flatnonzero(self.labels == label)
        curves = [self.curves[index] for index in own]
        return Rankings(curves, self.labels[own], self.weights[own], self.values[own])

    def means(self) -> dict[str, float | None]:
        if not self.curves:
            return dict.fromkeys(RANKING)
        means = np.average(self.values, axis=0, weights=self.weights)
        return dict(zip(RANKING, np.minimum(means, 1).tolist(), strict=True))


def measures(evaluation: Evaluation) -> dict[str, float | None]:
    """The `MEASURES` that apply, averaged over labels within each fold, then over folds."""
    truth, scores = evaluation.truth, evaluation.scores
    result: dict[str, float | None] = {}
    if evaluation.single_label:
        result["accuracy"] = float(np.mean(truth.argmax(axis=1) == scores.argmax(axis=1)))
    result |= rankings(evaluation).means()
    pooled = curve(truth, scores)
    result["micro_auc"] = pooled.auc if pooled else None
    # With ten labels or fewer every song would get them all.
    if not evaluation.single_label and len(evaluation.labels) > TAGS_PER_SONG:
        folds = [
            annotation(truth[rows], scores[rows], evaluation.priors[fold])
            for fold, rows in enumerate(fold_rows(evaluation))
        ]
        for index, name in enumerate(("precision", "recall", "f")):
            result[f"annotation_{name}"] = _mean(fold[index] for fold in folds if fold)
    return {name: result[name] for name in MEASURES if name in result}


def label_scores(evaluation: Evaluation) -> list[LabelScore]:
    ranked, scorable = rankings(evaluation), scorable_labels(evaluation)
    scored_labels = len(np.unique(ranked.labels))
    thresholds = evaluation.thresholds.mean(axis=0)
    rows = []
    for index, ((hits, misses), (false_alarms, _)) in enumerate(evaluation.outcomes().tolist()):
        own = ranked.of_label(index)
        auc, average_precision, _, _, p_at_10 = own.means().values()
        enough = scorable[index]
        rows.append(
            LabelScore(
                evaluation.labels[index],
                hits + misses,
                auc,
                average_precision,
                p_at_10,
                hits / (hits + false_alarms) if enough and hits + false_alarms else None,
                hits / (hits + misses) if enough else None,
                2 * hits / (2 * hits + misses + false_alarms) if enough else None,
                None if evaluation.single_label else float(thresholds[index]),
                round(float(own.weights.sum()) * scored_labels, 12) if own.curves else None,
            )
        )
    return rows


def annotation(truth: Array, scores: Array, priors: Array) -> tuple[float, float, float] | None:
    """Mean per-tag precision and recall, and their F, when each song gets its ten best tags."""
    adjusted = scores - DIVERSITY * scores.mean(axis=0)
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, np.argsort(-adjusted, kind="stable")[:, :TAGS_PER_SONG], True, 1)
    present = truth == PRESENT
    occurs = present.any(axis=0)
    if not occurs.any():
        return None
    hits, given = (chosen & present).sum(axis=0), (chosen & (truth != UNKNOWN)).sum(axis=0)
    precision = float(np.where(given, hits / np.maximum(given, 1), priors)[occurs].mean())
    recall = float((hits[occurs] / present.sum(axis=0)[occurs]).mean())
    return precision, recall, 2 * precision * recall / max(precision + recall, 1e-12)


def scorable_labels(evaluation: Evaluation) -> Array:
    """bool (labels,): which can be scored. One example cannot be both learned and tested."""
    present = (evaluation.truth == PRESENT).sum(axis=0)
    return (present >= LEAST_TO_SCORE) & ((evaluation.truth != UNKNOWN).sum(axis=0) > present)


def fold_rows(evaluation: Evaluation) -> list[Array]:
    return [np.flatnonzero(evaluation.folds == fold) for fold in range(len(evaluation.priors))]


def rankings(evaluation: Evaluation) -> Rankings:
    curves: list[Curve] = []
    labels: list[int] = []
    weights: list[float] = []
    scorable = np.flatnonzero(scorable_labels(evaluation)).tolist()
    for rows in fold_rows(evaluation):
        truth, scores = evaluation.truth[rows].T, evaluation.scores[rows].T
        found = {label: one for label in scorable if (one := curve(truth[label], scores[label]))}
        curves += found.values()
        labels += found
        weights += [1 / len(found) for _ in found]
    values = [(c.auc, c.average_precision, *map(c.precision_at, (3, 5, 10))) for c in curves]
    return Rankings(
        curves,
        np.array(labels, int),
        np.array(weights) / (sum(weights) or 1),
        np.array(values).reshape(-1, len(RANKING)),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None and not np.isnan(value)]
    return float(np.mean(known)) if known else None
