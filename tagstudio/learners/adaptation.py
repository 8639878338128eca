"""Adapt a trained predictor to a person's corrections, without its training data."""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.block_kernel import uniform_kernel
from tagstudio.learners.lbfgs import minimise
from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, logit, sigmoid
from tagstudio.predictors.combined import Adapted, with_new_labels
from tagstudio.predictors.fusion import RidgeScores
from tagstudio.progress import Progress

_MOST_LANDMARKS = 1500
_SHARPNESS = 2.0
_OFFSET_SPREAD = 6.0
"""The prior's deviation in log-odds: enough for one correction to overturn a sure mistake"""
_SCORES_WEIGHT = 0.3
"""The kernel's weight on the base's own scores; the rest is on the features"""
_ANCHOR_WEIGHT = 0.15


class Adaptation(Learner):
    """Kernel logistic regression with the base's log-odds as its starting point.

    Targets have the base's labels first. A label without a known target is not touched.
    Unlabelled rows hold lightly to what the base says, so that confirming a label on a few
    recordings does not raise it on all.
    """

    def __init__(self, base: Predictor, seed: int = 0) -> None:
        self.base = base
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Adapted:
        rng = np.random.default_rng(self.seed)
        kept = rng.permutation(len(task.vectors))[:_MOST_LANDMARKS]
        task = task.rows(np.sort(kept))
        vectors = np.vstack([task.vectors, task.unlabelled])
        base = self.base.probabilities(vectors)
        columns = np.flatnonzero((task.targets != UNKNOWN).any(axis=0))
        start = with_new_labels(base, task.targets.shape[1] - base.shape[1])[:, columns]

        features = np.hstack([vectors, logit(base)])
        kernel = uniform_kernel(features, (*task.blocks, base.shape[1]), _SHARPNESS)
        shares = [(1 - _SCORES_WEIGHT) / len(task.blocks)] * len(task.blocks)
        kernel = replace(kernel, weights=np.array([*shares, _SCORES_WEIGHT], np.float32))
        points = kernel.standardise(features)
        # The unlabelled rows only restrain: as landmarks they could cancel a correction's reach.
        landmarks = points[: len(task.vectors)]
        gram = kernel.gram(points, landmarks)
        spectrum, axes = np.linalg.eigh(gram[: len(landmarks)].astype(np.float64))
        whitening = (axes * _OFFSET_SPREAD / np.sqrt(spectrum + 1e-2)).astype(np.float32)

        targets = np.full(start.shape, UNKNOWN, np.int8)
        targets[: len(landmarks)] = task.targets[:, columns]
        known = targets != UNKNOWN
        # A long recording has several windows, but is one example.
        _, member, sizes = np.unique(task.groups, return_inverse=True, return_counts=True)
        weights = np.full(start.shape, _ANCHOR_WEIGHT, np.float32)
        weights[: len(landmarks)] = np.where(known[: len(landmarks)], 1, _ANCHOR_WEIGHT)
        weights[: len(landmarks)] /= np.sqrt(sizes[member])[:, None]
        wanted = np.where(known, targets == PRESENT, start).astype(np.float32)
        solution = _fit(gram @ whitening, logit(start), wanted, weights, progress)
        offsets = RidgeScores(kernel, landmarks, whitening @ solution)
        return Adapted(self.base, base.shape[1], columns, offsets, task.single_label)


def _fit(design: Array, start: Array, wanted: Array, weights: Array, progress: Progress) -> Array:
    """(columns, labels): least weighted log-loss of `start + design @ x`, with a unit prior."""
    shape = (design.shape[1], start.shape[1])

    def objective(flat: Array) -> tuple[float, Array]:
        progress.check()
        logits = start + design @ flat.reshape(shape)
        loss = (weights * (np.logaddexp(0, logits) - wanted * logits)).sum(dtype=np.float64)
        gradient = design.T @ (weights * (sigmoid(logits) - wanted))
        return float(loss + flat @ flat / 2), gradient.ravel() + flat

    flat = minimise(objective, np.zeros(np.prod(shape), np.float32), iterations=300, tolerance=1e-6)
    return flat.reshape(shape)
