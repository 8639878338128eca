"""Tune a block kernel's weights, and the ridge, by leave-one-group-out error."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tagstudio.learners.ridge import (
    group_batches,
    group_blocks,
    ridge_error,
    ridge_inverse,
    solve_groups,
)
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.predictors.base import softmax
from tagstudio.predictors.fusion import BlockKernel
from tagstudio.progress import Progress

_DEFAULT_RIDGE = 0.1
_RIDGE_BOUNDS = (0.005, 30.0)
_EVALUATIONS = 10
_WEIGHT_SPREAD, _RIDGE_SPREAD = 1.0, 2.0
"""Deviations of the priors on the logarithms. With few examples the defaults prevail."""
_EVIDENCE_PER_GROUP = 2.0
_FLOOR = 0.1


def uniform_kernel(vectors: Array, widths: tuple[int, ...], sharpness: float = 1.0) -> BlockKernel:
    """A kernel that standardises by the mean and deviation of `vectors`, with equal weights."""
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = np.sqrt(np.square(vectors - mean).mean(axis=0))
    varies = spread > 1e-5 * np.abs(mean) + 1e-12
    gain = np.zeros_like(mean)
    for block in np.split(np.arange(len(mean)), np.cumsum(widths)[:-1]):
        if len(live := block[varies[block]]):
            # The floor keeps a feature that hardly varies here from magnifying later noise.
            gain[live] = 1 / np.hypot(spread[live], _FLOOR * np.median(spread[live]))
    weights = np.full(len(widths), 1 / len(widths), np.float32)
    return BlockKernel(mean, gain, widths, weights, sharpness)


def compact_kernel(kernel: BlockKernel, vectors: Array, components: int) -> BlockKernel:
    """Reduce each block to its first principal axes, scaled to keep typical distances."""
    points = kernel.standardise(vectors).astype(np.float32)
    kept = []
    for block in np.split(points, np.cumsum(kernel.widths)[:-1], axis=1):
        variances, axes = np.linalg.eigh(block.T @ block / len(block))
        variances, axes = variances[-components:], axes[:, -components:]
        kept.append((axes / np.sqrt(max(variances.mean(), 1e-3))).astype(np.float16))
    return replace(kernel, widths=tuple(axes.shape[1] for axes in kept), axes=tuple(kept))


def tune_kernel(
    kernel: BlockKernel,
    vectors: Array,
    targets: Array,
    scored: Array,
    groups: Array,
    progress: Progress,
    powers: tuple[float, ...] = (),
) -> tuple[BlockKernel, float]:
    """The kernel and ridge that best predict the `scored` entries of left-out groups.

    `powers` are tried beside one.
    """
    if not scored.any():
        return kernel, _DEFAULT_RIDGE
    points = kernel.standardise(vectors).astype(np.float32)
    grams = np.stack(list(kernel.grams(points, points)))
    error = left_out_error(grams, targets, scored, groups)
    count = len(kernel.widths)
    centre = np.append(np.zeros(count), np.log(_DEFAULT_RIDGE))
    spread = np.repeat([_WEIGHT_SPREAD, _RIDGE_SPREAD], [count, 1])
    evidence = _EVIDENCE_PER_GROUP * len(np.unique(groups[scored.any(axis=1)]))
    done = 0

    def objective(deviations: Array) -> tuple[float, Array]:
        nonlocal done
        progress.advance(done / _EVALUATIONS)
        done += 1
        value, gradient = error(centre + spread * deviations)
        loss = evidence * np.log(value) + deviations @ deviations / 2
        return loss, evidence / value * gradient * spread + deviations

    bounds = [(-4.0, 4.0)] * count + [(np.log(_RIDGE_BOUNDS) - centre[-1]) / _RIDGE_SPREAD]
    # Each step alternates between numpy's and SciPy's thread pools, which spin against each other.
    with single_threaded_blas():
        found = minimize(
            objective,
            np.zeros(len(centre)),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxfun": _EVALUATIONS, "ftol": 1e-4},
        )
    weights, ridge = _unpack(centre + spread * found.x)
    gram = np.tensordot(weights, grams, 1)
    errors = {
        p: ridge_error(gram**p, targets, scored, groups, ridge) for p in (1.0, *powers) if powers
    }
    return replace(
        kernel, weights=weights, power=min(errors, key=errors.__getitem__, default=1.0)
    ), ridge


def left_out_error(
    grams: Array, targets: Array, scored: Array, groups: Array
) -> Callable[[Array], tuple[float, Array]]:
    """The squared error on left-out groups, and its gradient, as a function of the settings.

    `grams` is (blocks, rows, rows). The settings are the logit of each block's weight, then the
    logarithm of the ridge.
    """
    batches = group_batches(groups)

    def error(settings: Array) -> tuple[float, Array]:
        weights, ridge = _unpack(settings)
        inverse = ridge_inverse(np.tensordot(weights, grams, 1), ridge)
        coefficients = inverse @ targets
        blocks = group_blocks(inverse, batches)
        residuals = solve_groups(blocks, coefficients, batches)
        adjoints = solve_groups(blocks, residuals * scored, batches)
        # Half the error's derivative in the Gram matrix is inverse @ inner.
        inner = -adjoints @ coefficients.T
        for rows in batches:
            inner[rows] += adjoints[rows] @ residuals[rows].transpose(0, 2, 1) @ inverse[rows]
        slope = inverse @ inner
        by_weight = weights * np.einsum("bij,ij->bi", grams, slope).sum(axis=1, dtype=np.float64)
        gradient = np.append(by_weight - weights * by_weight.sum(), ridge * np.trace(slope))
        return float(np.square(residuals * scored).sum()) + 1e-9, 2 * gradient

    return error


def _unpack(settings: Array) -> tuple[Array, float]:
    return softmax(settings[:-1]).astype(np.float32), float(np.exp(settings[-1]))
