"""Encoders that summarise frames by statistics, most of them for the automatic recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.call_bags import Codebook, fit_codebook
from tagstudio.features.envelopes import (
    differences,
    fluctuation_spectrum,
    lag_correlation,
    log_covariance,
    log_deviation,
    quantiles,
    run_means,
)
from tagstudio.features.sampling import sample_frames
from tagstudio.features.texture import Texture
from tagstudio.parts import Array
from tagstudio.progress import Progress

_SAMPLED_FRAMES = 20_000
_RAMPS = 4
_MOST_AXES = 32
_MOST_IN_BAG = 100
_WORDS = 300


@dataclass(frozen=True, eq=False)
class BlockVector(Encoder, kind="blocks"):
    """Passes on the one row in which a front end has already described the whole window."""

    widths: tuple[int, ...]

    def encode(self, frames: Array) -> Array:
        return frames[0]

    @property
    def blocks(self) -> tuple[int, ...]:
        return self.widths


@dataclass(frozen=True, eq=False)
class RowSummary(Encoder, kind="row-summary"):
    """Encodes ready features with one row per recording. Several rows are averaged.

    Beside the values go ramps between their quantiles. Squared distance on those grows about
    linearly with the difference in rank, so no single column can dominate it.
    """

    knots: Array
    """(ramps + 1, values), rising"""

    def encode(self, frames: Array) -> Array:
        row = frames.mean(axis=0, dtype=np.float32)
        ramps = np.clip((row - self.knots[:-1]) / _usable(np.diff(self.knots, axis=0)), 0, 1)
        scaled = (row - self.knots[len(ramps) // 2]) / _usable(self.knots[-1] - self.knots[0])
        return np.concatenate([scaled, ramps.ravel()], dtype=np.float32)

    @property
    def blocks(self) -> tuple[int, ...]:
        return self.knots[0].size, self.knots[1:].size


@dataclass(frozen=True, eq=False)
class FrameSummary(Encoder, kind="frame-summary"):
    """Encodes ready features with many rows per recording by their distribution and dynamics."""

    mean: Array
    spread: Array
    axes: Array
    """(values, at most 32): the directions whose distribution and dynamics are described"""

    def encode(self, frames: Array) -> Array:
        return np.concatenate(self._describe(frames), dtype=np.float32)

    @property
    def blocks(self) -> tuple[int, ...]:
        return tuple(len(block) for block in self._describe(self.mean[None]))

    def _describe(self, frames: Array) -> list[Array]:
        standard = (frames - self.mean) / self.spread
        main = standard @ self.axes
        steps = differences(main, 1)
        return [
            np.concatenate([standard.mean(axis=0), log_deviation(standard), log_deviation(steps)]),
            np.concatenate([standard.min(axis=0), standard.max(axis=0)]),
            quantiles(main),
            log_covariance(main),
            log_covariance(steps),
            log_covariance(run_means(main, 8)),
            lag_correlation(main),
            fluctuation_spectrum(main),
        ]


@dataclass(frozen=True, eq=False)
class BagSummary(Encoder, kind="bag-summary"):
    """Encodes a few rows, such as a clip's calls, by their statistics and by a codebook.

    Statistics blur a bag of unlike things. The nearness to each prototype tells what it holds.
    """

    statistics: FrameSummary
    codebook: Codebook

    def encode(self, frames: Array) -> Array:
        return np.concatenate([self.statistics.encode(frames), self.codebook.encode(frames)])

    @property
    def blocks(self) -> tuple[int, ...]:
        words, values = self.codebook.prototypes.shape
        return *self.statistics.blocks, words, words, values


@dataclass(frozen=True)
class Moments(Encoder, kind="moments"):
    """Encodes frames by the mean and the log standard deviation of each value."""

    def encode(self, frames: Array) -> Array:
        return np.concatenate([frames.mean(axis=0), log_deviation(frames)], dtype=np.float32)


def fit_summary(
    windows: Sequence[Array], front_end: FrontEnd | None, *, seed: int, progress: Progress
) -> Encoder:
    """Choose and fit the summary encoder that suits the training windows."""
    if isinstance(front_end, Texture):
        return BlockVector(
            tuple(len(block) for block in front_end.describe(np.zeros(1, np.float32)))
        )
    sample = sample_frames(windows, _SAMPLED_FRAMES, seed=seed, progress=progress.part(0, 0.5))
    if all(len(frames) == 1 for frames in windows):
        knots = np.quantile(sample, np.linspace(0, 1, _RAMPS + 1), axis=0)
        return RowSummary(knots.astype(np.float32))
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = _usable((sample - mean).std(axis=0))
    statistics = FrameSummary(mean, spread, _main_axes((sample - mean) / spread, seed))
    if np.median([len(frames) for frames in windows[:: 1 + len(windows) // 100]]) > _MOST_IN_BAG:
        return statistics
    codebook = fit_codebook(windows, None, words=_WORDS, seed=seed, progress=progress.part(0.5, 1))
    return BagSummary(statistics, codebook)


def _main_axes(standard: Array, seed: int) -> Array:
    """The columns themselves if they are few, and otherwise the first principal axes."""
    values = standard.shape[1]
    if values <= _MOST_AXES:
        return np.eye(values, dtype=np.float32)
    basis = np.random.default_rng(seed).standard_normal((values, _MOST_AXES), np.float32)
    for _ in range(8):
        basis, _ = np.linalg.qr(standard.T @ (standard @ basis))
    return basis


def _usable(divisors: Array) -> Array:
    return np.where(divisors > 0, divisors, 1)
