"""A recording's levels and features at any place, computed in tiles as they are asked for."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.grid import grid_for
from tagstudio.calls.noise_floor import STEP_FRAMES
from tagstudio.calls.pixel_features import MARGIN_FRAMES, above_floor_db, pixel_features
from tagstudio.parallel import thread_map
from tagstudio.parts import Array

TILE_FRAMES = 1000

_LEVEL_TILE_FRAMES = 350
_KEPT_FRAMES = 24_000
_BACKGROUND_SHARE = 0.35

Span = tuple[int, int]


class Tiles:
    """A (..., frames) image of which only the tiles made last are kept.

    Tiles lie at fixed places in the file, so a value does not depend on who asked for it.
    """

    def __init__(
        self, frames: int, size: int, make: Callable[[list[Span]], Iterable[Array]]
    ) -> None:
        self._frames = frames
        self._size = size
        self._make = make
        self._kept: dict[Span, Array] = {}

    def read(self, first: int, last: int) -> Array:
        spans = tile_spans(first, last, self._frames, self._size)
        missing = [span for span in spans if span not in self._kept]
        if missing:
            self._kept.update(zip(missing, self._make(missing), strict=True))
        image = np.concatenate([self._kept[span] for span in spans], axis=-1)
        for span in list(self._kept)[: -_KEPT_FRAMES // self._size]:
            del self._kept[span]
        return image[..., first - spans[0][0] : last - spans[0][0]]


def tile_spans(first: int, last: int, frames: int, size: int = TILE_FRAMES) -> list[Span]:
    """The tiles that hold the frames from `first` to `last`, in a file of `frames`."""
    starts = range(first - first % size, last, size)
    return [(start, min(start + size, frames)) for start in starts]


class Analysis:
    """One channel of an open file, or the mix. The reader stays on the caller's thread."""

    def __init__(self, reader: Reader, channel: int | None, check: Callable[[], None]) -> None:
        self.grid = grid = grid_for(reader.info.rate_hz)
        self.frames = grid.frames(reader)
        self._gaps = reader.gaps

        def samples(spans: list[Span]) -> Iterator[Array]:
            for first, last in spans:
                check()
                yield grid.read(reader, first, last, channel)

        self._levels = Tiles(
            self.frames, _LEVEL_TILE_FRAMES, lambda spans: thread_map(grid.levels, samples(spans))
        )

    def features(self, span: Span) -> Array:
        """float32 (FEATURES, bands, frames) of one tile."""
        return pixel_features(self._surroundings(span))[..., : span[1] - span[0]]

    def pixel_scores(self, classifier: PixelClassifier) -> Tiles:
        """float32 (2, bands, frames): each pixel's logit, and its dB above the floor."""

        def score(levels: Array) -> Array:
            features = pixel_features(levels)
            return np.stack([classifier.image(features), above_floor_db(features)])

        def make(spans: list[Span]) -> Iterator[Array]:
            self._levels.read(*self._widen(spans[0][0], spans[-1][1]))  # all cores, in one go
            scored = thread_map(score, [self._surroundings(span) for span in spans])
            return (tile[..., : b - a] for tile, (a, b) in zip(scored, spans, strict=True))

        return Tiles(self.frames, TILE_FRAMES, make)

    def _widen(self, first: int, last: int) -> Span:
        return max(first - MARGIN_FRAMES, 0), min(last + MARGIN_FRAMES, self.frames)

    def _surroundings(self, span: Span) -> Array:
        first, last = span
        start, stop = self._widen(first, last)
        before = MARGIN_FRAMES - (first - start)
        after = MARGIN_FRAMES - (stop - last) + (first - last) % STEP_FRAMES
        levels = self._levels.read(start, stop)
        if len(self._gaps):
            levels = self._with_gaps_filled(levels, start)
        return np.pad(levels, ((0, 0), (before, after)), "symmetric")

    def _with_gaps_filled(self, levels: Array, first: int) -> Array:
        """Background where the recorder wrote nothing, or all that it did write would stand out."""
        centres = (first + np.arange(levels.shape[1]) + 0.5) * self.grid.hop
        starts, stops = self._gaps.T

        def near_gap(reach: int) -> Array:
            return starts.searchsorted(centres + reach) > stops.searchsorted(centres - reach)

        if (unrecorded := near_gap(0)).all():
            return levels
        background = np.quantile(levels[:, ~unrecorded], _BACKGROUND_SHARE, axis=1, keepdims=True)
        filled = np.maximum(levels, background, dtype=np.float32)
        return np.where(near_gap(self.grid.size // 2), filled, levels)
