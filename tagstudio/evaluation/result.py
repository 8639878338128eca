"""An evaluation as it is stored: held-out scores beside the truth. Measures derive from these."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.parts import Array, Part

SITE_CHECKS = {
    "without_site": "{} without site",
    "new_sites": "{} at new sites",
    "site_only": "Site only, no audio",
}
"""Tests of how much of a result comes from knowing the site, with their titles"""


@dataclass(frozen=True, eq=False)
class Evaluation(Part, kind="evaluation"):
    data: str
    recipe: str
    settings: dict[str, Any]
    seed: int
    split: str
    """In words, how the held-out recordings were chosen"""
    notes: tuple[str, ...]
    labels: tuple[str, ...]
    single_label: bool
    names: tuple[str, ...]
    """Each held-out recording's file, as the dataset gives it"""
    paths: tuple[str, ...]
    spans_s: Array
    """(recordings, 2): the start and end of what was scored; zeros for ready features"""
    groups: Array
    folds: Array
    """(recordings,): the fold, from 0, in which each was held out"""
    truth: Array
    """int8 (recordings, labels)"""
    scores: Array
    """float32 (recordings, labels)"""
    priors: Array
    """(folds, labels): how common each label was in that fold's training recordings"""
    fold_thresholds: Array
    """(folds, labels): those of that fold's model"""
    chosen_thresholds: dict[str, float] = field(default_factory=dict)
    """Thresholds that a person has set on these scores"""
    site_checks: dict[str, "Evaluation"] = field(default_factory=dict)
    """Those of `SITE_CHECKS` that could be made, if the scores depend on a site prior"""

    @property
    def thresholds(self) -> Array:
        """(folds, labels)"""
        thresholds = self.fold_thresholds.copy()
        for label, value in self.chosen_thresholds.items():
            thresholds[:, self.labels.index(label)] = value
        return thresholds

    def decisions(self) -> Array:
        """bool (recordings, labels): the most probable class, or every tag at its threshold."""
        if self.single_label:
            return self.scores.argmax(axis=1)[:, None] == np.arange(len(self.labels))
        return self.scores >= self.thresholds[self.folds]

    def baseline(self) -> "Evaluation":
        """The same evaluation of a baseline that ignores the audio and predicts the priors."""
        return replace(self, recipe="frequency only", scores=self.priors[self.folds])

    def confusion(self) -> Array:
        """(true class, predicted class) counts, for a single-label evaluation."""
        count = len(self.labels)
        cells = self.truth.argmax(axis=1) * count + self.scores.argmax(axis=1)
        return np.bincount(cells, minlength=count * count).reshape(count, count)

    def outcomes(self) -> Array:
        """(labels, 2, 2) counts: truly present or absent, by predicted present or absent."""
        said = self.decisions()
        return np.array(
            [
                [((self.truth == truth) & (said == guess)).sum(axis=0) for guess in (True, False)]
                for truth in (PRESENT, ABSENT)
            ]
        ).transpose(2, 0, 1)

    def mistakes(self, most: int = 500) -> list["Mistake"]:
        """The model's most confident errors. Often the label is what is wrong."""
        wrong = (self.decisions() != (self.truth == PRESENT)) & (self.truth != UNKNOWN)
        if self.single_label:
            wrong &= self.truth == ABSENT
        rows, columns = np.nonzero(wrong)
        scores, missed = self.scores[rows, columns], self.truth[rows, columns] == PRESENT
        # Each side of the threshold is stretched to 0..1, or rare tags would fill the list.
        limit = 0.0 if self.single_label else self.thresholds[self.folds[rows], columns]
        sureness = np.abs(scores - limit) / np.maximum(np.where(missed, limit, 1 - limit), 1e-9)
        order = np.argsort(-sureness, kind="stable")[:most]
        return [
            Mistake(int(rows[i]), int(columns[i]), float(scores[i]), bool(missed[i])) for i in order
        ]


@dataclass(frozen=True)
class Mistake:
    row: int
    label: int
    probability: float
    missed: bool
    """The label was given but not predicted, rather than predicted but not given."""
