"""The interface that every call detector has, and the calls that it gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from tagstudio.audio.reader import Reader
from tagstudio.calls.outline import Mask, trace
from tagstudio.calls.settings import FindSettings
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment


@dataclass(frozen=True, eq=False)
class Call:
    segment: Segment
    score: float
    """From 0 to 1"""
    mask: Mask | None = None
    """The pixels of the call, if the detector knows more than its box"""

    @cached_property
    def outline(self) -> Array | None:
        """float32 (points, 2) of seconds and hertz: closed polygons, with a row of NaN between."""
        return None if self.mask is None else trace(self.mask)


class Detector(Protocol):
    """Finds calls. It must be picklable, as `segment` sends it to other processes."""

    def find_calls(
        self,
        reader: Reader,
        settings: FindSettings,
        *,
        span_s: tuple[float, float] | None = None,
        channel: int | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[Call]:
        """The calls in one channel, or in the mix, in order of their start.

        With `span_s`, those of the whole file's calls that overlap it.
        """


def overlaps(call: Call, from_s: float, to_s: float) -> bool:
    return call.segment.start_s < to_s and call.segment.end_s > from_s


def is_inside(part: Call, call: Call) -> bool:
    """Whether `part` overlaps the call in time, and has its middle in the call's band."""
    box, middle_hz = call.segment, ((part.segment.low_hz or 0) + (part.segment.high_hz or 0)) / 2
    in_band = (box.low_hz or 0) <= middle_hz <= (box.high_hz or math.inf)
    return in_band and overlaps(part, box.start_s, box.end_s)
