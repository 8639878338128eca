"""Segments cut out as WAV files, in one folder per label."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import soundfile

from tagstudio.audio.decode import open_audio
from tagstudio.audio.identity import audio_id
from tagstudio.audio.reader import Reader
from tagstudio.errors import FileError, cause_of
from tagstudio.files import replacing
from tagstudio.formats.names import distinct_names, numbered, safe_name
from tagstudio.formats.recorders import NAME_STAMP
from tagstudio.progress import SILENT, Progress
from tagstudio.segments import Segment

UNLABELLED = "unlabelled"

_BLOCK_FRAMES = 1 << 17
_LARGEST_WAV_SAMPLES = 1_000_000_000  # at four bytes each, within the format's 4 GiB
_SOURCE_ID = re.compile(r"^Cut from .*; source audio ([0-9a-f]{16})$", re.DOTALL)


@dataclass(frozen=True)
class Clip:
    path: Path
    segment: Segment
    started: datetime | None = None
    """When the recording began"""


def export_clips(
    folder: Path, clips: Sequence[Clip], *, padding_s: float = 0.0, progress: Progress = SILENT
) -> tuple[list[Path], list[FileError]]:
    """Returns the files written, in order, and the failures. No file is overwritten."""
    labels = sorted({clip.segment.label for clip in clips})
    subfolders = dict(zip(labels, distinct_names(x or UNLABELLED for x in labels), strict=True))
    by_recording: dict[Path, list[int]] = {}
    for index in sorted(range(len(clips)), key=lambda index: clips[index].segment.start_s):
        by_recording.setdefault(clips[index].path, []).append(index)
    written, failures, done = {}, [], 0
    for path, indices in by_recording.items():
        share = progress.part(done / len(clips), (done + len(indices)) / len(clips))
        done += len(indices)
        try:
            source = source_id(path) or audio_id(path)[:16]
            reader = open_audio(path)
        except FileError as error:
            failures.append(error)
            continue
        with reader:
            for index in share.track(indices, len(indices)):
                clip = clips[index]
                try:
                    frames = _frames(reader, clip.segment, padding_s)
                    offset_s = frames.start / reader.info.rate_hz
                    name = _name(clip, offset_s)
                    note = f"Cut from {safe_name(path.name)} at {offset_s:.3f} s"
                    note += f"; source audio {source}"
                    with _new_file(folder / subfolders[clip.segment.label], name) as target:
                        _write(target, reader, frames, clip.segment.channel, note, share)
                    written[index] = target
                except FileError as error:
                    failures.append(error)
    return [written[index] for index in sorted(written)], failures


def source_id(path: Path) -> str:
    """The first 16 digits of the `audio_id` of the recording that a clip was exported from."""
    with suppress(OSError, soundfile.LibsndfileError), path.open("rb", buffering=0) as file:
        if file.read(4) in (b"RIFF", b"RF64", b"fLaC"):
            file.seek(0)
            with soundfile.SoundFile(file.fileno(), closefd=False) as sound:
                if found := _SOURCE_ID.match(sound.comment):
                    return found[1]
    return ""


def _frames(reader: Reader, segment: Segment, padding_s: float) -> range:
    info = reader.info
    first = max(round((segment.start_s - padding_s) * info.rate_hz), 0)
    frames = range(first, min(round((segment.end_s + padding_s) * info.rate_hz), info.frames))
    if segment.start_s > info.seconds:
        cause = f"lies beyond the end, at {info.seconds:.3f} s. Is this the right recording?"
    elif (segment.channel or 0) >= info.channels:
        cause = f"is on a channel that the file lacks: it has {info.channels}."
    elif not frames:
        cause = "has no length. Export it with padding."
    else:
        return frames
    raise FileError(reader.path, f"The segment at {segment.start_s:.3f} s {cause}")


def _name(clip: Clip, offset_s: float) -> str:
    """A clock time takes the place of the recording's own, so that the clip reads back right."""
    if clip.started is None:
        return f"{safe_name(clip.path.stem)}_{offset_s:09.3f}s"
    moment = clip.started + timedelta(milliseconds=round(1000 * offset_s))
    stamp = f"{moment:%Y%m%d_%H%M%S}_{moment.microsecond // 1000:03}"
    prefix = NAME_STAMP.sub("", clip.path.stem).rstrip("_-. ")
    return f"{safe_name(prefix)}_{stamp}" if prefix else stamp


@contextmanager
def _new_file(folder: Path, name: str) -> Iterator[Path]:
    """A new, empty file, which is removed again unless the block succeeds."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for candidate in numbered(name):
            path = folder / f"{candidate}.wav"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
    except OSError as error:
        raise FileError(folder, f"Could not be written: {cause_of(error)}") from error
    try:
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _write(
    path: Path, reader: Reader, frames: range, channel: int | None, note: str, progress: Progress
) -> None:
    chosen = slice(None) if channel is None else slice(channel, channel + 1)
    channels = reader.info.channels if channel is None else 1
    container = "WAV" if len(frames) * channels < _LARGEST_WAV_SAMPLES else "RF64"
    layout = (reader.info.rate_hz, channels, _subtype(reader.info.codec))
    try:
        with (
            replacing(path) as scratch,
            soundfile.SoundFile(os.fspath(scratch), "w", *layout, format=container) as file,
        ):
            file.comment = note
            for first in frames[::_BLOCK_FRAMES]:
                progress.check()
                file.write(reader.read(first, min(_BLOCK_FRAMES, frames.stop - first))[chosen].T)
    except soundfile.LibsndfileError as error:
        raise FileError(path, f"Could not be written: {error.error_string}") from error


def _subtype(codec: str) -> str:
    """A sample format as deep as the source's. Float recorders rely on samples above full scale."""
    if any(word in codec for word in ("float", "double", "32", "64le", "64be")):
        return "FLOAT"
    return "PCM_16" if "16" in codec else "PCM_24"
