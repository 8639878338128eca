"""Play a stretch of a file, and tell which moment of it is being heard."""

import queue
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from tagstudio.audio.decode import mix, open_audio
from tagstudio.audio.devices import opened, output_device, sound_system
from tagstudio.audio.reader import AudioInfo, Reader
from tagstudio.errors import TagStudioError
from tagstudio.parts import Array

_BLOCK_FRAMES = 1024
_QUEUED_BLOCKS = 24
_LATENCY_S = 0.08
_FILTER_REACH = 1024


def audible_speed(speed: float, info: AudioInfo) -> float:
    """The speed, against real time, at which a recording plays when `speed` is asked for."""
    stored = 1 / info.time_expansion
    return min(speed, stored) if stored < 1 else speed * stored


class Playback:
    """One run of the sound, on its own thread, from `from_s` to the end of `span_s`.

    With `loop` it then repeats the whole span. `channel=None` plays all channels. A `speed`
    below one lowers the pitch with it, as a slowed tape does. `band_hz` filters out the rest.
    A time-expanded recording plays no faster than it is stored, where it can be heard.
    """

    def __init__(
        self,
        path: Path,
        from_s: float,
        span_s: tuple[float, float],
        *,
        loop: bool = False,
        channel: int | None = None,
        speed: float = 1.0,
        band_hz: tuple[float, float] | None = None,
        loudspeaker: str = "",
    ) -> None:
        self.error, self._loudspeaker = "", loudspeaker
        self._path, self._from_s, self._span_s = path, from_s, span_s
        self._loop, self._channel, self._speed, self._band_hz = loop, channel, speed, band_hz
        self._blocks: queue.Queue[Array | None] = queue.Queue(_QUEUED_BLOCKS)
        self._stopped = threading.Event()
        # Seconds handed to the device before and after its last block, and when that is heard.
        self._clock = (0.0, 0.0, 0.0)
        self._heard_s = 0.0
        self._thread = threading.Thread(target=self._run, name="playback")
        self._thread.start()

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    @property
    def position_s(self) -> float:
        """The time in the file of what leaves the loudspeaker now."""
        before_s, after_s, heard_at = self._clock
        if not self._stopped.is_set():
            now_s = min(before_s + time.monotonic() - heard_at, after_s)
            self._heard_s = max(self._heard_s, now_s)
        start_s, end_s = self._span_s
        position_s = self._from_s + self._heard_s * self._speed
        if self._loop and position_s >= end_s:
            return start_s + (position_s - end_s) % (end_s - start_s)
        return min(position_s, end_s)

    def stop(self) -> None:
        """Ask the sound to end. `join` waits until the device is released."""
        self._stopped.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        try:
            # The last run's stream must be closed first, or no new device could be found.
            with _DEVICE_LOCK:
                device = output_device(self._loudspeaker)
                try:
                    with open_audio(self._path) as reader:
                        self._speed = audible_speed(self._speed, reader.info)
                        self._play(reader, device)
                except sound_system().PortAudioError as error:
                    self.error = f"No sound: {device['name']} refused to play ({error.args[0]})."
        except TagStudioError as error:
            self.error = str(error)

    def _play(self, reader: Reader, device: dict[str, Any]) -> None:
        sounddevice = sound_system()
        rate_hz, channels = int(device["default_samplerate"]), min(2, device["max_output_channels"])

        def fill(out: Array, frames: int, timing: Any, _status: object) -> None:
            try:
                block = self._blocks.get_nowait()
            except queue.Empty:
                out[:] = 0
                return
            if block is None:
                out[:] = 0
                raise sounddevice.CallbackStop
            out[:] = block
            # Some drivers leave the times at zero.
            delay_s = timing.outputBufferDacTime - timing.currentTime
            heard_at = time.monotonic() + (delay_s if 0 < delay_s < 2 else stream.latency)
            self._clock = (self._clock[1], self._clock[1] + frames / rate_hz, heard_at)

        options = {"channels": channels, "latency": _LATENCY_S, "callback": fill}
        with opened(
            sounddevice.OutputStream, rate_hz, _BLOCK_FRAMES, device["index"], **options
        ) as stream:
            blocks = self._device_blocks(reader, rate_hz, channels)
            self._blocks.put(next(blocks))
            stream.start()
            for block in blocks:
                while self._blocks.full() and stream.active:
                    if self._stopped.wait(0.02):
                        return
                if self._stopped.is_set():
                    return
                if not stream.active:
                    self.error = f"The sound stopped: {device['name']} was disconnected."
                    return
                self._blocks.put(block)
            while stream.active and not self._stopped.wait(0.02):
                pass

    def _device_blocks(self, reader: Reader, rate_hz: int, channels: int) -> Iterator[Array | None]:
        """Blocks of exactly the device's size, rate and channels, then `None`."""
        resampler = soxr.ResampleStream(reader.info.rate_hz * self._speed, rate_hz, channels)
        pending = np.zeros((0, channels), np.float32)
        for samples in self._source_blocks(reader):
            if self._channel is not None:
                samples = samples[[self._channel]]
            elif len(samples) != channels:
                samples = mix(samples)[None]
            frames = np.ascontiguousarray(np.broadcast_to(samples.T, (samples.shape[1], channels)))
            pending = np.concatenate([pending, resampler.resample_chunk(frames)])
            while len(pending) >= _BLOCK_FRAMES:
                yield pending[:_BLOCK_FRAMES]
                pending = pending[_BLOCK_FRAMES:]
        pending = np.concatenate([pending, resampler.resample_chunk(pending[:0], True)])
        pending = np.pad(pending, ((0, -len(pending) % _BLOCK_FRAMES), (0, 0)))
        yield from pending.reshape(-1, _BLOCK_FRAMES, channels)
        yield None

    def _source_blocks(self, reader: Reader) -> Iterator[Array]:
        start, end = (round(seconds * reader.info.rate_hz) for seconds in self._span_s)
        position = round(self._from_s * reader.info.rate_hz)
        size = max(round(reader.info.rate_hz * self._speed / 8), 256)
        while True:
            for first in range(position, end, size):
                count = min(size, end - first)
                if self._band_hz:
                    yield _read_band(reader, first, count, self._band_hz)
                else:
                    yield reader.read(first, count)
            if not self._loop or end <= start:
                return
            position = start


def _read_band(reader: Reader, start: int, count: int, band_hz: tuple[float, float]) -> Array:
    """Through a windowed-sinc filter. It reads its own margins, so it has no state or delay."""
    offsets = np.arange(-_FILTER_REACH, _FILTER_REACH + 1)
    low, high = (min(2 * hz / reader.info.rate_hz, 1) for hz in band_hz)
    taps = (high * np.sinc(high * offsets) - low * np.sinc(low * offsets)) * np.blackman(
        len(offsets)
    )
    samples = reader.read(start - _FILTER_REACH, count + 2 * _FILTER_REACH)
    size = 1 << (samples.shape[1] - 1).bit_length()
    filtered = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(taps, size))
    return filtered[:, 2 * _FILTER_REACH :][:, :count].astype(np.float32)


_DEVICE_LOCK = threading.Lock()
"""A new run waits for the last to release the device."""
