"""Learn the weight of each kernel, by centred alignment with the labels."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.parts import Array
from tagstudio.predictors.kernels import KernelMix

_RIDGE = 0.01  # the kernels are much alike, and without this the weights jump between them


def align_kernels(names: tuple[str, ...], grams: Sequence[Array], targets: Array) -> KernelMix:
    """The non-negative mix of `grams` (rows, rows) that is closest to the labels' own kernel."""
    centred = np.stack(grams)
    centred -= centred.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=2, keepdims=True)
    variances = np.einsum("kii->k", centred) / len(targets)
    scales = 1 / np.where(variances > 1e-6, variances, 1)
    # A row always resembles itself, which says nothing about new rows.
    np.einsum("kii->ki", centred)[:] = 0
    labels = _standardised(targets)
    flat = centred.reshape(len(names), -1)
    overlaps = (flat @ flat.T).astype(np.float64) * np.outer(scales, scales)
    agreements = flat @ (labels @ labels.T).ravel() * scales
    overlaps += np.diag(_RIDGE * overlaps.diagonal() + 1e-9)
    factor = np.linalg.cholesky(overlaps)
    weights = nnls(factor.T, np.linalg.solve(factor, agreements))[0]
    if not weights.any():
        weights[:] = 1
    return KernelMix(names, (weights / weights.sum()).astype(np.float32), scales)


def _standardised(targets: Array) -> Array:
    """float32 (rows, labels): columns of mean zero and length one, zero where unknown."""
    known, present = targets != UNKNOWN, targets == PRESENT
    offsets = (present - present.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return (offsets / np.maximum(np.linalg.norm(offsets, axis=0), 1e-6)).astype(np.float32)
