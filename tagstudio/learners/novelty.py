"""Fit the novelty detector that every model carries, whatever its recipe."""

import numpy as np

from tagstudio.learners.block_kernel import uniform_kernel
from tagstudio.parts import Array
from tagstudio.predictors.novelty import NoveltyDetector, RandomProjection, squared_distances

_MOST_ROWS = 3000
_MOST_POINTS = 600
_MARGIN = 1.6
_FEW_GROUPS = 6.0


def fit_novelty_detector(
    vectors: Array, blocks: tuple[int, ...], groups: Array, seed: int
) -> NoveltyDetector | None:
    """Fit a detector whose limit comes from each row's distance to those of other groups.

    `None` if there is no other group to compare with.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(vectors))[:_MOST_ROWS]
    vectors, groups = vectors[rows], groups[rows]
    scale = np.repeat([(width * len(blocks)) ** -0.5 for width in blocks], blocks)
    signs = (rng.choice([-1, 1], len(scale)) * scale).astype(np.float32)
    sketch = RandomProjection(uniform_kernel(vectors, blocks), signs)
    points = sketch.apply(vectors)
    distances = squared_distances(points, points)
    kept = _stored_rows(distances)
    nearest = np.where(groups[:, None] == groups[kept], np.inf, distances[:, kept]).min(axis=1)
    nearest = nearest[np.isfinite(nearest)]
    if not nearest.any():
        return None
    # Few groups say little of how much the next one may differ.
    margin = _MARGIN + _FEW_GROUPS / len(np.unique(groups))
    limit = margin * np.quantile(nearest[nearest > 0], 0.9)
    return NoveltyDetector(sketch, points[kept].astype(np.float16), float(limit))


def _stored_rows(distances: Array) -> list[int]:
    """Choose rows to store: the first ones, then by farthest-point sampling for rare labels."""
    if len(distances) <= _MOST_POINTS:
        return list(range(len(distances)))
    kept = list(range(_MOST_POINTS // 2))
    nearest = distances[kept].min(axis=0)
    while len(kept) < _MOST_POINTS:
        kept.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distances[kept[-1]])
    return kept
