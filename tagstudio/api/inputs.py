"""The ways in which a script may give paths and audio."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import soundfile

from tagstudio.audio.decode import AUDIO_SUFFIXES
from tagstudio.audio.reader import HIGHEST_RATE_HZ, LOWEST_RATE_HZ
from tagstudio.errors import FileError, SettingError
from tagstudio.formats.folders import find_recordings
from tagstudio.parts import Array

PathLike: TypeAlias = str | os.PathLike[str]
Samples: TypeAlias = tuple[npt.ArrayLike, float]
Audio: TypeAlias = PathLike | Samples | Iterable[PathLike | Samples]

_MOST_CHANNELS = 256


@dataclass(frozen=True)
class AudioFiles:
    names: dict[Path, str]
    """Each recording, in order, with what the `file` column calls it"""
    found_in: dict[Path, Path]
    """The file or folder that was given for each"""
    empty_folders: list[FileError]


def as_path(given: PathLike) -> Path:
    if isinstance(given, str) and not given:
        raise SettingError("The path is empty.")
    try:
        return Path(os.path.expanduser(given))  # noqa: PTH111 (`Path`'s raises for "~name.wav")
    except TypeError:
        raise SettingError(f"A path is text or a Path, not {type(given).__name__}.") from None


def as_list(given: Any) -> list[Any]:
    """One thing or several."""
    one = isinstance(given, str | os.PathLike) or _is_samples(given)
    return list(given) if isinstance(given, Iterable) and not one else [given]


@contextmanager
def audio_files(audio: Audio, suffixes: frozenset[str] = AUDIO_SUFFIXES) -> Iterator[AudioFiles]:
    """Folders are searched. Samples are put in scratch files, so they score as files do."""
    if isinstance(audio, np.ndarray) and audio.dtype.kind in "fiu":
        raise SettingError("Give samples with their rate in Hz, as in (samples, 44100).")
    if hasattr(audio, "columns"):
        raise SettingError('Give one column of the table, such as table["file"].')
    if not (items := as_list(audio)):
        raise SettingError("No audio was given.")
    files = AudioFiles({}, {}, [])
    with tempfile.TemporaryDirectory(prefix="tagstudio-") as scratch:
        for index, item in enumerate(items):
            if _is_samples(item):
                given = Path(scratch, f"samples {index}.wav")
                soundfile.write(given, *_checked(*item), "FLOAT", format="RF64")
                found = {given: given.stem}
            else:
                given = as_path(item)
                if "*" in given.name and not given.exists():
                    cause = "Not found. Give a folder or a list of files, not a pattern."
                    files.empty_folders.append(FileError(given, cause))
                    continue
                found = {path: str(path) for path in find_recordings([given], suffixes)}
            if not found:
                kind = "recordings" if suffixes == AUDIO_SUFFIXES else "ready features"
                files.empty_folders.append(FileError(given, f"The folder holds no {kind}."))
            files.names.update(found)
            files.found_in.update({path: given for path in found if path not in files.found_in})
        yield files


def _is_samples(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Real)


def _checked(given: npt.ArrayLike, rate_hz: float) -> tuple[Array, int]:
    """float32 (frames, channels) from -1 to 1. The shorter axis is taken for the channels."""
    samples = np.asarray(given)
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2) or not samples.size:
        raise SettingError("Samples are numbers, as (frames,), (channels, frames) or the reverse.")
    if samples.ndim == 2 and min(samples.shape) > _MOST_CHANNELS:
        raise SettingError(f"Samples of shape {samples.shape} have over {_MOST_CHANNELS} channels.")
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        raise SettingError(f"The sample rate is {rate_hz:g} Hz. It must be from 1 to 1,536 kHz.")
    if not np.isfinite(samples).all():
        raise SettingError("The samples hold NaN or infinity.")
    if samples.dtype.kind != "f":
        if samples.dtype.itemsize > 4:
            raise SettingError("Give samples as floats from -1 to 1, or as 8 to 32-bit integers.")
        half = 2.0 ** (8 * samples.dtype.itemsize - 1)
        samples = samples / half - (samples.dtype.kind == "u")
    by_frame = samples.T if samples.shape[0] < samples.shape[-1] else samples
    return np.ascontiguousarray(by_frame, np.float32), round(rate_hz)
