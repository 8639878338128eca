"""Novelty detection: how far a sound lies from a model's training data."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.fusion import BlockKernel
from tagstudio.predictors.network import Transform

_PROJECTED_VALUES = 256

_LEAST_TRUST = 0.5
_SAME_SOUND = 0.05
"""Below this novelty, a sound is taken to be one of the training set."""


@dataclass(frozen=True, eq=False)
class RandomProjection(Transform, kind="sketch"):
    """A count sketch: sums randomly signed features into 256, keeping distances on average."""

    kernel: BlockKernel
    signs: Array
    """(features,), scaled so that every block counts alike"""

    def apply(self, vectors: Array) -> Array:
        signed = self.kernel.standardise(vectors) * self.signs
        padded = np.pad(signed, ((0, 0), (0, -signed.shape[1] % _PROJECTED_VALUES)))
        return padded.reshape(len(padded), -1, _PROJECTED_VALUES).sum(axis=1)


@dataclass(frozen=True, eq=False)
class NoveltyDetector(Part, kind="familiar"):
    """Measures novelty as the distance to the nearest stored training point."""

    sketch: Transform
    points: Array
    """float16 (points, values): training data, as `sketch` gives it"""
    limit: float
    """New audio of the same kind seldom has a larger squared distance to its nearest point."""
    _: KW_ONLY
    border: Array | None = None
    """Weights of a logistic model of out-of-domain audio, if it was trained with any"""
    border_offset: float = 0.0

    def novelty(self, vectors: Array) -> Array:
        """(rows,): above one for a sound unlike the training data."""
        points = self.sketch.apply(vectors)
        nearest = squared_distances(points, self._points).min(axis=1) / self.limit
        if self.border is None:
            return nearest
        odds = np.exp(np.minimum(points @ self.border + self.border_offset, 1))
        return np.maximum(nearest, odds * (nearest > _SAME_SOUND))

    def damp(
        self, probabilities: Array, vectors: Array, *, single_label: bool
    ) -> tuple[Array, Array]:
        """The probabilities, lowered where `vectors` are novel, and that novelty."""
        novelty = self.novelty(vectors)
        return damp_by_novelty(probabilities, novelty, single_label=single_label), novelty

    def with_examples(self, vectors: Array, labels: Array) -> "NoveltyDetector":
        """A copy that also knows `vectors` (rows, features), on which `labels` were judged."""
        new = [self.sketch.apply(vectors).astype(np.float16)] if len(vectors) else []
        return CorrectedDetector(
            self.sketch,
            np.unique(np.vstack([self.points, *new]), axis=0),
            self.limit,
            self,
            labels,
            border=self.border,
            border_offset=self.border_offset,
        )

    @cached_property
    def _points(self) -> Array:
        return self.points.astype(np.float32)


@dataclass(frozen=True, eq=False)
class CorrectedDetector(NoveltyDetector, kind="familiar-corrected"):
    """Knows corrected sounds too, but trusts only the tags that were judged any more for that."""

    earlier: NoveltyDetector
    labels: Array
    """The indexes of those that were judged"""

    def damp(
        self, probabilities: Array, vectors: Array, *, single_label: bool
    ) -> tuple[Array, Array]:
        damped, novelty = super().damp(probabilities, vectors, single_label=single_label)
        if single_label:
            return damped, novelty
        as_before, _ = self.earlier.damp(probabilities, vectors, single_label=False)
        as_before[:, self.labels] = damped[:, self.labels]
        return as_before, novelty


def squared_distances(left: Array, right: Array) -> Array:
    """(left rows, right rows): squared Euclidean distances."""
    lengths = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1)
    return np.maximum(lengths - 2 * left @ right.T, 0)


def damp_by_novelty(probabilities: Array, novelty: Array, *, single_label: bool) -> Array:
    """Scale down the probabilities of novel rows, at most to half. Their order stays."""
    trust = np.maximum(np.maximum(novelty, 1) ** -2, _LEAST_TRUST)[:, None]
    return trust * probabilities + (1 - trust) * single_label / probabilities.shape[1]
