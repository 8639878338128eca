"""One recording's segments, as every annotation format reads and writes them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.errors import FileError
from tagstudio.segments import Segment

CONFIDENCE = "Confidence"
"""The further column that holds a model's probability."""

_TABLE_ENDING = re.compile(
    r"(\.table\.\d+|\.birdnet|\.audacity|\.labels)?(\.selections?(\.table)?|\.results)?\.[^.]*$",
    re.IGNORECASE,
)


class UnknownAudioError(FileError):
    """The format needs a recording's length or rate, and it is not known."""


@dataclass(frozen=True)
class Annotated:
    """Times are seconds within this recording, also where the table runs through many."""

    file: str
    """The audio's name or path as the table gives it, or else as the table's own name implies"""
    segments: tuple[Segment, ...]
    seconds: float | None = None
    rate_hz: int | None = None


def confidence_of(segment: Segment) -> float | None:
    """A detection's probability. A person's box has none, nor is "high" or "4" one."""
    for title, text in segment.extra.items():
        if title.casefold() in (CONFIDENCE.casefold(), "probability"):
            try:
                value = float(text)
            except ValueError:
                continue
            if 0 <= value <= 1:
                return value
    return None


def implied_name(table: Path) -> str:
    """`dawn` for `dawn.Table.1.selections.txt`, `dawn.BirdNET.results.csv` or `dawn.txt`."""
    return _TABLE_ENDING.sub("", table.name)


def base_name(file: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(file).name


def recording_stem(file: str) -> str:
    """`base_name` without an audio suffix. Recorders put dots in names, so others stay."""
    name = PureWindowsPath(file)
    return name.stem if name.suffix.lower() in AUDIO_SUFFIXES else name.name


def by_recording(table: Path, rows: Iterable[tuple[str, Segment | None]]) -> list[Annotated]:
    """Group (file, segment) pairs. No segment stands for a recording in which nothing is marked."""
    groups: dict[str, list[Segment]] = defaultdict(list)
    for file, segment in rows:
        groups[file].extend([segment] if segment else [])
    files = [Annotated(file or implied_name(table), tuple(found)) for file, found in groups.items()]
    return files or [Annotated(implied_name(table), ())]


def only_recording(path: Path, files: Sequence[Annotated]) -> Annotated:
    """For formats that cannot say which recording a segment is in."""
    if len(files) != 1:
        cause = f"This format holds one recording, not {len(files)}. Write one file for each."
        raise FileError(path, cause)
    return files[0]
