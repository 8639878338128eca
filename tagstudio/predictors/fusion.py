"""Kernel ridge scores from several blocks of features, and their calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.predictors.base import Predictor, link
from tagstudio.predictors.forest import Forest
from tagstudio.predictors.network import Transform

CHUNK_ROWS = 512

_FARTHEST_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class BlockKernel(Part, kind="block-kernel"):
    """A weighted sum of Gaussian kernels, one for each block of standardised features."""

    mean: Array
    gain: Array
    widths: tuple[int, ...]
    weights: Array
    """(blocks,): each block's share. They sum to one."""
    sharpness: float
    """The factor on squared distances, which are one for a typical pair of rows"""
    axes: tuple[Array, ...] = ()
    """In a compact model, float16 (features, width) for each block: the directions that are kept"""
    damped: tuple[Array, ...] = ()
    """float16 (width, directions) for each block: `A` in `x - x @ A @ A.T`"""
    spreads: Array | None = None
    """(2, blocks), with `damped`: a damped point's typical mean square, and the multiple of that
    which is added to a point's own before the point is divided by the root"""
    power: float = 1.0
    """The sum is raised to this. Above one, rows are alike only if several blocks agree."""

    def scale(self, vectors: Array) -> Array:
        """float32: each feature in deviations from its mean."""
        scaled = np.asarray((vectors - self.mean) * self.gain, np.float32)
        return np.clip(scaled, -_FARTHEST_DEVIATIONS, _FARTHEST_DEVIATIONS, out=scaled)

    def split(self, points: Array) -> list[Array]:
        """A view of each block's columns."""
        return [points[:, start:stop] for start, stop in pairwise([0, *accumulate(self.widths)])]

    def standardise(self, vectors: Array) -> Array:
        """The points that `grams` and `gram` take, rounded as they are stored."""
        points = self.scale(vectors)
        if self.spreads is not None:
            each = zip(self.split(points), self._damped, self.spreads.T, strict=True)
            for block, axes, (typical, cushion) in each:
                block -= block @ axes @ axes.T
                own = np.einsum("ij,ij->i", block, block)[:, None] / block.shape[1]
                block *= np.sqrt((1 + cushion) / (own + cushion * typical))
        if self.axes:
            blocks = np.split(points, np.cumsum([len(axes) for axes in self.axes])[:-1], axis=1)
            points = np.hstack(
                [block @ axes for block, axes in zip(blocks, self._axes, strict=True)]
            )
        return points.astype(np.float16)

    @cached_property
    def _axes(self) -> list[Array]:
        return [axes.astype(np.float32) for axes in self.axes]

    @cached_property
    def _damped(self) -> list[Array]:
        return [axes.astype(np.float32) for axes in self.damped]

    def half_squares(self, points: Array) -> list[Array]:
        """For each block, half of each float32 point's squared length."""
        return [np.einsum("ij,ij->i", block, block) / 2 for block in self.split(points)]

    def grams(self, left: Array, right: Array, halves: Sequence[Array] = ()) -> Iterator[Array]:
        """For each block, its own kernel: (left rows, right rows).

        `halves` are the `half_squares` of `right`, for a caller that has kept them.
        """
        left, right = np.asarray(left, np.float32), np.asarray(right, np.float32)
        each = (self.half_squares(left), halves or self.half_squares(right))
        for ours, theirs, our_half, their_half in zip(
            self.split(left), self.split(right), *each, strict=True
        ):
            values = ours @ theirs.T
            values -= our_half[:, None]
            values -= their_half
            values *= self.sharpness / ours.shape[1]
            yield np.exp(values, out=values)

    def gram(self, left: Array, right: Array, halves: Sequence[Array] = ()) -> Array:
        total = np.zeros((len(left), len(right)), np.float32)
        for weight, values in zip(self.weights, self.grams(left, right, halves), strict=True):
            values *= weight
            total += values
        return total if self.power == 1 else np.power(total, self.power, out=total)


@dataclass(frozen=True, eq=False)
class RidgeScores(Transform, kind="ridge-scores"):
    """For each label, an estimate of its presence (0 or 1) less its prior."""

    kernel: BlockKernel
    landmarks: Array
    """float16 (landmarks, features): standardised training rows"""
    coefficients: Array
    """(landmarks, labels)"""

    def apply(self, vectors: Array) -> Array:
        scores = np.empty((len(vectors), self.coefficients.shape[1]), np.float32)
        for start in range(0, len(vectors), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            scores[chunk] = self.likeness(vectors[chunk]) @ self.coefficients
        return scores

    def likeness(self, vectors: Array) -> Array:
        """(rows, landmarks): the kernel's values."""
        return self.kernel.gram(self.kernel.standardise(vectors), *self._points)

    @cached_property
    def _points(self) -> tuple[Array, list[Array]]:
        return (points := self.landmarks.astype(np.float32)), self.kernel.half_squares(points)


@dataclass(frozen=True, eq=False)
class Calibration(Part, kind="score-calibration"):
    """Maps ridge scores to probabilities, by a logistic model that all labels share."""

    priors: Array
    weights: Array
    """One for each of `calibration_terms`, shared by all labels"""
    single_label: bool

    def probabilities(self, scores: Array) -> Array:
        terms = calibration_terms(scores, self.priors, single_label=self.single_label)
        return link(terms @ self.weights, single_label=self.single_label)


@dataclass(frozen=True, eq=False)
class Fusion(Predictor, kind="fusion"):
    """The automatic recipe's predictor: ridge scores, a second stage on them, and calibration."""

    scores: RidgeScores
    context: RidgeScores
    """The second stage: each label from the scores of all labels"""
    context_shares: Array
    """(labels,): the weight of the second stage, from 0 to 1"""
    calibration: Calibration
    forest: Forest | None = None
    forest_share: float = 0.0
    """The weight of the trees beside `scores`, from 0 to 1"""

    def probabilities(self, vectors: Array) -> Array:
        scores = self.scores.apply(vectors)
        if self.forest:
            scores += self.forest_share * (self.forest.apply(vectors) - scores)
        scores += self.context_shares * (self.context.apply(scores) - scores)
        return self.calibration.probabilities(scores)


def calibration_terms(scores: Array, priors: Array, *, single_label: bool) -> Array:
    """(rows, labels, 7): what logits are a weighted sum of. The first four rise with the score.

    A row's overall `contrast` matters because a modest score means more where it stands alone
    than among many others like it.
    """
    standardised = scores / np.sqrt(priors * (1 - priors))
    contrast = np.sqrt(np.square(standardised).mean(axis=1, keepdims=True) + 0.01)
    base = np.log(priors if single_label else priors / (1 - priors))
    rising = (scores, standardised, np.arcsinh(4 * standardised), standardised / contrast)
    terms = np.broadcast_arrays(*rising, base, np.log(contrast), np.float32(1))
    return np.stack(terms, axis=-1, dtype=np.float32)
