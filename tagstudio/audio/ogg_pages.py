"""Whether an Ogg file's pages count its samples rightly, which libsndfile takes on trust.

They do not where files were joined end to end, or where the writer passed on the uneven
timestamps of a stream or a video.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from tagstudio.errors import FileError
from tagstudio.files import stamp_of

_HEADER = struct.Struct("<4sxBqI8xB")
_CONTINUED, _FIRST, _LAST = 1, 2, 4
_OPUS_FRAMES = (480, 960, 1920, 2880) * 3 + (480, 960) * 2 + (120, 240, 480, 960) * 4
"""Samples at 48 kHz, by the top five bits of a packet (RFC 6716, section 3.1)"""


@dataclass(frozen=True)
class _Page:
    flags: int
    position: int
    """The samples up to the last packet that ends here, by the writer's count"""
    stream: int
    packets: int
    """How many end here"""
    opening: bytes


def counts_evenly(path: Path) -> bool:
    try:
        return _counts_evenly(path.absolute(), stamp_of(path))
    except OSError as error:
        raise FileError(path, error) from error


@lru_cache(maxsize=1024)
def _counts_evenly(path: Path, _stamp: str) -> bool:
    with path.open("rb") as file:
        pages = _pages(file)
        if (first := next(pages, None)) is None:
            return True
        is_opus, step = first.opening.startswith(b"OpusHead"), 1
        if first.opening.startswith(b"\x01vorbis") and len(first.opening) > 28:
            step = max((1 << (first.opening[28] & 15)) // 4, 1)  # a quarter of the short block
        before, packet_frames = 0, 0
        for page in pages:
            if page.flags & _FIRST and before:
                return False
            if page.stream != first.stream or page.position <= 0:
                continue
            if is_opus and not page.flags & _CONTINUED:
                packet_frames = _opus_frames(page.opening)
            # A stream may start late and end early. A leap ahead in Opus is a silence.
            frames = page.position - before
            short = frames < page.packets * packet_frames
            if before and not page.flags & _LAST and (short or frames % step):
                return False
            before = page.position
    return True


def _pages(file: IO[bytes]) -> Iterator[_Page]:
    while len(header := file.read(_HEADER.size)) == _HEADER.size:
        signature, flags, position, stream, count = _HEADER.unpack(header)
        if signature != b"OggS":
            return
        sizes = file.read(count)
        opening = file.read(min(total := sum(sizes), 32))
        yield _Page(flags, position, stream, count - sizes.count(255), opening)
        file.seek(total - len(opening), 1)


def _opus_frames(packet: bytes) -> int:
    if len(packet) < 2:
        return 0
    return _OPUS_FRAMES[packet[0] >> 3] * (1, 2, 2, packet[1] & 63)[packet[0] & 3]
