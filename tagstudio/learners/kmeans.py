"""k-means for large dictionaries, as float32 matrix products over blocks that fit the cache."""

import numpy as np

from tagstudio.parallel import CORES, thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_BLOCK_SCORES = 1 << 18
_BATCH_POINTS = 6000
_TYPICAL_EPOCHS = 8


def nearest(points: Array, centres: Array) -> Array:
    """(points,): the index of each point's closest centre."""
    # The closest centre has the largest x·c - |c|²/2. A column of ones folds that into one product.
    scorer = np.vstack([centres.T, -0.5 * np.einsum("ij,ij->i", centres, centres)])
    block = max(32, _BLOCK_SCORES // len(centres))
    extended = np.ones((min(block, len(points)), len(scorer)), np.float32)
    scores = np.empty((len(extended), len(centres)), np.float32)
    closest = np.empty(len(points), np.intp)
    for start in range(0, len(points), block):
        rows = min(block, len(points) - start)
        extended[:rows, :-1] = points[start : start + rows]
        np.matmul(extended[:rows], scorer, out=scores[:rows])
        scores[:rows].argmax(axis=1, out=closest[start : start + rows])
    return closest


def kmeans(
    points: Array,
    count: int,
    *,
    seed: int = 0,
    start: Array | None = None,
    epochs: int = 100,
    tolerance: float = 1e-3,
    progress: Progress = SILENT,
) -> Array:
    """Cluster (points, dimensions) into float32 (count, dimensions) centres.

    This is Lloyd's algorithm, from `start` or from random points, but after the first pass the
    centres move with each batch, which halves the number of passes. The points should be in random
    order. It ends when a pass lowers the squared error by less than `tolerance` of itself.
    """
    rng = np.random.default_rng(seed)
    chosen = points[rng.choice(len(points), count, replace=False)] if start is None else start
    centres = chosen.astype(np.float32)
    # Points begin in one further cluster, which has no centre.
    clusters = np.full(len(points), count)
    sums, sizes = np.zeros((count + 1, points.shape[1])), np.zeros(count + 1)
    sizes[count] = len(points)
    errors, previous = np.empty(len(points)), np.inf
    for epoch in range(epochs):
        for first in range(0, len(points), _BATCH_POINTS):
            rows = slice(first, first + _BATCH_POINTS)
            batch, old = points[rows], clusters[rows]
            shares = np.array_split(batch, CORES)
            new = np.concatenate(list(thread_map(lambda share: nearest(share, centres), shares)))
            offsets = batch - centres[new]
            errors[rows] = np.vecdot(offsets, offsets)
            moved = new != old
            for members, sign in ((new[moved], 1), (old[moved], -1)):
                sums += sign * _cluster_sums(batch[moved], members, count + 1)
                sizes += sign * np.bincount(members, minlength=count + 1)
            clusters[rows] = new
            # A centre that moved before its cluster was complete would take its neighbours' points,
            # and a dictionary of such uneven clusters gives worse histograms.
            if not sizes[count]:
                filled = np.flatnonzero(sizes)
                centres[filled] = sums[filled] / sizes[filled, None]
            progress.check()
        if len(empty := np.flatnonzero(sizes[:count] == 0)):
            centres[empty] = points[np.argsort(errors)[-len(empty) :]]
        error = errors.mean()
        progress.advance((epoch + 1) / max(_TYPICAL_EPOCHS, epoch + 2))
        if previous - error <= tolerance * error:
            break
        previous = error
    return centres


def _cluster_sums(points: Array, clusters: Array, count: int) -> Array:
    """float64 (count, dimensions): the sum of the points of each cluster."""
    width = points.shape[1]
    cells = clusters[:, None] * width + np.arange(width)
    return np.bincount(cells.ravel(), points.ravel(), count * width).reshape(count, width)
