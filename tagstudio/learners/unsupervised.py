"""The interface of learners that need no labels, and greedy training of a stack of layers."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tagstudio.parts import Array
from tagstudio.predictors.network import Layer, LayerStack, Transform
from tagstudio.progress import SILENT, Progress


class Transformer(TransformerMixin, BaseEstimator):
    """Base of unsupervised learners: `fit` stores a frozen `transform_` for `transform` to use."""

    def learn(self, vectors: Array, progress: Progress) -> Transform:
        raise NotImplementedError

    def fit(self, X: Array, y: object = None, *, progress: Progress = SILENT) -> Self:
        self.transform_ = self.learn(np.asarray(X, np.float32), progress)
        return self

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.transform_.apply(np.asarray(X, np.float32))


class GreedyStack(Transformer):
    """Trains one layer at a time, each on the codes of the one before."""

    title: str
    layers: tuple[int, ...]
    seed: int

    def learn_layer(
        self, inputs: Array, depth: int, rng: np.random.Generator, progress: Progress
    ) -> Layer:
        """The layer of `self.layers[depth]` units. Its loss curve is named `progress.stage`."""
        raise NotImplementedError

    def learn(self, vectors: Array, progress: Progress) -> LayerStack:
        rng = np.random.default_rng(self.seed)
        widths = np.array([vectors.shape[1], *self.layers])
        work = np.append(0, np.cumsum(widths[:-1] * widths[1:]))
        layers = []
        for depth in range(len(self.layers)):
            start, stop = (work[depth : depth + 2] / work[-1]).tolist()
            share = progress.part(start, stop, f"{self.title} layer {depth + 1}")
            layers.append(self.learn_layer(vectors, depth, rng, share))
            vectors = layers[-1].apply(vectors)
        return LayerStack(tuple(layers))


def centre_and_scale(vectors: Array) -> tuple[Array, float]:
    """The mean (features,), and the one factor that makes the features' mean variance one."""
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    variance = float(np.square(vectors - mean).mean(dtype=np.float64))
    return mean, variance**-0.5 if variance > 1e-12 else 1.0


def for_raw_inputs(layer: Layer, mean: Array, scale: float) -> Layer:
    """A layer that was trained on `(inputs - mean) * scale`, made to take the inputs themselves."""
    weights = layer.weights * scale
    return Layer(weights, layer.bias - mean @ weights, layer.activation)
