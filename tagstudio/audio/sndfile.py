"""WAV, AIFF, FLAC and Ogg, through libsndfile."""

import os
import re
from pathlib import Path

import numpy as np
import soundfile

from tagstudio.audio.ogg_pages import counts_evenly
from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array

SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"caff", b".snd")

_SALVAGED_FRAMES = 1024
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
            return self._read(start, count)
        except soundfile.LibsndfileError:
            return self._salvage(start, count)

    def close(self) -> None:
        self._file.close()

    def _read(self, start: int, count: int) -> Array:
        if start != self._position:
            self._file.seek(start)
        samples = self._file.read(count, dtype="float32", always_2d=True)
        self._position = start + len(samples)
        return samples.T

    def _salvage(self, start: int, count: int) -> Array:
        """Piece by piece, with silence in place of a scratch, which keeps the rest in time."""
        samples = np.zeros((self.info.channels, count), np.float32)
        self._reopen(start)
        for first in range(0, count, _SALVAGED_FRAMES):
            try:
                piece = self._read(start + first, min(_SALVAGED_FRAMES, count - first))
                samples[:, first : first + piece.shape[1]] = piece
            except soundfile.LibsndfileError:
                self._reopen(start + first)
        return samples

    def _reopen(self, at: int) -> None:
        """A decoder that has met an error stays in it."""
        self._position = -1
        file = _open(self.path)
        if file is not None and file.frames == self.info.frames and _reaches_its_end(file):
            self._file.close()
            self._file, self._position = file, 0
            return
        if file is not None:
            file.close()
        raise FileError(self.path, f"The audio is damaged after {at / self.info.rate_hz:.1f} s.")


def _open(path: Path) -> soundfile.SoundFile | None:
    try:
        return soundfile.SoundFile(os.fspath(path) if os.name == "nt" else os.fsencode(path))
    except soundfile.LibsndfileError:
        return None


def open_sndfile(path: Path) -> SndfileReader | None:
    """`None` where libsndfile cannot seek exactly or does not know the true length."""
    if (file := _open(path)) is None:
        return None
    known = file.seekable() and "MPEG" not in file.subtype and 0 < file.frames < _UNKNOWN_LENGTH
    if known and file.format == "OGG":
        known = counts_evenly(path)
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
