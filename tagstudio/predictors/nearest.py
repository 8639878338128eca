"""Nearest-neighbour prediction. Its two parts are those of `quick-scenes` models of format 1."""

from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, link
from tagstudio.predictors.network import Projection
from tagstudio.predictors.novelty import NoveltyDetector, squared_distances

_STEEPNESS = 5
"""A squared distance of 70% of the next class's gives odds of six to one."""


@dataclass(frozen=True, eq=False)
class NearestNeighbour(Predictor, kind="nearest"):
    """Scores labels by ratios of nearest distances, since speech or a room lengthens them all."""

    whitening: Projection
    points: Array
    targets: Array
    """int8 (points, labels)"""
    single_label: bool

    def probabilities(self, vectors: Array) -> Array:
        distances = squared_distances(self.whitening.apply(vectors), self.points) + 1e-3
        return probabilities_by_distance(distances, self.targets, single_label=self.single_label)


def probabilities_by_distance(distances: Array, targets: Array, *, single_label: bool) -> Array:
    """(rows, labels) from squared distances (rows, points), and the points' targets."""

    def nearest(target: int) -> Array:
        chosen = np.equal(targets.T, target)
        return np.column_stack([distances[:, each].min(axis=1, initial=1e9) for each in chosen])

    rival = 1 if single_label else nearest(ABSENT)
    return link(_STEEPNESS * np.log(rival / nearest(PRESENT)), single_label=single_label)


@dataclass(frozen=True, eq=False)
class DistanceRatioDetector(NoveltyDetector, kind="distinct"):
    """Measures novelty as the distance to the nearest class over that to the next, by `limit`."""

    classes: Array
    """(points,)"""

    def novelty(self, vectors: Array) -> Array:
        distances = squared_distances(self.sketch.apply(vectors), self.points) + 1e-3
        others = self.classes != self.classes[distances.argmin(axis=1), None]
        return distances.min(axis=1) / np.where(others, distances, np.inf).min(axis=1) / self.limit

    def with_examples(self, vectors: Array, labels: Array) -> "DistanceRatioDetector":
        return self
