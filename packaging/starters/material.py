"""Audio from Debian's packages, and clips cut or made for training."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
import soundfile

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.folders import find_recordings
from tagstudio.parts import Array

RATE_HZ = 16_000
_SUFFIXES = frozenset({".ogg", ".opus", ".mp3", ".wav", ".g722"})
_LEAST_PIECE_S = 45


def package(work: Path, name: str) -> list[Path]:
    """Its audio files. It is downloaded and unpacked below `work`, not installed."""
    folder = work / "debian" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", name], cwd=folder.parent, check=True)
        (archive,) = folder.parent.glob(f"{name}_*.deb")
        subprocess.run(["dpkg", "-x", archive, folder], check=True)
        archive.unlink()
    return [path for path in find_recordings([folder], _SUFFIXES) if not path.is_symlink()]


def pieces(work: Path, name: str) -> list[Path]:
    """A package's music, without sound effects and the guitar parts of a guitar game."""
    long_enough = (path for path in package(work, name) if seconds_of(path) > _LEAST_PIECE_S)
    return [path for path in long_enough if path.stem != "guitar"]


def seconds_of(path: Path) -> float:
    try:
        with open_audio(path) as reader:
            return reader.info.seconds
    except FileError:
        return 0.0


def read(path: Path, seconds: float | None = None, at: float = 0.5) -> Array:
    """Mono at `RATE_HZ`: all of it, or so many seconds from a share of the way through."""
    with open_audio(path) as reader:
        frames = reader.info.frames
        count = min(round(seconds * reader.info.rate_hz), frames) if seconds else frames
        start = round(at * (frames - count))
        return read_mono(reader, start, start + count, RATE_HZ)


def clip(path: Path, make: Callable[[], Array]) -> Path:
    """Written unless it is there, as FLAC or, like the 4Q songs, as thin Opus."""
    if not path.exists():
        with replacing(path) as scratch:
            (_write_opus if path.suffix == ".opus" else _write_flac)(scratch, make())
    return path


def _write_flac(path: Path, samples: Array) -> None:
    soundfile.write(path, samples / max(np.abs(samples).max(), 1), RATE_HZ, "PCM_24")


def _write_opus(path: Path, samples: Array) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", RATE_HZ, layout="mono", bit_rate=20_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE_HZ, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
