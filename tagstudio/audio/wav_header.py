"""What recorders write into a WAV beside the sound: GUANO, a comment and the `wamd` chunk."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import IO

_MOST_CHUNKS = 64
_LARGEST_FIELD_BYTES = 1 << 20


class Wamd(IntEnum):
    """The fields of Wildlife Acoustics' metadata chunk that are read."""

    MODEL = 0x01
    SERIAL = 0x02
    PREFIX = 0x04
    STARTED = 0x05
    GPS_POSITION = 0x06
    TIME_EXPANSION = 0x0F
    LAST_POSITION = 0x14
    """As last set by the user or by GPS"""


_WAMD_IDS = frozenset(Wamd)


@dataclass(frozen=True)
class WavHeader:
    guano: dict[str, str] = field(default_factory=dict)
    wamd: dict[int, str] = field(default_factory=dict)
    comment: str = ""
    """The text of the LIST chunks"""

    @property
    def time_expansion(self) -> float:
        """How many times slower than life the file says that it plays."""
        for text in (self.guano.get("TE"), self.wamd.get(Wamd.TIME_EXPANSION)):
            if text:
                with suppress(ValueError):
                    if 0.001 <= float(text) <= 1000:
                        return float(text)
        return 1


def read_wav_header(file: IO[bytes]) -> WavHeader:
    """Empty for any other format. Of a broken file, what comes before the damage."""
    texts = {b"guan": "", b"LIST": ""}
    wamd: dict[int, str] = {}
    with suppress(struct.error):
        for name, size in _chunks(file):
            if name in texts:
                texts[name] += file.read(min(size, _LARGEST_FIELD_BYTES)).decode(errors="replace")
            elif name == b"wamd":
                wamd.update(_wamd_fields(file, size))
    pairs = (line.partition(":") for line in texts[b"guan"].replace("\0", "").split("\n") if line)
    return WavHeader({key.strip(): value.strip() for key, _, value in pairs}, wamd, texts[b"LIST"])


def _chunks(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """The name and size of each chunk of a WAV, with the file at its content.

    The guano library refuses float and RF64 files, and those cut short by a flat battery.
    """
    file.seek(0)
    if file.read(12)[8:] != b"WAVE":
        return
    long_data_bytes = None
    for _ in range(_MOST_CHUNKS):  # behind a wrong length, silence reads as endless empty chunks
        name, size = struct.unpack("<4sI", file.read(8))
        start = file.tell()
        if name == b"ds64":
            long_data_bytes = struct.unpack("<8xQ", file.read(16))[0]
        elif name == b"data" and long_data_bytes is not None:
            size = min(long_data_bytes, os.fstat(file.fileno()).st_size)
        yield name, size
        file.seek(start + size + size % 2)


def _wamd_fields(file: IO[bytes], chunk_bytes: int) -> Iterator[tuple[int, str]]:
    """Each field is an id, a length and a value. Some that are passed over hold whole files."""
    end = file.tell() + chunk_bytes
    for _ in range(_MOST_CHUNKS):
        id_, size = struct.unpack("<HI", file.read(6))
        if (after := file.tell() + size) > end:
            return
        if id_ in _WAMD_IDS:
            value = file.read(min(size, _LARGEST_FIELD_BYTES))
            if id_ == Wamd.TIME_EXPANSION:
                yield id_, str(int.from_bytes(value[:2], "little"))
            else:
                yield id_, value.decode(errors="replace").strip("\0 ")
        file.seek(after)
