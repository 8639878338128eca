"""ROC, precision-recall and calibration curves of one column of scores."""

from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.parts import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """Counts of true and false positives at each distinct score, from the highest down."""

    thresholds: Array
    hits: Array
    false_alarms: Array

    @property
    def recall(self) -> Array:
        return self.hits / self.hits[-1]

    @property
    def precision(self) -> Array:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def false_alarm_rate(self) -> Array:
        return self.false_alarms / self.false_alarms[-1]

    @property
    def roc(self) -> tuple[Array, Array]:
        """False-alarm rates and recalls, from the origin."""
        return np.append(0, self.false_alarm_rate), np.append(0, self.recall)

    @property
    def auc(self) -> float:
        false_alarm_rate, recall = self.roc
        return float(np.trapezoid(recall, false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def precision_at(self, count: int) -> float:
        """The precision of the `count` highest scores. Tied scores share their hits evenly."""
        accepted = np.append(0, self.hits + self.false_alarms)
        count = min(count, accepted[-1])
        return float(np.interp(count, accepted, np.append(0, self.hits)) / count)

    def best_f_threshold(self) -> float:
        f_scores = 2 * self.hits / (self.hits + self.false_alarms + self.hits[-1])
        return float(self.thresholds[f_scores.argmax()])

    def threshold_for_precision(self, wanted: float) -> float | None:
        """The lowest threshold with this precision; `None` if there is none."""
        reached = np.flatnonzero(self.precision >= wanted)
        return float(self.thresholds[reached[-1]]) if len(reached) else None


def curve(truth: Array, scores: Array) -> Curve | None:
    """The curve of the known entries. `None` unless there are positive and negative examples."""
    known = truth != UNKNOWN
    present, scores = truth[known] == PRESENT, scores[known]
    if present.all() or not present.any():
        return None
    order = np.argsort(-scores)
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    hits = np.cumsum(present[order])[ends]
    return Curve(ranked[ends], hits, ends + 1 - hits)


def calibration(truth: Array, scores: Array, bins: int = 10) -> tuple[Array, Array, Array]:
    """For each band of probability that has entries: mean score, share present, and count."""
    known = truth != UNKNOWN
    band = np.minimum((scores[known] * bins).astype(int), bins - 1)
    counts = np.bincount(band, minlength=bins)
    used = counts > 0
    said = np.bincount(band, scores[known], bins)[used] / counts[used]
    found = np.bincount(band, truth[known] == PRESENT, bins)[used] / counts[used]
    return said, found, counts[used]
