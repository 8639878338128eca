"""MP3, AAC, ALAC, WMA, WebM and the sound of videos, through PyAV."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.parts import Array

_BLOCK_FRAMES = 1 << 15
_SETTLE_S = 1.0
"""Decoders need earlier packets before their output is right, so a seek lands this early."""
_SKIP_S = 5.0
"""Decoding through a gap this short is no slower than seeking."""
_KEPT_FRAMES = 1 << 16
"""Consecutive reads may overlap by this much without a seek."""
_SMALL_BYTES = 100_000
# Before version 19, which Python 3.11 cannot have, PyAV refuses tags that are not UTF-8.
_OPEN_OPTIONS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_container(path: Path) -> Any:
    # The prefix keeps a file name from being taken for a protocol.
    return av.open(f"file:{path.absolute()}", **_OPEN_OPTIONS)


@lru_cache(maxsize=256)
def _last_tick(path: Path, _stamp: str) -> int:
    """Remembered, since it takes reading the whole file, and every job opens the file anew."""
    with open_container(path) as container:
        packets = container.demux(container.streams.audio[0])
        return max((p.pts + p.duration for p in packets if p.duration and p.pts), default=0)


class FfmpegReader(Reader):
    _kept: Array
    """The last frames decoded, from `_kept_start` up to `_position`"""
    _kept_start: int
    _position: int

    def __init__(self, path: Path) -> None:
        self.path = path
        self._container: Any = None
        try:
            self._open()
            stream = self._stream
            self._rate_hz, self._layout = stream.rate, stream.layout.name
            self._channels = stream.channels
            self._origin = stream.start_time or 0
            codec = stream.codec_context.codec.canonical_name
            promised = self._promised_frames()
            frames = self._length(promised)
            cut_short = promised is not None and not 0 < promised < frames + self._rate_hz // 4
            super().__init__(
                path, AudioInfo(self._rate_hz, self._channels, frames, codec, cut_short)
            )
        except av.FFmpegError as error:
            self.close()
            raise FileError(path, "Not an audio file, or too damaged to read.") from error
        self._restart(0)

    def _decode(self, start: int, count: int) -> Array:
        if not self._kept_start <= start <= self._position + _SKIP_S * self._rate_hz:
            self._restart(start)
        pieces = [self._kept]
        try:
            while self._position < start + count and (item := next(self._blocks, None)):
                block_start, block = item
                if block_start != self._position or self._position <= start:
                    pieces, self._kept_start = [], block_start
                pieces.append(block)
                self._position = block_start + block.shape[1]
        except av.FFmpegError as error:
            at_s = self._position / self._rate_hz
            self._restart(0)
            raise FileError(self.path, f"The audio is damaged after {at_s:.1f} s.") from error
        samples = np.concatenate(pieces, axis=1)
        offset = start - self._kept_start
        dropped = min(max(0, offset + count - _KEPT_FRAMES), samples.shape[1])
        self._kept, self._kept_start = samples[:, dropped:], self._kept_start + dropped
        return samples[:, offset : offset + count]

    def close(self) -> None:
        self._blocks: Iterator[tuple[int, Array]] = iter(())
        if self._container:
            self._container.close()

    def _open(self) -> None:
        if self._container:
            self._container.close()
        self._container = open_container(self.path)
        self._at_start = True
        if not self._container.streams.audio:
            raise FileError(self.path, "The file has no sound track.")
        self._stream = self._container.streams.audio[0]
        if not self._stream.codec_context or not self._stream.rate:
            raise FileError(self.path, "The sound is in a format that cannot be decoded.")

    def _restart(self, start: int) -> None:
        self._blocks = self._decode_from(start)
        self._kept = np.zeros((self.info.channels, 0), np.float32)
        self._kept_start = self._position = start

    def _decode_from(self, start: int) -> Iterator[tuple[int, Array]]:
        """Blocks with the frame at which each begins, the first at or before `start`."""
        position, frames = self._seek(start)
        queue: Any = av.AudioFifo()
        queue.write(self._silence(1))  # the first frame sets the one format that it accepts
        queue.read()
        converters: dict[object, Any] = {}
        for frame in frames:
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # integer samples, or a change of rate where files were joined
                shape = (frame.format.name, frame.layout.name, frame.rate)
                if shape not in converters:
                    converters[shape] = av.AudioResampler("fltp", self._layout, self._rate_hz)
                for converted in converters[shape].resample(frame):
                    converted.pts, converted.time_base = None, self._stream.time_base
                    queue.write(converted)
            if queue.samples >= _BLOCK_FRAMES:
                yield position, (block := queue.read().to_ndarray())
                position += block.shape[1]
        if queue.samples:
            yield position, queue.read().to_ndarray()

    def _seek(self, start: int) -> tuple[int, Iterator[Any]]:
        """Where decoding resumes, and the frames from there."""
        if (seek_s := start / self._rate_hz - _SETTLE_S) > 0:
            ticks = self._origin + round(seek_s / self._stream.time_base)
            self._container.seek(ticks, stream=self._stream)
            first: Any = next(frames := self._frames(), None)
            timed = first is not None and first.pts is not None
            if timed and (position := self._to_frames(first.pts - self._origin)) <= start:
                return position, chain([first], frames)
        # Near the start, or the file cannot say where a seek landed. Only opening it anew drops
        # the encoder's delay again.
        if not self._at_start:
            self._open()
        return 0, self._frames()

    def _frames(self) -> Iterator[Any]:
        """Decoded frames, from where the file stands."""
        self._at_start = False
        for packet in self._container.demux(self._stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:  # a scratch or a stray tag: silence keeps the rest in time
                if count := min(self._to_frames(packet.duration or 0), _BLOCK_FRAMES):
                    yield self._silence(count, packet.pts)

    def _silence(self, count: int, pts: int | None = None) -> Any:
        zeros = np.zeros((self._channels, count), np.float32)
        frame = av.AudioFrame.from_ndarray(zeros, "fltp", self._layout)
        frame.sample_rate, frame.pts, frame.time_base = self._rate_hz, pts, self._stream.time_base
        return frame

    def _to_frames(self, ticks: int) -> int:
        return round(ticks * self._stream.time_base * self._rate_hz)

    def _promised_frames(self) -> int | None:
        """The header's length, where it has one. Elsewhere FFmpeg guesses from the bit rate."""
        name, stream = self._container.format.name, self._stream
        if name == "wav" and stream.codec_context.name.startswith("pcm"):
            return 0  # libsndfile passes on only those whose header was never finished
        # An MP3 starts late only if it has a LAME header, which also counts its frames.
        exact = "mp4" in name or name == "flac" or (name == "mp3" and self._origin)
        return self._to_frames(stream.duration) if exact and stream.duration else None

    def _length(self, promised: int | None) -> int:
        name, stream = self._container.format.name, self._stream
        if self._container.size > _SMALL_BYTES and name != "asf":
            needed_bytes = (promised or 0) / self._rate_hz * (stream.bit_rate or 0) / 8
            if 0 < needed_bytes <= self._container.size:
                return promised or 0
            end = _last_tick(self.path.absolute(), stamp_of(self.path))
            if end > self._origin:
                return self._to_frames(end - self._origin)
        return round(sum(frame.samples / frame.rate for frame in self._frames()) * self._rate_hz)
