"""A WAV's chunks: where its samples lie, and a recorder's GUANO, comment and `wamd`."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import IO, NamedTuple

_MOST_CHUNKS = 64
_LARGEST_FIELD_BYTES = 1 << 20
_MOST_LOST_TAG_BYTES = 16 << 20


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


class Samples(NamedTuple):
    """Where the samples of a whole, uncompressed WAV lie."""

    rate_hz: int
    channels: int
    width: int
    """Bytes: 2 or 3 of an integer, or 4 of a float"""
    offset: int
    frames: int


@dataclass(frozen=True)
class WavHeader:
    guano: dict[str, str] = field(default_factory=dict)
    wamd: dict[int, str] = field(default_factory=dict)
    comment: str = ""
    """The text of the LIST chunks"""
    samples: Samples | None = None
    has_id3: bool = False
    overstates_tags: bool = False
    """A LIST chunk is said to be far longer than the file. FFmpeg would allocate that much."""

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
    coding, samples, has_id3, overstated = b"", None, False, False
    with suppress(struct.error):
        for name, size in _chunks(file):
            has_id3 |= name in (b"id3 ", b"ID3 ")
            if name == b"LIST" and size > _LARGEST_FIELD_BYTES:
                overstated |= size > os.fstat(file.fileno()).st_size + _MOST_LOST_TAG_BYTES
            if name == b"fmt ":
                coding = file.read(min(size, 26))
            elif name == b"data" and coding:
                samples, coding = _samples(file, coding, size), b""
            elif name in texts:
                texts[name] += file.read(min(size, _LARGEST_FIELD_BYTES)).decode(errors="replace")
            elif name == b"wamd":
                wamd.update(_wamd_fields(file, size))
    pairs = (line.partition(":") for line in texts[b"guan"].replace("\0", "").split("\n") if line)
    guano = {key.strip(): value.strip() for key, _, value in pairs}
    return WavHeader(guano, wamd, texts[b"LIST"], samples, has_id3, overstated)


def _samples(file: IO[bytes], coding: bytes, size: int) -> Samples | None:
    kind, channels, rate_hz, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", coding)
    kind = int.from_bytes(coding[24:], "little") if kind == 0xFFFE else kind  # "extensible"
    usual = (kind, bits) in ((1, 16), (1, 24), (3, 32)) and 0 < frame_bytes == channels * bits // 8
    if usual and frame_bytes <= size <= os.fstat(file.fileno()).st_size - file.tell():
        return Samples(rate_hz, channels, bits // 8, file.tell(), size // frame_bytes)
    return None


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
