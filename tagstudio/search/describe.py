"""A box on the picture as a vector."""

import numpy as np

from tagstudio.parts import Array

COLUMNS = 12
MARGIN = 2


def running_sum(picture: Array) -> Array:
    return np.concatenate([np.zeros_like(picture[:1]), np.cumsum(picture, axis=0)])


def means(sums: Array, edges: Array) -> Array:
    """(..., columns, bands) between (..., columns + 1) places, which need not be whole frames."""
    places = np.clip(edges, 0, len(sums) - 1.001)
    before = places.astype(int)
    share = (places - before).astype(np.float32)[..., None]
    at_edges = sums[before] * (1 - share) + sums[before + 1] * share
    return np.diff(at_edges, axis=-2) / np.diff(edges).astype(np.float32)[..., None]


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def patches(sums: Array, starts: Array, ends: Array) -> Array:
    """(boxes, COLUMNS + 2 * MARGIN, bands)"""
    steps = np.arange(-MARGIN, COLUMNS + MARGIN + 1) / COLUMNS
    return means(sums, starts[:, None] + (ends - starts)[:, None] * steps)


def describe(sums: Array, starts: Array, ends: Array) -> Array:
    small = patches(sums, starts, ends).reshape(-1, 8, 2, 24, 2).mean(axis=(2, 4)).reshape(-1, 192)
    return unit(small - small.mean(axis=1, keepdims=True))
