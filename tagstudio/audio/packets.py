"""Where the packets of a compressed file lie in time: by their timestamps, or by decoding them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import numpy as np

from tagstudio.audio.mpeg import count_frames
from tagstudio.files import stamp_of
from tagstudio.parts import Array

_LANDMARK_S = 0.5
_LONGEST_SCRATCH_S = 1.0
_JITTER_S = 0.004
"""Matroska keeps milliseconds."""
_INDEX_CHECKS = 64
# Before version 19, which Python 3.11 cannot have, PyAV refuses tags that are not UTF-8.
_OPEN_OPTIONS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_container(path: Path) -> Any:
    # The prefix keeps a file name from being taken for a protocol.
    return av.open(f"file:{path.absolute()}", **_OPEN_OPTIONS)


def packets_of(container: Any, on_break: Callable[[], None] = lambda: None) -> Iterator[Any]:
    """Of the first sound track, up to whatever cannot be parsed. The last one is empty."""
    stream = container.streams.audio[0]
    try:
        yield from container.demux(stream)
    except (av.InvalidDataError, av.error.PatchWelcomeError):
        on_break()
        last = av.Packet()
        last.stream = stream
        yield last


def frames_of(packet: Any) -> list[Any]:
    """A packet's sound. For a scratch or a stray tag, silence, which keeps the rest in time."""
    try:
        return list(packet.decode())
    except av.FFmpegError:
        stream = packet.stream
        seconds = min((packet.duration or 0) * stream.time_base, _LONGEST_SCRATCH_S)
        if (count := round(seconds * stream.rate)) <= 0:
            return []
        frame = silence(count, stream.layout.name, stream.rate, stream.time_base)
        frame.pts = packet.pts
        return [frame]


def silence(count: int, layout: str, rate_hz: int, time_base: Fraction) -> Any:
    frame = av.AudioFrame("fltp", layout, count)
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    frame.sample_rate, frame.time_base = rate_hz, time_base
    return frame


def last_tick(path: Path) -> int | None:
    """Where the last packet ends. `None` if the packets do not follow on to the end."""
    return _last_tick(path.absolute(), stamp_of(path))


@lru_cache(maxsize=256)
def _last_tick(path: Path, _stamp: str) -> int | None:
    """Remembered, since it takes reading the whole file, and every job opens the file anew."""
    with open_container(path) as container:
        stream = container.streams.audio[0]
        if container.format.name == "mp3" and (frames := count_frames(path)):
            return round(Fraction(frames, stream.rate) / stream.time_base)
        rate_hz, jitter = stream.rate, _JITTER_S / stream.time_base
        end, last, breaks = None, None, []
        for packet in packets_of(container, lambda: breaks.append(True)):
            if (duration := packet.duration) and (tick := packet.pts) is not None:
                if end is not None and tick != end and abs(tick - end) > jitter:
                    return None
                end, last = tick + duration, packet
        # Where files of two rates were joined, the timestamps go on at the first.
        if breaks or not last or any(frame.rate != rate_hz for frame in frames_of(last)):
            return None
    return end


def has_even_index(stream: Any) -> bool:
    """Whether an MP4's packets are equally far apart, as they are equally long."""
    entries: Any = getattr(stream, "index_entries", ())  # older versions of PyAV do not show it
    if len(entries) < 4 or stream.codec_context.name not in ("aac", "alac"):
        return True
    places = np.unique(np.linspace(1, len(entries) - 1, _INDEX_CHECKS, dtype=int))
    ticks = np.array([entries[place].timestamp for place in places.tolist()])
    even = ticks[0] + (places - 1) * (entries[2].timestamp - ticks[0])
    return bool(np.abs(ticks - even).max() <= 1)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Packets that can be recognised after a seek, with the seconds of sound before each."""

    seconds: float
    """Of the whole file"""
    broken_off: bool
    """The file goes on with something that cannot be parsed."""
    at_s: Array
    ticks: Array
    offsets: Array
    """In the file. Where packets share one, as in a page of Ogg, the landmark is the first."""


def landmarks_of(path: Path) -> Landmarks:
    """For files whose timestamps do not count samples. It takes decoding the file, once."""
    return _landmarks(path.absolute(), stamp_of(path))


@lru_cache(maxsize=64)
def _landmarks(path: Path, _stamp: str) -> Landmarks:
    at_s, ticks, offsets, breaks = [], [], [], []
    seconds, due_s, offset = 0.0, 0.0, -1
    with open_container(path) as container:
        for packet in packets_of(container, lambda: breaks.append(True)):
            if packet.pos is not None and packet.pos > offset:
                offset = packet.pos
                if seconds >= due_s and packet.pts is not None:
                    at_s.append(seconds)
                    ticks.append(packet.pts)
                    offsets.append(offset)
                    due_s = seconds + _LANDMARK_S
            for frame in frames_of(packet):
                seconds += frame.samples / frame.rate
    return Landmarks(seconds, bool(breaks), np.array(at_s), np.array(ticks), np.array(offsets))
