"""Leave echoes and faint harmonics out of a call."""

import numpy as np

from tagstudio.calls.regions import Region, bounds
from tagstudio.parts import Array

ECHO_FRAMES = 64
"""How far before a region the source of an echo is looked for"""

_HARMONIC_DB = 22.0


def direct_sound(region: Region, above_db: Array, echo_db: float, db_per_frame: float) -> Array:
    """bool, like the region's mask: the pixels that are no echo of an earlier one in their band.

    An echo is `echo_db` fainter than its source, if that is taken to fade by `db_per_frame`.
    """
    start = max(region.frames.start - ECHO_FRAMES, 0)
    levels = above_db[region.bands, start : region.frames.stop]
    unfaded = levels + np.arange(levels.shape[1], dtype=np.float32) * db_per_frame
    is_direct = unfaded >= np.maximum.accumulate(unfaded, axis=1) - echo_db
    return is_direct[:, region.frames.start - start :] & region.mask


def trimmed(region: Region, is_direct: Array, levels: Array, edge_db: float) -> Region | None:
    """Without the outer bands and frames that hold only echoes, or are far fainter than the peak.

    `is_direct` and `levels`, in dB, have the shape of the region's mask.
    """
    if not is_direct.any():
        return None
    levels = np.where(is_direct, levels, -np.inf)
    peak_db = levels.max()
    bands = bounds(levels > peak_db - min(_HARMONIC_DB, edge_db))[0]
    frames = bounds(levels[bands] > peak_db - edge_db)[1]
    part = Region(frames, bands, region.mask[bands, frames], region.logit)
    return part.moved(region.frames.start, region.bands.start)


def without_harmonics(calls: list[Region], levels: Array) -> list[Region]:
    """Less those that lie above a far louder one, and within its time.

    Where the floor is low, as at the top of compressed audio, such a harmonic stands well out.
    """
    if len(calls) < 2:
        return calls
    peak_db = np.array([levels[c.bands, c.frames][c.mask].max() for c in calls])
    start, stop, low = np.array([(c.frames.start, c.frames.stop, c.bands.start) for c in calls]).T
    is_within = (start[:, None] >= start) & (stop[:, None] <= stop) & (low[:, None] > low)
    is_harmonic = (is_within & (peak_db[:, None] < peak_db - _HARMONIC_DB)).any(axis=1)
    return [call for call, dropped in zip(calls, is_harmonic, strict=True) if not dropped]
