"""Spectrogram tiles: pieces of one picture of a recording, at any zoom.

At level `n` a column stands for 2**n samples. All frames lie on one grid with one dB reference,
so a tile's edge leaves no trace. Where a column covers several frames it keeps their maximum,
so that a short call stays visible in an hour of audio.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels, power_blocks

COLUMNS = 256
FLOOR_DB = -150.0
STEP_DB = 0.6
"""A tile's bytes are steps above the floor. A full-scale sine is 0 dB."""

_BLOCK_FRAMES = 1 << 18
_SKETCH_COLUMNS = 128
_POOLING_GAIN = 8
"""About how much louder the maximum of many frames is than one of them"""


@dataclass(frozen=True)
class TileSource:
    """What a spectrogram is of: the file, the channel (`None` mixes them) and the window size."""

    path: Path
    channel: int | None
    size: int
    modified_ns: int = 0
    """The file's modification time, so that a changed file gets new tiles"""

    def hop(self, level: int) -> int:
        return min(1 << level, self.size // 4)


@dataclass(frozen=True)
class TileKey:
    picture: TileSource
    level: int
    index: int


@dataclass(frozen=True, eq=False)
class Tile:
    steps: Array
    """uint8 (bins, columns)"""
    low: Array
    """(columns,): the lowest sample in each column"""
    high: Array


def compute_tile(reader: Reader, key: TileKey, check: Callable[[], None] = lambda: None) -> Tile:
    """Compute one tile. `check` is called between blocks, and may raise to stop."""
    picture, column = key.picture, 1 << key.level
    size, hop = picture.size, picture.hop(key.level)
    power = np.zeros((COLUMNS, size // 2 + 1), np.float32)
    low, high = np.zeros(COLUMNS, np.float32), np.zeros(COLUMNS, np.float32)
    origin = key.index * COLUMNS * column
    block = min(_BLOCK_FRAMES, COLUMNS * column)
    cell = min(column, block)  # the part of a column that one block holds
    # Frame i is centred on the middle of the i-th hop, so columns begin at whole multiples.
    margin = (size - hop + 1) // 2
    for start in range(origin, min(origin + COLUMNS * column, reader.info.frames), block):
        check()
        channels = reader.read(start - margin, block + size - hop)
        samples = mix(channels) if picture.channel is None else channels[picture.channel]
        samples = np.ascontiguousarray(samples)
        first = (start - origin) // column
        here = slice(first, first + block // cell)
        frames = np.concatenate(list(power_blocks(samples, size, hop)))
        pooled = frames.reshape(block // cell, cell // hop, -1).max(axis=1)
        power[here] = np.maximum(power[here], pooled)
        cells = samples[margin : margin + block].reshape(-1, cell)
        lowest, highest = cells.min(axis=1), cells.max(axis=1)
        continued = (start - origin) % column
        low[here] = np.minimum(low[here], lowest) if continued else lowest
        high[here] = np.maximum(high[here], highest) if continued else highest
    return Tile(_steps(power, size), low, high)


def compute_coarse_tile(picture: TileSource, info: AudioInfo, check: Callable[[], None]) -> Tile:
    """One tile of the whole recording from spaced frames, to show until its tiles are ready."""
    from tagstudio.audio.sampling import excerpts  # slow to import, and short files do without

    pieces = excerpts(picture.path, info, _SKETCH_COLUMNS, picture.size, check)
    samples = pieces.mean(axis=1) if picture.channel is None else pieces[:, picture.channel]
    power = np.concatenate(list(power_blocks(samples.ravel(), picture.size, picture.size)))
    steps = _steps(_POOLING_GAIN * power, picture.size)
    return Tile(steps, samples.min(axis=1), samples.max(axis=1))


def _steps(power: Array, size: int) -> Array:
    level_db = decibels(power * (4 / size) ** 2, 10 ** (FLOOR_DB / 10))
    steps = np.clip(np.rint((level_db - FLOOR_DB) / STEP_DB), 0, 255).astype(np.uint8)
    return np.ascontiguousarray(steps.T)


class TileCache:
    """The most recently used tiles, up to a number of bytes."""

    def __init__(self, limit_bytes: int = 40 << 20) -> None:
        self._tiles: OrderedDict[TileKey, Tile] = OrderedDict()
        self._spare_bytes = self._limit_bytes = limit_bytes

    def clear(self) -> None:
        self._tiles.clear()
        self._spare_bytes = self._limit_bytes

    def get(self, key: TileKey) -> Tile | None:
        if key in self._tiles:
            self._tiles.move_to_end(key)
        return self._tiles.get(key)

    def put(self, key: TileKey, tile: Tile) -> None:
        if key not in self._tiles:
            self._spare_bytes -= tile.steps.nbytes
        self._tiles[key] = tile
        while self._spare_bytes < 0:
            self._spare_bytes += self._tiles.popitem(last=False)[1].steps.nbytes
