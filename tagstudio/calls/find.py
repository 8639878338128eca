"""The default detector, which searches each sound at the scale that suits it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.analysis import Analysis
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.detector import Call, is_inside, overlaps
from tagstudio.calls.regions import LONGEST_FRAMES
from tagstudio.calls.scale_search import ScaleSearch
from tagstudio.calls.scales import ULTRASOUND_HZ, scales_for
from tagstudio.calls.searched_band import clipped_span
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import WrongKindError
from tagstudio.progress import SILENT, Progress

_RISE_DB = 4.0
_RISE_REACH_FRAMES = 25
_SUSTAINED_S = 0.2
_END_S = 0.12
"""So much of each end of a steady sound stands above the floor at the scale of pulses."""


@dataclass(frozen=True, eq=False)
class MultiscaleDetector:
    """A `Detector` that classifies spectrogram pixels, at the scales of the settings' preset."""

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
        searches = self._searches(reader, settings, channel, progress)
        from_s, to_s = clipped_span(span_s, reader.info.seconds)
        frame_s = searches[0].analysis.grid.frame_s
        firsts = range(LONGEST_FRAMES, math.ceil(to_s / frame_s), LONGEST_FRAMES)
        cuts_s = [first * frame_s for first in firsts if from_s < first * frame_s < to_s]
        # The scales advance together, so that one can use the levels that another has computed.
        for start_s, end_s in pairwise([from_s, *cuts_s, to_s]) if from_s < to_s else ():
            calls = [
                call
                for call in _calls_between(searches, start_s, end_s)
                if overlaps(call, start_s, end_s)
                and (start_s == from_s or call.segment.start_s >= start_s)
            ]
            yield from sorted(calls, key=lambda call: (call.segment.start_s, call.segment.low_hz))
            progress.advance((end_s - from_s) / (to_s - from_s))

    def _searches(
        self, reader: Reader, settings: FindSettings, channel: int | None, progress: Progress
    ) -> list[ScaleSearch]:
        searches: list[ScaleSearch] = []
        for scale in scales_for(settings, reader.info.rate_hz):
            is_wanted = None
            if searches and scale.speed < 1:
                is_wanted = partial(_has_ultrasound, searches[0].analysis)
            searches.append(
                ScaleSearch(
                    reader, scale, settings, self.classifier, channel, progress.check, is_wanted
                )
            )
        if not searches:
            problem = f"Its sample rate of {reader.info.rate_hz:,} Hz is too low to hold bat calls."
            raise WrongKindError(reader.path, f"{problem} Choose another preset.")
        return searches


def default_detector() -> MultiscaleDetector:
    return MultiscaleDetector(default_classifier())


def _calls_between(searches: list[ScaleSearch], from_s: float, to_s: float) -> list[Call]:
    """Each sound from the scale that suits it. A second scale has the edge of the first's band."""
    first, second = searches[0], searches[-1]
    found = list(first.calls(from_s, to_s))
    theirs = [] if second is first else _own_calls(second, from_s, to_s)
    ours = []
    for call, peak_hz in found:
        if _is_in(first.scale.peak_hz, peak_hz):
            is_shared = _is_in(first.scale.shared_hz, peak_hz)
            if not (is_shared and any(_calls_inside(call, theirs, second))):
                ours.append(call)
        elif second.scale.speed < first.scale.speed and _is_sustained(call, theirs, second):
            ours.append(call)
            theirs = [pulse for pulse in theirs if not is_inside(pulse, call)]
    pairs = ((first, ours), (second, theirs))
    return [part for search, calls in pairs for call in calls for part in search.finished(call)]


def _is_in(band_hz: tuple[float, float], hz: float) -> bool:
    return band_hz[0] <= hz < band_hz[1]


def _own_calls(search: ScaleSearch, from_s: float, to_s: float) -> list[Call]:
    return [call for call, hz in search.calls(from_s, to_s) if _is_in(search.scale.peak_hz, hz)]


def _calls_inside(call: Call, known: list[Call], search: ScaleSearch) -> Iterator[Call]:
    """Another scale's calls in a box, some twice. The `known` ones may spare the search."""
    yield from (other for other in known if is_inside(other, call))
    others = _own_calls(search, call.segment.start_s, call.segment.end_s)
    yield from (other for other in others if is_inside(other, call))


def _has_ultrasound(analysis: Analysis, from_s: float, to_s: float) -> bool:
    """Whether any ultrasonic band rises, in frames far cheaper than those that resolve pulses."""
    grid = analysis.grid
    first = max(int(from_s / grid.frame_s) - _RISE_REACH_FRAMES, 0)
    last = min(int(to_s / grid.frame_s) + _RISE_REACH_FRAMES, analysis.frames)
    levels = np.sort(analysis.levels.read(first, last)[grid.bands(ULTRASOUND_HZ, None)])
    return bool((levels[:, -1] - levels[:, levels.shape[1] // 2]).max() > _RISE_DB)


def _is_sustained(call: Call, known: list[Call], pulses: ScaleSearch) -> bool:
    """Whether ultrasound is one long call, such as a rat's or a katydid's, and no row of pulses.

    At the scale of pulses such a call is part of the noise floor, but for a stretch at each end.
    """
    box = call.segment
    if box.seconds < _SUSTAINED_S:
        return False
    pulse_boxes = (pulse.segment for pulse in _calls_inside(call, known, pulses))
    if box.seconds > 4 * _END_S:
        start_s, end_s = box.start_s + _END_S, box.end_s - _END_S
        return not any(start_s < pulse.end_s and pulse.start_s < end_s for pulse in pulse_boxes)
    return min((pulse.seconds for pulse in pulse_boxes), default=0) > _END_S / 2
