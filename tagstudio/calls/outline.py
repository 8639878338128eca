"""The pixels of a call, and their edges as closed polygons."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array

_MOST_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Mask:
    pixels: Array
    """bool (bands, frames)"""
    times_s: Array
    """(frames + 1,) the pixels' edges"""
    edges_hz: Array
    """(bands + 1,)"""


def trace(mask: Mask) -> Array:
    """float32 (points, 2) of seconds and hertz, with a row of NaN between polygons.

    A long mask is traced more coarsely, so that the outline stays small.
    """
    pixels, times_s, edges_hz = mask.pixels, mask.times_s, mask.edges_hz
    starts = np.arange(0, pixels.shape[1], -(-pixels.shape[1] // _MOST_COLUMNS))
    times_s = np.append(times_s[starts], times_s[-1])
    padded = np.zeros((len(pixels) + 2, len(starts) + 2), bool)
    padded[1:-1, 1:-1] = np.logical_or.reduceat(pixels, starts, axis=1)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    # An edge turns where an odd number of four pixels is set, and twice where two touch diagonally.
    turns = (a ^ b ^ c ^ d) + 2 * ((a == d) & (b == c) & (a != b))
    rows, columns = np.nonzero(turns)
    rows, columns = (np.repeat(index, turns[rows, columns]) for index in (rows, columns))
    # Along any row or column, corners pair up in order as the two ends of an edge.
    by_column = np.argsort(columns, kind="stable")
    above = np.empty_like(by_column)
    above[by_column] = by_column[np.arange(len(rows)) ^ 1]
    partner, seen, path = above.tolist(), set[int](), []
    for first in range(0, len(rows), 2):
        if first in seen:
            continue
        corner = first
        while corner not in seen:
            seen.update((corner, corner ^ 1))
            path += [corner, corner ^ 1]
            corner = partner[corner ^ 1]
        path += [first, -1]
    corners = np.vstack([np.column_stack([times_s[columns], edges_hz[rows]]), [np.nan, np.nan]])
    return corners[path[:-1]].astype(np.float32)
