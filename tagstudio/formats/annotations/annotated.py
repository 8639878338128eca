"""One recording's segments, as every annotation format reads and writes them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from tagstudio.audio.decode import AUDIO_SUFFIXES, PACKED_SUFFIXES
from tagstudio.errors import FileError
from tagstudio.segments import Segment

CONFIDENCE = "Confidence"
"""The further column that holds a model's probability."""
SCIENTIFIC_NAME = "Scientific name"
"""The further column that holds it where the label is the common name."""
WHOLE_FILE = "Whole file"
"""The further column that is `yes` where a segment from 0 to 0 stands for all of its recording."""

_TABLE_ENDING = re.compile(
    r"(\.table\.\d+|\.birdnet|\.audacity|\.labels)?"
    r"(\.selections?(\.table)?|\.results(\.r)?)?(\.kaleidoscope)?\.[^.]*$",
    re.IGNORECASE,
)
_SOUND_SUFFIXES = AUDIO_SUFFIXES | PACKED_SUFFIXES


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
    problems: tuple[str, ...] = ()
    """For each row that was left out, its place and the cause"""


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
    """`dawn` for `dawn.Table.1.selections.txt`, `dawn.BirdNET.results.csv` or `dawn.txt`.

    batdetect2 keeps the audio's suffix: `dawn.wav.csv` gives `dawn.wav`.
    """
    return _TABLE_ENDING.sub("", table.name)


def base_name(file: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(file).name


def recording_stem(file: str) -> str:
    """`base_name` without an audio suffix. Recorders put dots in names, so others stay."""
    name = PureWindowsPath(file)
    return name.stem if name.suffix.lower() in _SOUND_SUFFIXES else name.name


def is_audio_name(text: str) -> bool:
    return text[text.rfind(".") :].lower() in _SOUND_SUFFIXES


def joined_path(*parts: str) -> str:
    """Folders and a name as one path, with the slashes of the system that wrote them."""
    *folders, name = parts
    slash = "\\" if any("\\" in part for part in parts) else "/"
    kept = [folder for folder in folders if folder not in ("", ".")]
    return slash.join([*(folder.rstrip("\\/") for folder in kept), name])


def by_recording(
    table: Path,
    rows: Sequence[tuple[str, Sequence[Segment]]],
    problems: Sequence[tuple[str, str]] = (),
) -> list[Annotated]:
    """Group (file, segments) and (file, cause) pairs.

    A recording that has only bad rows is not listed, since it would read as one in which nothing
    was found. Its problems go with the first recording.
    """
    groups: dict[str, list[Segment]] = defaultdict(list)
    for file, segments in rows:
        groups[file].extend(segments)
    _check_mostly_sound(table, len(rows), [cause for _, cause in problems])
    causes = defaultdict(list)
    for file, cause in problems:
        causes[file if file in groups else next(iter(groups))].append(cause)
    return [
        Annotated(file or implied_name(table), tuple(found), problems=tuple(causes[file]))
        for file, found in (groups or {"": []}).items()
    ]


def one_recording(table: Path, segments: Sequence[Segment], problems: Sequence[str]) -> Annotated:
    """For formats that name no recording."""
    _check_mostly_sound(table, len(segments), problems)
    return Annotated(implied_name(table), tuple(segments), problems=tuple(problems))


def only_recording(path: Path, files: Sequence[Annotated]) -> Annotated:
    """For formats that cannot say which recording a segment is in."""
    if len(files) != 1:
        cause = f"This format holds one recording, not {len(files)}. Write one file for each."
        raise FileError(path, cause)
    return files[0]


def _check_mostly_sound(table: Path, sound_rows: int, problems: Sequence[str]) -> None:
    """Where most rows fail, the columns mean something else, and the rest pass only by chance."""
    if len(problems) > sound_rows:
        lead = "Most rows cannot be read. " if len(problems) > 1 else ""
        raise FileError(table, lead + problems[0])
