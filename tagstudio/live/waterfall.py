"""The last seconds of a feed as a mel spectrogram, brought up to date a few columns at a time."""

import numpy as np

from tagstudio.audio.capture import Feed
from tagstudio.parts import Array
from tagstudio.spectra.mel import hz_to_mel, mel_filters
from tagstudio.spectra.stft import decibels, power_blocks, window_size

SHOWN_S = 12
BANDS = 128

_STEP_S = 0.0125
_COLUMNS = round(SHOWN_S / _STEP_S)
_HIGHEST_HZ = 16_000
_RANGE_DB = 60
_FAINTEST_TOP_DB = -75
_FADE_DB_PER_S = 2


class Waterfall:
    def __init__(self, feed: Feed, palette: Array) -> None:
        """`palette` is uint32 (256,): the colours from the faintest to the loudest."""
        self.feed, self._palette = feed, palette
        self._size, self._hop = window_size(0.04, feed.rate_hz), round(_STEP_S * feed.rate_hz)
        self.top_hz = min(feed.rate_hz / 2, _HIGHEST_HZ)
        filters = mel_filters(feed.rate_hz, self._size, BANDS, high_hz=self.top_hz)
        self._filters = (
            filters / (filters.sum(axis=1, keepdims=True) + 1e-12) * (4 / self._size) ** 2
        ).T
        self.pixels = np.full((BANDS, 2 * _COLUMNS), palette[0], np.uint32)
        """A ring of columns, the highest band first. It is stored twice over, so that the half
        which begins at `oldest` is the picture."""
        self._columns = 0
        self._top_db = float(_FAINTEST_TOP_DB)

    @property
    def oldest(self) -> int:
        return self._columns % _COLUMNS

    def height_of(self, hz: float) -> float:
        """The height of a frequency in the picture, from 0 at the bottom to 1."""
        return float(hz_to_mel(hz) / hz_to_mel(self.top_hz))

    def advance(self, until: int) -> bool:
        """Add the columns up to a frame of the feed. Returns whether there were any."""
        columns = max((until - self._size) // self._hop + 1, 0)
        count = min(columns - self._columns, _COLUMNS)
        if count <= 0:
            return False
        samples = self.feed.read(
            (columns - count) * self._hop, (columns - 1) * self._hop + self._size
        )
        blocks = power_blocks(np.nan_to_num(samples.mean(axis=0)), self._size, self._hop)
        new_db = decibels(np.concatenate([block @ self._filters for block in blocks]), 1e-20)
        faded_db = max(self._top_db - _FADE_DB_PER_S * count * _STEP_S, _FAINTEST_TOP_DB)
        self._top_db = max(faded_db, float(np.sort(new_db, axis=None)[-1 - new_db.size // 100]))
        steps = (new_db.T[::-1] - (self._top_db - _RANGE_DB)) * (255 / _RANGE_DB)
        places, self._columns = np.arange(columns - count, columns) % _COLUMNS, columns
        new = self._palette[steps.clip(0, 255).astype(np.uint8)]
        self.pixels[:, places] = self.pixels[:, places + _COLUMNS] = new
        return True
