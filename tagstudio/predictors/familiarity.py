"""How like its training data a sound is to a model."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.fusion import BlockKernel
from tagstudio.predictors.network import Transform

SKETCH_VALUES = 256

_LEAST_TRUST = 0.5
_SAME_SOUND = 0.05
"""So near to a point, a sound is one that the model was taught."""


@dataclass(frozen=True, eq=False)
class RandomProjection(Transform, kind="sketch"):
    """Folds a long vector into a short one. Random signs keep distances, on average."""

    kernel: BlockKernel
    signs: Array
    """(features,), scaled so that every block counts alike"""

    def apply(self, vectors: Array) -> Array:
        signed = self.kernel.standardise(vectors) * self.signs
        padded = np.pad(signed, ((0, 0), (0, -signed.shape[1] % SKETCH_VALUES)))
        return padded.reshape(len(padded), -1, SKETCH_VALUES).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Familiar(Part, kind="familiar"):
    sketch: Transform
    points: Array
    """float16 (points, values): training data, as `sketch` gives it"""
    limit: float
    """New audio of the same kind seldom has a larger squared distance to its nearest point."""
    _: KW_ONLY
    border: Array | None = None
    """Where examples of foreign audio were at hand: weights for the log-odds of being that"""
    border_offset: float = 0.0

    def novelty(self, vectors: Array) -> Array:
        """(rows,): above one for a sound unlike the training data."""
        points = self.sketch.apply(vectors)
        nearest = squared_distances(points, self._points).min(axis=1) / self.limit
        if self.border is None:
            return nearest
        odds = np.exp(np.minimum(points @ self.border + self.border_offset, 1))
        return np.maximum(nearest, odds * (nearest > _SAME_SOUND))

    def knowing(self, vectors: Array) -> "Familiar":
        """With these sounds familiar too."""
        points = np.vstack([self.points, self.sketch.apply(vectors).astype(np.float16)])
        return replace(self, points=np.unique(points, axis=0))

    @cached_property
    def _points(self) -> Array:
        return self.points.astype(np.float32)


def squared_distances(left: Array, right: Array) -> Array:
    lengths = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1)
    return np.maximum(lengths - 2 * left @ right.T, 0)


def tempered(probabilities: Array, novelty: Array, *, single_label: bool) -> Array:
    """A strange sound's probabilities fall, at most to half. Their order stays."""
    trust = np.maximum(np.maximum(novelty, 1) ** -2, _LEAST_TRUST)[:, None]
    return trust * probabilities + (1 - trust) * single_label / probabilities.shape[1]
