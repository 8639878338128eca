"""MP3, AAC, ALAC, WMA, WebM and the sound of videos, through PyAV.

Decoding runs inside an FFmpeg filter graph that hands over large blocks. A Python loop over
MP3's 26 ms frames would hold the interpreter lock too often for threads to help.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np

from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import FileError
from tagstudio.parts import Array

_BLOCK_FRAMES = 1 << 15
_SETTLE_S = 1.0
"""Decoders need earlier packets before their output is right, so a seek lands this early."""
_SKIP_S = 10.0
"""Decoding through a gap this short is no slower than seeking."""
_KEPT_FRAMES = 1 << 16
"""Consecutive reads may overlap by this much without a seek."""
_SMALL_BYTES = 100_000
_MOST_BAD_PACKETS = 500


class FfmpegReader(Reader):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._url = f"file:{path.absolute()}"
        try:
            with av.open(self._url, metadata_errors="replace") as container:
                if not container.streams.audio:
                    raise FileError(path, "The file has no sound track.")
                stream = container.streams.audio[0]
                if not stream.codec_context or not stream.rate:
                    raise FileError(path, "The sound is in a format that cannot be decoded.")
                self._stream_index, self._rate_hz = stream.index, stream.rate
                self._layout = stream.layout.name
                self._origin_s = float((stream.start_time or 0) * (stream.time_base or 0))
                frames = self._count_frames(container, stream)
                info = AudioInfo(stream.rate, stream.channels, frames, stream.codec_context.name)
        except av.FFmpegError as error:
            raise FileError(path, "Not an audio file, or too damaged to read.") from error
        super().__init__(path, info)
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
        self._blocks = iter(())

    def _restart(self, start: int) -> None:
        self._blocks = self._decode_from(start)
        self._kept = np.zeros((self.info.channels, 0), np.float32)
        self._kept_start = self._position = start

    def _decode_from(self, start: int) -> Iterator[tuple[int, Array]]:
        """Blocks with the frame at which each begins, the first at or before `start`."""
        seek_s = start / self._rate_hz - _SETTLE_S
        position = None if seek_s > 0 else 0
        for frame in self._frames(max(seek_s, 0)):
            if position is None:
                time_s = np.inf if frame.time is None else frame.time - self._origin_s
                if time_s * self._rate_hz > start:
                    break
                position = round(time_s * self._rate_hz)
            yield position, frame.to_ndarray()
            position += frame.samples
        if position is None:  # the file cannot say where a seek landed
            yield from self._decode_from(0)

    def _frames(self, seek_s: float) -> Iterator[Any]:
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add(
                "amovie",
                filename=self._url,
                stream_index=str(self._stream_index),
                seek_point=f"{seek_s:.6f}",
                dec_threads="1",
            ),
            # Silence takes the place of a packet that cannot be decoded, so that time holds.
            graph.add("aresample", "async=1:min_hard_comp=0.01"),
            graph.add(
                "aformat",
                sample_fmts="fltp",
                sample_rates=str(self._rate_hz),
                channel_layouts=self._layout,
            ),
            graph.add("asetnsamples", n=str(_BLOCK_FRAMES), p="0"),
            graph.add("abuffersink"),
        ).configure()
        bad_packets = 0
        while True:
            try:
                yield graph.pull()
                bad_packets = 0
            except EOFError:
                return
            except av.FFmpegError:  # a stray tag or a scratch: the next pull goes on after it
                if (bad_packets := bad_packets + 1) > _MOST_BAD_PACKETS:
                    raise

    def _count_frames(self, container: Any, stream: Any) -> int:
        """The header's length where it is exact. Elsewhere FFmpeg guesses from the bit rate."""
        name = container.format.name
        exact = "mp4" in name or (name == "mp3" and stream.start_time)  # only with a LAME header
        if container.size > _SMALL_BYTES and name != "asf":
            if exact and stream.duration:
                ticks = stream.duration
            else:
                ends = (p.pts + p.duration for p in container.demux(stream) if p.duration and p.pts)
                ticks = max(ends, default=0) - (stream.start_time or 0)
            if ticks > 0:
                return round(ticks * stream.time_base * stream.rate)
        return sum(frame.samples for frame in self._frames(0))
