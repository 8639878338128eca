"""Learn what a block kernel should overlook: the ways in which rows of one label differ."""

from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.fusion import BlockKernel

_SHRINKAGE = 20.0
"""A direction is damped once its variance is about so many times a feature's."""
_LABEL_RIDGE = 0.1
_POWER_STEPS = 2
_LEAST_CUSHION, _CUSHION_VALUES = 0.1, 16


def with_even_lengths(kernel: BlockKernel, vectors: Array) -> BlockKernel:
    """Bring each block's points to about one length, so that an extreme sound has neighbours."""
    blocks = kernel.split(kernel.scale(vectors))
    return _with_axes(kernel, blocks, [block[:0].T for block in blocks])


def with_damping(kernel: BlockKernel, vectors: Array, wanted: Array, count: int) -> BlockKernel:
    """Also damp up to `count` directions of each block. `wanted` is (rows, labels).

    This is within-class covariance normalisation, with shrinkage.
    """
    blocks = kernel.split(kernel.scale(vectors))
    ridge = _LABEL_RIDGE * np.eye(wanted.shape[1], dtype=np.float32)
    unmixing = np.linalg.solve(wanted.T @ wanted + ridge, wanted.T)
    axes = [_damping_axes(block - wanted @ (unmixing @ block), count) for block in blocks]
    return _with_axes(kernel, blocks, axes)


def _with_axes(kernel: BlockKernel, blocks: list[Array], axes: list[Array]) -> BlockKernel:
    pairs = zip(blocks, axes, strict=True)
    typical = [np.square(block - block @ its @ its.T).mean() + 1e-6 for block, its in pairs]
    # The length of a narrow block is much of what it says, so that is mostly kept.
    cushions = _LEAST_CUSHION + _CUSHION_VALUES / np.array(kernel.widths)
    damped = tuple(its.astype(np.float16) for its in axes)
    return replace(kernel, damped=damped, spreads=np.array([typical, cushions], np.float32))


def _damping_axes(residuals: Array, count: int) -> Array:
    """(values, axes): `A` such that `x - x @ A @ A.T` whitens the main axes of `residuals`."""
    count = min(count, *residuals.shape)
    basis = np.random.default_rng(0).standard_normal((residuals.shape[1], count), np.float32)
    for _ in range(_POWER_STEPS):
        basis, _ = np.linalg.qr(residuals.T @ (residuals @ basis))
    projected = residuals @ basis
    variances, turns = np.linalg.eigh(projected.T @ projected)
    typical = np.square(residuals).sum() / residuals.shape[1] + 1e-9
    kept = (1 + np.maximum(variances, 0) / (_SHRINKAGE * typical)) ** -0.5
    return basis @ turns * np.sqrt(1 - kept)
