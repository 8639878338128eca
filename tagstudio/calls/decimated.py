"""A recording at a fraction of its sample rate, for scales that need only its lowest band."""

from dataclasses import replace

import numpy as np
import soxr

from tagstudio.audio.reader import Reader
from tagstudio.parts import Array

_MARGIN_FRAMES = 128
_SOURCE_FRAMES_AT_ONCE = 1 << 20
_RATE_PER_HZ = 2.4
"""More than two, as the resampler's filter needs room."""


def decimated(reader: Reader, top_hz: float) -> Reader:
    """The reader at a whole fraction of its rate that still holds `top_hz`."""
    rate_hz = reader.info.rate_hz
    most = int(rate_hz / (_RATE_PER_HZ * top_hz))
    factor = next((factor for factor in range(most, 1, -1) if rate_hz % factor == 0), 1)
    return reader if factor == 1 else _DecimatedReader(reader, factor)


class _DecimatedReader(Reader):
    def __init__(self, source: Reader, factor: int) -> None:
        self._source, self._factor, info = source, factor, source.info
        frames = -(-info.frames // factor)
        super().__init__(source.path, replace(info, rate_hz=info.rate_hz // factor, frames=frames))
        self.gaps = source.gaps // factor

    def _decode(self, start: int, count: int) -> Array:
        step, pieces = _SOURCE_FRAMES_AT_ONCE // self._factor, []
        for first in range(start, start + count, step):
            frames = min(step, start + count - first) + 2 * _MARGIN_FRAMES
            samples = self._source.read(
                (first - _MARGIN_FRAMES) * self._factor, frames * self._factor
            )
            pieces.append(soxr.resample(samples.T, self._factor, 1)[_MARGIN_FRAMES:-_MARGIN_FRAMES])
        return np.concatenate(pieces).T

    def close(self) -> None:
        """The source belongs to the caller."""
