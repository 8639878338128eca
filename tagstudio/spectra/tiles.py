"""Spectrogram tiles: pieces of one picture of a recording, at any zoom.

At level `n` a column stands for 2**n samples. All frames lie on one grid with one dB reference,
so a tile's edge leaves no trace. Where a column covers several frames it keeps their maximum,
so that a short call stays visible in an hour of audio.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.parts import Array
from tagstudio.spectra import constant_q
from tagstudio.spectra.stft import decibels, power_blocks

COLUMNS = 256
FLOOR_DB = -150.0
STEP_DB = 0.6
"""A tile's bytes are steps above the floor. A full-scale sine is 0 dB."""

_BLOCK_FRAMES = 1 << 18
_MARGINS_PER_BLOCK = 16
_SKETCH_COLUMNS = 128
_CONSTANT_Q_SKETCH_SIZE = 8192
_POOLING_GAIN = 8
"""About how much louder the maximum of many frames is than one of them"""


@dataclass(frozen=True)
class TileSource:
    """What a spectrogram is of: the file, the channel (`None` mixes them) and the window size."""

    path: Path
    channel: int | None
    size: int | None
    """`None` for the constant-Q transform, whose window depends on the pitch"""
    modified_ns: int = 0
    """The file's modification time, so that a changed file gets new tiles"""

    @property
    def bins(self) -> int:
        return self.size // 2 + 1 if self.size else constant_q.BINS

    def bin_at(self, hz: ArrayLike, rate_hz: int) -> Array:
        """With a fraction between bins."""
        return np.asarray(hz) * self.size / rate_hz if self.size else constant_q.bin_at(hz)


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
    power = np.zeros((COLUMNS, picture.bins), np.float32)
    low, high = np.zeros(COLUMNS, np.float32), np.zeros(COLUMNS, np.float32)
    transform = _Stft(picture.size) if picture.size else constant_q.ConstantQ(reader.info.rate_hz)
    origin, margin = key.index * COLUMNS * column, transform.margin
    block = min(max(_BLOCK_FRAMES, _MARGINS_PER_BLOCK * margin), COLUMNS * column)
    cell = min(column, block)  # the part of a column that one block holds
    starts = range(origin, min(origin + COLUMNS * column, reader.info.frames), block)
    for start, channels in zip(starts, _blocks(reader, starts, margin), strict=True):
        check()
        samples = mix(channels) if picture.channel is None else channels[picture.channel]
        samples = np.ascontiguousarray(samples)
        first = (start - origin) // column
        here = slice(first, first + block // cell)
        power[here] = np.maximum(power[here], transform.power(samples, cell))
        cells = samples[margin:-margin].reshape(-1, cell)
        lowest, highest = cells.min(axis=1), cells.max(axis=1)
        continued = (start - origin) % column
        low[here] = np.minimum(low[here], lowest) if continued else lowest
        high[here] = np.maximum(high[here], highest) if continued else highest
    return Tile(_steps(power), low, high)


def compute_coarse_tile(picture: TileSource, info: AudioInfo, check: Callable[[], None]) -> Tile:
    """One tile of the whole recording from spaced frames, to show until its tiles are ready."""
    from tagstudio.audio.sampling import excerpts  # slow to import, and short files do without

    size = picture.size or _CONSTANT_Q_SKETCH_SIZE
    pieces = excerpts(picture.path, info, _SKETCH_COLUMNS, size, check)
    samples = pieces.mean(axis=1) if picture.channel is None else pieces[:, picture.channel]
    power = np.concatenate(list(power_blocks(samples.ravel(), size, size))) * (4 / size) ** 2
    if not picture.size:
        power = power.take(
            np.rint(constant_q.BINS_HZ * size / info.rate_hz).astype(int), 1, mode="clip"
        )
    return Tile(_steps(_POOLING_GAIN * power), samples.min(axis=1), samples.max(axis=1))


class _Stft:
    """The short-time Fourier transform, with the `margin` and `power` of a `ConstantQ`."""

    def __init__(self, size: int) -> None:
        self._size, self.margin = size, size // 2

    def power(self, samples: Array, column: int) -> Array:
        size, hop = self._size, min(column, self._size // 4)
        # Frame i is centred on the middle of the i-th hop, so columns begin at whole multiples.
        framed = samples[hop // 2 :][: len(samples) - hop]
        frames = np.concatenate(list(power_blocks(framed, size, hop)))
        pooled = frames.reshape(-1, column // hop, size // 2 + 1).max(axis=1)
        return np.asarray(pooled * (4 / size) ** 2)


def _blocks(reader: Reader, starts: range, margin: int) -> Iterator[Array]:
    """(channels, frames) for each block with its margins. No frame is decoded twice."""
    channels = reader.read(starts.start - margin, 2 * margin)
    for start in starts:
        channels = np.hstack([channels[:, -2 * margin :], reader.read(start + margin, starts.step)])
        yield channels


def _steps(power: Array) -> Array:
    level_db = decibels(power, 10 ** (FLOOR_DB / 10))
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
