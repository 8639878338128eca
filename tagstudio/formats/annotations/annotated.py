"""One recording's segments, as every annotation format reads and writes them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path, PureWindowsPath

from tagstudio.audio.decode import AUDIO_SUFFIXES, PACKED_SUFFIXES
from tagstudio.errors import FileError
from tagstudio.segments import Segment, segment_fields
from tagstudio.spool import Spool

CONFIDENCE = "Confidence"
"""The further column that holds a model's probability."""
SCIENTIFIC_NAME = "Scientific name"
"""The further column that holds it where the label is the common name."""
WHOLE_FILE = "Whole file"
"""The further column that is `yes` where a segment from 0 to 0 stands for all of its recording."""

LARGEST_NUMBER = 1e18
"""In any cell. It counts the samples of the longest time at the highest rate."""
LARGEST_RATE_HZ = 1e8

_LATEST_S = _HIGHEST_HZ = 1e10
_MOST_CHANNELS = 65_535

_TABLE_ENDING = re.compile(
    r"(\.table\.\d+|\.birdnet|\.audacity|\.labels)?"
    r"(\.selections?(\.table)?|\.results(\.r)?)?(\.kaleidoscope)?\.[^.]*$",
    re.IGNORECASE,
)
_RECORDING_SUFFIXES = AUDIO_SUFFIXES | PACKED_SUFFIXES


class UnknownAudioError(FileError):
    """The format needs a recording's length or rate, and it is not known."""


@dataclass(frozen=True)
class Annotated:
    """Times are seconds within this recording, also where the table runs through many."""

    file: str
    """The audio's name or path as the table gives it, or else as the table's own name implies"""
    segments: Iterable[Segment]
    """Writers go through them once, so for writing they may be a generator."""
    seconds: float | None = None
    rate_hz: int | None = None
    problems: tuple[str, ...] = ()
    """For each row that was left out, its place and the cause"""
    count_channels: Callable[[], int | None] | None = field(default=None, compare=False)
    """A function, since it may have to open the audio and few writers ask"""
    title: str = ""
    artist: str = ""


@dataclass(frozen=True)
class _SpooledSegments:
    spool: Spool
    file: str

    def __iter__(self) -> Iterator[Segment]:
        return starmap(Segment, self.spool.read(self.file))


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


def beyond_limits(segment: Segment) -> str:
    """Why a segment that was read, with its units applied, cannot be one. Empty if it can."""
    if segment.end_s >= _LATEST_S:
        return f"it ends at {segment.end_s:.3g} s, after more than 300 years"
    if (top_hz := segment.high_hz or segment.low_hz or 0) >= _HIGHEST_HZ:
        return f"it reaches {top_hz:.3g} Hz, which is no sound"
    if (segment.channel or 0) >= _MOST_CHANNELS:
        return f"its channel is beyond the {_MOST_CHANNELS:,} that a file can have"
    return ""


def has_segments(file: Annotated) -> bool:
    return any(True for _ in file.segments)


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
    return name.stem if name.suffix.lower() in _RECORDING_SUFFIXES else name.name


def is_audio_name(text: str) -> bool:
    return text[text.rfind(".") :].lower() in _RECORDING_SUFFIXES


def joined_path(*parts: str) -> str:
    """Folders and a name as one path, with the slashes of the system that wrote them."""
    *folders, name = parts
    slash = "\\" if any("\\" in part for part in parts) else "/"
    kept = [folder for folder in folders if folder not in ("", ".")]
    return slash.join([*(folder.rstrip("\\/") for folder in kept), name])


def by_recording(
    table: Path, rows: Iterable[tuple[str, Iterable[Segment] | FileError]]
) -> list[Annotated]:
    """Group rows by their file. Each has its segments, or the error that it gave.

    A recording that has only bad rows is not listed, since it would read as one in which nothing
    was found. Its problems go with the first recording.
    """
    spool, files, problems, good_rows = Spool(), dict[str, None](), [], 0
    for file, found in rows:
        if isinstance(found, FileError):
            problems.append((file, found.cause))
            continue
        files[file], good_rows = None, good_rows + 1
        for segment in found:
            spool.append(file, segment_fields(segment))
    # Where most rows fail, the columns mean something else, and the rest pass only by chance.
    if len(problems) > good_rows:
        lead = "Most rows cannot be read. " if len(problems) > 1 else ""
        raise FileError(table, lead + problems[0][1])
    causes = defaultdict(list)
    for file, cause in problems:
        causes[file if file in files else next(iter(files))].append(cause)
    return [
        Annotated(
            file or implied_name(table), _SpooledSegments(spool, file), problems=tuple(causes[file])
        )
        for file in files or [""]
    ]


def one_recording(table: Path, rows: Iterable[Segment | FileError]) -> Annotated:
    """As `by_recording`, for formats that name no recording."""
    return by_recording(table, (("", r if isinstance(r, FileError) else [r]) for r in rows))[0]


def only_recording(path: Path, files: Sequence[Annotated]) -> Annotated:
    """The one recording in `files`, for formats that cannot hold more."""
    if len(files) != 1:
        cause = f"This format holds one recording, not {len(files)}. Write one file for each."
        raise FileError(path, cause)
    return files[0]
