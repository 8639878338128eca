"""The detector that has learned from a person's boxes."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tagstudio.audio.reader import Reader
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.detector import Call, is_inside, overlaps
from tagstudio.calls.excerpt import is_ultrasound
from tagstudio.calls.scale_search import ScaleSearch
from tagstudio.calls.scales import PULSES, wants_pulses
from tagstudio.calls.searched_band import clipped_span
from tagstudio.calls.settings import FindSettings
from tagstudio.calls.whole_boxes import find_whole_boxes
from tagstudio.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class LearnedDetector:
    """A `Detector` that keeps the frames on which it learned, and trims nothing from its boxes.

    Its boxes of ultrasound are cut into the pulses that the built-in classifier finds in them.
    """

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
        from_s, to_s = clipped_span(span_s, reader.info.seconds)
        scale, waiting = PULSES.with_lengths(settings), list[Call]()
        pulses = ScaleSearch(reader, scale, settings, default_classifier(), channel, progress.check)
        for box in find_whole_boxes(reader, settings, self.classifier, span_s, channel, progress):
            start_s, parts = box.segment.start_s, [box]
            # The pulses of one box may lie after the start of the next.
            due = bisect_right(waiting, start_s, key=_start_s)
            yield from waiting[:due]
            if wants_pulses(settings) and is_ultrasound(box.segment, reader.info.rate_hz):
                found = [
                    replace(pulse, score=box.score)
                    for pulse, _ in pulses.calls(start_s, box.segment.end_s)
                    if pulse.segment.start_s >= start_s and is_inside(pulse, box)
                ]
                parts = (
                    [part for pulse in found for part in pulses.finished(pulse)] if found else parts
                )
            inside = (part for part in parts if overlaps(part, from_s, to_s))
            waiting = sorted([*waiting[due:], *inside], key=_start_s)
        yield from waiting


def _start_s(call: Call) -> float:
    return call.segment.start_s
