"""Self-training for kernel ridge: unlabelled rows join in under the classes that they are given.

The guesses are evened out to the classes' frequencies (distribution alignment). Without that, a
class that is guessed too often would only grow.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from tagstudio.dataset import UNKNOWN
from tagstudio.learners.base import log_loss
from tagstudio.learners.calibration import fit_calibration
from tagstudio.parts import Array
from tagstudio.predictors.fusion import Calibration
from tagstudio.progress import Progress

_GUESS_RIDGE = 0.2
_SHARPNESS = 2
_ALIGNMENT_STEPS = 20


@dataclass(frozen=True, eq=False)
class SelfTraining:
    """Each `gram` is over the labelled rows and then the unlabelled ones."""

    centred: Array
    """(labelled rows, classes): targets less priors"""
    ridge: float
    calibration: Calibration
    """For the scores that the labelled rows alone give"""

    def coefficients(self, gram: Array, used: Array) -> tuple[Array, Array]:
        """(all rows, classes) twice: from the labelled rows that are `used`, and with guesses."""
        priors, labelled = self.calibration.priors, np.flatnonzero(used)
        others = np.arange(len(used), len(gram))
        ridges = np.repeat([self.ridge, max(self.ridge, _GUESS_RIDGE)], [len(used), len(others)])

        def fitted(rows: Array, targets: Array) -> Array:
            result = np.zeros((len(gram), len(priors)), np.float32)
            matrix = gram[np.ix_(rows, rows)] + np.diag(ridges[rows].astype(np.float32))
            result[rows] = solve(matrix, targets, assume_a="pos", check_finite=False)
            return result

        plain = fitted(labelled, self.centred[used])
        guesses = aligned(self.calibration.probabilities(gram[others] @ plain), priors)
        targets = np.vstack([self.centred[used], guesses - priors], dtype=np.float32)
        return plain, fitted(np.append(labelled, others), targets)

    def left_out(
        self, gram: Array, folds: Array, checked: Array, progress: Progress
    ) -> Array | None:
        """The labelled rows' scores without their folds, unless the guesses make those worse.

        `checked` holds the targets to judge by, and is unknown elsewhere.
        """
        scores, count = np.empty((2, *self.centred.shape), np.float32), folds.max() + 1
        for fold in progress.track(range(count), count):
            held = np.flatnonzero(folds == fold)
            scores[:, held] = gram[held] @ np.stack(self.coefficients(gram, folds != fold))
        rows, priors = (checked != UNKNOWN).any(axis=1), self.calibration.priors

        def loss(found: Array) -> float:
            best = fit_calibration(
                found, checked, priors, single_label=True, progress=progress.muted()
            )
            logits = np.log(best.probabilities(found[rows]) + 1e-12)
            return log_loss(logits, checked[rows], single_label=True)[0]

        return scores[1] if loss(scores[1]) < loss(scores[0]) else None


def aligned(probabilities: Array, priors: Array) -> Array:
    """(rows, classes): sharpened, and rescaled until their means are in proportion to `priors`."""
    shares = probabilities.astype(float) ** _SHARPNESS + 1e-12
    for _ in range(_ALIGNMENT_STEPS):
        shares *= priors / shares.sum(axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
    return shares
