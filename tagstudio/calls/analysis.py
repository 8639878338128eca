"""A recording's levels and features at any place, computed in tiles as they are asked for."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.grid import grid_for
from tagstudio.calls.noise_floor import STEP_FRAMES
from tagstudio.calls.pixel_features import MARGIN_FRAMES, WhitenedTile
from tagstudio.parallel import thread_map
from tagstudio.parts import Array

TILE_FRAMES = 1000

_LEVEL_TILE_FRAMES = 350
_LEVEL_TILE_SAMPLES = 1 << 19
"""Where frames are short, a tile holds up to three times as many, within this many samples."""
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

    def __init__(
        self, reader: Reader, channel: int | None, check: Callable[[], None], speed: float = 1
    ) -> None:
        self.reader, self.channel = reader, channel
        self.grid = grid = grid_for(reader.info.rate_hz, speed)
        self.frames = grid.frames(reader)
        self._gaps = reader.gaps

        def samples(spans: list[Span]) -> Iterator[Array]:
            for first, last in spans:
                check()
                yield grid.read(reader, first, last, channel)

        times = min(max(_LEVEL_TILE_SAMPLES // (_LEVEL_TILE_FRAMES * grid.hop), 1), 3)
        self.levels = Tiles(
            self.frames,
            times * _LEVEL_TILE_FRAMES,
            lambda spans: thread_map(grid.levels, samples(spans)),
        )

    def features(self, span: Span) -> Array:
        """float32 (FEATURES, bands, frames) of one tile."""
        return WhitenedTile(self._surroundings(span)).features()[..., : span[1] - span[0]]

    def pixel_scores(
        self,
        score: Callable[[WhitenedTile], Array],
        is_wanted: Callable[[float, float], bool] | None = None,
    ) -> Tiles:
        """float32 (2, bands, frames): each pixel's logit, and its dB above the floor.

        `score` gives them for one tile. A tile between two times that are not wanted is not read,
        and holds no call.
        """
        empty = np.zeros((2, len(self.grid.weights), TILE_FRAMES), np.float32)
        empty[0] = -np.inf

        def make(spans: list[Span]) -> Iterator[Array]:
            frame_s = self.grid.frame_s
            wanted = [
                s for s in spans if not is_wanted or is_wanted(s[0] * frame_s, s[1] * frame_s)
            ]
            if wanted == spans:
                self.levels.read(*self._widen(spans[0][0], spans[-1][1]))  # all cores, in one go
            scored = thread_map(
                lambda levels: score(WhitenedTile(levels)),
                [self._surroundings(span) for span in wanted],
            )
            tiles = dict(zip(wanted, scored, strict=True))
            return (tiles.get((a, b), empty)[..., : b - a] for a, b in spans)

        return Tiles(self.frames, TILE_FRAMES, make)

    def _widen(self, first: int, last: int) -> Span:
        return max(first - MARGIN_FRAMES, 0), min(last + MARGIN_FRAMES, self.frames)

    def _surroundings(self, span: Span) -> Array:
        first, last = span
        start, stop = self._widen(first, last)
        before = MARGIN_FRAMES - (first - start)
        after = MARGIN_FRAMES - (stop - last) + (first - last) % STEP_FRAMES
        levels = self.levels.read(start, stop)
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
