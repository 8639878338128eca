"""MP3, AAC, ALAC, WMA, WebM and the sound of videos, through PyAV."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np

from tagstudio.audio.packets import (
    frames_of,
    has_even_index,
    landmarks_of,
    last_tick,
    open_container,
    packets_of,
    silence,
)
from tagstudio.audio.reader import AudioInfo, Reader, beyond_limits
from tagstudio.errors import FileError
from tagstudio.parts import Array

_BLOCK_FRAMES = 1 << 15
_SETTLE_S = 1.0
"""Decoders need earlier packets before their output is right, so a seek lands this early."""
_SKIP_S = 5.0
"""Decoding through a gap this short is no slower than seeking."""
_KEPT_FRAMES = 1 << 16
"""Consecutive reads may overlap by this much without a seek."""
_SMALL_BYTES = 100_000
"""A file this small is decoded to find its length, which is exact and no slower."""


class FfmpegReader(Reader):
    """A frame's number is the count of those decoded before it, whatever the timestamps say."""

    _kept: Array
    """The last frames decoded, from `_kept_start` up to `_position`"""
    _kept_start: int
    _position: int

    def __init__(self, path: Path) -> None:
        self.path = path
        self._trusts_timestamps = True
        self._container: Any = None
        try:
            self._open()
            stream = self._stream
            self._rate_hz, self._layout = stream.rate, stream.layout.name
            self._origin = stream.start_time or 0
            codec = stream.codec_context.codec.canonical_name
            promised = self._promised_frames()
            frames = self._length(promised)
            cut_short = promised is not None and not 0 < promised < frames + self._rate_hz // 4
            cut_short |= not self._trusts_timestamps and landmarks_of(path).broken_off
            super().__init__(
                path, AudioInfo(self._rate_hz, stream.channels, frames, codec, cut_short)
            )
        except av.FFmpegError as error:
            self.close()
            raise FileError(path, "Not an audio file, or too damaged to read.") from error
        except FileError:
            self.close()
            raise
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
        # Before any decoding, which puts up to a second of silence in place of a bad packet.
        if cause := beyond_limits(self._stream.rate, self._stream.channels):
            raise FileError(self.path, cause)
        self._stream.codec_context.open()

    def _restart(self, start: int) -> None:
        self._blocks = self._decode_from(start)
        self._kept = np.zeros((self.info.channels, 0), np.float32)
        self._kept_start = self._position = start

    def _decode_from(self, start: int) -> Iterator[tuple[int, Array]]:
        """Blocks with the frame at which each begins, the first at or before `start`."""
        position, frames = self._seek(start)
        queue: Any = av.AudioFifo()
        # The first frame sets the one format that it accepts.
        queue.write(silence(1, self._layout, self._rate_hz, self._stream.time_base))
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
        if start / self._rate_hz > _SETTLE_S:
            self._at_start = False
            seek = self._seek_by_timestamp if self._trusts_timestamps else self._seek_by_landmark
            if found := seek(start):
                return found
        # Near the start, or the file cannot say where a seek landed. Only opening it anew drops
        # the encoder's delay again.
        if not self._at_start:
            self._open()
        self._at_start = False
        return 0, _frames(packets_of(self._container))

    def _seek_by_timestamp(self, start: int) -> tuple[int, Iterator[Any]] | None:
        ticks = self._origin + round((start / self._rate_hz - _SETTLE_S) / self._stream.time_base)
        self._container.seek(ticks, stream=self._stream)
        first: Any = next(frames := _frames(packets_of(self._container)), None)
        timed = first is not None and first.pts is not None
        if timed and (position := self._to_frames(first.pts - self._origin)) <= start:
            return position, chain([first], frames)
        return None

    def _seek_by_landmark(self, start: int) -> tuple[int, Iterator[Any]] | None:
        """Decodes from well before the last landmark ahead of `start`, until it meets that."""
        marks = landmarks_of(self.path)
        goal = marks.at_s.searchsorted(start / self._rate_hz, "right") - 1
        for early_s in (_SETTLE_S, 8 * _SETTLE_S):
            if goal < 1 or (earlier := marks.at_s.searchsorted(marks.at_s[goal] - early_s) - 1) < 0:
                return None
            try:
                self._container.seek(int(marks.ticks[earlier]), stream=self._stream)
            except av.FFmpegError:
                return None
            settled, packets = False, packets_of(self._container)
            for packet in packets:
                if packet.pos is not None and packet.pos >= marks.offsets[goal]:
                    if settled and packet.pos == marks.offsets[goal]:
                        position = round(marks.at_s[goal] * self._rate_hz)
                        return position, _frames(chain([packet], packets))
                    break
                settled |= bool(frames_of(packet))
        return None

    def _to_frames(self, ticks: int) -> int:
        return round(ticks * self._stream.time_base * self._rate_hz)

    def _has_even_index(self) -> bool:
        return "mp4" not in self._container.format.name or has_even_index(self._stream)

    def _promised_frames(self) -> int | None:
        """The header's length, where it has one. Elsewhere FFmpeg guesses from the bit rate."""
        name, stream = self._container.format.name, self._stream
        if name == "wav" and stream.codec_context.name.startswith("pcm"):
            return 0  # libsndfile passes on only those whose header was never finished
        if not self._has_even_index() and stream.index_entries[-1].pos < self._container.size:
            return None  # its length is that of the timestamps, and all of it is there
        # An MP3 starts late only if it has a LAME header, which also counts its frames.
        exact = "mp4" in name or name == "flac" or (name == "mp3" and self._origin)
        return self._to_frames(stream.duration) if exact and stream.duration else None

    def _length(self, promised: int | None) -> int:
        """Also finds out whether the timestamps can be trusted. WMA's never count samples."""
        name, stream = self._container.format.name, self._stream
        is_small = self._container.size <= _SMALL_BYTES
        if name not in ("asf", "ogg") and self._has_even_index():
            needed_bytes = (promised or 0) / self._rate_hz * (stream.bit_rate or 0) / 8
            if not is_small and 0 < needed_bytes <= self._container.size:
                return promised or 0
            if not is_small and (end := last_tick(self.path) or 0) > max(self._origin, 0):
                return self._to_frames(end - self._origin)
        self._trusts_timestamps = False
        return round(landmarks_of(self.path).seconds * self._rate_hz)


def _frames(packets: Iterator[Any]) -> Iterator[Any]:
    return chain.from_iterable(map(frames_of, packets))
