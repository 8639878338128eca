"""Nearest-neighbour learning on one mean per recording, whitened by within-recording covariance."""

import numpy as np

from tagstudio.learners.base import Learner, Task
from tagstudio.predictors.nearest import DistanceRatioDetector, NearestNeighbour
from tagstudio.predictors.network import Projection
from tagstudio.progress import Progress

_SHRINKAGE = 0.3
_CLEARLY_NEARER = 0.66


class Prototypes(Learner):
    """Learns one prototype per recording. Rows with the same group and targets are its views."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> NearestNeighbour:
        keys = np.column_stack([task.groups, task.targets])
        _, first, member, sizes = np.unique(keys, True, True, True, axis=0)
        means = np.zeros((len(first), task.vectors.shape[1]), np.float32)
        np.add.at(means, member, task.vectors / sizes[member, None])
        within = task.vectors - means[member]
        covariance = (within.T @ within / len(within)).astype(np.float64)
        covariance += _SHRINKAGE * (np.diag(np.diag(covariance)) - covariance)
        variances, axes = np.linalg.eigh(covariance)
        whitening = Projection(
            means.mean(axis=0), (axes / np.sqrt(variances + 1e-3)).astype(np.float32)
        )
        points, targets = whitening.apply(means), task.targets[first]
        progress.advance(1)
        if task.single_label:
            self.novelty_detector_ = DistanceRatioDetector(
                whitening, points, _CLEARLY_NEARER, targets.argmax(axis=1)
            )
        return NearestNeighbour(whitening, points, targets, task.single_label)
