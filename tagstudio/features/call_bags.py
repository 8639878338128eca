"""Bag-of-calls features: the descriptors of a window's calls, and two encoders of such bags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.describe import find_bag
from tagstudio.calls.scales import BIRDS
from tagstudio.calls.settings import FindSettings
from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.sampling import sample_frames
from tagstudio.learners.kmeans import kmeans
from tagstudio.learners.witnesses import farthest_points
from tagstudio.parts import Array
from tagstudio.predictors.base import softmax
from tagstudio.predictors.instances import RankScale, instances_of
from tagstudio.progress import Progress

_SAMPLED_SEGMENTS = 100_000
_LEAST_SEGMENTS_PER_WORD = 2
_SIMILARITY_SHARPNESS = 4.0
_HISTOGRAM_SHARPNESS = 12.0
_MEAN_WEIGHT = 1.5
_WEIGHT_EXPONENT = 1.5


@dataclass(frozen=True, eq=False)
class CallBag(FrontEnd, kind="call-bag"):
    """Frames are the 38 descriptors of each call found, or one row of zeros if there is none."""

    rate_hz: int
    detector: PixelClassifier
    sensitivity: float
    least_s: float
    gap_s: float
    speed: float = 1.0
    """The detector treats the audio as played this many times faster."""

    def with_input_rate(self, rate_hz: int) -> "CallBag":
        return replace(self, rate_hz=rate_hz, speed=self.rate_hz / rate_hz)

    def frames(self, samples: Array) -> Array:
        settings = FindSettings(self.sensitivity, least_s=self.least_s, gap_s=self.gap_s)
        bag = find_bag(samples, round(self.rate_hz * self.speed), settings, self.detector)
        return bag if len(bag) else np.zeros((1, bag.shape[1]), np.float32)


def call_bag(rate_hz: int) -> CallBag:
    return CallBag(
        rate_hz, default_classifier(), FindSettings().sensitivity, BIRDS.least_s, BIRDS.gap_s
    )


@dataclass(frozen=True, eq=False)
class Codebook(Encoder, kind="codebook"):
    """Encodes a bag as a soft histogram over prototypes, its similarity to each, and its mean."""

    scale: RankScale
    gain: Array
    """(values,): each scaled value's weight. Their mean square is one."""
    prototypes: Array
    """(words, values), scaled and weighted"""

    def encode(self, frames: Array) -> Array:
        """Zeros for an empty bag."""
        points = self.scale.apply(instances_of(frames)) * self.gain
        count, values = max(len(points), 1), points.shape[1]
        squares = np.square(points).sum(axis=1)[:, None] + np.square(self.prototypes).sum(axis=1)
        distances = (squares - 2 * points @ self.prototypes.T) / values
        histogram = softmax(-_HISTOGRAM_SHARPNESS * distances).sum(axis=0) / count
        similarity = np.exp(-_SIMILARITY_SHARPNESS * distances.min(axis=0, initial=np.inf))
        mean = points.sum(axis=0) * (_MEAN_WEIGHT / count / values**0.5)
        return np.concatenate([np.sqrt(histogram), similarity, mean], dtype=np.float32)


def fit_codebook(
    windows: Sequence[Array],
    _front_end: FrontEnd | None,
    *,
    words: int,
    seed: int,
    progress: Progress,
) -> Codebook:
    sample = _sample(windows, seed, progress.part(0, 0.3))
    scale = RankScale.of(sample)
    gain = _within_bag_weights(windows, scale, progress.part(0.3, 0.4))
    if not len(sample):
        return Codebook(scale, gain, scale.knots[:1])
    count = min(words, -(-len(sample) // _LEAST_SEGMENTS_PER_WORD))
    points = scale.apply(sample) * gain
    return Codebook(scale, gain, kmeans(points, count, seed=seed, progress=progress.part(0.4, 1)))


def _within_bag_weights(windows: Sequence[Array], scale: RankScale, progress: Progress) -> Array:
    """(values,): a weight for each value, larger for a small variance within bags.

    A clip's calls are mostly of one bird, so what they share is what tells species apart.
    """
    values = scale.knots.shape[1]
    squares = np.full(values, float(values))  # keeps the weights even when there are few calls
    for frames in progress.track(windows, len(windows)):
        if len(points := instances_of(frames)) > 1:
            squares += len(points) * scale.apply(points).var(axis=0)
    gain = squares**-_WEIGHT_EXPONENT
    return (gain / np.sqrt(np.square(gain).mean())).astype(np.float32)


@dataclass(frozen=True, eq=False)
class PaddedBag(Encoder, kind="padded-bag"):
    """Encodes a bag as its unscaled instances, padded with zeros to a fixed number of slots."""

    scale: RankScale
    slots: int

    def encode(self, frames: Array) -> Array:
        instances = instances_of(frames)
        if len(instances) > self.slots:
            instances = instances[farthest_points(self.scale.apply(instances), self.slots)]
        padding = ((0, self.slots - len(instances)), (0, 0))
        return np.pad(instances, padding).astype(np.float32).ravel()

    @property
    def blocks(self) -> tuple[int, ...]:
        return (self.scale.knots.shape[1],) * self.slots


def fit_padded_bag(
    windows: Sequence[Array],
    _front_end: FrontEnd | None,
    *,
    most_segments: int,
    seed: int,
    progress: Progress,
) -> PaddedBag:
    return PaddedBag(RankScale.of(_sample(windows, seed, progress)), most_segments)


def _sample(windows: Sequence[Array], seed: int, progress: Progress) -> Array:
    return instances_of(sample_frames(windows, _SAMPLED_SEGMENTS, seed=seed, progress=progress))
