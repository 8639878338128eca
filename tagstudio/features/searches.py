"""Searches by example as the front end of a model."""

from dataclasses import dataclass

import numpy as np

from tagstudio.audio.reader import ArrayReader
from tagstudio.features.base import FrontEnd
from tagstudio.networks.install import NETWORKS
from tagstudio.parts import Array
from tagstudio.search.scan import scan
from tagstudio.search.search import Search

EMBEDDINGS = (*NETWORKS, "starter-music", "starter-sounds")
"""The ready models whose embedding can join in a search"""

_MOST_SAMPLE_FRAMES = 1 << 18


@dataclass(frozen=True, eq=False)
class SearchScores(FrontEnd, kind="search-scores"):
    """One frame for a window: the score of each search's best candidate, by the sound alone."""

    searches: tuple[Search, ...]
    rate_hz: int

    def frames(self, samples: Array) -> Array:
        reader = ArrayReader(samples, self.rate_hz)
        best = [
            np.max([0, *(block.scores.max(initial=0) for block in scan(search, reader))])
            for search in self.searches
        ]
        return np.array([best], np.float32)

    def sample(self) -> Array:
        for search in self.searches:
            search.validate()
            if search.network not in ("", *EMBEDDINGS):
                raise ValueError("it names an unknown network")
        frames = 4 * max(search.seconds for search in self.searches) * self.rate_hz
        count = int(min(frames, _MOST_SAMPLE_FRAMES)) + 1
        return self.frames(np.random.default_rng(0).standard_normal(count, np.float32))
