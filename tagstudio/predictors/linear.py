"""The logistic model."""

from dataclasses import dataclass

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, link


@dataclass(frozen=True, eq=False)
class Linear(Predictor, kind="linear"):
    """A linear model with a sigmoid for each label, or a softmax over them."""

    weights: Array
    """(features, labels)"""
    bias: Array
    single_label: bool

    def probabilities(self, vectors: Array) -> Array:
        return link(vectors @ self.weights + self.bias, single_label=self.single_label)
