"""WAV, AIFF, FLAC and Ogg, through libsndfile."""

import os
import re
from pathlib import Path

import soundfile

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array

SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"caff", b".snd")

_UNKNOWN_LENGTH = 1 << 62
_UNSET = (0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF)
_SHORT_CHUNK = re.compile(r"(?:data|SSND|Riff size) *: *(\d+) \(should be (\d+)\)")
_SIGNS_OF_A_CUT = (
    "closed properly",
    "lacks an end-of-stream",
    "Junk after the last page",
)


class SndfileReader(Reader):
    def __init__(self, path: Path, file: soundfile.SoundFile) -> None:
        codec = f"{file.format} {file.subtype}".lower()
        super().__init__(
            path, AudioInfo(file.samplerate, file.channels, file.frames, codec, _is_cut(file))
        )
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
        file = soundfile.SoundFile(os.fspath(path) if os.name == "nt" else os.fsencode(path))
    except soundfile.LibsndfileError:
        return None
    known = file.seekable() and "MPEG" not in file.subtype and 0 < file.frames < _UNKNOWN_LENGTH
    if known and (file.format != "FLAC" or _reaches_its_end(file)):
        return SndfileReader(path, file)
    file.close()
    return None


def _reaches_its_end(file: soundfile.SoundFile) -> bool:
    try:
        file.seek(file.frames - 1)
        return len(file.read(1)) == 1 and file.seek(0) == 0
    except soundfile.LibsndfileError:
        return False


def _is_cut(file: soundfile.SoundFile) -> bool:
    """libsndfile mends the length, and says so only in its log."""
    log = file.extra_info
    short = _SHORT_CHUNK.search(log)
    # A program that writes to a pipe cannot go back, and leaves the largest length there is.
    promised = (
        short is not None and int(short[2]) + 1 < int(short[1]) and int(short[1]) not in _UNSET
    )
    return promised or any(sign in log for sign in _SIGNS_OF_A_CUT)
