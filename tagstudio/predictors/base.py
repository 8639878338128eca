"""The base class of fitted predictors, and the link functions."""

import numpy as np

from tagstudio.parts import Array, Part


class Predictor(Part):
    """A frozen map from feature vectors to label probabilities."""

    def probabilities(self, vectors: Array) -> Array:
        """float32 (rows, labels) from (rows, features)."""
        raise NotImplementedError


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def logit(probabilities: Array) -> Array:
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def link(logits: Array, *, single_label: bool) -> Array:
    """Probabilities that sum to one over a row's labels, or that stand each on its own."""
    return softmax(logits) if single_label else sigmoid(logits)
