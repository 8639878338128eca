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

_LOGITS_PER_SENSITIVITY = 6.0
_MARGIN_BANDS = 1
_SHADOW_FRAMES = 500
_SHADOW_DB = 15.0
_SHADOW_LOGITS_PER_DB = 0.4


@dataclass(frozen=True, eq=False)
class Call:
    segment: Segment
    score: float
    """From 0 to 1"""
    outline: Array
    """float32 (points, 2) of seconds and hertz: closed polygons, with a row of NaN between"""


@dataclass(frozen=True, eq=False)
class Found:
    """A call whose outline has not been traced."""

    segment: Segment
    score: float
    mask: Array
    """bool (bands, frames), whose pixels have the following edges"""
    times_s: Array
    edges_hz: Array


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
    boxes = find_boxes(
        reader, settings, detector, span_s=span_s, channel=channel, progress=progress
    )
    for box in boxes:
        yield Call(box.segment, box.score, trace(box.mask, box.times_s, box.edges_hz))


def find_boxes(
    reader: Reader,
    settings: FindSettings,
    detector: Detector | None = None,
    *,
    span_s: tuple[float, float] | None = None,
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Found]:
    """`find_calls` for those who need no outlines."""
    scan, detector = Scan(reader, channel, progress.check), detector or default_detector()
    grid, tiles = scan.grid, scan.verdicts(detector)
    bands = grid.bands(settings.low_hz, settings.high_hz)
    edges_hz = grid.edges_hz[bands.start : bands.stop + 1].clip(settings.low_hz, settings.high_hz)
    from_s, to_s = np.clip(span_s or (0, math.inf), 0, reader.info.seconds).tolist()
    first, last = int(from_s / grid.frame_s), min(math.ceil(to_s / grid.frame_s), scan.frames)
    if first >= last or bands.start >= bands.stop:
        return
    threshold = _LOGITS_PER_SENSITIVITY * (0.5 - settings.sensitivity)
    # Half a frame of grace, as a frame is not exactly 10 ms at every rate.
    least_frames = settings.least_s / grid.frame_s - 0.5

    def found(region: Region, logit: float) -> Found:
        times_s = np.arange(region.frames.start, region.frames.stop + 1) * grid.frame_s
        times_s[-1] = min(times_s[-1], reader.info.seconds)
        low, high = region.bands.start, region.bands.stop
        boxed_hz = edges_hz[max(low - _MARGIN_BANDS, 0) : high + 1 + _MARGIN_BANDS]
        start_s, end_s, low_hz, high_hz = map(float, (*times_s[[0, -1]], *boxed_hz[[0, -1]]))
        segment = Segment(start_s, end_s, low_hz, high_hz, channel=channel)
        score = float(sigmoid(np.array(logit)))
        return Found(segment, score, region.mask, times_s, edges_hz[low : high + 1])

    cuts = range(first - first % LONGEST_FRAMES + LONGEST_FRAMES, last, LONGEST_FRAMES)
    for start, stop in pairwise([first, *cuts, last]):
        regions = find_regions(
            lambda a, b: tiles.read(a, b)[0, bands],
            start,
            stop,
            scan.frames,
            threshold=threshold,
            gap_frames=min(round(settings.gap_s / grid.frame_s), LONGEST_FRAMES),
        )
        regions = [
            region
            for region in regions
            if (start == first or region.frames.start >= start)
            and region.mask.shape[1] >= least_frames
            and region.logit > threshold
        ]
        if regions:
            origin = max(regions[0].frames.start - _SHADOW_FRAMES, 0)
            end = min(max(region.frames.stop for region in regions) + _SHADOW_FRAMES, scan.frames)
            logits, above_db = tiles.read(origin, end)[:, bands]
            shadows = _shadows(regions, logits, above_db, origin)
            for region, shadow in zip(regions, shadows, strict=True):
                logit = region.logit - min(shadow, detector.shadow_logits)
                if logit > threshold:
                    box = found(region, logit)
                    if box.segment.start_s < to_s and box.segment.end_s > from_s:
                        yield box
        progress.advance((stop - first) / (last - first))


def _shadows(regions: list[Region], logits: Array, above_db: Array, origin: int) -> list[float]:
    """The logits that each region loses because a much clearer call is near.

    Beside a close singer, people leave echoes and the distant chorus unboxed. The pictures are
    (bands, frames) from frame `origin` on.
    """
    clearest_db = np.where(logits > 1, above_db, 0).max(axis=0)
    result = []
    for region in regions:
        start, stop = region.frames.start - origin, region.frames.stop - origin
        own_db = above_db[region.bands, start:stop][region.mask].max()
        near_db = clearest_db[max(start - _SHADOW_FRAMES, 0) : stop + _SHADOW_FRAMES].max()
        result.append(_SHADOW_LOGITS_PER_DB * max(float(near_db - own_db) - _SHADOW_DB, 0))
    return result
