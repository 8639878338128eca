"""Convert an annotation file to another format."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tagstudio.audio.decode import AUDIO_SUFFIXES, open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.errors import FileError, SettingError
from tagstudio.formats.annotations.annotated import (
    WHOLE_FILE,
    Annotated,
    UnknownAudioError,
    base_name,
    recording_stem,
)
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import (
    ANNOTATION_SUFFIXES,
    FORMATS,
    Format,
    open_annotations,
)
from tagstudio.formats.annotations.own import is_in_real_time, without_real_time_marks
from tagstudio.formats.annotations.raven import ASSUMED_NYQUIST_HZ
from tagstudio.formats.annotations.recordings import find_audio
from tagstudio.formats.names import distinct_names
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.segments import Segment

_MOST_PROBLEMS_NAMED = 20


@dataclass(frozen=True)
class Conversion:
    written: list[Path]
    notes: list[str]
    """Sentences on what the result leaves out or assumes"""
    failures: list[FileError]
    """Rows that could not be read, and files that could not be written"""


@dataclass
class _Summary:
    """What one recording's segments hold, gathered while they are written."""

    titles: dict[str, None] = field(default_factory=dict)
    """Of the further columns that are filled in"""
    has_channel: bool = False
    lacks_band: bool = False
    lacks_end: bool = False
    last_start_s: float = 0.0

    def gather(self, file: Annotated) -> Iterator[Segment]:
        """The segments. A result for a whole recording spans it, if its length is known."""
        for segment in file.segments:
            if not segment.end_s and segment.extra.get(WHOLE_FILE) == "yes":
                self.lacks_end = not file.seconds
                if file.seconds:
                    extra = {k: text for k, text in segment.extra.items() if k != WHOLE_FILE}
                    segment = replace(segment, end_s=file.seconds, extra=extra)
            for title, text in segment.extra.items():
                if text:
                    self.titles[title] = None
            if segment.channel:
                self.has_channel = True
            if segment.high_hz is None:
                self.lacks_band = True
            if segment.start_s > self.last_start_s:
                self.last_start_s = segment.start_s
            yield segment


def convert_annotations(
    source: Path,
    out: str | Path,
    to: str,
    *,
    audio: Path | None = None,
    rate_hz: int | None = None,
    seconds: float | None = None,
    columns: Choices | None = None,
    overwrite: bool = False,
) -> Conversion:
    """Write the annotations in `source` in one of `FORMATS`.

    `out` is a file, or a folder that gets one file per recording. `audio` is the recording or a
    folder of them, if not beside `source`. `rate_hz` and `seconds` stand in for audio not found.
    """
    files = open_annotations(source, columns)
    targets = _targets(str(out), files, FORMATS[to])
    paths = _audio_paths(source, audio, files)
    check_outputs(targets, [source, *filter(None, paths)])
    result, summaries = Conversion([], [], _rows_left_out(source, files)), []
    for index, (file, path) in enumerate(zip(files, paths, strict=True)):
        file = replace(file, seconds=file.seconds or seconds, rate_hz=file.rate_hz or rate_hz)
        try:
            file = _with_audio(file, path) if path else file
        except FileError as error:
            result.notes.append(f"Not used: {error}")
        summaries.append(_Summary())
        files[index] = replace(file, segments=summaries[-1].gather(file))
    groups = [files] if len(targets) == 1 else [[file] for file in files]
    for target, group in zip(targets, groups, strict=True):
        try:
            with claim_output(target, f"converted to {to}", overwrite=overwrite).writing():
                FORMATS[to].write(target, group)
            result.written.append(target)
        except UnknownAudioError as error:
            option = "--rate HZ" if to == "svl" else "--seconds S"
            result.failures.append(
                FileError(target, f"{error.cause} Give --audio PATH or {option}.")
            )
        except FileError as error:
            result.failures.append(error)
    if result.written:
        result.notes.extend(_notes(to, list(zip(files, summaries, strict=True))))
        if len(targets) > 1:
            result.notes.append(f"Wrote {len(result.written)} files to {out}, one per recording.")
    return result


def _targets(out: str, files: Sequence[Annotated], format: Format) -> list[Path]:
    path = Path(out)
    if path.suffix.lower() in AUDIO_SUFFIXES:
        raise SettingError(f"{out} is the name of a recording. End OUT in {format.suffix}.")
    if not (path.is_dir() or out.endswith(("/", os.sep))):
        if format.many_files or len(files) == 1:
            return [path]
        if path.suffix.lower() in ANNOTATION_SUFFIXES or path.exists():
            raise SettingError(
                f"The table covers {len(files)} recordings, but a file of this format holds one. "
                "Give a folder as OUT, which gets one file for each."
            )
    stems = distinct_names(recording_stem(file.file) for file in files)
    return [path / f"{stem}{format.suffix}" for stem in stems]


def _audio_paths(source: Path, audio: Path | None, files: Sequence[Annotated]) -> list[Path | None]:
    if audio is None or audio.is_dir():
        return find_audio(audio or source.parent, files)
    if len(files) > 1:
        raise SettingError(f"The table covers {len(files)} recordings. Give --audio a folder.")
    return [audio]


def _with_audio(file: Annotated, path: Path) -> Annotated:
    """With the audio's name, length and rate, and with times within the file as it is stored."""
    with open_audio(path) as reader:
        clock = clock_of(reader)
    only_implied = recording_stem(file.file) == file.file
    name, segments = path.name if only_implied else file.file, file.segments
    if clock.differs and is_in_real_time(file) and any(clock.to_file(s) != s for s in segments):
        # They must not be taken for real times again.
        segments = map(without_real_time_marks, map(clock.to_file, segments))
    return Annotated(
        name, segments, clock.seconds, clock.rate_hz, file.problems, clock.count_channels
    )


def _rows_left_out(source: Path, files: Sequence[Annotated]) -> list[FileError]:
    causes = [problem for file in files for problem in file.problems]
    if (more := len(causes) - _MOST_PROBLEMS_NAMED) > 1:
        causes[_MOST_PROBLEMS_NAMED:] = [f"{more:,} more rows cannot be read."]
    return [FileError(source, cause) for cause in causes]


def _notes(to: str, files: Sequence[tuple[Annotated, _Summary]]) -> list[str]:
    notes = []
    lost = list(dict.fromkeys(title for _, seen in files for title in seen.titles))
    lost += ["the channel"] if any(seen.has_channel for _, seen in files) else []
    if lost and to in ("audacity", "svl"):
        more = f" and {len(lost) - 5} more" if len(lost) > 5 else ""
        notes.append(
            f"Left out, as this format has no place for them: {', '.join(lost[:5])}{more}."
        )
    unmeasured = [file for file, seen in files if not file.rate_hz and seen.lacks_band]
    if to == "raven" and unmeasured:
        notes.append(
            f"No audio found for {_some(unmeasured)}, so segments without a band end at "
            f"{ASSUMED_NYQUIST_HZ} Hz. Give --audio PATH or --rate HZ."
        )
    if to == "jams" and (unmeasured := [file for file, _ in files if not file.seconds]):
        notes.append(
            f"No audio found for {_some(unmeasured)}, so the duration is where the last segment "
            "ends. Give --audio PATH or --seconds S."
        )
    if unmeasured := [file for file, seen in files if seen.lacks_end]:
        notes.append(
            f"No audio found for {_some(unmeasured)}, so results for a whole recording run from "
            "0 to 0. Give --audio PATH or --seconds S."
        )
    if late := [file for file, seen in files if file.seconds and seen.last_start_s > file.seconds]:
        notes.append(f"Segments begin after the end of {_some(late)}. Is it the right audio?")
    return notes


def _some(files: Sequence[Annotated]) -> str:
    return base_name(files[0].file) + (f" and {len(files) - 1} more" if len(files) > 1 else "")
