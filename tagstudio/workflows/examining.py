"""Read what a project keeps of a recording's file: its length, id, tags, place and time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.audio.identity import audio_id, wav_id
from tagstudio.audio.reader import HIGHEST_RATE_HZ, LOWEST_RATE_HZ
from tagstudio.audio.tags import read_tags
from tagstudio.audio.triggered import may_be_triggered
from tagstudio.audio.wav_header import WavHeader, read_wav_header
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.formats.matrices import is_matrix, read_matrix
from tagstudio.formats.recorders import RecorderFacts, read_recorder
from tagstudio.progress import Progress
from tagstudio.project.database import readable
from tagstudio.project.facts import FileFacts
from tagstudio.project.recordings import Place
from tagstudio.running.runner import run_on_files


def examine(path: Path) -> FileFacts:
    stamp = stamp_of(path)
    try:
        if is_matrix(path):
            read_matrix(path)
            return FileFacts(stamp, audio_id=audio_id(path))
        if plain := _plain_wav(path, stamp):
            return plain
        with open_audio(path) as reader:
            info, clock = reader.info, clock_of(reader)
        no_wav = info.codec.startswith(("mp3", "aac", "ogg", "flac"))
        place = _place(read_recorder(path, WavHeader() if no_wav else None))
        sound = (info.seconds, info.rate_hz, audio_id(path))
        return FileFacts(
            stamp, *sound, "", read_tags(path), place, clock if clock.differs else None
        )
    except FileError as error:
        return FileFacts(stamp, error=error.cause)


def examine_all(files: Sequence[str | Path], progress: Progress) -> Iterator[FileFacts]:
    """In order, on all cores."""
    for result in run_on_files(_examine, files, progress, path_of=Path):
        if isinstance(result, FileError):
            result = FileFacts(stamp_of(result.path), error=result.cause)
        yield result


def _examine(file: str | Path, _progress: Progress) -> FileFacts:
    return examine(Path(file))


def _plain_wav(path: Path, stamp: str) -> FileFacts | None:
    """A survey has 100,000 of these, and opening each for decoding would double the wait."""
    if path.suffix.lower() != ".wav" or stamp.startswith("0 "):  # a pipe has no size either
        return None
    try:
        with path.open("rb") as file:
            header = read_wav_header(file)
            samples = header.samples
            if not samples or header.time_expansion != 1 or may_be_triggered(path, header):
                return None
            if not LOWEST_RATE_HZ <= samples.rate_hz <= HIGHEST_RATE_HZ or samples.channels > 8:
                return None
            sound = (samples.frames / samples.rate_hz, samples.rate_hz, wav_id(file, samples))
    except OSError:
        return None
    tags = read_tags(path) if header.comment or header.has_id3 else {}
    return FileFacts(stamp, *sound, "", tags, _place(read_recorder(path, header)))


def _place(recorder: RecorderFacts) -> Place:
    known = recorder.latitude is not None and recorder.longitude is not None
    position = (recorder.latitude or 0.0, recorder.longitude or 0.0) if known else None
    return Place(readable(recorder.site), recorder.started, position)
