"""Assemble cached tiles into the picture that one view shows."""

import math
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array
from tagstudio.spectra.tiles import COLUMNS, FLOOR_DB, STEP_DB, Tile, TileCache, TileKey, TileSource

BACKGROUND_DB = -90.0
_LEAST_RANGE_DB, _LEAST_DENSE_RANGE_DB = 35, 28
_STRETCHES = 6
_STAND_IN_LEVELS = (1, -1, 2, -2, 3, 4, 5, 6, 7, 8)


@dataclass(frozen=True, eq=False)
class Mosaic:
    """Columns from sample `start` to `stop`, as in a `Tile`, and the tiles still to compute."""

    start: int
    stop: int
    steps: Array
    low: Array
    high: Array
    missing: tuple[TileKey, ...]
    covered: bool
    """Whether coarser or finer data fills in for every missing tile"""

    @property
    def column_samples(self) -> int:
        return (self.stop - self.start) // len(self.low)


@dataclass(frozen=True, eq=False)
class CoarseTile:
    """One coarse tile of a whole recording, with the recording's length in frames."""

    tile: Tile
    frames: int


def assemble(
    cache: TileCache,
    picture: TileSource,
    start: int,
    stop: int,
    pixels: int,
    coarse: CoarseTile | None = None,
) -> Mosaic:
    """Join tiles at the finest level that needs no more than about `pixels` columns.

    Until a tile is computed, cached tiles of other levels stand in for it, or else `coarse`.
    """
    level = max(0, math.ceil(math.log2(max(stop - start, 1) / max(pixels, 1))))
    first, last = start >> level, max(-(-stop >> level), (start >> level) + 1)
    steps = np.zeros((picture.bins, last - first), np.uint8)
    waveform = np.zeros((2, last - first), np.float32)

    def paste(key: TileKey, begin: int, end: int) -> bool:
        """Copy the part of a tile that falls between two columns of this level."""
        if (tile := cache.get(key)) is None:
            return False
        target, offset = slice(begin - first, end - first), key.index * COLUMNS
        source: Array | slice = slice(begin - offset, end - offset)
        if key.level != level:
            source = (np.arange(begin, end) << level >> key.level) - offset
        steps[:, target] = tile.steps[:, source]
        waveform[:, target] = tile.low[source], tile.high[source]
        return True

    def cover(other: int, begin: int, end: int) -> list[tuple[TileKey, int, int]]:
        """The tiles of level `other` over some columns, each with the columns it covers."""
        width = COLUMNS << other >> level
        return [
            (TileKey(picture, other, i), max(begin, i * width), min(end, (i + 1) * width))
            for i in range(begin // width, (end - 1) // width + 1)
        ]

    missing, covered = [], True
    for key, begin, end in cover(level, first, last):
        if not paste(key, begin, end):
            missing.append(key)
            if coarse:
                tile, target = coarse.tile, slice(begin - first, end - first)
                source = (np.arange(begin, end) << level) * len(tile.low) // coarse.frames
                steps[:, target] = tile.steps[:, source]
                waveform[:, target] = tile.low[source], tile.high[source]
            for other in (level + step for step in _STAND_IN_LEVELS if level + step >= 0):
                if sum(not paste(*piece) for piece in cover(other, begin, end)) == 0:
                    break
            else:
                covered = coarse is not None
    return Mosaic(
        first << level, last << level, steps, waveform[0], waveform[1], tuple(missing), covered
    )


def to_rows(steps: Array, edges: Array) -> Array:
    """uint8 (len(edges) - 1, columns): bins regrouped into pixel rows. `edges` counts in bins.

    A row that spans several bins keeps their maximum; finer rows are interpolated.
    """
    top = len(steps) - 1
    first = np.clip(np.ceil(edges).astype(int), 0, top)
    low, count = first[:-1], np.diff(first)
    rows = steps[low]
    for extra in range(1, count.max()):
        wide = np.flatnonzero(count > extra)
        rows[wide] = np.maximum(rows[wide], steps[low[wide] + extra])
    fine = np.flatnonzero(np.diff(edges) < 1)
    centres = np.clip((edges[fine] + edges[fine + 1]) / 2, 0, top - 1e-3)
    below = centres.astype(int)
    weight = np.rint((centres - below) * 256).astype(np.uint16)[:, None]
    rows[fine] = (steps[below] * (256 - weight) + steps[below + 1] * weight) >> 8
    return rows


def denoised(steps: Array) -> Array:
    """Each bin's level above its own background, which is put at `BACKGROUND_DB`.

    The background is a low quantile of some stretches of the view, joined by straight lines.
    """
    stretches = np.array_split(steps, min(_STRETCHES, steps.shape[1]), axis=1)
    samples = (each[:, :: max(1, each.shape[1] // 32)] for each in stretches)
    levels = np.stack([np.sort(each)[:, each.shape[1] // 3] for each in samples], axis=1)
    along = np.linspace(-0.5, len(stretches) - 0.5, steps.shape[1])
    weights = np.stack(
        [np.interp(along, range(len(stretches)), unit) for unit in np.eye(len(stretches))]
    )
    background = levels.astype(np.float32) @ weights.astype(np.float32)
    return np.clip(steps - background + (BACKGROUND_DB - FLOOR_DB) / STEP_DB, 0, 255).astype(
        np.uint8
    )


def automatic_range_db(steps: Array, *, dense: bool = False) -> tuple[float, float]:
    """The levels to show as darkest and brightest: from within the background to the peaks.

    Levels that lie close together are taken for background and stay dark, unless the picture is
    `dense`: in a constant-Q picture of a whole song, nearly every point holds a note or a beat.
    """
    counts = np.bincount(steps[:, :: max(1, steps.shape[1] // 256)].ravel(), minlength=256)
    # Digital silence and the empty band above a codec's cut-off are not the background.
    counts[: round((-125 - FLOOR_DB) / STEP_DB)] = 0
    if not counts.any():
        return -100.0, -20.0
    shares = np.cumsum(counts) / counts.sum()
    background, peak = np.searchsorted(shares, (0.4, 0.9997)) * STEP_DB + FLOOR_DB
    low = max(background, peak - 75)
    if dense:
        return float(min(low, peak - _LEAST_DENSE_RANGE_DB)), float(peak)
    return float(low), float(max(peak, low + _LEAST_RANGE_DB))
