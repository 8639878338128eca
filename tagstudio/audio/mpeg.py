"""The length of an MP3 that does not state it, from the four-byte headers of its frames."""

import mmap
from functools import cache
from pathlib import Path

from tagstudio.audio.identity import after_id3, before_end_tags

_MPEG_1_KBITS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG_2_KBITS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_RATES_HZ = (44_100, 48_000, 32_000)
_VERSIONS = {0xFA: 1, 0xF2: 2, 0xE2: 4}
"""By the second byte of layer III without its checksum flag: what the rates are divided by"""
_STATISTICS = (b"Xing", b"Info", b"VBRI")


def count_frames(path: Path) -> int | None:
    """Sample frames. `None` unless the file is whole MP3 frames of one rate, between any tags."""
    with path.open("rb") as file:
        place, stop = after_id3(file), before_end_tags(file, file.seek(0, 2))
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            first = data[place : place + 44]
            if len(first) < 44 or any(mark in first for mark in _STATISTICS):
                return None
            sizes, frames = _frame_sizes(first[1], first[2] >> 2 & 3)
            count = 0
            while place < stop and (size := sizes.get(data[place : place + 3])):
                place += size
                count += 1
    return count * frames if count and place == stop else None


@cache
def _frame_sizes(version: int, rate_index: int) -> tuple[dict[bytes, int], int]:
    """The bytes of a frame by its first three, and the sample frames that each one holds."""
    if not (divisor := _VERSIONS.get(version & 0xFE)) or rate_index >= len(_RATES_HZ):
        return {}, 0
    frames, kbits = (1152, _MPEG_1_KBITS) if divisor == 1 else (576, _MPEG_2_KBITS)
    rate_hz = _RATES_HZ[rate_index] // divisor
    return {
        bytes([0xFF, version, index << 4 | rate_index << 2 | padding << 1 | private]): (
            frames * 125 * kbit // rate_hz + padding
        )
        for index, kbit in enumerate(kbits, 1)
        for padding in (0, 1)
        for private in (0, 1)
    }, frames
