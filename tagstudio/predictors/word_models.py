"""The two baselines' models of a histogram of audio words."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.network import Transform


@dataclass(frozen=True, eq=False)
class WordShares(Transform, kind="word-shares"):
    """Counts as shares that sum to one. A row with no counts has every word equally."""

    def apply(self, vectors: Array) -> Array:
        counts = np.maximum(vectors, 1e-12)
        return counts / counts.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class WordAverage(Predictor, kind="word-average"):
    """A label's probability is the mean, over a window's words, of its chance given each word."""

    chances: Array
    """(words, labels)"""
    single_label: bool

    def probabilities(self, vectors: Array) -> Array:
        means = np.minimum(WordShares().apply(vectors) @ self.chances, 1)
        return means / means.sum(axis=1, keepdims=True) if self.single_label else means
