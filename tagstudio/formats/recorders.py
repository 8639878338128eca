"""When, where and with what a field recording was made: from its header, or else its name."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import IO

NAME_STAMP = re.compile(r"(?<!\d)(\d{8})[_$T](\d{6})(?:_(\d{3}))?(Z?)(?!\d)")
"""The date, time, milliseconds and UTC mark in a recorder's file name."""

_CHANNEL_MARK = re.compile(r"_(?:0\+1|_[01]_|-[01]-)_$")
_UNIX_NAME = re.compile(r"[5-7][0-9A-F]{7}")  # 2012 to 2038, so that no date passes for one
_COMMENT = re.compile(
    r"Recorded at (\d\d:\d\d:\d\d \d\d/\d\d/\d{4})( \(UTC(?:([-+])(\d\d?)(?::(\d\d))?)?\))?"
)
_AUDIOMOTH = re.compile(r"AudioMoth ([0-9A-F]{16})")
_MOST_CHUNKS = 64
_LARGEST_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class RecorderFacts:
    started: datetime | None = None
    """Naive where the recorder did not say which zone its clock was in"""
    site: str = ""
    latitude: float | None = None
    longitude: float | None = None
    time_expansion: float = 1
    """The true sample rate is this many times the file's."""
    device: str = ""


def read_recorder(path: Path) -> RecorderFacts:
    """Each fact from GUANO, else AudioMoth's comment, else the name. A broken file has fewer."""
    texts = {b"guan": "", b"LIST": ""}
    with suppress(OSError, struct.error), path.open("rb") as file:
        for name, size in _chunks(file):
            if name in texts:
                texts[name] += file.read(min(size, _LARGEST_CHUNK_BYTES)).decode(errors="replace")
    guano, comment = _guano_fields(texts[b"guan"]), texts[b"LIST"]
    moth = _AUDIOMOTH.search(comment)
    serial = guano.get("Serial", "")
    moth_id = serial if guano.get("Model") == "AudioMoth" and serial else moth[1] if moth else ""
    named_start, prefix = _from_name(path.stem)
    latitude, longitude = _position(guano.get("Loc Position", ""))
    device = " ".join(filter(None, (guano.get("Model") or guano.get("Make"), serial)))
    return RecorderFacts(
        started=_from_guano(guano.get("Timestamp", "")) or _from_comment(comment) or named_start,
        site=guano.get("Site Name") or guano.get("WA|Song Meter|Prefix") or moth_id or prefix,
        latitude=latitude,
        longitude=longitude,
        time_expansion=_expansion(guano.get("TE", "")),
        device=device or (moth[0] if moth else ""),
    )


def _chunks(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """The name and size of each chunk of a WAV, with the file at its content.

    The guano library refuses float and RF64 files, and those cut short by a flat battery.
    """
    if file.read(12)[8:] != b"WAVE":
        return
    long_data_bytes = None
    for _ in range(_MOST_CHUNKS):  # behind a wrong length, silence reads as endless empty chunks
        name, size = struct.unpack("<4sI", file.read(8))
        start = file.tell()
        if name == b"ds64":
            long_data_bytes = struct.unpack("<8xQ", file.read(16))[0]
        elif name == b"data" and long_data_bytes is not None:
            size = min(long_data_bytes, os.fstat(file.fileno()).st_size)
        yield name, size
        file.seek(start + size + size % 2)


def _guano_fields(text: str) -> dict[str, str]:
    pairs = (line.partition(":") for line in text.replace("\0", "").split("\n"))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _from_guano(timestamp: str) -> datetime | None:
    # Song Meters write the zone's hours with one digit.
    padded = re.sub(r"([-+])(\d:\d\d)$", r"\g<1>0\2", timestamp)
    with suppress(ValueError):
        return datetime.fromisoformat(padded)
    return None


def _from_comment(comment: str) -> datetime | None:
    if found := _COMMENT.search(comment):
        clock, zoned, sign, hours, minutes = found.groups("")
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        with suppress(ValueError):
            zone = timezone(-offset if sign == "-" else offset) if zoned else None
            return datetime.strptime(clock, "%H:%M:%S %d/%m/%Y").replace(tzinfo=zone)
    return None


def _from_name(stem: str) -> tuple[datetime | None, str]:
    """The start and the prefix before it."""
    if _UNIX_NAME.fullmatch(stem):
        return datetime.fromtimestamp(int(stem, 16), UTC), ""
    if found := NAME_STAMP.search(stem):
        date, time, milliseconds, utc = found.groups("0")
        with suppress(ValueError):
            started = datetime.fromisoformat(f"{date}T{time}.{milliseconds}{utc}")
            return started, _CHANNEL_MARK.sub("", stem[: found.start()]).rstrip("_-. ")
    return None, ""


def _position(text: str) -> tuple[float | None, float | None]:
    with suppress(ValueError):
        latitude, longitude = map(float, text.split())
        # A recorder whose position was never set reports 0 0.
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return latitude, longitude
    return None, None


def _expansion(text: str) -> float:
    with suppress(ValueError):
        if 0.001 <= float(text) <= 1000:
            return float(text)
    return 1
