"""Fit taught scenes, with numpy alone, so that Live can do it at once in the window's process."""

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.network import Projection
from tagstudio.predictors.taught import (
    FIRST_TREBLE_BAND,
    TaughtScenes,
    kind_distances,
    split_scene_vectors,
    unit_length,
)

_SHRINKAGE = 0.1
_WIDEST_SEPARATION = 0.8


def fit_scenes(
    vectors: Array, targets: Array, groups: Array, bands: int, *, single_label: bool
) -> TaughtScenes:
    """One prototype for each take. Rows with the same group and targets are its views."""
    keys = np.column_stack([groups, targets])
    _, first, take = np.unique(keys, return_index=True, return_inverse=True, axis=0)
    means = np.stack([vectors[take == number].mean(axis=0) for number in range(len(first))])
    floors, _speech, kinds = split_scene_vectors(means, bands)
    kinds = unit_length(kinds)
    within = vectors[:, :bands] - floors[take]
    treble = np.eye(bands)[:, FIRST_TREBLE_BAND:]
    treble[FIRST_TREBLE_BAND:] -= 1 / treble.shape[1]  # relative to the treble's own mean
    _, scenes = np.unique(targets[first], return_inverse=True, axis=0)
    typical = unit_length(np.eye(scenes.max() + 1, dtype=np.float32)[:, scenes] @ kinds)
    apart = kind_distances(typical, typical)
    np.fill_diagonal(apart, _WIDEST_SEPARATION)
    whitenings = (
        Projection(floors.mean(axis=0), (basis @ _whitening(within @ basis)).astype(np.float32))
        for basis in (np.eye(bands), treble)
    )
    return TaughtScenes(
        next(whitenings),
        next(whitenings),
        floors,
        kinds,
        np.sqrt(apart.min(axis=1) * apart.min())[scenes],
        scenes,
        targets[first],
        single_label,
    )


def _whitening(deviations: Array) -> Array:
    covariance = deviations.T @ deviations / len(deviations)
    covariance += _SHRINKAGE * (np.diag(np.diag(covariance)) - covariance)
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances + 1e-3)
