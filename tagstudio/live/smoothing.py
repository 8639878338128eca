"""Smooths a model's scores, and holds a label until another has clearly taken over."""

from collections.abc import Sequence

import numpy as np

from tagstudio.parts import Array

QUIET, NOT_SURE = "quiet", "not sure"
SILENT_DB = -80.0
"""Below this level the label is `QUIET`. A model's own `quiet` class can apply above it."""

_SMOOTHING_S = 0.5
_HOLD_S = 0.5
_HYSTERESIS = 1.25
"""The factor by which the current label's probability is favoured"""
_LEAST_PROBABILITY = 0.45
_LEAST_LEAD = 1.2
"""The least probability for a label, as a multiple of chance"""


class LabelSmoother:
    def __init__(self, labels: Sequence[str], thresholds: Array | None) -> None:
        """Without `thresholds`, exactly one of the labels applies."""
        self._labels = labels
        least = max(_LEAST_PROBABILITY, _LEAST_LEAD / len(labels))
        self._least = np.full(len(labels), least) if thresholds is None else thresholds
        self.probabilities = np.zeros(len(labels), np.float32)
        self.label = ""
        self._strangeness = 0.0
        self._last_s = -np.inf
        self._agreed_s = -np.inf
        """When the scores last spoke for `label`"""

    @property
    def probability(self) -> float:
        """The smoothed probability of `label`, or the highest one if the model lacks that label."""
        if self.label in self._labels:
            return float(self.probabilities[self._labels.index(self.label)])
        return 1.0 if self.label == QUIET else float(self.probabilities.max())

    def update(self, at_s: float, probabilities: Array, novelty: float, level_db: float) -> None:
        kept = float(np.exp((self._last_s - at_s) / _SMOOTHING_S))
        self._last_s = at_s
        self.probabilities = kept * self.probabilities + (1 - kept) * probabilities
        # On a log scale, or the mixture of two scenes would be remembered long after it.
        self._strangeness = kept * self._strangeness + (1 - kept) * np.log(novelty + 0.1)
        candidate = QUIET if level_db < SILENT_DB else self._first()
        if candidate == self.label or at_s - self._agreed_s > _HOLD_S:
            self.label, self._agreed_s = candidate, at_s

    def _first(self) -> str:
        weighed = self.probabilities.copy()
        if self.label in self._labels:
            weighed[self._labels.index(self.label)] *= _HYSTERESIS
        sure = weighed * (weighed >= self._least)
        familiar = self._strangeness <= np.log(1.1)
        return self._labels[int(sure.argmax())] if familiar and sure.any() else NOT_SURE
