"""From each pixel's logit to regions: threshold, drop specks, and join what is close."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array

LONGEST_FRAMES = 6000
"""A longer region is cut at the multiples of this, which bounds memory."""

_FIRST_REACH_FRAMES = 200
_EDGE_LOGITS = 1.5
"""How far below the threshold a pixel may be, if it hangs together with one above it"""
_JOINED_BANDS = 8
_SUREST_PIXELS = 16


@dataclass(frozen=True, eq=False)
class Region:
    frames: slice
    bands: slice
    mask: Array
    """bool (bands, frames), with no empty border"""
    logit: float
    """The mean of its surest pixels"""


def find_regions(
    logits: Callable[[int, int], Array],
    first: int,
    last: int,
    frames: int,
    *,
    threshold: float,
    gap_frames: int,
) -> list[Region]:
    """Every region that reaches into the frames from `first` to `last`, whole, in time order.

    `logits` gives (bands, frames) between two frames of a file of `frames`. No multiple of
    `LONGEST_FRAMES` may lie between `first` and `last`. The stretch that is looked at grows until
    it cuts through none of the regions.
    """
    from scipy.ndimage import find_objects  # slow to import

    cell = first - first % LONGEST_FRAMES
    before = after = _FIRST_REACH_FRAMES + gap_frames
    while True:
        start, stop = max(first - before, 0), min(last + after, frames)
        values = logits(start, stop)
        labels = _label(values, threshold, gap_frames, (start > 0, stop < frames))
        places = {
            label: (rows, columns)
            for label, (rows, columns) in enumerate(find_objects(labels), 1)
            if columns.start < last - start and columns.stop > first - start
        }
        long = [label for label, (_, c) in places.items() if c.stop - c.start > LONGEST_FRAMES]
        short = [columns for label, (_, columns) in places.items() if label not in long]
        open_before = any(columns.start <= gap_frames for columns in short)
        open_after = any(columns.stop >= stop - start - gap_frames for columns in short)
        earlier = start > 0 and (open_before or (bool(long) and start > cell))
        later = stop < frames and (open_after or (bool(long) and stop < cell + LONGEST_FRAMES))
        if not (earlier or later):
            break
        before, after = before * (1 + earlier), after * (1 + later)

    if long:
        labels[:, : max(cell - start, 0)] *= ~np.isin(labels[:, : max(cell - start, 0)], long)
        beyond = labels[:, cell + LONGEST_FRAMES - start :]
        beyond *= ~np.isin(beyond, long)
        places = {i: place for i, place in enumerate(find_objects(labels), 1) if i in places}

    def region(label: int, rows: slice, columns: slice) -> Region:
        mask = labels[rows, columns] == label
        surest = np.sort(values[rows, columns][mask])[-_SUREST_PIXELS:]
        # A region with too few pixels is filled up with ones that barely pass.
        edge = threshold - _EDGE_LOGITS
        logit = edge + float((surest - edge).sum()) / _SUREST_PIXELS
        return Region(slice(start + columns.start, start + columns.stop), rows, mask, logit)

    regions = [region(label, *place) for label, place in places.items() if place]
    return sorted(regions, key=lambda region: (region.frames.start, region.bands.start))


def _label(logits: Array, threshold: float, gap_frames: int, is_cut: tuple[bool, bool]) -> Array:
    """A number for each region's pixels, and 0 elsewhere."""
    from scipy.ndimage import label

    pieces, count = label(logits > threshold - _EDGE_LOGITS, np.ones((3, 3)))
    is_kept = np.zeros(count + 1, bool)
    is_kept[pieces[logits > threshold]] = True
    # Where the picture is cut off, a piece's surest pixel may lie beyond it.
    is_kept[pieces[:, [0, -1]][:, np.array(is_cut)]] = True
    is_kept[0] = False
    mask = is_kept.take(pieces)
    labels, _ = label(_spread(_spread(mask, gap_frames).T, _JOINED_BANDS).T)
    return labels * mask


def _spread(mask: Array, steps: int) -> Array:
    """The mask with each pixel also set in the `steps` columns after it."""
    mask, done = mask.copy(order="K"), 0
    while done < steps:
        step = min(done + 1, steps - done)
        mask[:, step:] |= mask[:, :-step]
        done += step
    return mask
