"""Grow extremely randomised trees, each without one fold, so that every row has a fair score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from tagstudio.parts import Array
from tagstudio.predictors.forest import DEEPEST, Forest
from tagstudio.progress import Progress

_MOST_LEAVES = 500


def grow_forest(
    vectors: Array,
    wanted: Array,
    offsets: Array,
    folds: Array,
    *,
    trees: int,
    seed: int,
    progress: Progress,
) -> tuple[Forest, Array]:
    """The forest, and each row's scores from the trees that did not see its fold.

    `wanted` is (rows, labels), mostly zeros. There must be two folds or more.
    """
    count, grown = folds.max() + 1, []
    left_out = np.empty_like(wanted)
    for fold in progress.track(range(count), count):
        held = folds == fold
        grower = ExtraTreesRegressor(
            -(-trees // count),
            max_features="sqrt",
            max_depth=DEEPEST,
            min_samples_leaf=-(-len(vectors) // (2 * _MOST_LEAVES)),
            random_state=(seed + fold) % 2**32,
        ).fit(vectors[~held], wanted[~held].squeeze(axis=1) if len(offsets) == 1 else wanted[~held])
        left_out[held] = grower.predict(vectors[held]).reshape(-1, len(offsets)) + offsets
        grown += [tree.tree_ for tree in grower.estimators_]
    return pack_trees(grown, offsets), left_out


def pack_trees(trees: Sequence[Any], offsets: Array) -> Forest:
    """From scikit-learn's `Tree` objects."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in trees])
    leaf = children[:, :1] < 0
    own = np.arange(len(children))[:, None]
    counts, labels, values = [], [], []
    for tree in trees:
        means = tree.value[:, :, 0] * (tree.children_left < 0)[:, None]
        counts.append(np.count_nonzero(means, axis=1))
        labels.append(means.nonzero()[1])
        values.append(means[means != 0])
    return Forest(
        roots.astype(np.int32),
        np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.uint16),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        np.where(leaf, own, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
        np.append(0, np.concatenate(counts).cumsum()).astype(np.int32),
        np.concatenate(labels).astype(np.min_scalar_type(len(offsets))),
        np.concatenate(values).astype(np.float16),
        offsets,
    )
