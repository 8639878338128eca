"""Place recordings on a plane, near those with similar tags. Meant for the worker process."""

from itertools import pairwise

import numpy as np

from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress

_MOST_LANDMARKS = 1500
_LEAST_FOR_NEIGHBOURS = 60


def lay_out(profiles: Array, progress: Progress = SILENT) -> Array:
    """Positions (rows, 2) from 0 to 1, by t-SNE, or by principal components for few rows.

    Rows beyond the t-SNE landmarks are placed among their nearest landmarks.
    """
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE
    from sklearn.neighbors import KNeighborsRegressor

    rng = np.random.default_rng(0)
    # Identical profiles, as copies of one file have, would leave the methods nothing to scale by.
    roots = np.sqrt(profiles) + rng.random(profiles.shape, np.float32) * np.float32(1e-4)
    roots = np.pad(roots, ((0, 0), (0, 1)))
    points = PCA(min(*roots.shape, 20), random_state=0).fit_transform(roots)
    places = points[:, :2]
    if len(points) >= _LEAST_FOR_NEIGHBOURS:
        chosen = rng.permutation(len(points))[:_MOST_LANDMARKS]
        progress.advance(0.1)
        tsne = TSNE(perplexity=min(30, len(chosen) / 4), max_iter=450, random_state=0)
        anchors = tsne.fit_transform(points[chosen])
        progress.advance(0.9)
        places = (
            KNeighborsRegressor(4, weights="distance").fit(points[chosen], anchors).predict(points)
        )
        places[chosen] = anchors
    return (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)


def inside_polygon(places: Array, corners: Array) -> Array:
    """bool (rows,): which points lie inside. The last of `corners` repeats the first."""
    x, y = places.T
    inside = np.zeros(len(places), bool)
    for (x0, y0), (x1, y1) in pairwise(corners.tolist()):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def next_towards(places: Array, start: Array, direction: tuple[int, int]) -> int | None:
    """The row of `places` (n, 2) that an arrow key leads to: near, and little off the line."""
    offsets = places - start
    ahead, aside = offsets @ direction, np.abs(offsets @ direction[::-1])
    costs = np.where(ahead > 0, ahead + 2 * aside, np.inf)
    return int(costs.argmin()) if np.isfinite(costs).any() else None
