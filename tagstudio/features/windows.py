"""Cut a recording into analysis windows. Training and prediction cut it the same way."""

from typing import TypeVar

import numpy as np

T = TypeVar("T")

_WHOLE_UP_TO = 1.25
"""A recording this little longer than the window is analysed in one piece."""
_LENGTHS_S = (0.1, 0.25, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 300)


def typical_window_s(lengths_s: list[float], longest_s: float) -> float:
    """A round length near the median, so that adding a recording seldom voids the cache."""
    median_s = min(float(np.median(lengths_s)), longest_s)
    return float(next((s for s in _LENGTHS_S if s * 1.1 >= median_s), longest_s))


def window_spans(
    frames: int, rate_hz: int, window_s: float, overlap_s: float = 0
) -> list[tuple[int, int]]:
    """(start, stop) in frames. The last window is moved back to end with the file."""
    size = max(1, round(window_s * rate_hz))
    if frames <= _WHOLE_UP_TO * size:
        return [(0, frames)]
    hop = max(1, size - round(overlap_s * rate_hz))
    starts = [*range(0, frames - size, hop), frames - size]
    return [(start, start + size) for start in starts]


def evenly_spaced(spans: list[T], most: int) -> list[T]:
    """At most `most` of the spans, evenly over the recording."""
    if len(spans) <= most:
        return spans
    return [spans[int((index + 0.5) * len(spans) / most)] for index in range(most)]
