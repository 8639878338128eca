"""Searches by example as a model, which is saved and used like any other."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagstudio.audio.reader import HIGHEST_RATE_HZ, LOWEST_RATE_HZ
from tagstudio.features.pretrained import PatchScores
from tagstudio.features.searches import SearchScores
from tagstudio.models.model import Model, TrainingData
from tagstudio.predictors.combined import ColumnSelector
from tagstudio.search.search import Search

UNNAMED = "match"
"""The label of a search whose examples have none"""

_SHORTEST_WINDOW_S, _LONGEST_WINDOW_S = 3, 600


def search_model(searches: Sequence[Search]) -> Model:
    """It has one label for each search, and does not name the files of their examples."""
    searches = [_anonymous(search) for search in searches]
    count, longest_s = len(searches), max(search.seconds for search in searches)
    top_hz = 1.5 * max(search.high_hz for search in searches)  # room for calls above the examples
    rate_hz = min(LOWEST_RATE_HZ * math.ceil(2 * top_hz / LOWEST_RATE_HZ), HIGHEST_RATE_HZ)
    return Model(
        recipe="search",
        settings={},
        seed=0,
        labels=tuple(search.label for search in searches),
        single_label=False,
        thresholds=np.array([search.threshold for search in searches], np.float32),
        front_end=SearchScores(tuple(searches), rate_hz),
        frame_values=count,
        window_s=float(np.clip(math.ceil(3 * longest_s), _SHORTEST_WINDOW_S, _LONGEST_WINDOW_S)),
        pooling="max",
        encoder=PatchScores("max"),
        predictor=ColumnSelector(np.arange(count)),
        trained_on=TrainingData("", np.zeros(0, np.uint64), np.zeros(count, np.float32)),
    )


def _anonymous(search: Search) -> Search:
    """A file's name often tells where and when it was recorded."""
    label = search.label or UNNAMED
    numbers = range(1, len(search.example_names) + 1)
    return replace(search, label=label, example_names=tuple(f'"{label}" {n}' for n in numbers))
