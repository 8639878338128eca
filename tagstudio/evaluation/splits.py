"""Folds that keep groups whole and spread each label evenly."""

from collections.abc import Hashable, Sequence

import numpy as np

from tagstudio.dataset import PRESENT
from tagstudio.parts import Array


def linked_groups(*keys: Sequence[Hashable]) -> Array:
    """Integer (rows,): rows that share a non-empty value in any of `keys` get one number."""
    # Prediction imports this module, and does without SciPy.
    from scipy.sparse import coo_array, csgraph

    count, firsts = len(keys[0]), []
    for values in keys:
        first: dict[Hashable, int] = {}
        firsts += [row if v == "" else first.setdefault(v, row) for row, v in enumerate(values)]
    ends = np.tile(np.arange(count), len(keys)), np.array(firsts, int)
    links = coo_array((np.ones(len(firsts)), ends), (count, count))
    return csgraph.connected_components(links, directed=False)[1].astype(int)


def grouped_folds(targets: Array, groups: Array, *, count: int = 5, seed: int = 0) -> Array:
    """Integer (rows,): a fold from 0 for each row. With fewer groups there are fewer folds.

    scikit-learn cannot stratify several labels at once. Here the groups that hold most of some
    label are placed first, each in the fold that so far has least of its labels.
    """
    _, member = np.unique(groups, return_inverse=True)
    holdings = np.zeros((member.max() + 1, targets.shape[1] + 1))
    np.add.at(holdings, member, np.column_stack([targets == PRESENT, np.ones(len(targets))]))
    shares = holdings / np.maximum(holdings.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    order = shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]
    filled = np.zeros((min(count, len(shares)), shares.shape[1]))
    fold_of = np.empty(len(shares), int)
    for group in order:
        fold_of[group] = np.argmin(filled @ shares[group])
        filled[fold_of[group]] += shares[group]
    return fold_of[member]
