"""The pixel scores of the band that is searched, and the way from its regions to calls."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tagstudio.calls.analysis import Analysis, Span, Tiles
from tagstudio.calls.detector import Call
from tagstudio.calls.outline import Mask
from tagstudio.calls.regions import LONGEST_FRAMES, Region
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid
from tagstudio.segments import Segment

_ROUNDING_FRAMES = 1e-6


class SearchedBand:
    """Bands are counted from the lowest that is searched, and frames from the file's start."""

    def __init__(
        self,
        analysis: Analysis,
        scores: Tiles,
        low_hz: float,
        high_hz: float | None,
        seconds: float,
    ) -> None:
        self._analysis, self._scores, self._seconds = analysis, scores, seconds
        self.frames, self.frame_s = analysis.frames, analysis.grid.frame_s
        self.bands = bands = analysis.grid.bands(low_hz, high_hz)
        self._is_empty = bands.start >= bands.stop or low_hz >= (high_hz or math.inf)
        self.edges_hz = analysis.grid.edges_hz[bands.start : bands.stop + 1].clip(low_hz, high_hz)

    def blocks(self, from_s: float, to_s: float) -> Iterator[Span]:
        """The frames of a span, cut at the multiples of `LONGEST_FRAMES`."""
        first = int(from_s / self.frame_s + _ROUNDING_FRAMES)
        last = min(math.ceil(to_s / self.frame_s - _ROUNDING_FRAMES), self.frames)
        if first < last and not self._is_empty:
            cuts = range(first - first % LONGEST_FRAMES + LONGEST_FRAMES, last, LONGEST_FRAMES)
            yield from pairwise([first, *cuts, last])

    def scores(self, start: int, stop: int, reach: int = 0) -> tuple[int, Array]:
        """The first frame, and (2, bands, frames) of logits and dB with `reach` on each side."""
        origin = max(start - reach, 0)
        return origin, self._scores.read(origin, min(stop + reach, self.frames))[:, self.bands]

    def levels(self, start: int, stop: int) -> Array:
        """(bands, frames) in dB, neither smoothed nor taken from the floor."""
        return self._analysis.levels.read(start, stop)[self.bands]

    def call(self, region: Region, margin_bands: int) -> Call:
        """Its box is `margin_bands` taller than its mask on each side."""
        times_s = np.arange(region.frames.start, region.frames.stop + 1) * self.frame_s
        times_s[-1] = min(times_s[-1], self._seconds)
        low, high = region.bands.start, region.bands.stop
        boxed_hz = self.edges_hz[max(low - margin_bands, 0) : high + 1 + margin_bands]
        start_s, end_s, low_hz, high_hz = map(
            float, (times_s[0], times_s[-1], boxed_hz[0], boxed_hz[-1])
        )
        return Call(
            Segment(start_s, end_s, low_hz, high_hz, channel=self._analysis.channel),
            float(sigmoid(np.array(region.logit))),
            Mask(region.mask, times_s, self.edges_hz[low : high + 1]),
        )


def clipped_span(span_s: tuple[float, float] | None, seconds: float) -> tuple[float, float]:
    """The part of a span that lies in a file of this length. `None` is the whole file."""
    from_s, to_s = np.clip(span_s or (0, math.inf), 0, seconds).tolist()
    return from_s, to_s
