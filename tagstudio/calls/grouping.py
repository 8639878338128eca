"""Sort calls into call types by their fingerprints."""

import numpy as np

from tagstudio.learners.kmeans import kmeans, nearest
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_MOST_FITTED = 20_000
_STARTS = 4


def call_types(fingerprints: Array, count: int, progress: Progress = SILENT) -> tuple[Array, Array]:
    """Each row's type, from 0 for the most common, and the rows by type, most typical first."""
    sample = np.random.default_rng(0).permutation(fingerprints)[:_MOST_FITTED]
    count = min(count, len(sample))

    def spread(centres: Array) -> float:
        return float(np.square(sample - centres[nearest(sample, centres)]).sum())

    # With few clusters, one start can split a common type and miss a rare one.
    starts = (
        kmeans(sample, count, start=_far_apart(sample, count, seed), progress=progress.muted())
        for seed in progress.track(range(_STARTS), _STARTS)
    )
    centres = min(starts, key=spread)
    owner = nearest(fingerprints, centres)
    rank = np.argsort(np.argsort(-np.bincount(owner, minlength=count), kind="stable"))
    distances = np.square(fingerprints - centres[owner]).sum(axis=1)
    return rank[owner], np.lexsort((distances, rank[owner]))


def _far_apart(points: Array, count: int, seed: int) -> Array:
    """k-means++: each further centre is drawn by its squared distance from those so far."""
    rng, squares = np.random.default_rng(seed), np.einsum("ij,ij->i", points, points)
    chosen, distances = [], np.full(len(points), 1e30)
    for _ in range(count):
        chosen.append(index := rng.choice(len(points), p=distances / distances.sum()))
        to_new = squares - 2 * points @ points[index] + squares[index]
        distances = np.minimum(distances, np.maximum(to_new, 1e-12))
    return points[chosen]
