"""Score starter-music's cross-validated probabilities."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from starters.music_clips import CLASSICAL, Clip
from starters.music_teachers import LABELS
from tagstudio.dataset import PRESENT, UNKNOWN, hard_targets
from tagstudio.evaluation.measures import measures
from tagstudio.evaluation.result import Evaluation
from tagstudio.models.model import default_thresholds, label_priors
from tagstudio.parts import Array

_PLAINLY = 0.3
"""Whether someone sings is scored only where the teachers are this far from one half."""


def report(
    clips: Sequence[Clip], labels: Sequence[str], targets: Array, scores: Array, unheard_fold: int
) -> dict[str, float]:
    """Print the figures. Returns the measures of the genres, the moods, Singing and Instrumental.

    `targets` and `scores` are (clips, labels). The network had not heard `unheard_fold`.
    """
    names, folds = np.array(labels), np.array([each.fold for each in clips])
    source = np.array(["" if each.altered else each.source for each in clips])
    sung = np.isin(names, ["voice: Singing", "voice: Instrumental"])
    tagged = ~np.isin(names, list(LABELS)) & ~sung
    truth = np.where(sung & (np.abs(targets - 0.5) < _PLAINLY), UNKNOWN, hard_targets(targets))

    def measured(rows: Array, columns: Array) -> dict[str, float]:
        cells = np.ix_(rows, columns)
        return _measures(tuple(names[columns]), truth[cells], scores[cells], folds[rows])

    of_4q = measured(source == "music-4q", tagged & (names != CLASSICAL))
    print(f"The 40 tags of 4Q, on its songs: macro AUC {of_4q['macro_auc']:.3f}")

    songs, unheard = np.isin(source, ["music-4q", "magnatune"]), folds == unheard_fold
    genres = np.char.startswith(names, "genre: ")
    leads = names[genres][scores[:, genres].argmax(axis=1)] == CLASSICAL
    classical = truth[:, labels.index(CLASSICAL)] == PRESENT
    for title, rows in (
        ("Emotify's classical performances", (source == "magnatune") & classical),
        ("Those that the network had not heard", (source == "magnatune") & classical & unheard),
        ("Other songs", songs & ~classical),
    ):
        print(f"{title}: Classical leads in {leads[rows].sum()} of {rows.sum()}")
    for label in LABELS:
        theirs, ours = (each[songs & unheard, labels.index(label)] for each in (targets, scores))
        plain = theirs >= min(0.5, np.quantile(theirs, 0.97))
        print(f"{label}: AUC {roc_auc_score(plain, ours):.3f} against the teachers")
    return measured((source != "") & (truth[:, tagged] != UNKNOWN).any(axis=1), tagged | sung)


def _measures(
    labels: tuple[str, ...], truth: Array, scores: Array, folds: Array
) -> dict[str, float]:
    folds = np.unique(folds, return_inverse=True)[1]
    priors = np.array([label_priors(truth[folds != fold]) for fold in range(folds.max() + 1)])
    blank = ("",) * len(truth)
    evaluation = Evaluation(
        data="",
        recipe="",
        settings={},
        seed=0,
        split="",
        notes=(),
        labels=labels,
        single_label=False,
        names=blank,
        paths=blank,
        spans_s=np.zeros((len(truth), 2)),
        groups=np.arange(len(truth)),
        folds=folds,
        truth=truth.astype(np.int8),
        scores=scores.astype(np.float32),
        priors=priors,
        fold_thresholds=default_thresholds(priors, "mean"),
    )
    return {name: value for name, value in measures(evaluation).items() if value is not None}
