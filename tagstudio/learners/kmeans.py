"""k-means for large dictionaries, as float32 matrix products over blocks that fit the cache."""

import numpy as np

from tagstudio.parallel import CORES, thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_BLOCK_SCORES = 1 << 18
_TYPICAL_ROUNDS = 16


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
    tolerance: float = 1e-3,
    progress: Progress = SILENT,
) -> Array:
    """float32 (count, dimensions), by Lloyd's algorithm from `start` or from random points.

    Ends when a round lowers the mean squared distance by less than `tolerance` of itself.
    """
    rng = np.random.default_rng(seed)
    chosen = points[rng.choice(len(points), count, replace=False)] if start is None else start
    centres = chosen.astype(np.float32)
    columns = np.ascontiguousarray(points.T, np.float64)
    shares = np.array_split(points, CORES)
    previous = np.inf
    for round_ in range(100):
        owner = np.concatenate(list(thread_map(lambda share: nearest(share, centres), shares)))
        offsets = points - centres[owner]
        distances = np.einsum("ij,ij->i", offsets, offsets)
        sizes = np.bincount(owner, minlength=count)
        sums = np.stack([np.bincount(owner, column, count) for column in columns], axis=1)
        centres[:] = sums / np.maximum(sizes, 1)[:, None]
        if len(empty := np.flatnonzero(sizes == 0)):
            centres[empty] = points[np.argsort(distances)[-len(empty) :]]
        error = float(distances.mean(dtype=np.float64))
        progress.advance((round_ + 1) / max(_TYPICAL_ROUNDS, round_ + 2))
        if previous - error <= tolerance * error:
            break
        previous = error
    return centres
