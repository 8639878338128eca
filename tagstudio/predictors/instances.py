"""Bags of instances, such as a clip's calls, and the network that scores each instance.

A row of zeros is no instance. It pads a bag to a fixed size, and alone it is the empty bag.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, link
from tagstudio.predictors.network import Layer, Transform

_RAMPS = 8


def instances_of(bag: Array) -> Array:
    """The rows of a (slots, values) bag that are not padding."""
    return bag[bag.any(axis=1)]


def unpad(vectors: Array, values: int) -> tuple[Array, Array]:
    """All instances (instances, values) of flattened bags, in order, and each bag's count."""
    bags = vectors.reshape(len(vectors), -1, values)
    real = bags.any(axis=2)
    return bags[real], real.sum(axis=1)


def max_pool(scores: Array, sizes: Array) -> Array:
    """(bags, labels) from (instances, labels), for bags of `sizes`, none of which is zero."""
    return np.maximum.reduceat(scores, np.cumsum(sizes) - sizes)


@dataclass(frozen=True, eq=False)
class RankScale(Transform, kind="rank-scale"):
    """A quantile transform of each value to a uniform distribution with a variance of one.

    Areas run over orders of magnitude and frequencies do not, yet both should count alike.
    """

    knots: Array
    """(ramps + 1, values): quantiles"""

    @classmethod
    def of(cls, instances: Array) -> "RankScale":
        known = instances if len(instances) else np.zeros((1, instances.shape[1]))
        return cls(np.quantile(known, np.linspace(0, 1, _RAMPS + 1), axis=0).astype(np.float32))

    def apply(self, vectors: Array) -> Array:
        ranks = np.zeros(vectors.shape, np.float32)
        for low, high in pairwise(self.knots):
            ranks += (np.clip(vectors, low, high) - low) / np.where(high > low, high - low, 1)
        return (ranks / (len(self.knots) - 1) - 0.5) * 12**0.5


@dataclass(frozen=True, eq=False)
class InstanceNetwork(Predictor, kind="instance-network"):
    """An MLP on each instance, max-pooled per label. Its input vectors are padded, flat bags."""

    scale: RankScale
    hidden: Layer
    weights: Array
    """(units, labels)"""
    bias: Array
    empty_logits: Array
    """(labels,): for a bag with no instance"""
    single_label: bool

    def forward(self, scaled: Array) -> tuple[Array, Array]:
        """Activations (instances, units) and logits (instances, labels)."""
        activations = self.hidden.apply(scaled)
        return activations, activations @ self.weights + self.bias

    def instance_probabilities(self, instances: Array) -> Array:
        """float32 (instances, labels) from unscaled descriptors (instances, values)."""
        return link(self.forward(self.scale.apply(instances))[1], single_label=self.single_label)

    def probabilities(self, vectors: Array) -> Array:
        instances, sizes = unpad(vectors, len(self.hidden.weights))
        logits = np.tile(self.empty_logits, (len(vectors), 1))
        logits[sizes > 0] = max_pool(self.forward(self.scale.apply(instances))[1], sizes[sizes > 0])
        return link(logits, single_label=self.single_label)
