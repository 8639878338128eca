"""`tagstudio convert`"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from tagstudio.audio.decode import AUDIO_SUFFIXES, open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import INPUT, check_outputs, finish, overwrite_option, say
from tagstudio.errors import FileError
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
    read_annotations,
)
from tagstudio.formats.annotations.own import is_in_real_time, without_real_time_marks
from tagstudio.formats.annotations.raven import ASSUMED_NYQUIST_HZ
from tagstudio.formats.annotations.recordings import find_audio
from tagstudio.formats.names import distinct_names
from tagstudio.outputs import claim_output
from tagstudio.segments import Segment

_MOST_PROBLEMS_NAMED = 20


@click.command()
@click.argument("source", metavar="IN", type=INPUT)
@click.argument("out", type=click.Path())
@click.option("--to", required=True, type=click.Choice(list(FORMATS), case_sensitive=False))
@click.option(
    "--audio",
    type=click.Path(exists=True, path_type=Path),
    help="The recording, or a folder of them, if not beside IN.",
)
@click.option(
    "--rate", type=click.IntRange(1), metavar="HZ", help="Sample rate of audio that is not found."
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="S",
    help="Length of each recording that is not found.",
)
@columns_option
@overwrite_option
def convert(
    source: Path,
    out: str,
    to: str,
    audio: Path | None,
    rate: int | None,
    seconds: float | None,
    columns: Choices,
    overwrite: bool,
) -> None:
    """Convert annotations: Raven, Audacity, CSV, JAMS or Sonic Visualiser.

    IN may also come from BirdNET, warbleR, OpenSoundscape, batdetect2, Kaleidoscope or Chirpity.
    OUT is a file, or a folder that gets one file per recording.
    """
    files = read_annotations(source, columns)
    targets = _targets(out, files, FORMATS[to])
    paths = _audio_paths(source, audio, files)
    check_outputs(targets, [source, *filter(None, paths)])
    files = [
        _measured(replace(f, seconds=f.seconds or seconds, rate_hz=f.rate_hz or rate), path)
        for f, path in zip(files, paths, strict=True)
    ]
    files = [replace(f, segments=tuple(_with_end(s, f.seconds) for s in f.segments)) for f in files]
    groups = [files] if len(targets) == 1 else [[file] for file in files]
    failures = []
    for target, group in zip(targets, groups, strict=True):
        try:
            with claim_output(target, f"converted to {to}", overwrite=overwrite).writing():
                FORMATS[to].write(target, group)
        except UnknownAudioError as error:
            option = "--rate HZ" if to == "svl" else "--seconds S"
            failures.append(FileError(target, f"{error.cause} Give --audio PATH or {option}."))
        except FileError as error:
            failures.append(error)
    if len(failures) < len(targets):
        for note in _notes(to, files):
            say(note)
        if len(targets) > 1:
            say(f"Wrote {len(targets) - len(failures)} files to {out}, one per recording.")
    finish([*_rows_left_out(source, files), *failures])


def _targets(out: str, files: Sequence[Annotated], format: Format) -> list[Path]:
    path = Path(out)
    if path.suffix.lower() in AUDIO_SUFFIXES:
        raise click.UsageError(f"{out} is the name of a recording. End OUT in {format.suffix}.")
    if not (path.is_dir() or out.endswith(("/", os.sep))):
        if format.many_files or len(files) == 1:
            return [path]
        if path.suffix.lower() in ANNOTATION_SUFFIXES or path.exists():
            raise click.UsageError(
                f"The table covers {len(files)} recordings, but a file of this format holds one. "
                "Give a folder as OUT, which gets one file for each."
            )
    stems = distinct_names(recording_stem(file.file) for file in files)
    return [path / f"{stem}{format.suffix}" for stem in stems]


def _audio_paths(source: Path, audio: Path | None, files: Sequence[Annotated]) -> list[Path | None]:
    if audio is None or audio.is_dir():
        return find_audio(audio or source.parent, files)
    if len(files) > 1:
        raise click.UsageError(f"The table covers {len(files)} recordings. Give --audio a folder.")
    return [audio]


def _measured(file: Annotated, path: Path | None) -> Annotated:
    if path is None:
        return file
    try:
        with open_audio(path) as reader:
            clock = clock_of(reader)
    except FileError as error:
        say(f"Not used: {error}")
        return file
    only_implied = recording_stem(file.file) == file.file
    name = path.name if only_implied else file.file
    segments = tuple(map(clock.to_file, file.segments)) if is_in_real_time(file) else file.segments
    if segments != file.segments:  # and they must not be taken for real times again
        segments = tuple(map(without_real_time_marks, segments))
    return replace(file, file=name, segments=segments, seconds=clock.seconds, rate_hz=clock.rate_hz)


def _with_end(segment: Segment, seconds: float | None) -> Segment:
    """A result for a whole recording spans it, once its length is known."""
    if not (seconds and _has_no_end(segment)):
        return segment
    extra = {title: text for title, text in segment.extra.items() if title != WHOLE_FILE}
    return replace(segment, end_s=seconds, extra=extra)


def _has_no_end(segment: Segment) -> bool:
    return segment.extra.get(WHOLE_FILE) == "yes" and not segment.end_s


def _rows_left_out(source: Path, files: Sequence[Annotated]) -> list[FileError]:
    causes = [problem for file in files for problem in file.problems]
    if (more := len(causes) - _MOST_PROBLEMS_NAMED) > 1:
        causes[_MOST_PROBLEMS_NAMED:] = [f"{more:,} more rows cannot be read."]
    return [FileError(source, cause) for cause in causes]


def _notes(to: str, files: Sequence[Annotated]) -> list[str]:
    """What the result leaves out or assumes."""
    notes = []
    segments = [segment for file in files for segment in file.segments]
    lost = list(dict.fromkeys(t for s in segments for t, text in s.extra.items() if text))
    lost += ["the channel"] if any(segment.channel for segment in segments) else []
    if lost and to in ("audacity", "svl"):
        more = f" and {len(lost) - 5} more" if len(lost) > 5 else ""
        notes.append(
            f"Left out, as this format has no place for them: {', '.join(lost[:5])}{more}."
        )
    unmeasured = [f for f in files if not f.rate_hz and any(s.high_hz is None for s in f.segments)]
    if to == "raven" and unmeasured:
        notes.append(
            f"No audio found for {_some(unmeasured)}, so segments without a band end at "
            f"{ASSUMED_NYQUIST_HZ} Hz. Give --audio PATH or --rate HZ."
        )
    if to == "jams" and (unmeasured := [file for file in files if not file.seconds]):
        notes.append(
            f"No audio found for {_some(unmeasured)}, so the duration is where the last segment "
            "ends. Give --audio PATH or --seconds S."
        )
    if unmeasured := [file for file in files if any(map(_has_no_end, file.segments))]:
        notes.append(
            f"No audio found for {_some(unmeasured)}, so results for a whole recording run from "
            "0 to 0. Give --audio PATH or --seconds S."
        )
    if late := [f for f in files if f.seconds and any(s.start_s > f.seconds for s in f.segments)]:
        notes.append(f"Segments begin after the end of {_some(late)}. Is it the right audio?")
    return notes


def _some(files: Sequence[Annotated]) -> str:
    return base_name(files[0].file) + (f" and {len(files) - 1} more" if len(files) > 1 else "")
