"""Open audio files, and read stretches of them as one channel at any rate."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from tagstudio.audio.reader import AudioInfo, Reader, beyond_limits
from tagstudio.audio.real_time import RealTimeReader, real_rate_hz
from tagstudio.audio.sndfile import SIGNATURES, open_sndfile
from tagstudio.audio.triggered import NO_SILENCES, Silences, find_silences, may_be_triggered
from tagstudio.audio.wav_header import WavHeader, read_wav_header
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.parts import Array

AUDIO_SUFFIXES = frozenset(
    [
        ".3gp",
        ".aac",
        ".afc",
        ".aif",
        ".aifc",
        ".aiff",
        ".amr",
        ".ape",
        ".au",
        ".caf",
        ".flac",
        ".m4a",
        ".m4b",
        ".mka",
        ".mkv",
        ".mov",
        ".mp2",
        ".mp3",
        ".mp4",
        ".oga",
        ".ogg",
        ".opus",
        ".rf64",
        ".w64",
        ".wav",
        ".wave",
        ".webm",
        ".wma",
        ".wv",
    ]
)
"""What a folder search picks up. The content, not the suffix, decides how a file is read."""
PACKED_SUFFIXES = frozenset({".w4v", ".wac"})
"""Wildlife Acoustics' compressed recordings, which FFmpeg cannot decode"""

_BLOCK_FRAMES = 1 << 17
_LOSSLESS = (b"RIFF", b"RF64", b"fLaC")


def open_audio(path: Path) -> Reader:
    """In real seconds and hertz, also where the file is time-expanded or leaves silences out."""
    signature, header = _read_header(path)
    reader = _open_as_stored(path, signature)
    try:
        silences = NO_SILENCES
        if reader.info.frames and may_be_triggered(path, header):
            silences = _silences(path.absolute(), signature, stamp_of(path))
        rate_hz = real_rate_hz(reader.info.rate_hz, header)
        if silences or rate_hz != reader.info.rate_hz:
            reader = RealTimeReader(reader, rate_hz, silences)
        if cause := _beyond_limits(reader.info):
            raise FileError(path, cause)
    except FileError:
        reader.close()
        raise
    return reader


def may_differ_from_real_time(path: Path) -> bool:
    """From the header and the name alone."""
    _, header = _read_header(path)
    return header.time_expansion != 1 or may_be_triggered(path, header)


def _read_header(path: Path) -> tuple[bytes, WavHeader]:
    """With the file's first four bytes."""
    try:
        if not path.is_file():
            if path.is_dir():
                os.listdir(path)  # noqa: PTH208 (says why a folder could not be searched)
            if path.exists():  # opening a pipe would wait for ever
                raise FileError(path, "Not a file.")
        with path.open("rb") as file:
            if not (signature := file.read(4)):
                raise FileError(path, "The file is empty.")
            return signature, read_wav_header(file)
    except OSError as error:
        raise FileError(path, error) from error


def _open_as_stored(path: Path, signature: bytes) -> Reader:
    if signature in SIGNATURES and (reader := open_sndfile(path)):
        return reader
    if path.suffix.lower() in PACKED_SUFFIXES:
        cause = "Wildlife Acoustics' compressed audio cannot be read."
        raise FileError(path, f"{cause} Convert it to WAV with Kaleidoscope.")
    if _read_header(path)[1].overstates_tags:
        raise FileError(path, "Its header is too damaged to read.")
    from tagstudio.audio.ffmpeg import FfmpegReader  # slow to import, and WAV does without

    return FfmpegReader(path)


@lru_cache(maxsize=256)
def _silences(path: Path, signature: bytes, _stamp: str) -> Silences:
    """Remembered, since it takes reading the whole file, and every job opens the file anew."""
    if signature not in _LOSSLESS:
        return NO_SILENCES
    with _open_as_stored(path, signature) as reader:
        return find_silences(reader)


def _beyond_limits(info: AudioInfo) -> str:
    if info.frames == 0:
        return "The file holds no audio."
    if cause := beyond_limits(info.rate_hz, info.channels):
        return cause
    if info.seconds > 31 * 86_400:
        return "It is longer than 31 days. Split it into shorter files."
    return ""


def probe(path: Path) -> AudioInfo:
    with open_audio(path) as reader:
        return reader.info


def mix(samples: Array) -> Array:
    """(frames,) from (channels, frames): their mean, or the loudest if they cancel each other."""
    if len(samples) == 1:
        return samples[0]
    mono = samples[0] + samples[1]
    for channel in samples[2:]:
        mono += channel
    mono /= len(samples)
    energies = np.square(samples[:, ::17]).sum(axis=1)
    if np.square(mono[::17]).sum() < 0.01 * energies.mean():
        return samples[energies.argmax()]
    return mono


def read_mono(
    reader: Reader, start: int, stop: int, rate_hz: int, check: Callable[[], None] = lambda: None
) -> Array:
    """float32 samples at `rate_hz`, never empty, of the file's frames from `start` to `stop`.

    The result depends on those frames alone, so a passage equals the same passage cut to a file.
    `check` is called between blocks, and may raise to stop.
    """
    samples = np.concatenate(list(mono_blocks(reader, start, stop, rate_hz, check)))
    return samples if len(samples) else np.zeros(1, np.float32)


def mono_blocks(
    reader: Reader, start: int, stop: int, rate_hz: int, check: Callable[[], None] = lambda: None
) -> Iterator[Array]:
    """The samples of `read_mono`, a few seconds at a time."""
    same_rate = reader.info.rate_hz == rate_hz
    resampler = None if same_rate else soxr.ResampleStream(reader.info.rate_hz, rate_hz, 1)
    for first in range(start, stop, _BLOCK_FRAMES):
        check()
        last = min(first + _BLOCK_FRAMES, stop)
        block = mix(reader.read(first, last - first))
        yield resampler.resample_chunk(block, last == stop) if resampler else block
