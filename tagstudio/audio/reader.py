"""Random access to the samples of any audio file, whatever its extension says."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tagstudio.parts import Array

CUT_SHORT = "The file was cut short. What it holds is used."
LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 1000, 1_536_000


@dataclass(frozen=True)
class AudioInfo:
    """In real time, also where the file is time-expanded or leaves its silences out."""

    rate_hz: int
    channels: int
    frames: int
    codec: str
    cut_short: bool = False
    """The header promised other than the file holds, as after a flat battery."""
    time_expansion: float = 1
    """Other programs play the file this many times slower than it was recorded."""

    @property
    def seconds(self) -> float:
        return self.frames / self.rate_hz


def beyond_limits(rate_hz: int, channels: int) -> str:
    """Why audio of this shape is not read. Empty if it is."""
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        return f"Its sample rate is {rate_hz:,} Hz. It must be from 1 to 1,536 kHz."
    return "" if 1 <= channels <= 256 else f"It has {channels} channels. It must have 1 to 256."


class Reader(ABC):
    """An open file. Reading on from where the last read ended is the quick case."""

    gaps: Array = np.zeros((0, 2), np.int64)
    """The first and last frame, exclusive, of each stretch that the recorder left out"""

    def __init__(self, path: Path, info: AudioInfo) -> None:
        self.path = path
        self.info = info

    def read(self, start: int, count: int) -> Array:
        """float32 (channels, count), all finite. Frames outside the file are silence."""
        first, last = max(start, 0), min(start + count, self.info.frames)
        if last <= first:
            return np.zeros((self.info.channels, count), np.float32)
        samples = self._decode(first, last - first)
        # The comparison fails for NaN as well, and no recorder writes values this large.
        if samples.size and not -1e12 < samples.min() <= samples.max() < 1e12:
            samples = np.where(np.abs(samples) < 1e12, samples, np.float32(0))
        if samples.shape[1] < count:
            before = first - start
            samples = np.pad(samples, ((0, 0), (before, count - before - samples.shape[1])))
        return samples

    @abstractmethod
    def _decode(self, start: int, count: int) -> Array:
        """float32 (channels, at most count)."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class ArrayReader(Reader):
    """Samples in memory, (channels, frames) or mono, such as the last seconds of a microphone."""

    def __init__(self, samples: Array, rate_hz: int) -> None:
        self._samples = np.atleast_2d(np.asarray(samples, np.float32))
        super().__init__(
            Path(), AudioInfo(rate_hz, len(self._samples), samples.shape[-1], "memory")
        )

    def _decode(self, start: int, count: int) -> Array:
        return self._samples[:, start : start + count]

    def close(self) -> None:
        """There is nothing to release."""
