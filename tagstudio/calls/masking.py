"""Beside a close singer, people leave echoes and the distant chorus unboxed. So does the search.

A image here is (2, bands, frames): each pixel's logit, and its dB above the floor.
"""

import numpy as np

from tagstudio.calls.regions import Region
from tagstudio.parts import Array

NEAR_FRAMES = 40
FAR_FRAMES = 500

_NEAR_DB = 22.0
_FAR_DB = 15.0
_LOGITS_PER_DB = 0.4
_SURE_LOGIT = 1.0


def masked_logits(image: Array, threshold: float, most_logits: float) -> Array:
    """(bands, frames) in which a faint sound right beside a clear call cannot stretch its box.

    No logit falls below the threshold, so the call's own faint edges stay in its mask.
    """
    from scipy.ndimage import maximum_filter1d  # slow to import

    logits, above_db = image
    is_faint = above_db < maximum_filter1d(_clearest_db(image), 2 * NEAR_FRAMES + 1) - _NEAR_DB
    return np.where(
        is_faint, np.minimum(logits, np.maximum(logits - most_logits, threshold)), logits
    )


def masking_losses(regions: list[Region], image: Array, origin: int, most_logits: float) -> Array:
    """What each region loses to a much clearer call near it. The image begins at `origin`."""
    clearest_db, fainter_db = _clearest_db(image), []
    for region in regions:
        start, stop = region.frames.start - origin, region.frames.stop - origin
        own_db = image[1, region.bands, start:stop][region.mask].max()
        fainter_db.append(
            clearest_db[max(start - FAR_FRAMES, 0) : stop + FAR_FRAMES].max() - own_db
        )
    return np.clip(_LOGITS_PER_DB * (np.array(fainter_db) - _FAR_DB), 0, most_logits)


def _clearest_db(image: Array) -> Array:
    logits, above_db = image
    return np.where(logits > _SURE_LOGIT, above_db, 0).max(axis=0)
