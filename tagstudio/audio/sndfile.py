"""WAV, AIFF, FLAC and Ogg, through libsndfile."""

import os
from pathlib import Path

import soundfile

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array

SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"caff", b".snd")

_UNKNOWN_LENGTH = 1 << 62


class SndfileReader(Reader):
    def __init__(self, path: Path, file: soundfile.SoundFile) -> None:
        codec = f"{file.format} {file.subtype}".lower()
        super().__init__(path, AudioInfo(file.samplerate, file.channels, file.frames, codec))
        self._file = file
        self._position = 0

    def _decode(self, start: int, count: int) -> Array:
        try:
            if start != self._position:
                self._file.seek(start)
            samples = self._file.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            self._position = -1
            at_s = start / self.info.rate_hz
            raise FileError(self.path, f"The audio is damaged after {at_s:.1f} s.") from error
        self._position = start + len(samples)
        return samples.T

    def close(self) -> None:
        self._file.close()


def open_sndfile(path: Path) -> SndfileReader | None:
    """`None` where libsndfile cannot seek exactly or does not know the true length."""
    try:
        file = soundfile.SoundFile(os.fspath(path))
    except soundfile.LibsndfileError:
        return None
    if file.seekable() and "MPEG" not in file.subtype and 0 < file.frames < _UNKNOWN_LENGTH:
        return SndfileReader(path, file)
    file.close()
    return None
