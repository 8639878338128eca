"""A forest of regression trees, with sparse leaves."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.network import Transform

DEEPEST = 64


@dataclass(frozen=True, eq=False)
class Forest(Transform, kind="forest"):
    """The nodes of all trees, end to end. It gives each label's mean over the trees' leaves."""

    roots: Array
    """(trees,)"""
    features: Array
    """(nodes,): the column that a node tests"""
    thresholds: Array
    children: Array
    """(nodes, 2): for values up to the threshold, and above it. A leaf is its own child."""
    starts: Array
    """(nodes + 1,): where each node's run of `labels` and `values` starts"""
    labels: Array
    values: Array
    offsets: Array
    """(labels,): added to the means"""

    def apply(self, vectors: Array) -> Array:
        rows = np.arange(len(vectors))[:, None]
        nodes = np.broadcast_to(self.roots, (len(vectors), len(self.roots)))
        for _ in range(DEEPEST):
            above = vectors[rows, self.features[nodes]] > self.thresholds[nodes]
            nodes, before = self.children[nodes, above.astype(np.intp)], nodes
            if np.array_equal(nodes, before):
                break
        first, stop = self.starts[nodes], self.starts[nodes + 1]
        sums = np.zeros((len(vectors), len(self.offsets)), np.float32)
        for step in range(min((stop - first).max(initial=0), len(self.offsets))):
            row, tree = np.nonzero(first + step < stop)
            entries = first[row, tree] + step
            np.add.at(sums, (row, self.labels[entries]), self.values[entries].astype(np.float32))
        return sums / len(self.roots) + self.offsets
