"""The edges of a mask as closed polygons."""

import numpy as np

from tagstudio.parts import Array

_MOST_COLUMNS = 100


def trace(mask: Array, times_s: Array, edges_hz: Array) -> Array:
    """float32 (points, 2) of seconds and hertz, with a row of NaN between polygons.

    `mask` is (bands, frames), and the other two give its pixels' edges. A long mask is traced
    more coarsely, so that the outline stays small.
    """
    starts = np.arange(0, mask.shape[1], -(-mask.shape[1] // _MOST_COLUMNS))
    times_s = np.append(times_s[starts], times_s[-1])
    padded = np.zeros((len(mask) + 2, len(starts) + 2), bool)
    padded[1:-1, 1:-1] = np.logical_or.reduceat(mask, starts, axis=1)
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
