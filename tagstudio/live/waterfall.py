"""The last seconds of a feed as a mel spectrogram, brought up to date a few columns at a time."""

import numpy as np

from tagstudio.audio.capture import Feed
from tagstudio.parts import Array
from tagstudio.spectra.mel import hz_to_mel, mel_filters
from tagstudio.spectra.stft import decibels, power_blocks, window_size

SHOWN_S = 12
BANDS = 128

_STEP_S = 0.0125
_HIGHEST_HZ = 16_000
_RANGE_DB = 60
_FAINTEST_TOP_DB = -75
_FADE_DB_PER_S = 2


class Waterfall:
    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self._size, self._hop = window_size(0.04, feed.rate_hz), round(_STEP_S * feed.rate_hz)
        self.top_hz = min(feed.rate_hz / 2, _HIGHEST_HZ)
        filters = mel_filters(feed.rate_hz, self._size, BANDS, high_hz=self.top_hz)
        self._filters = (
            filters / (filters.sum(axis=1, keepdims=True) + 1e-12) * (4 / self._size) ** 2
        ).T
        self._levels_db = np.full((round(SHOWN_S / _STEP_S), BANDS), -200, np.float32)
        self._columns = 0
        self._top_db = float(_FAINTEST_TOP_DB)

    def height_of(self, hz: float) -> float:
        """The height of a frequency in the picture, from 0 at the bottom to 1."""
        return float(hz_to_mel(hz) / hz_to_mel(self.top_hz))

    def advance(self, until: int) -> bool:
        """Add the columns up to a frame of the feed. Returns whether there were any."""
        columns = max((until - self._size) // self._hop + 1, 0)
        count = min(columns - self._columns, len(self._levels_db))
        if count <= 0:
            return False
        samples = self.feed.read(
            (columns - count) * self._hop, (columns - 1) * self._hop + self._size
        )
        blocks = power_blocks(np.nan_to_num(samples.mean(axis=0)), self._size, self._hop)
        new_db = decibels(np.concatenate([block @ self._filters for block in blocks]), 1e-20)
        self._levels_db, self._columns = np.concatenate([self._levels_db[count:], new_db]), columns
        faded_db = max(self._top_db - _FADE_DB_PER_S * count * _STEP_S, _FAINTEST_TOP_DB)
        self._top_db = max(faded_db, float(np.quantile(new_db, 0.99)))
        return True

    def picture(self) -> Array:
        """uint8 (bands, columns), the highest band first. The contrast follows the level."""
        steps = (self._levels_db.T[::-1] - (self._top_db - _RANGE_DB)) * (255 / _RANGE_DB)
        return np.ascontiguousarray(np.clip(steps, 0, 255), np.uint8)
