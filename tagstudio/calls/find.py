"""Find the calls in a recording of any length."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.analysis import Analysis
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.detector import Call
from tagstudio.calls.excerpt import is_ultrasound
from tagstudio.calls.masking import FAR_FRAMES, NEAR_FRAMES, masked_logits, masking_losses
from tagstudio.calls.outline import Mask
from tagstudio.calls.pulses import pulses_in
from tagstudio.calls.regions import LONGEST_FRAMES, Region, find_regions
from tagstudio.calls.settings import GAP_PRESETS, FindSettings
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment

_LOGITS_PER_SENSITIVITY = 6.0
_MARGIN_BANDS = 1


@dataclass(frozen=True, eq=False)
class PixelDetector:
    """A `Detector` that classifies each pixel of the spectrogram, and boxes the regions."""

    classifier: PixelClassifier

    def find_calls(
        self,
        reader: Reader,
        settings: FindSettings,
        *,
        span_s: tuple[float, float] | None = None,
        channel: int | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[Call]:
        from_s, to_s = span_s or (0, math.inf)
        waiting: list[Call] = []
        for box in find_whole_boxes(reader, settings, self.classifier, span_s, channel, progress):
            # The pulses of one box may lie after the start of the next.
            due = bisect_right(waiting, box.segment.start_s, key=_start_s)
            yield from waiting[:due]
            parts = [box]
            if settings.gap_s <= GAP_PRESETS["Calls"] and is_ultrasound(
                box.segment, reader.info.rate_hz
            ):
                progress.check()
                parts = _pulses(reader, box) or parts
            inside = (
                part
                for part in parts
                if part.segment.start_s < to_s and part.segment.end_s > from_s
            )
            waiting = sorted([*waiting[due:], *inside], key=_start_s)
        yield from waiting


def default_detector() -> PixelDetector:
    return PixelDetector(default_classifier())


def _start_s(box: Call) -> float:
    return box.segment.start_s


def _pulses(reader: Reader, box: Call) -> list[Call]:
    found = []
    for pulse in pulses_in(reader, box.segment):
        times_s = pulse.times_s.clip(box.segment.start_s, box.segment.end_s)
        start_s, end_s, low_hz, high_hz = map(float, (*times_s[[0, -1]], *pulse.edges_hz[[0, -1]]))
        segment = replace(box.segment, start_s=start_s, end_s=end_s, low_hz=low_hz, high_hz=high_hz)
        found.append(Call(segment, box.score, Mask(pulse.mask, times_s, pulse.edges_hz)))
    return found


def find_whole_boxes(
    reader: Reader,
    settings: FindSettings,
    classifier: PixelClassifier | None,
    span_s: tuple[float, float] | None = None,
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Call]:
    """The boxes before ultrasonic ones are cut into pulses. Stored models describe these."""
    scan, classifier = Analysis(reader, channel, progress.check), classifier or default_classifier()
    grid, tiles = scan.grid, scan.pixel_scores(classifier)
    bands = grid.bands(settings.low_hz, settings.high_hz)
    edges_hz = grid.edges_hz[bands.start : bands.stop + 1].clip(settings.low_hz, settings.high_hz)
    from_s, to_s = np.clip(span_s or (0, math.inf), 0, reader.info.seconds).tolist()
    first, last = int(from_s / grid.frame_s), min(math.ceil(to_s / grid.frame_s), scan.frames)
    if first >= last or bands.start >= bands.stop:
        return
    threshold = _LOGITS_PER_SENSITIVITY * (0.5 - settings.sensitivity)
    masking = classifier.shadow_logits * min(2 * (1 - settings.sensitivity), 1)
    gap_frames = min(round(settings.gap_s / grid.frame_s), LONGEST_FRAMES)
    # Half a frame of grace, as a frame is not exactly 10 ms at every rate.
    least_frames = settings.least_s / grid.frame_s - 0.5

    def found(region: Region, logit: float) -> Call:
        times_s = np.arange(region.frames.start, region.frames.stop + 1) * grid.frame_s
        times_s[-1] = min(times_s[-1], reader.info.seconds)
        low, high = region.bands.start, region.bands.stop
        boxed_hz = edges_hz[max(low - _MARGIN_BANDS, 0) : high + 1 + _MARGIN_BANDS]
        start_s, end_s, low_hz, high_hz = map(float, (*times_s[[0, -1]], *boxed_hz[[0, -1]]))
        segment = Segment(start_s, end_s, low_hz, high_hz, channel=channel)
        score = float(sigmoid(np.array(logit)))
        return Call(segment, score, Mask(region.mask, times_s, edges_hz[low : high + 1]))

    def logits(start: int, stop: int) -> Array:
        origin, image = around(start, stop, NEAR_FRAMES)
        return masked_logits(image, threshold, masking)[:, start - origin : stop - origin]

    def around(start: int, stop: int, reach: int) -> tuple[int, Array]:
        origin = max(start - reach, 0)
        return origin, tiles.read(origin, min(stop + reach, scan.frames))[:, bands]

    cuts = range(first - first % LONGEST_FRAMES + LONGEST_FRAMES, last, LONGEST_FRAMES)
    for start, stop in pairwise([first, *cuts, last]):
        regions = [
            region
            for region in find_regions(
                logits, start, stop, scan.frames, threshold=threshold, gap_frames=gap_frames
            )
            if (start == first or region.frames.start >= start)
            and region.mask.shape[1] >= least_frames
        ]
        if regions:
            end = max(region.frames.stop for region in regions)
            origin, image = around(regions[0].frames.start, end, FAR_FRAMES)
            losses = masking_losses(regions, image, origin, masking).tolist()
            for region, lost in zip(regions, losses, strict=True):
                if region.logit - lost > threshold:
                    box = found(region, region.logit - lost)
                    if box.segment.start_s < to_s and box.segment.end_s > from_s:
                        yield box
        progress.advance((stop - first) / (last - first))
