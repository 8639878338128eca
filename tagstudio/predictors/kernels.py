"""Five kernels, their weighted sum, and the scores of machines that use it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.network import Transform

KERNELS: dict[str, Callable[[Array, Array], Array]] = {
    "linear": lambda dots, _distances: dots,
    "quadratic": lambda dots, _distances: np.square(dots + 1),
    "cubic": lambda dots, _distances: np.square(dots + 1) * (dots + 1),
    "rbf": lambda _dots, distances: np.exp(-distances),
    "sigmoid": lambda dots, _distances: np.tanh(dots),
}
"""Each from the dot products and squared distances of vectors whose mean squared length is one."""

_BLOCK_ROWS = 256


def gram_matrices(names: tuple[str, ...], left: Array, right: Array) -> Iterator[Array]:
    """(left rows, right rows) for each named kernel, all from one matrix product."""
    dots = left @ right.T
    distances = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * dots
    return (KERNELS[name](dots, distances) for name in names)


@dataclass(frozen=True, eq=False)
class KernelMix(Part, kind="kernel-mix"):
    names: tuple[str, ...]
    weights: Array
    """(kernels,): each kernel's share. They sum to one."""
    scales: Array
    """(kernels,): what gives each kernel unit variance, so that the shares can be compared."""

    def combine(self, grams: Iterator[Array]) -> Array:
        """The weighted sum of one Gram matrix per kernel."""
        terms = zip(self.weights * self.scales, grams, strict=True)
        return np.asarray(sum(factor * gram for factor, gram in terms))

    def project(self, vectors: Array, landmarks: Array, coefficients: Array) -> Array:
        """(vectors, outputs): the mixed Gram matrix times `coefficients`, never held whole."""
        result = np.empty((len(vectors), coefficients.shape[1]), np.float32)
        for start in range(0, len(vectors), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            grams = gram_matrices(self.names, vectors[block], landmarks)
            result[block] = self.combine(grams) @ coefficients
        return result


@dataclass(frozen=True, eq=False)
class SvmScores(Transform, kind="svm-scores"):
    """One decision value per label: positive for present, with the margins at -1 and 1."""

    mean: Array
    scale: float
    mix: KernelMix
    landmarks: Array
    """(landmarks, features): training rows, less `mean` and times `scale`"""
    coefficients: Array
    """(landmarks, labels)"""
    bias: Array

    def apply(self, vectors: Array) -> Array:
        scaled = (vectors - self.mean) * self.scale
        return self.mix.project(scaled, self.landmarks, self.coefficients) + self.bias
