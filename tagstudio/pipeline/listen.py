"""Classify live audio several times a second."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from tagstudio.audio.capture import Feed
from tagstudio.errors import DataError, TagStudioError
from tagstudio.live.smoothing import LabelSmoother
from tagstudio.models.model import Model
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.pipeline.predict import score_samples
from tagstudio.progress import SILENT, Progress
from tagstudio.spectra.stft import decibels

UPDATE_S = 0.2
ONLY_ZEROS = (
    "The microphone sends only silence. It may be muted; on macOS, allow TagStudio or your "
    "terminal under System Settings > Privacy & Security > Microphone."
)

_LONGEST_CONTEXT_S = 10.0
_LONGEST_SEARCHED_S = 25.0
"""A search needs the whole of a long call."""
_LEAST_HEARD_S = 1.0
_POLL_S = 0.01
_LEVEL_S = 2.0
_BRIEF_S = 2.0
"""A sound is in so short a window for only a few updates."""


@dataclass(frozen=True, eq=False)
class LivePrediction:
    """One model's scores and smoothed label for the latest window of live audio."""

    model: Model
    span_s: tuple[float, float]
    scores: Array
    """(labels,), as `predict` gives them for these samples"""
    smoothed: Array
    label: str
    """One of the model's, or `QUIET` or `NOT_SURE`"""
    probability: float
    named: tuple[str, ...]
    """All the labels that hold, for a model of which several can"""
    doubt: str
    """Why it is not sure"""


@dataclass(frozen=True, eq=False)
class Update:
    predictions: dict[str, LivePrediction]
    arrived_at: float
    """`time.monotonic()` when its last samples came in"""
    only_zeros: bool


def warm_up(model: Model) -> None:
    """Run a model once, so that it fails now, before a microphone is opened, or not at all."""
    if model.front_end is None:
        raise DataError("This model takes ready features, so it cannot listen.")
    score_samples(model, np.random.default_rng(0).standard_normal((1, 4000), np.float32), 16_000)


def context_s(model: Model) -> float:
    if model.searches:  # with less, a search cannot tell the background from a call
        return min(max(model.window_s, _LONGEST_CONTEXT_S), _LONGEST_SEARCHED_S)
    return min(model.window_s, _LONGEST_CONTEXT_S)


def smoother_for(model: Model) -> LabelSmoother:
    thresholds = None if model.single_label else model.thresholds
    brief = model.pooling == "max" and context_s(model) <= _BRIEF_S
    return LabelSmoother(model.labels, thresholds, brief=brief)


def listen(
    feed: Feed, models: Callable[[], Mapping[str, Model]], progress: Progress = SILENT
) -> Iterator[Update]:
    """Yield an update several times a second until the feed ends. `models` may change meanwhile.

    Each update is of the newest samples, so a slow model skips updates and never lags behind.
    """
    smoothers: dict[str, tuple[Model, LabelSmoother]] = {}
    step, done = round(UPDATE_S * feed.rate_hz), 0
    due = round(_LEAST_HEARD_S * feed.rate_hz)
    while feed.running or (feed.frames > done and not feed.error):
        progress.check()
        if feed.frames < due and feed.running:
            time.sleep(_POLL_S)
            continue
        arrived_at, done = feed.arrived_at, feed.frames
        due = (done // step + 1) * step
        recent = feed.read(max(done - round(_LEVEL_S * feed.rate_hz), 0), done)
        level_db, predictions = float(decibels(np.nan_to_num(recent).var(axis=1).max())), {}
        for name, model in models().items():
            if name not in smoothers or smoothers[name][0] is not model:
                smoothers[name] = model, smoother_for(model)
            predictions[name] = _predict_latest(feed, done, *smoothers[name], level_db)
        yield Update(predictions, arrived_at, done >= _LEVEL_S * feed.rate_hz and not recent.any())
    if feed.error:
        raise TagStudioError(feed.error)


def _predict_latest(
    feed: Feed, stop: int, model: Model, smoother: LabelSmoother, level_db: float
) -> LivePrediction:
    start = max(stop - round(context_s(model) * feed.rate_hz), 0)
    with single_threaded_blas():  # idle BLAS threads would spin between updates
        scores, novelty = score_samples(model, feed.read(start, stop), feed.rate_hz, live=True)
    span_s = (start / feed.rate_hz, stop / feed.rate_hz)
    smoother.update(span_s[1], scores, novelty, level_db)
    return LivePrediction(
        model,
        span_s,
        scores,
        smoother.probabilities,
        smoother.label,
        smoother.probability,
        smoother.named,
        smoother.doubt,
    )
