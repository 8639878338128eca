"""When, where and with what a field recording was made: from its header, or else its name."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from tagstudio.audio.wav_header import Wamd, WavHeader, read_wav_header
from tagstudio.formats.clock_cells import YEARS

_DATE = r"\d{8}|\d{4}-\d\d-\d\d"
_TIME = r"\d{6}|\d\d[-:]\d\d[-:]\d\d"
# After a minus, three digits or two are more often the number of a part than a zone.
_NAME_ZONE = r"Z|\+(?:0?\d|1[0-4])(?::?(?:00|30|45))?|-(?:0\d|1[0-2]):?(?:00|30)"

NAME_STAMP = re.compile(
    r"(?:(?<![^\W_])S(?=[\dT.+-]{15,}Z?_E\d{8}T)|(?<!\d))"
    rf"(?P<date>{_DATE})[-_$T ](?P<time>{_TIME})"
    r"(?:\.(?P<fraction>\d{3}|\d{6})(?![^\W_Z])|_(?P<thousandths>\d{3})|(?P<joined>\d{3})(?=[-+Z]))?"
    rf"(?P<zone>{_NAME_ZONE})?(?!\d|(?<=[-+]\d\d)\.\d)"
    r"(?:_E\d{8}T[\d.]*\d(?:Z|[-+]\d{4})?)?"
)
"""The start in a recorder's file name, with its zone, and the end that Frontier Labs adds."""

_CHANNEL_MARK = re.compile(r"_(?:0\+1|_[01]_|-[01]-)_$")
_UNIX_NAME = re.compile(r"([5-7][0-9A-F]{7})T?")  # 2012 to 2038, so that no date passes for one
_NAMED_POSITION = re.compile(
    r"[_ ]([-+]\d\d?\.\d+)([-+]\d{1,3}\.\d+)|\[([-+]?\d\d?\.\d+) ([-+]?\d{1,3}\.\d+)\]"
)
_ZONE = r"Z|[-+]\d\d?(?::?\d\d)?"
_TIMESTAMP = re.compile(rf"(\d{{4}}-?\d\d-?\d\d[T ][\d:.]+) ?({_ZONE})?")
_COMMENT = re.compile(
    rf"Recorded at (\d\d:\d\d:\d\d(?:\.\d+)?) (\d\d)/(\d\d)/(\d{{4}})( \(UTC({_ZONE})?\))?"
)
_AUDIOMOTH = re.compile(r"AudioMoth ([0-9A-F]{16})")


@dataclass(frozen=True)
class RecorderFacts:
    started: datetime | None = None
    """Naive where the recorder did not say which zone its clock was in"""
    site: str = ""
    latitude: float | None = None
    longitude: float | None = None
    time_expansion: float = 1
    """As the header states it. `open_audio` has already applied it to times and frequencies."""
    device: str = ""


def read_recorder(path: Path, header: WavHeader | None = None) -> RecorderFacts:
    """Read each field from GUANO, else `wamd`, else AudioMoth's comment, else the name.

    Fields that a broken file lacks are left empty.
    """
    if header is None:
        header = WavHeader()
        with suppress(OSError):
            if path.is_file():  # opening a pipe would wait for ever
                with path.open("rb") as file:
                    header = read_wav_header(file)
    guano, wamd = header.guano, header.wamd
    moth = _AUDIOMOTH.search(header.comment)
    model = guano.get("Model") or wamd.get(Wamd.MODEL) or guano.get("Make")
    serial = guano.get("Serial") or wamd.get(Wamd.SERIAL, "")
    moth_id = serial if model == "AudioMoth" and serial else moth[1] if moth else ""
    named_start, named_prefix = _from_name(path.stem)
    prefix = guano.get("WA|Song Meter|Prefix") or wamd.get(Wamd.PREFIX, "").rstrip("_")
    latitude, longitude = (
        _position(guano.get("Loc Position", "").replace(",", " ").split())
        or _wamd_position(wamd.get(Wamd.GPS_POSITION, ""))
        or _wamd_position(wamd.get(Wamd.LAST_POSITION, ""))
        or _named_position(path.stem)
        or (None, None)
    )
    return RecorderFacts(
        started=_from_timestamp(guano.get("Timestamp", ""))
        or _from_timestamp(wamd.get(Wamd.STARTED, ""))
        or _from_comment(header.comment)
        or named_start,
        site=guano.get("Site Name") or prefix or moth_id or named_prefix,
        latitude=latitude,
        longitude=longitude,
        time_expansion=header.time_expansion,
        device=" ".join(filter(None, (model, serial))) or (moth[0] if moth else ""),
    )


def _datetime(clock: str, zone: str | None) -> datetime | None:
    """`clock` is in ISO 8601. Recorders write one zone as +1, +01, +100, +0100, +1:00 or +01:00."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(clock)).year not in YEARS:
            return None
        if not zone:
            return moment
        digits = zone[1:].replace(":", "") or "0"
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        offset = timedelta(hours=hours, minutes=minutes)
        return moment.replace(tzinfo=timezone(-offset if zone[0] == "-" else offset))
    return None


def _from_timestamp(text: str) -> datetime | None:
    found = _TIMESTAMP.fullmatch(text)
    return _datetime(*found.groups()) if found else None


def _from_comment(comment: str) -> datetime | None:
    if found := _COMMENT.search(comment):
        time, day, month, year, zoned, zone = found.groups()
        return _datetime(f"{year}-{month}-{day}T{time}", zoned and (zone or "Z"))
    return None


def _from_name(stem: str) -> tuple[datetime | None, str]:
    """The start and the prefix before it."""
    if found := _UNIX_NAME.fullmatch(stem):
        return datetime.fromtimestamp(int(found[1], 16), UTC), ""
    if found := NAME_STAMP.search(stem):
        date, time = (re.sub("[-:]", "", part) for part in found.group("date", "time"))
        fraction = found["fraction"] or found["thousandths"] or found["joined"] or "0"
        if started := _datetime(f"{date}T{time}.{fraction}", found["zone"]):
            return started, _CHANNEL_MARK.sub("", stem[: found.start()]).rstrip("_-. ")
    return None, ""


def _named_position(stem: str) -> tuple[float, float] | None:
    """Frontier Labs recorders put it after the time."""
    stamp = NAME_STAMP.search(stem)
    found = _NAMED_POSITION.search(stem, stamp.end()) if stamp else None
    return _position([text for text in found.groups() if text]) if found else None


def _wamd_position(text: str) -> tuple[float, float] | None:
    """`WGS84,51.4,N,0.1,W` from a Song Meter, `WGS84,51.4,-0.1` from an Echo Meter."""
    values = [value.strip() for value in text.split(",")[1:]]
    if len(values) >= 4 and values[1] in ("N", "S"):
        sides = (values[0:2], values[2:4])
        values = [
            "-" + value.lstrip("+-") if side in ("S", "W") else value for value, side in sides
        ]
    return _position(values[:2])


def _position(texts: list[str]) -> tuple[float, float] | None:
    with suppress(ValueError):
        latitude, longitude = map(float, texts)
        # A recorder whose position was never set reports 0 0.
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return latitude, longitude
    return None
