"""An ensemble of a recipe's own learner and kernel fusion on pretrained networks' outputs."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone

from tagstudio.dataset import UNKNOWN
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.learners.base import Learner, Task, log_loss
from tagstudio.learners.fusion import KernelFusion, checkable
from tagstudio.parts import Array
from tagstudio.predictors.base import logit
from tagstudio.predictors.combined import Ensemble
from tagstudio.progress import Progress

_FOLDS = 3
_ENOUGH_HELD_OUT_ROWS = 200
_WEIGHT_SPREAD = 0.25
"""The deviation of the prior on each weight, around one half"""
_LEAST_WEIGHT = 0.2
"""Held-out scores flatter the better part a little, and a calibrated weak part does no harm."""


class WithNetworks(Learner):
    """`learner` gets the first `own_blocks` blocks, and kernel fusion the others.

    The weight of each is that which best predicts held-out groups.
    """

    def __init__(self, learner: Learner, own_blocks: int, seed: int = 0) -> None:
        self.learner = learner
        self.own_blocks = own_blocks
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Ensemble:
        own, others = task.blocks[: self.own_blocks], task.blocks[self.own_blocks :]
        width = sum(own)

        def part(columns: slice, blocks: tuple[int, ...]) -> Task:
            vectors, unlabelled = task.vectors[:, columns], task.unlabelled[:, columns]
            return replace(task, vectors=vectors, unlabelled=unlabelled, blocks=blocks)

        own_task = part(slice(width), own)
        first = self.learner.learn(own_task, progress.part(0, 0.45))
        self.chosen_ = getattr(self.learner, "chosen_", {})
        if isinstance(self.learner, KernelFusion):
            fusion, held_out = clone(self.learner), self.learner.held_out_
        else:
            fusion = KernelFusion(seed=self.seed)
            held_out = self._held_out(own_task, progress.part(0.45, 0.7))
        rest = fusion.learn(part(slice(width, None), others), progress.part(0.7, 1))
        weights = blend_weights(np.stack([held_out, fusion.held_out_], axis=-1), task)
        return Ensemble(first, rest, width, task.single_label, weights)

    def _held_out(self, task: Task, progress: Progress) -> Array:
        """Probabilities from copies of the learner that lacked a fold. NaN in the later folds."""
        folds = grouped_folds(task.targets, task.groups, count=_FOLDS, seed=self.seed)
        found = np.full(task.targets.shape, np.nan, np.float32)
        for fold in range(_FOLDS if folds.max() + 1 == _FOLDS else 0):
            if np.sum(folds < fold) < _ENOUGH_HELD_OUT_ROWS:
                share = progress.part(fold / _FOLDS, (fold + 1) / _FOLDS)
                predictor = clone(self.learner).learn(task.rows(folds != fold), share)
                found[folds == fold] = predictor.probabilities(task.vectors[folds == fold])
        return found


def blend_weights(held_out: Array, task: Task) -> Array:
    """(models,): the factor on each one's log-odds, from probabilities (rows, labels, models)."""
    rows = np.isfinite(held_out).all(axis=(1, 2)) & task.originals
    targets = np.where(checkable(task), task.soft_targets, UNKNOWN)[rows]
    even = np.full(held_out.shape[2], 1 / held_out.shape[2])
    if not (targets != UNKNOWN).any():
        return even.astype(np.float32)
    logits, evidence = logit(held_out[rows]), len(np.unique(task.groups[rows]))

    def objective(weights: Array) -> tuple[float, Array]:
        loss, residual = log_loss(logits @ weights, targets, single_label=task.single_label)
        deviations = (weights - even) / _WEIGHT_SPREAD
        gradient = evidence * np.tensordot(residual, logits, 2) + deviations / _WEIGHT_SPREAD
        return evidence * loss + deviations @ deviations / 2, gradient

    found = minimize(objective, even, jac=True, bounds=[(_LEAST_WEIGHT, 1)] * len(even))
    return np.asarray(found.x, np.float32)
