"""Fit the map from ridge scores to probabilities."""

import numpy as np
from scipy.optimize import minimize

from tagstudio.dataset import UNKNOWN
from tagstudio.learners.base import log_loss
from tagstudio.parts import Array
from tagstudio.predictors.fusion import Calibration, calibration_terms
from tagstudio.progress import Progress

# One row for each of `calibration_terms`. The defaults suit scores that can be taken at face
# value, and prevail when there is little to check them on. The bounds keep the order of scores.
_DEFAULT, _SPREAD, _LEAST = np.array(
    [
        (6.0, 4.0, 0.1),
        (0.0, 1.0, 0.0),
        (0.0, 0.5, 0.0),
        (0.0, 0.5, 0.0),
        (1.0, 0.3, 0.0),
        (0.0, 0.5, -np.inf),
        (0.0, 0.5, -np.inf),
    ]
).T


def fit_calibration(
    scores: Array, targets: Array, priors: Array, *, single_label: bool, progress: Progress
) -> Calibration:
    """Fit the calibration weights (maximum a posteriori) on out-of-fold `scores`.

    All labels share the weights, so a label with two examples borrows from the others.
    """
    rows = (targets != UNKNOWN).any(axis=1)
    if not rows.any():
        return Calibration(priors, _DEFAULT.astype(np.float32), single_label)
    terms = calibration_terms(scores[rows], priors, single_label=single_label)
    targets = targets[rows]
    flat = terms.reshape(-1, len(_DEFAULT))

    def objective(weights: Array) -> tuple[float, Array]:
        progress.check()
        logits = (flat @ weights.astype(np.float32)).reshape(targets.shape)
        loss, residual = log_loss(logits, targets, single_label=single_label)
        deviations = (weights - _DEFAULT) / _SPREAD
        gradient = residual.ravel() @ flat + deviations / _SPREAD / len(targets)
        return loss + deviations @ deviations / 2 / len(targets), gradient

    bounds = [(least, np.inf) for least in _LEAST]
    found = minimize(objective, _DEFAULT, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    return Calibration(priors, found.x.astype(np.float32), single_label)
