"""Run searches over one recording, with the embedding of any ready model that joins in."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.audio.reader import Reader
from tagstudio.audio.remembering import RememberingReader
from tagstudio.errors import DataError, SettingError, WrongKindError
from tagstudio.features.pretrained import Pretrained
from tagstudio.features.searches import EMBEDDINGS
from tagstudio.files import stamp_of
from tagstudio.models.catalogue import edition, ready_model
from tagstudio.models.model import Model
from tagstudio.networks.install import NETWORKS
from tagstudio.networks.network import Network
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import frames_of, identify
from tagstudio.progress import SILENT, Progress
from tagstudio.search.candidates import Candidates
from tagstudio.search.embeddings import with_embeddings
from tagstudio.search.examples import ExampleError
from tagstudio.search.scan import scan
from tagstudio.search.search import Search

_STARTER_PATCH_S = 3.0
_PATCHES_AT_ONCE = 4
_LATEST_S = 1.0
_GROUPS_KEPT = 256


@dataclass(frozen=True)
class PatchEmbedding:
    """How a ready model describes patches of audio."""

    key: str
    """Changes whenever its values would"""
    rate_hz: int
    top_hz: float
    patch_s: float
    run: Callable[[Array], Array]
    """(patches, values) from mono samples"""
    edition: str = ""
    """Of a starter, which a later release may train anew"""

    def check(self, search: Search) -> None:
        """Raise `DataError` unless the search's examples were described by this very model."""
        if search.edition != self.edition:
            name = f"“{search.label}”" if search.label else "This search"
            raise DataError(
                f"{name} was made with another edition of {search.network}, and this one hears "
                "its examples differently. Mark the examples, and use Find Like These again."
            )

    def of_span(self, reader: Reader, start_s: float, end_s: float) -> Array:
        """(patches, values) for a span that is widened to one patch at least, within the file."""
        rate_hz, total = reader.info.rate_hz, reader.info.frames
        count = round(max(end_s - start_s, self.patch_s) * rate_hz)
        first = max(min(round((start_s + end_s) * rate_hz - count) // 2, total - count), 0)
        return self.run(read_mono(reader, first, first + count, self.rate_hz))


def patch_embedding(name: str) -> PatchEmbedding:
    """Raises `NotInstalledError` for a network that is not installed."""
    if name not in EMBEDDINGS:
        raise SettingError(f"There is no network {name!r}. Choose from: {', '.join(EMBEDDINGS)}.")
    if name not in NETWORKS:
        return _starter_embedding(name)
    network = NETWORKS[name]
    key, patch_s = f"{name} {stamp_of(network.path)}", network.patch_samples / network.rate_hz
    return PatchEmbedding(key, network.rate_hz, network.top_hz, patch_s, partial(_embed, network))


class Scanner:
    """The searches that it runs share the embeddings of the recording's patches."""

    def __init__(self, reader: Reader, *, searches: int = 1, cached: bool = False) -> None:
        """Several `searches` share what is decoded. With `cached`, embeddings go on the disk."""
        self.reader = RememberingReader(reader) if searches > 1 else reader
        self._cached = cached
        self._embedding = cache(patch_embedding)
        self._group = lru_cache(_GROUPS_KEPT)(self._embed_group)

    def candidates(
        self,
        search: Search,
        span_s: tuple[float, float] = (0, math.inf),
        channel: int | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[Candidates]:
        """As `scan`. Raises `WrongKindError`, which names the example, if it is above the audio."""
        embedding = self._embedding(search.network) if search.network else None
        if embedding:
            embedding.check(search)
        try:
            search.check(self.reader)
        except ExampleError as error:
            raise WrongKindError(self.reader.path, str(error)) from error
        for block in scan(search, self.reader, span_s, channel, progress):
            if embedding and len(block):
                boxes = progress.muted().track(
                    zip(block.start_s, block.end_s, strict=True), len(block)
                )
                rows = [self._of_box(embedding, *box) for box in boxes]
                block = with_embeddings(search, block, np.array(rows))
            yield block

    def best_scores(self, searches: Sequence[Search], *, latest: bool = False) -> Array:
        """(searches,): each one's best candidate, or zero if the audio cannot hold it.

        With `latest` only those at the end count, and what comes before is their background.
        """
        scores = np.zeros(len(searches), np.float32)
        for index, search in enumerate(searches):
            recent_s = max(_LATEST_S, 1.5 * search.seconds) if latest else math.inf
            span_s = max(self.reader.info.seconds - recent_s, 0), math.inf
            with suppress(WrongKindError):
                for block in self.candidates(search, span_s):
                    scores[index] = block.scores.max(initial=scores[index])
        return scores

    def _of_box(self, embedding: PatchEmbedding, start_s: float, end_s: float) -> Array:
        """The mean over the patches that the box fills, or else that of the one at its middle."""
        patches = range(round(start_s / embedding.patch_s), round(end_s / embedding.patch_s))
        if len(patches) < 2:
            patches = range(middle := int((start_s + end_s) / 2 / embedding.patch_s), middle + 1)
        places = (divmod(patch, _PATCHES_AT_ONCE) for patch in patches)
        groups = ((self._group(embedding, group), row) for group, row in places)
        rows = [group[min(row, len(group) - 1)] for group, row in groups]
        return rows[0] if len(rows) == 1 else np.mean(rows, axis=0)

    def _embed_group(self, embedding: PatchEmbedding, group: int) -> Array:
        group_s = _PATCHES_AT_ONCE * embedding.patch_s
        span_s = group * group_s, min((group + 1) * group_s, self.reader.info.seconds)
        compute = partial(embedding.of_span, self.reader, *span_s)
        if not self._cached:
            return compute()
        return Cache().fetch(("patches", embedding.key, self._content_key, span_s), compute)

    @cached_property
    def _content_key(self) -> object:
        return identify(self.reader.path, Cache()).content.key


@contextmanager
def open_scanner(path: Path, searches: int = 1) -> Iterator[Scanner]:
    with open_audio(path) as reader:
        yield Scanner(reader, searches=searches, cached=True)


def _embed(network: Network, samples: Array) -> Array:
    # Saved searches hold YAMNet's scores, and not its embedding.
    front_end = Pretrained(network.name, network.rate_hz)
    outputs = front_end.frames(samples)
    return outputs[:, network.scores :] if front_end.embedding else outputs


@cache
def _starter_embedding(name: str) -> PatchEmbedding:
    model = ready_model(name)
    assert model.front_end
    run = partial(_tag_profiles, model)
    key, rate_hz = edition(model), model.front_end.rate_hz
    return PatchEmbedding(key, rate_hz, model.top_hz, _STARTER_PATCH_S, run, key)


def _tag_profiles(model: Model, samples: Array) -> Array:
    """Square roots give rare tags more weight, and the priors remove what all audio shares."""
    front_ends = [stream.front_end for stream in model.streams if stream.front_end]
    rate_hz = front_ends[0].rate_hz
    size = round(_STARTER_PATCH_S * rate_hz)
    starts = np.linspace(
        0, max(len(samples) - size, 0), max(math.ceil(len(samples) / size - 0.02), 1)
    )
    patches = (samples[at : at + size] for at in starts.astype(int))
    frames = ([f.expand(frames_of(f, patch, rate_hz)) for f in front_ends] for patch in patches)
    probabilities = model.predictor.probabilities(np.stack(list(map(model.vector, frames))))
    return np.asarray(np.sqrt(probabilities) - np.sqrt(model.trained_on.priors), np.float32)
