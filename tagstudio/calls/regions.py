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
_SUREST_PIXELS = 16
_SIDES = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)


@dataclass(frozen=True, eq=False)
class Region:
    frames: slice
    bands: slice
    mask: Array
    """bool (bands, frames), with no empty border"""
    logit: float
    """The mean of its surest pixels"""

    def moved(self, frames: int, bands: int) -> "Region":
        columns = slice(self.frames.start + frames, self.frames.stop + frames)
        rows = slice(self.bands.start + bands, self.bands.stop + bands)
        return Region(columns, rows, self.mask, self.logit)


def region_of(mask: Array, place: tuple[slice, slice], logits: Array, threshold: float) -> Region:
    """The region whose mask lies at `place` in the (bands, frames) of `logits`."""
    surest = np.sort(logits[place][mask])[-_SUREST_PIXELS:]
    # A region with too few pixels is filled up with ones that barely pass.
    edge = threshold - _EDGE_LOGITS
    return Region(place[1], place[0], mask, edge + float((surest - edge).sum()) / _SUREST_PIXELS)


def bounds(mask: Array) -> tuple[slice, slice]:
    """The rows and the columns that the set pixels span. There must be one."""
    rows, columns = np.nonzero(mask.any(axis=1))[0], np.nonzero(mask.any(axis=0))[0]
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def frames_in_gap(gap_s: float, frame_s: float) -> int:
    return min(round(gap_s / frame_s), LONGEST_FRAMES)


def is_long_enough(seconds: float, least_s: float, frame_s: float) -> bool:
    """With half a frame of grace, as frames differ a little in length between sample rates."""
    return seconds >= least_s - frame_s / 2


def find_regions(
    logits: Callable[[int, int], Array],
    first: int,
    last: int,
    frames: int,
    threshold: float,
    gap_frames: int,
    gap_bands: int,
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
        if values.max() <= threshold - _EDGE_LOGITS:
            return []
        labels = _label(values, threshold, (gap_frames, gap_bands), (start > 0, stop < frames))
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

    regions = [
        region_of(labels[place] == label, place, values, threshold).moved(start, 0)
        for label, place in places.items()
        if place
    ]
    return sorted(regions, key=lambda region: (region.frames.start, region.bands.start))


def _label(
    logits: Array, threshold: float, gaps: tuple[int, int], is_cut: tuple[bool, bool]
) -> Array:
    """A number for each region's pixels, and 0 elsewhere."""
    from scipy.ndimage import label

    pieces, count = label(logits > threshold - _EDGE_LOGITS, np.ones((3, 3)))
    is_kept = np.zeros(count + 1, bool)
    is_kept[pieces[logits > threshold]] = True
    # Where the picture is cut off, a piece's surest pixel may lie beyond it.
    is_kept[pieces[:, [0, -1]][:, np.array(is_cut)]] = True
    is_kept[0] = False
    mask = is_kept.take(pieces)
    return label_joined(mask, *gaps)


def label_joined(mask: Array, gap_frames: int, gap_bands: int) -> Array:
    """A number for each group of pixels with no larger gaps than these, and 0 outside the mask."""
    from scipy.ndimage import label

    labels, _ = label(spread(mask, gap_frames, gap_bands), _SIDES)
    labels *= mask
    return labels


def spread(mask: Array, frames: int, bands: int = 0) -> Array:
    """The mask with each pixel also set in the `frames` after it and the `bands` above it."""
    height, width = mask.shape
    padded = np.zeros((height, width + min(frames, width)), bool)
    padded[:, :width] = mask
    flat = padded.reshape(-1)  # one long row is far quicker to shift than many short ones
    for steps, stride in ((min(frames, width), 1), (bands, padded.shape[1])):
        done = 0
        while done < steps:
            step = min(done + 1, steps - done)
            flat[step * stride :] |= flat[: -step * stride]
            done += step
    return padded[:, :width]
