"""Soft-margin support vector machines for many labels at once, by ADMM on the dual.

Labels differ only in the bounds on their dual variables. So each step is one ridge regression
with a matrix that they all share, and a clip. A row whose bounds are zero is left out of its
label's machine, which serves for unknown targets and for held-out folds alike.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_RELAXATION = 1.7
_MOST_STEPS = 500
_TYPICAL_STEPS = 40


class HingeSolver:
    """Fits linear SVMs with a free bias on `features` (rows, width), which it overwrites.

    `cost` is the usual C. The rows' mean squared distance from their mean should be about one.
    """

    def __init__(self, features: Array, cost: float, tolerance: float = 3e-3) -> None:
        self.cost, self.tolerance = cost, tolerance
        self.ridge = cost**-0.5  # any value has the same solution; this takes fewest steps
        self.mean = features.mean(axis=0)
        features -= self.mean
        normal = (features.T @ features).astype(np.float64)
        normal[np.diag_indices_from(normal)] += self.ridge
        self.factor = cholesky(normal, lower=True, overwrite_a=True).astype(np.float32)
        self.basis = solve_triangular(self.factor, features.T, lower=True, overwrite_b=True).T
        rows, width = features.shape
        self.smoother = self.basis @ self.basis.T if rows < 2 * width else None

    def solve(self, targets: Array, progress: Progress = SILENT) -> tuple[Array, Array, Array]:
        """Weights (width, labels), bias (labels,), and every row's scores (rows, labels).

        A label's present and absent rows weigh the same in total.
        """
        present, absent = targets == PRESENT, targets == ABSENT
        signs = present.astype(np.float32) - absent
        budget = self.ridge * self.cost * (present | absent).sum(axis=0) / 2
        high = present * (budget / np.maximum(present.sum(axis=0), 1)).astype(np.float32)
        low = absent * (-budget / np.maximum(absent.sum(axis=0), 1)).astype(np.float32)
        state = np.zeros_like(signs)
        for step in range(1, _MOST_STEPS + 1):
            duals = np.minimum(np.maximum(state, low), high)
            goals = signs + 2 * duals - state
            scores = self._smooth(goals)
            gap = goals - scores - duals
            state += _RELAXATION * gap
            progress.advance(step / (step + _TYPICAL_STEPS / 4))
            if np.einsum("ij,ij->j", gap, gap).max() <= self.tolerance**2 * len(gap):
                break
        weights = solve_triangular(self.factor, self.basis.T @ goals, lower=True, trans="T")
        return weights, goals.mean(axis=0) - self.mean @ weights, scores

    def _smooth(self, goals: Array) -> Array:
        """The fitted values of a ridge regression on `goals` (rows, labels)."""
        if self.smoother is None:
            return self.basis @ (self.basis.T @ goals) + goals.mean(axis=0)
        return self.smoother @ goals + goals.mean(axis=0)
