"""Open audio files, and read stretches of them as one channel at any rate."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.audio.sndfile import SIGNATURES, open_sndfile
from tagstudio.errors import FileError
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

_BLOCK_FRAMES = 1 << 17


def open_audio(path: Path) -> Reader:
    try:
        if path.is_dir():
            os.listdir(path)  # noqa: PTH208 (says why a folder could not be searched)
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise FileError(path, "Not a file.")
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise FileError(path, error) from error
    if not signature:
        raise FileError(path, "The file is empty.")
    reader: Reader | None = open_sndfile(path) if signature in SIGNATURES else None
    if reader is None:
        from tagstudio.audio.ffmpeg import FfmpegReader  # slow to import, and WAV does without

        reader = FfmpegReader(path)
    if cause := _beyond_limits(reader.info):
        reader.close()
        raise FileError(path, cause)
    return reader


def _beyond_limits(info: AudioInfo) -> str:
    if info.frames == 0:
        return "The file holds no audio."
    if not 1000 <= info.rate_hz <= 1_536_000:
        return f"Its sample rate is {info.rate_hz:,} Hz. It must be from 1 to 1,536 kHz."
    if info.channels > 256:
        return f"It has {info.channels} channels. 256 is the most."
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
    same_rate = reader.info.rate_hz == rate_hz
    resampler = None if same_rate else soxr.ResampleStream(reader.info.rate_hz, rate_hz, 1)
    pieces = []
    for first in range(start, stop, _BLOCK_FRAMES):
        check()
        last = min(first + _BLOCK_FRAMES, stop)
        block = mix(reader.read(first, last - first))
        pieces.append(resampler.resample_chunk(block, last == stop) if resampler else block)
    samples = np.concatenate(pieces)
    return samples if len(samples) else np.zeros(1, np.float32)
