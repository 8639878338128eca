"""Tell a dead microphone or an overdriven recorder from samples of a file."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.parts import Array

SILENT_DB = -85.0
"""Two steps of 16-bit audio. A microphone's own hiss is louder."""
CLIPPED_SHARE = 0.001
FULL_SCALE = 0.99

_BLOCKS, _BLOCK_S = 16, 0.25


class Levels(NamedTuple):
    level_db: float
    """The RMS of the loudest quarter second and channel, without any DC, in dB of full scale"""
    clipped: float
    """The share of samples at full scale"""

    @property
    def is_silent(self) -> bool:
        return self.level_db < SILENT_DB

    @property
    def is_clipped(self) -> bool:
        return self.clipped >= CLIPPED_SHARE and not self.is_silent


def measure_levels(path: Path, check: Callable[[], None] = lambda: None) -> Levels:
    """From 16 quarter seconds. A file is called silent only once all of it has been read."""
    with open_audio(path) as reader:
        frames = reader.info.frames
        size = min(round(_BLOCK_S * reader.info.rate_hz), frames)
        count = min(_BLOCKS, -(-frames // size))
        levels = _measure(reader, np.linspace(0, frames - size, count).astype(int).tolist(), size)
        for start in range(0, frames, size) if levels.is_silent and count == _BLOCKS else ():
            check()
            if not (block := _measure(reader, [min(start, frames - size)], size)).is_silent:
                return Levels(block.level_db, levels.clipped)
    return levels


def _measure(reader: Reader, starts: Iterable[int], size: int) -> Levels:
    return levels_of(np.stack([reader.read(start, size) for start in starts]))


def levels_of(blocks: Array) -> Levels:
    """Of (blocks, channels, frames)."""
    level_db = 10 * np.log10(max(float(blocks.var(axis=2).max()), 1e-20))
    return Levels(float(level_db), np.count_nonzero(np.abs(blocks) >= FULL_SCALE) / blocks.size)
