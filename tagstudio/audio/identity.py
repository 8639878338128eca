"""What makes a recording the same recording: its sound, not its name, date or tags.

Projects store these ids, so how they are computed is part of the project format.
"""

import hashlib
import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from tagstudio.audio.wav_header import Samples
from tagstudio.errors import FileError

_LOSSLESS = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff", b".snd")
_EXACT_SUBTYPES = ("PCM", "FLOAT", "DOUBLE", "ALAC", "ULAW", "ALAW")
_BLOCK_FRAMES, _BLOCK_BYTES = 2048, 8192
_BLOCK_COUNTS = (3, 32, 4096)
_OPENING_DIGITS, _SILENT_OPENING, _ALL_SILENT = 8, "00000001", "00000000"
_OGG_END_BYTES = 1 << 17
_PACKET_BYTES = 1 << 18

_Sample = tuple[str, list[bytes]]
"""How much sound there is, and some blocks of it"""


def audio_id(path: Path) -> str:
    """24 hex digits, from the length of the sound and a few blocks spread over it.

    Lossless audio is known by its samples, so a FLAC file is the WAV that it was made from.
    Other audio is known by its coded bytes, since decoders differ in their last bits.
    """
    try:
        with path.open("rb") as file:
            return _digest(*_sample(path, file))
    except OSError as error:
        raise FileError(path, error) from error


def wav_id(file: IO[bytes], samples: Samples) -> str:
    """The same id, several times as fast, for an open WAV whose header has been read."""

    def read(start: int, count: int) -> bytes:
        file.seek(samples.offset + start * samples.channels * samples.width)
        data = file.read(count * samples.channels * samples.width)
        if samples.width == 4:
            return data
        if samples.width == 2:
            return (np.frombuffer(data, "<i2") * np.float32(2**-15)).tobytes()
        wide = np.ndarray(len(data) // 3, "<i4", b"\0" + data, strides=3) & ~0xFF
        return (wide.astype(np.float32) * np.float32(2**-31)).tobytes()

    extent = f"{samples.frames} {samples.rate_hz}"
    return _digest(extent, _spread(read, samples.frames, _BLOCK_FRAMES))


def _digest(extent: str, blocks: list[bytes]) -> str:
    whole = hashlib.sha256(extent.encode() + b"".join(blocks)).hexdigest()[:16]
    if all(map(_is_flat, filter(None, blocks))):
        return whole + _ALL_SILENT
    opening = hashlib.sha256(blocks[0]).hexdigest()[:_OPENING_DIGITS]
    return whole + (_SILENT_OPENING if _is_flat(blocks[0]) else opening)


def is_silence(audio_id: str) -> bool:
    """Such an id says only how long the file is, and many recordings can share it."""
    return audio_id.endswith(_ALL_SILENT)


def begin_alike(one: str, other: str) -> bool:
    """Whether two ids are of audio with the same opening, as is a file that is still growing."""
    opening = one[-_OPENING_DIGITS:]
    return opening == other[-_OPENING_DIGITS:] and opening not in (_SILENT_OPENING, _ALL_SILENT)


def _sample(path: Path, file: IO[bytes]) -> _Sample:
    size = os.fstat(file.fileno()).st_size
    file.seek(start := after_id3(file))
    head = file.read(12)
    if head[:4] in _LOSSLESS:
        return _of_samples(path) or _of_packets(path) or _of_bytes(file, 0, size)
    if head[:4] == b"OggS":
        return _of_ogg(file, size)
    if head[4:8] == b"ftyp" and (media := _mp4_media(file, size)):
        return _of_bytes(file, *media)
    if start or head[:1] == b"\xff":
        return _of_bytes(file, _first_mpeg_frame(file, start), before_end_tags(file, size))
    is_matrix = path.suffix.lower() in (".npy", ".delta")
    return (None if is_matrix else _of_packets(path)) or _of_bytes(file, 0, size)


def _spread(read: Callable[[int, int], bytes], length: int, block: int) -> list[bytes]:
    """Digital silence is the same in every file, so more is read until two blocks have sound."""
    for count in _BLOCK_COUNTS:
        if length <= max(count, 8) * block:
            whole = read(0, length)
            first = len(whole) * min(block, length) // max(length, 1)
            return [whole[:first], whole[first:]]
        blocks = [read((length - block) * n // (count - 1), block) for n in range(count)]
        if count - sum(map(_is_flat, blocks)) >= 2:
            break
    return blocks


def _is_flat(block: bytes) -> bool:
    return block[8:] == block[:-8] or block.count(block[-1:]) > 0.9 * len(block)


def _of_samples(path: Path) -> _Sample | None:
    try:
        with soundfile.SoundFile(os.fspath(path) if os.name == "nt" else os.fsencode(path)) as file:

            def read(start: int, count: int) -> bytes:
                file.seek(start)
                return bytes(file.buffer_read(count, "float32"))

            if not (file.subtype.startswith(_EXACT_SUBTYPES) and 0 < file.frames < 1 << 62):
                return None
            return f"{file.frames} {file.samplerate}", _spread(read, file.frames, _BLOCK_FRAMES)
    except soundfile.LibsndfileError:
        return None


def _of_bytes(file: IO[bytes], start: int, stop: int) -> _Sample:
    def read(offset: int, count: int) -> bytes:
        file.seek(start + offset)
        return file.read(count)

    length = max(stop - start, 0)
    return str(length), _spread(read, length, _BLOCK_BYTES)


def _of_packets(path: Path) -> _Sample | None:
    """The first packets that hold sound, for containers that only FFmpeg can take apart."""
    import av  # slow to import, and the common formats do without

    from tagstudio.audio.ffmpeg import open_container

    packets, size, silent = [], 0, 0
    try:
        with open_container(path) as container:
            for packet in container.demux(container.streams.audio[0]):
                if _is_flat(data := bytes(packet)):
                    silent += len(data)
                    continue
                packets.append(data)
                if (size := size + len(data)) > _PACKET_BYTES:
                    break
    except (av.FFmpegError, IndexError):
        return None
    return str(silent), packets


def _of_ogg(file: IO[bytes], size: int) -> _Sample:
    """Longer tags renumber every page, so only what the pages carry counts."""
    file.seek(0)
    first = b""
    while len(first) < _BLOCK_BYTES and (page := _ogg_page(file)):
        first += page[1] if page[0] > 0 else b""  # headers end no sample
    tail_start = file.seek(max(size - _OGG_END_BYTES, 0))
    file.seek(tail_start + max(file.read().find(b"OggS\0"), 0))
    last, samples = b"", 0
    while page := _ogg_page(file):
        if page[0] > 0:
            samples, last = page[0], last + page[1]
    return str(samples), [first[:_BLOCK_BYTES], last[-_BLOCK_BYTES:]]


def _ogg_page(file: IO[bytes]) -> tuple[int, bytes] | None:
    """The count of samples at its end, and its content."""
    header = file.read(27)
    if len(header) < 27 or header[:4] != b"OggS":
        return None
    return struct.unpack("<q", header[6:14])[0], file.read(sum(file.read(header[26])))


def _mp4_media(file: IO[bytes], size: int) -> tuple[int, int] | None:
    position = 0
    while position + 16 <= size:
        file.seek(position)
        length, name, long_length = struct.unpack(">I4sQ", file.read(16))
        header = 16 if length == 1 else 8
        length = {0: size - position, 1: long_length}.get(length, length)
        if name == b"mdat" and length > header:
            return position + header, min(position + length, size)
        position += max(length, 8)
    return None


def after_id3(file: IO[bytes]) -> int:
    position = 0
    while len(header := file.read(10)) == 10 and header[:3] == b"ID3":
        length = sum(byte << 7 * place for place, byte in enumerate(header[:5:-1]))
        position = file.seek(position + 10 + length + (10 if header[5] & 0x10 else 0))
    return position


def _first_mpeg_frame(file: IO[bytes], start: int) -> int:
    """Past any padding, and past the frame of statistics that some taggers write anew."""
    file.seek(start)
    data = file.read(_BLOCK_BYTES)
    offset = max(data.find(b"\xff"), 0)
    if any(mark in data[offset : offset + 44] for mark in (b"Xing", b"Info", b"VBRI")):
        # The next header has the same version and layer. The statistics end within 100 bytes.
        offset = max(data.find(data[offset : offset + 2], offset + 100), offset)
    return start + offset


def before_end_tags(file: IO[bytes], stop: int) -> int:
    """Where the ID3v1, APE and Lyrics3 tags begin."""
    while stop >= 128:
        file.seek(stop - 128)
        tail = file.read(128)
        if tail[-32:-24] == b"APETAGEX":
            length, _count, flags = struct.unpack("<III", tail[-20:-8])
            stop -= max(length, 32) + (32 if flags >> 31 else 0)
        elif tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
            stop -= int(tail[-15:-9]) + 15
        elif tail.startswith(b"TAG"):
            stop -= 128
        else:
            break
    return stop
