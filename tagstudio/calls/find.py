"""Find the calls in a recording of any length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.detector import Detector, default_detector
from tagstudio.calls.outline import trace
from tagstudio.calls.regions import LONGEST_FRAMES, Region, find_regions
from tagstudio.calls.scan import Scan
from tagstudio.calls.settings import FindSettings
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment

_EDGE_LOGIT = 0.0
_SURE_LOGIT = 1.0
"""At the middle sensitivity: what a pixel needs to be in a mask, and a region to be a call"""
_LOGITS_PER_SENSITIVITY = 4.0


@dataclass(frozen=True, eq=False)
class Call:
    segment: Segment
    score: float
    """From 0 to 1"""
    outline: Array
    """float32 (points, 2) of seconds and hertz: closed polygons, with a row of NaN between"""


def find_calls(
    reader: Reader,
    settings: FindSettings,
    detector: Detector | None = None,
    *,
    span_s: tuple[float, float] | None = None,
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Call]:
    """The calls in order of their start. With `span_s`, those of them that overlap it."""
    scan = Scan(reader, channel, progress.check)
    grid, tiles = scan.grid, scan.logits(detector or default_detector())
    bands = grid.bands(settings.low_hz, settings.high_hz)
    edges_hz = np.clip(grid.edges_hz[bands.start :], settings.low_hz, settings.high_hz)
    from_s, to_s = np.clip(span_s or (0, math.inf), 0, reader.info.seconds).tolist()
    first, last = int(from_s / grid.frame_s), min(math.ceil(to_s / grid.frame_s), scan.frames)
    if first >= last or bands.start >= bands.stop:
        return
    shift = _LOGITS_PER_SENSITIVITY * (0.5 - settings.sensitivity)

    def call(region: Region) -> Call:
        height, width = region.mask.shape
        times_s = (region.frame + np.arange(width + 1)) * grid.frame_s
        times_s[-1] = min(times_s[-1], reader.info.seconds)
        hz = edges_hz[region.band : region.band + height + 1]
        box = map(float, (times_s[0], times_s[-1], hz[0], hz[-1]))
        segment = Segment(next(box), next(box), next(box), next(box), channel=channel)
        return Call(
            segment, float(sigmoid(np.array(region.logit))), trace(region.mask, times_s, hz)
        )

    cuts = range(first - first % LONGEST_FRAMES + LONGEST_FRAMES, last, LONGEST_FRAMES)
    for start, stop in pairwise([first, *cuts, last]):
        for region in find_regions(
            lambda a, b: tiles.read(a, b)[bands],
            start,
            stop,
            scan.frames,
            threshold=_EDGE_LOGIT + shift,
            gap_frames=min(round(settings.gap_s / grid.frame_s), LONGEST_FRAMES),
        ):
            is_new = start == first or region.frame >= start
            # Half a frame of grace, as a frame is not exactly 10 ms at every rate.
            is_long = (region.mask.shape[1] + 0.5) * grid.frame_s >= settings.least_s
            if is_new and is_long and region.logit > _SURE_LOGIT + shift:
                found = call(region)
                if found.segment.start_s < to_s and found.segment.end_s > from_s:
                    yield found
        progress.advance((stop - first) / (last - first))
