"""Cut a file's spectrogram into blocks that lie at fixed places, whatever is asked for."""

import math

from tagstudio.audio.reader import Reader
from tagstudio.search.describe import CONTEXT_FRAMES
from tagstudio.search.picture import BandImage, Pictures, Resolution
from tagstudio.search.templates import column_frames

_BLOCK_FRAMES = 6144
_BLOCK_SAMPLES = 1 << 22
"""Blocks are shorter where frames are long, so that the first comes soon."""


class Blocks:
    def __init__(self, scale: Resolution, reader: Reader, channel: int | None) -> None:
        self._pictures = pictures = Pictures(scale, reader, channel)
        step, hop = column_frames(scale), pictures.hop_s * reader.info.rate_hz
        self._halo = step * math.ceil((CONTEXT_FRAMES + 5 * pictures.length) / step)
        frames = max(min(_BLOCK_FRAMES, _BLOCK_SAMPLES / hop), 2 * self._halo)
        self._size = step * math.ceil(frames / step)
        self.seconds = self._size * pictures.hop_s
        self.count = math.ceil(pictures.frames / self._size)

    def picture(self, index: int) -> BandImage:
        """The block, and enough on either side to judge any box whose middle is in it."""
        first = index * self._size
        return self._pictures.picture(first - self._halo, first + self._size + self._halo)
