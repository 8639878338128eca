"""Smooths a model's scores, and holds a label until another has clearly taken over."""

from collections.abc import Sequence

import numpy as np

from tagstudio.parts import Array

QUIET, NOT_SURE = "quiet", "not sure"
UNFAMILIAR, UNDECIDED = "unlike anything it has learnt", "nothing is likely enough"
SILENT_DB = -80.0
"""Below this level the label is `QUIET`. A model's own `quiet` class can apply above it."""

_SMOOTHING_S, _BRIEF_SMOOTHING_S = 0.5, 0.3
_HOLD_S = 0.5
_HYSTERESIS = 1.25
"""The factor by which the current label's probability is favoured"""
_LEAST_PROBABILITY = 0.45
_LEAST_LEAD = 1.2
"""The least probability for a label, as a multiple of chance"""


class LabelSmoother:
    def __init__(
        self, labels: Sequence[str], thresholds: Array | None, *, brief: bool = False
    ) -> None:
        """Without `thresholds`, exactly one of the labels applies. `brief` sounds show sooner."""
        self._exclusive, self._brief = thresholds is None, brief
        self._labels = labels
        least = max(_LEAST_PROBABILITY, _LEAST_LEAD / len(labels))
        self._least = np.full(len(labels), least) if thresholds is None else thresholds
        self.probabilities = np.zeros(len(labels), np.float32)
        self.label = ""
        self.named: tuple[str, ...] = ()
        """All the labels that hold now, the most probable first"""
        self.doubt = ""
        """Why the label is `NOT_SURE`, in a few words; otherwise empty"""
        self._held_s = np.full(len(labels), -np.inf)
        self._log_novelty = 0.0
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
        smoothing_s = _BRIEF_SMOOTHING_S if self._brief else _SMOOTHING_S
        kept = float(np.exp((self._last_s - at_s) / smoothing_s))
        self._last_s = at_s
        self.probabilities = kept * self.probabilities + (1 - kept) * probabilities
        # On a log scale, or the mixture of two scenes would be remembered long after it.
        self._log_novelty = kept * self._log_novelty + (1 - kept) * np.log(novelty + 0.1)
        silent = level_db < SILENT_DB
        sure = self._sure() * (not silent)
        candidate = (
            self._labels[int(sure.argmax())] if sure.any() else QUIET if silent else NOT_SURE
        )
        at_once = self._brief and sure.any()
        if candidate == self.label or at_once or at_s - self._agreed_s > _HOLD_S:
            self.label, self._agreed_s = candidate, at_s
        if self.label != NOT_SURE:
            self.doubt = ""
        elif candidate == NOT_SURE:
            self.doubt = UNFAMILIAR if self._unfamiliar else UNDECIDED
        self._held_s[sure > 0] = at_s
        held = np.flatnonzero(at_s - self._held_s <= _HOLD_S)
        others = (self._labels[n] for n in held[np.argsort(-self.probabilities[held])])
        named = [self.label] if self._exclusive else others
        self.named = tuple(label for label in named if label not in (QUIET, NOT_SURE))

    @property
    def _unfamiliar(self) -> bool:
        return bool(self._log_novelty > np.log(1.1))

    def _sure(self) -> Array:
        """(labels,): the probabilities that are high enough, and zeros for the rest."""
        weighed = self.probabilities.copy()
        if self.label in self._labels and not self._brief:
            weighed[self._labels.index(self.label)] *= _HYSTERESIS
        return weighed * (weighed >= self._least) * (not self._unfamiliar)
