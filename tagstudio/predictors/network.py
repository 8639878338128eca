"""Feed-forward parts: projections, stacks of layers, the perceptron, and chains of them."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.base import Predictor, link, sigmoid


class Transform(Part):
    """A frozen map from feature vectors to other feature vectors."""

    def apply(self, vectors: Array) -> Array:
        """float32 (rows, outputs) from (rows, features)."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Projection(Transform, kind="projection"):
    mean: Array
    axes: Array
    """(features, outputs)"""

    def apply(self, vectors: Array) -> Array:
        return (vectors - self.mean) @ self.axes


@dataclass(frozen=True, eq=False)
class Layer(Transform, kind="layer"):
    weights: Array
    """(features, units)"""
    bias: Array
    activation: str
    """`tanh` or `sigmoid`"""

    def apply(self, vectors: Array) -> Array:
        sums = vectors @ self.weights
        sums += self.bias
        return np.tanh(sums, out=sums) if self.activation == "tanh" else sigmoid(sums)


@dataclass(frozen=True, eq=False)
class LayerStack(Transform, kind="layer-stack"):
    """Each layer feeds the next. The output is the codes of all layers, side by side."""

    layers: tuple[Layer, ...]

    def apply(self, vectors: Array) -> Array:
        codes = [vectors]
        for layer in self.layers:
            codes.append(layer.apply(codes[-1]))
        return np.hstack(codes[1:])


@dataclass(frozen=True, eq=False)
class Perceptron(Predictor, kind="perceptron"):
    """From one score per label to probabilities.

    Each score goes straight to its own label, and a hidden layer adds what the others imply.
    """

    slopes: Array
    """(labels,)"""
    bias: Array
    hidden: Layer
    weights: Array
    """(units, labels)"""
    single_label: bool

    def forward(self, scores: Array) -> tuple[Array, Array]:
        """The hidden units' activations (rows, units) and the logits (rows, labels)."""
        activations = self.hidden.apply(scores)
        return activations, activations @ self.weights + scores * self.slopes + self.bias

    def probabilities(self, vectors: Array) -> Array:
        return link(self.forward(vectors)[1], single_label=self.single_label)


@dataclass(frozen=True, eq=False)
class Chain(Predictor, kind="chain"):
    steps: tuple[Transform, ...]
    last: Predictor

    def probabilities(self, vectors: Array) -> Array:
        for step in self.steps:
            vectors = step.apply(vectors)
        return self.last.probabilities(vectors)
