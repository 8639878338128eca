"""Predict one recording's tags over time, or quickly from a sample of its windows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.features.windows import evenly_spaced
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.predict import Prediction, Scorer
from tagstudio.progress import Progress

_MOST_OVERLAPPED = 200
_MOST_WINDOWS = 1500
_LONGEST_PLAIN_S = 4.0
"""Longer windows overlap by half, or a song would have only a dozen."""
_WINDOWS_PER_UPDATE = 12
_GLIMPSED_WINDOWS = 2


@dataclass(frozen=True, eq=False)
class Timeline:
    spans_s: Array
    """(windows, 2)"""
    probabilities: Array
    """(windows heard so far, labels)"""

    @property
    def edges_s(self) -> Array:
        """(windows + 1,): each moment belongs to the window whose middle is nearest."""
        middles_s = self.spans_s.mean(axis=1)
        inner_s = (middles_s[1:] + middles_s[:-1]) / 2
        return np.concatenate([self.spans_s[:1, 0], inner_s, self.spans_s[-1:, 1]])

    @property
    def is_whole(self) -> bool:
        return len(self.probabilities) == len(self.spans_s)

    def mean_between(self, start_s: float, end_s: float) -> Array | None:
        """(labels,), mostly from the windows that lie inside. `None` until they are all heard."""
        starts_s, ends_s = self.spans_s.T
        inside_s = np.minimum(ends_s, end_s) - np.maximum(starts_s, start_s)
        weights = (inside_s / (ends_s - starts_s)).clip(0) ** 4
        if not weights.any() or weights[len(self.probabilities) :].any():
            return None
        return np.asarray(np.average(self.probabilities, 0, weights[: len(self.probabilities)]))


def follow(model: Model, path: Path, progress: Progress) -> None:
    """Sends a longer `Timeline` every few windows. A recording of hours is sampled evenly."""
    scorer = Scorer(model, progress)
    input_file = scorer.input_file(path)
    spans = evenly_spaced(input_file.spans(model.window_s), _MOST_WINDOWS)
    if model.window_s > _LONGEST_PLAIN_S and len(spans) <= _MOST_OVERLAPPED:
        half = (spans[0][1] - spans[0][0]) // 2
        between = [(start + half, stop + half) for start, stop in spans]
        spans = sorted([*spans, *(span for span in between if span[1] < spans[-1][1])])
    spans_s, heard = np.array(spans) / input_file.content.rate_hz, []
    step = max(_WINDOWS_PER_UPDATE, len(spans) // 50)
    for start in range(0, len(spans), step):
        heard.append(scorer.score(input_file, spans[start : start + step]).by_window)
        progress.send(Timeline(spans_s, np.concatenate(heard)))


def quick_prediction(model: Model, path: Path, progress: Progress) -> Prediction | None:
    """Predict from two windows. `None` if the whole recording would take hardly longer."""
    scorer = Scorer(model, progress)
    input_file = scorer.input_file(path)
    spans = input_file.spans(model.window_s)
    if len(spans) <= 3 * _GLIMPSED_WINDOWS:
        return None
    return scorer.score(input_file, evenly_spaced(spans, _GLIMPSED_WINDOWS))
