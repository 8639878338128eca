"""Sums, means and maxima along time, which is the first axis."""

import numpy as np

from tagstudio.parts import Array


def running_sum(values: Array) -> Array:
    """Row `i` is the sum of the first `i` rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def means(sums: Array, edges: Array) -> Array:
    """(..., stretches, columns) from a `running_sum` and (..., stretches + 1) places in it.

    The places need not be whole rows. All beyond the ends counts as zero.
    """
    places = np.clip(edges, 0, len(sums) - 1)
    before = np.minimum(places.astype(int), len(sums) - 2)
    below = sums[before]
    at_edges = below + (sums[before + 1] - below) * (places - before).astype(np.float32)[..., None]
    return np.diff(at_edges, axis=-2) / np.diff(edges).astype(np.float32)[..., None]


def _padded(values: Array, reach: int) -> Array:
    return np.concatenate([values[:1].repeat(reach, 0), values, values[-1:].repeat(reach, 0)])


def smooth(values: Array, reach: int) -> Array:
    """The mean of each row and the `reach` rows on either side."""
    padded, width = _padded(values, reach), 2 * reach + 1
    total, done, run = np.zeros_like(values), 0, 1
    while done < width:
        if width & run:
            total += padded[done : done + len(values)]
            done += run
        if done < width:
            padded, run = padded[:-run] + padded[run:], 2 * run
    return total / np.float32(width)


def local_max(values: Array, reach: int) -> Array:
    """The greatest of each row and the `reach` rows on either side."""
    result, run = _padded(values, reach), 1
    while step := min(run, 2 * reach + 1 - run):
        result, run = np.maximum(result[:-step], result[step:]), run + step
    return result


def blur(size: int, spread: float) -> Array:
    """(size, size): a row times this is the row under a Gaussian blur."""
    weights = np.exp(-0.5 * ((np.arange(size)[:, None] - np.arange(size)) / spread) ** 2)
    weights[weights < 1e-4] = 0
    return (weights / weights.sum(axis=0)).astype(np.float32)


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def distances(vectors: Array, others: Array) -> Array:
    """(vectors, others): half the squared distance, which for unit vectors is 1 - cosine."""
    result = vectors @ -others.T
    result += np.einsum("ij,ij->i", vectors, vectors)[:, None] / 2
    result += np.einsum("ij,ij->i", others, others) / 2
    return np.maximum(result, 0, out=result)


def soft_max(values: Array, sharpness: float, weights: Array) -> Array:
    """Of each row: between its weighted mean and, the sharper, its maximum."""
    top = values.max(axis=1)
    shares = (np.exp(sharpness * (values - top[:, None])) * weights).sum(axis=1)
    return top + np.log(shares + 1e-30) / sharpness
