"""Between real time and the time that Raven and Audacity show, which play a file as it is stored.

The two differ for time-expanded and triggered recordings.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import may_differ_from_real_time, open_audio, probe
from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.audio.real_time import RealTimeReader
from tagstudio.audio.triggered import MARKER_FRAMES
from tagstudio.errors import FileError
from tagstudio.parts import Array
from tagstudio.segments import Segment

# Raven's measurements, by their titles.
_FREQUENCY = re.compile(r".*\(k?hz\)")
_LENGTH = re.compile(r"(dur \d+%|iqr dur) \(s\)")
_INSTANT = re.compile(r"((center|peak|max|min|q1|q3) time|time \d+%|file offset) \(s\)")
_BOX_LENGTH = "delta time (s)"
_SLOPE, _DENSITY = "(hz/ms)", "(db fs/hz)"


@dataclass(frozen=True, eq=False)
class FileClock:
    """Converts a segment's edges, and Raven's measurements among its further columns.

    A silence that was left out is squeezed into its marker, so converting there and back is exact.
    """

    path: Path
    differs: bool = False
    _stored: AudioInfo | None = None
    _expansion: float = 1
    _real_s: Array = field(default_factory=lambda: np.zeros(1))
    """The start of the recording, and then both ends of each silence"""
    _file_s: Array = field(default_factory=lambda: np.zeros(1))

    @property
    def seconds(self) -> float | None:
        """The file's length in those programs. `None` if it cannot be read."""
        return info.seconds if (info := self._info()) else None

    @property
    def rate_hz(self) -> int | None:
        return info.rate_hz if (info := self._info()) else None

    def count_channels(self) -> int | None:
        return info.channels if (info := self._info()) else None

    def to_file(self, segment: Segment) -> Segment:
        return self._convert(segment, self._real_s, self._file_s, self._expansion)

    def from_file(self, segment: Segment) -> Segment:
        return self._convert(segment, self._file_s, self._real_s, 1 / self._expansion)

    def _info(self) -> AudioInfo | None:
        """An ordinary file is opened only when asked about, as most callers never ask."""
        with suppress(FileError):
            return self._stored or probe(self.path)
        return None

    def _convert(self, segment: Segment, old_s: Array, new_s: Array, stretch: float) -> Segment:
        if not self.differs:
            return segment

        def instant(at_s: float) -> float:
            within_s = min(max(at_s, 0), old_s[-1])
            return round(float(np.interp(at_s, old_s, new_s) + (at_s - within_s) * stretch), 12)

        def frequency(hz: float) -> float:
            return round(hz / stretch, 9)

        start_s, end_s = instant(segment.start_s), instant(segment.end_s)
        low_hz, high_hz = (hz and frequency(hz) for hz in (segment.low_hz, segment.high_hz))
        extra = dict(segment.extra)
        for title, text in extra.items():
            name = title.strip().casefold()
            if _INSTANT.fullmatch(name):
                extra[title] = _changed(text, instant)
            elif name == _BOX_LENGTH:
                extra[title] = _changed(text, lambda _old: end_s - start_s)
            elif _FREQUENCY.fullmatch(name):
                extra[title] = _changed(text, frequency)
            elif _LENGTH.fullmatch(name):
                extra[title] = _changed(text, lambda seconds: seconds * stretch)
            elif name.endswith(_SLOPE):
                extra[title] = _changed(text, lambda slope: slope / stretch**2)
            elif name.endswith(_DENSITY):
                extra[title] = _changed(text, lambda db: db + round(10 * math.log10(stretch), 2))
        return replace(
            segment, start_s=start_s, end_s=end_s, low_hz=low_hz, high_hz=high_hz, extra=extra
        )


def file_clock(path: Path) -> FileClock:
    """Of an ordinary file this reads the header alone. One that cannot be read does not differ."""
    with suppress(FileError):
        if may_differ_from_real_time(path):
            with open_audio(path) as reader:
                return clock_of(reader)
    return FileClock(path)


def clock_of(reader: Reader) -> FileClock:
    """Of a file that is open already."""
    if not isinstance(reader, RealTimeReader):
        return FileClock(reader.path, False, reader.info)
    stored, markers = reader.stored.info, reader.silences.markers
    real_s = np.append(0, reader.gaps) / reader.info.rate_hz
    file_s = np.append(0, np.add.outer(markers, [0, MARKER_FRAMES])) / stored.rate_hz
    return FileClock(reader.path, True, stored, reader.info.time_expansion, real_s, file_s)


def _changed(text: str, change: Callable[[float], float]) -> str:
    if ";" in text:  # a contour
        return ";".join(_changed(part, change) for part in text.split(";"))
    with suppress(ValueError):
        if (value := change(float(text))) != float(text):
            return np.format_float_positional(value, 9, trim="-")
    return text
