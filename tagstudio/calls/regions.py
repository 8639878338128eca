"""From each pixel's logit to regions: threshold, join what is close, drop what is doubtful."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array

LONGEST_FRAMES = 6000
"""A longer region is cut at the multiples of this, which bounds memory."""

_FIRST_REACH_FRAMES = 200
_JOINED_BANDS = 3
_SUREST_PIXELS = 12


@dataclass(frozen=True, eq=False)
class Region:
    frame: int
    band: int
    mask: Array
    """bool (bands, frames), from that band and frame on, with no empty border"""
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
    `LONGEST_FRAMES` may lie between `first` and `last`.
    """
    from scipy import ndimage  # slow to import

    before = after = _FIRST_REACH_FRAMES + gap_frames
    while True:
        start, stop = max(first - before, 0), min(last + after, frames)
        values = logits(start, stop)
        mask = values > threshold
        labels, _ = ndimage.label(_spread(_spread(mask, gap_frames).T, _JOINED_BANDS).T)
        labels *= mask
        boxes = [
            (label, rows, columns)
            for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1)
            if columns.start < last - start and columns.stop > first - start
        ]
        short = [c for *_, c in boxes if c.stop - c.start <= LONGEST_FRAMES]
        long = len(short) < len(boxes)
        cell = first - first % LONGEST_FRAMES
        earlier = start > 0 and (
            any(c.start <= gap_frames for c in short) or (long and start > cell)
        )
        later = stop < frames and (
            any(c.stop >= stop - start - gap_frames for c in short)
            or (long and stop < cell + LONGEST_FRAMES)
        )
        if not (earlier or later):
            break
        before, after = before * (1 + earlier), after * (1 + later)

    def regions() -> Iterator[Region]:
        for label, rows, columns in boxes:
            if columns.stop - columns.start > LONGEST_FRAMES:
                columns = slice(max(cell - start, 0), cell + LONGEST_FRAMES - start)
                for rows_here, here in ndimage.find_objects(labels[:, columns] == label):
                    here = slice(columns.start + here.start, columns.start + here.stop)
                    yield region(label, rows_here, here)
            else:
                yield region(label, rows, columns)

    def region(label: int, rows: slice, columns: slice) -> Region:
        own = labels[rows, columns] == label
        surest = np.sort(values[rows, columns][own])[-_SUREST_PIXELS:]
        # A region with too few pixels is filled up with ones that barely pass.
        logit = threshold + float((surest - threshold).sum()) / _SUREST_PIXELS
        return Region(start + columns.start, rows.start, own, logit)

    return sorted(regions(), key=lambda region: (region.frame, region.band))


def _spread(mask: Array, steps: int) -> Array:
    """The mask with each pixel also set in the `steps` columns after it."""
    mask, done = mask.copy(order="K"), 0
    while done < steps:
        step = min(done + 1, steps - done)
        mask[:, step:] |= mask[:, :-step]
        done += step
    return mask
