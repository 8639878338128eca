"""Multi-instance learning by diverse density: which instances of a bag explain its label.

A witness of a label has a near neighbour in other bags with the label, and none in those without.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.parts import Array
from tagstudio.predictors.familiarity import squared_distances

_NEAREST_SHARE = 0.3
"""Of the bags on either side. A call has several forms, so it need not be like all."""
_NEGLIGIBLE = 0.5


@dataclass(frozen=True, eq=False)
class Bags:
    instances: Sequence[Array]
    """(instances, values) for each bag, none empty"""
    targets: Array
    groups: Array

    def scores(self, points: Array, group: int, labels: Sequence[int]) -> Array:
        """(points, labels) from -1 to 1: how well each explains a label, going by other groups.

        Where those have no bag on one side, zeros stand for it: an instance with nothing in it.
        """
        gaps = [squared_distances(points, bag).min(axis=1) for bag in self.instances]
        distances = np.sqrt(np.reshape(gaps, (-1, len(points))).T)
        lengths = np.linalg.norm(points, axis=1)
        scores = np.zeros((len(points), len(labels)), np.float32)
        for column, label in enumerate(labels):
            said = np.where(self.groups == group, -2, self.targets[:, label])
            near = _nearest(distances[:, said == PRESENT], np.ones_like(lengths))
            far = _nearest(distances[:, said == ABSENT], lengths)
            scores[:, column] = (far - near) / (far + near + _NEGLIGIBLE)
        return scores


def most_unlike(points: Array, count: int) -> Array:
    """Indices of at most `count` rows: the farthest from zero, then from all those before."""
    chosen = [int(np.square(points).sum(axis=1).argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        gaps = np.minimum(gaps, np.square(points - points[chosen[-1]]).sum(axis=1))
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _nearest(distances: Array, otherwise: Array) -> Array:
    count = int(np.ceil(_NEAREST_SHARE * distances.shape[1]))
    return np.sort(distances, axis=1)[:, :count].mean(axis=1) if count else otherwise
