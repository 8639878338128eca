"""Predictors that build on other predictors, or on a network's own scores."""

from dataclasses import dataclass, field

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, link, logit, sigmoid
from tagstudio.predictors.fusion import CHUNK_ROWS, RidgeScores

_NEW_LABEL_LOGIT = -3.0


@dataclass(frozen=True, eq=False)
class ColumnSelector(Predictor, kind="columns"):
    """Selects columns of features that are probabilities already."""

    columns: Array

    def probabilities(self, vectors: Array) -> Array:
        return vectors[:, self.columns]


@dataclass(frozen=True, eq=False)
class Ensemble(Predictor, kind="committee"):
    """One predictor for the first `width` features and one for the rest, summed in log-odds."""

    first: Predictor
    rest: Predictor
    width: int
    single_label: bool
    weights: Array = field(default_factory=lambda: np.full(2, 0.5, np.float32))

    def probabilities(self, vectors: Array) -> Array:
        one = self.first.probabilities(vectors[:, : self.width])
        other = self.rest.probabilities(vectors[:, self.width :])
        logits = self.weights[0] * logit(one) + self.weights[1] * logit(other)
        return link(logits, single_label=self.single_label)


@dataclass(frozen=True, eq=False)
class LocalOffsets(RidgeScores, kind="local-offsets"):
    """Offsets to log-odds, from how far the likeness to each landmark exceeds its floor."""

    floors: Array
    """(2, landmarks): for the base's labels, and for new ones"""
    powers: Array
    """(landmarks,) from 1 to 2. At 2, a slight likeness hardly moves the base's labels."""
    is_new: Array
    """bool (labels,)"""

    def apply(self, vectors: Array) -> Array:
        moves = np.empty((len(vectors), len(self.is_new)), np.float32)
        for start in range(0, len(vectors), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            known, new = above_floors(self.likeness(vectors[chunk]), self.floors, self.powers)
            moves[chunk] = np.where(self.is_new, new @ self.coefficients, known @ self.coefficients)
        return moves


def above_floors(gram: Array, floors: Array, powers: Array) -> tuple[Array, Array]:
    """`gram`, scaled to be zero at each row of `floors`.

    The first is also zero below its floor, and is raised to `powers`.
    """
    known, new = ((gram - floor) / (1 - floor) for floor in floors)
    return np.maximum(known, 0) ** powers, new


@dataclass(frozen=True, eq=False)
class Adapted(Predictor, kind="adapted"):
    """A fixed predictor plus a kernel model of offsets to the log-odds of some labels."""

    base: Predictor
    base_labels: int
    """Any further labels are the user's own."""
    columns: Array
    """The labels that are moved"""
    offsets: RidgeScores
    """From the features, and the base's log-odds after them"""
    single_label: bool

    def probabilities(self, vectors: Array) -> Array:
        base = self.base.probabilities(vectors)
        added = max(int(self.columns.max()) + 1 - self.base_labels, 0)
        result = with_new_labels(base, added)
        moves = self.offsets.apply(np.hstack([vectors, logit(base)]))
        result[:, self.columns] = sigmoid(logit(result[:, self.columns]) + moves)
        return result / result.sum(axis=1, keepdims=True) if self.single_label else result


def with_new_labels(probabilities: Array, count: int) -> Array:
    """Append `count` columns with a low constant probability."""
    unlikely = float(sigmoid(np.array(_NEW_LABEL_LOGIT)))
    return np.pad(probabilities, ((0, 0), (0, count)), constant_values=unlikely)
