"""Searches by example as a front end, and the pretrained network that may join in."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from tagstudio.audio.decode import read_mono
from tagstudio.audio.reader import ArrayReader, Reader
from tagstudio.features.base import FrontEnd
from tagstudio.networks.install import NETWORKS, find_network
from tagstudio.networks.network import Network
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.search.candidates import Candidates
from tagstudio.search.embeddings import with_embeddings
from tagstudio.search.scan import scan
from tagstudio.search.search import Search

Fetch = Callable[[tuple[object, ...], Callable[[], Array]], Array]
"""Gives the array for a key from a cache, or else computes it"""

_PATCHES_AT_ONCE = 4
_GROUPS_KEPT = 256
_MOST_SAMPLE_FRAMES = 1 << 18


def embed_span(network: Network, reader: Reader, start_s: float, end_s: float) -> Array:
    """(patches, values) for a span that is widened to one patch at least, within the file."""
    rate_hz, total = reader.info.rate_hz, reader.info.frames
    count = round(max(end_s - start_s, network.patch_samples / network.rate_hz) * rate_hz)
    first = max(min(round((start_s + end_s) * rate_hz - count) // 2, total - count), 0)
    outputs = network.outputs(read_mono(reader, first, first + count, network.rate_hz))
    return outputs[:, network.scores :] if network.embedding else outputs


class Scanner:
    """Runs searches over one recording. They share a network's embeddings of its patches."""

    def __init__(self, reader: Reader, fetch: Fetch = lambda _key, compute: compute()) -> None:
        self.reader, self._fetch = reader, fetch
        self._group = lru_cache(_GROUPS_KEPT)(self._embed_group)

    def candidates(
        self,
        search: Search,
        span_s: tuple[float, float] = (0, math.inf),
        channel: int | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[Candidates]:
        """As `scan`, with the embeddings of the search's network, if it has one."""
        for block in scan(search, self.reader, span_s, channel, progress):
            if search.network and len(block):
                network, rows = find_network(search.network), []
                for start_s, end_s in zip(block.start_s, block.end_s, strict=True):
                    progress.check()
                    rows.append(self._embedding(network, start_s, end_s))
                block = with_embeddings(search, block, np.array(rows))
            yield block

    def _embedding(self, network: Network, start_s: float, end_s: float) -> Array:
        """The mean over the patches that the box fills, or else that of the one at its middle."""
        patch_s = network.patch_samples / network.rate_hz
        patches = range(round(start_s / patch_s), round(end_s / patch_s))
        if len(patches) < 2:
            patches = range(middle := int((start_s + end_s) / 2 / patch_s), middle + 1)
        places = (divmod(patch, _PATCHES_AT_ONCE) for patch in patches)
        groups = ((self._group(network.name, group), row) for group, row in places)
        return np.mean([group[min(row, len(group) - 1)] for group, row in groups], axis=0)

    def _embed_group(self, name: str, group: int) -> Array:
        network = NETWORKS[name]
        group_s = _PATCHES_AT_ONCE * network.patch_samples / network.rate_hz
        span_s = group * group_s, min((group + 1) * group_s, self.reader.info.seconds)
        return self._fetch((name, span_s), partial(embed_span, network, self.reader, *span_s))


@dataclass(frozen=True, eq=False)
class SearchScores(FrontEnd, kind="search-scores"):
    """One frame for a window: the score of each search's best candidate in it."""

    searches: tuple[Search, ...]
    rate_hz: int

    def frames(self, samples: Array) -> Array:
        return _best_scores(self.searches, ArrayReader(samples, self.rate_hz))

    def sample(self) -> Array:
        """It runs no network, so a model opens where that is not installed."""
        for search in self.searches:
            search.validate()
            if search.network and search.network not in NETWORKS:
                raise ValueError("it names an unknown network")
        frames = 4 * max(search.seconds for search in self.searches) * self.rate_hz
        noise = np.random.default_rng(0).standard_normal(int(min(frames, _MOST_SAMPLE_FRAMES)) + 1)
        alone = [replace(search, network="") for search in self.searches]
        return _best_scores(alone, ArrayReader(noise, self.rate_hz))


def _best_scores(searches: Sequence[Search], reader: Reader) -> Array:
    scanner = Scanner(reader)
    best = [
        np.max([0, *(block.scores.max(initial=0) for block in scanner.candidates(search))])
        for search in searches
    ]
    return np.array([best], np.float32)
