"""Masking: faint sounds beside a close singer lose score, as people leave them unboxed too.

An image here is (2, bands, frames): each pixel's logit, and its dB above the floor.
"""

from dataclasses import dataclass

import numpy as np

from tagstudio.calls.regions import Region
from tagstudio.parts import Array

NEAR_FRAMES = 40

_NEAR_DB = 22.0
_SURE_LOGIT = 1.0


def masked_logits(image: Array, threshold: float, most_logits: float) -> Array:
    """(bands, frames) in which a faint sound right beside a clear call cannot stretch its box.

    No logit falls below the threshold, so the call's own faint edges stay in its mask.
    """
    from scipy.ndimage import maximum_filter1d  # slow to import

    logits, above_db = image
    is_faint = above_db < maximum_filter1d(clearest_call_db(image), 2 * NEAR_FRAMES + 1) - _NEAR_DB
    return np.where(
        is_faint, np.minimum(logits, np.maximum(logits - most_logits, threshold)), logits
    )


@dataclass(frozen=True)
class Masking:
    """A region loses `logits_per_db` beyond `margin_db` below the clearest call within reach."""

    reach_frames: int
    margin_db: float
    logits_per_db: float

    def loss(
        self, region: Region, above_db: Array, clearest_db: Array, most_logits: float
    ) -> float:
        """In logits. `clearest_db` is from `clearest_call_db`, for the frames of `above_db`."""
        start, stop = region.frames.start, region.frames.stop
        own_db = above_db[region.bands, region.frames][region.mask].max(initial=0)
        nearby_db = clearest_db[max(start - self.reach_frames, 0) : stop + self.reach_frames].max()
        return float(
            min(max(self.logits_per_db * (nearby_db - own_db - self.margin_db), 0), most_logits)
        )

    def masked_db(self, region: Region, clearest_db: Array, logits: float) -> float:
        """The level below which any part of the region would lose so many logits."""
        start, stop = region.frames.start, region.frames.stop
        reaching_all = clearest_db[max(stop - self.reach_frames, 0) : start + self.reach_frames]
        return float(reaching_all.max(initial=0)) - self.margin_db - logits / self.logits_per_db


def clearest_call_db(image: Array) -> Array:
    """(frames,) the level above the floor of the loudest pixel that is surely a call's."""
    logits, above_db = image
    return (above_db * (logits > _SURE_LOGIT)).max(axis=0)
