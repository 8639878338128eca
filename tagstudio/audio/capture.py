"""Sound as it arrives, from a microphone or from a file at its own pace."""

import threading
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.devices import Input, opened, sound_system
from tagstudio.audio.reader import AudioInfo
from tagstudio.errors import TagStudioError
from tagstudio.parts import Array

KEPT_S = 30

_LATENCY_S = 0.1
_STALLED_S = 3.0
_FILE_BLOCK_S = 0.02
_PATIENCE_S = 2.0
_ALIASES = ("default", "sysdefault", "pulse", "pipewire")
"""What ALSA calls whichever microphone the system has chosen"""


class Feed(ABC):
    """A ring of the last seconds, filled by its own thread. Nothing else is kept."""

    def __init__(self, name: str, rate_hz: int, channels: int) -> None:
        self.name, self.rate_hz = name, rate_hz
        self.frames = 0
        """How many have arrived"""
        self.arrived_at = time.monotonic()
        """`time.monotonic()` of the latest, or of the feed's making while there is none"""
        self.limit_s: float | None = None
        """It ends by itself after so long."""
        self.overflows = 0
        self.error = ""
        self._ring = np.zeros((channels, KEPT_S * rate_hz), np.float32)
        self._stopped = threading.Event()
        # A driver can hang on a device that was pulled out. That must not keep the program alive.
        self._thread = threading.Thread(target=self._fill_or_fail, name="capture", daemon=True)

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not (self.error or self._stopped.is_set())

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def join(self) -> None:
        """Until the device is released, or has shown that it hangs."""
        self._thread.join(_PATIENCE_S)

    def read(self, start: int, stop: int) -> Array:
        """A copy of (channels, frames), counted from the first that arrived."""
        size = self._ring.shape[1]
        first, last = start % size, start % size + stop - start
        return np.hstack([self._ring[:, first:last], self._ring[:, : max(last - size, 0)]])

    def _add(self, block: Array) -> None:
        size = self._ring.shape[1]
        left = (
            block.shape[1] + 1
            if self.limit_s is None
            else round(self.limit_s * self.rate_hz) - self.frames
        )
        block, first = block[:, :left], self.frames % size
        fitting = min(block.shape[1], size - first)
        self._ring[:, first : first + fitting] = block[:, :fitting]
        self._ring[:, : block.shape[1] - fitting] = block[:, fitting:]
        self.arrived_at = time.monotonic()
        self.frames += block.shape[1]
        if left == block.shape[1]:
            self.stop()

    def _fill_or_fail(self) -> None:
        try:
            self._fill()
        except TagStudioError as error:
            self.error = str(error)

    @abstractmethod
    def _fill(self) -> None: ...


class Microphone(Feed):
    def __init__(self, device: Input) -> None:
        name = "the system's microphone" if device.name in _ALIASES else device.name
        super().__init__(name, device.rate_hz, device.channels)
        self._device = device

    def _fill(self) -> None:
        sounddevice, device = sound_system(), self._device

        def arrive(block: Array, _frames: int, _timing: Any, status: Any) -> None:
            self.overflows += bool(status.input_overflow)
            self._add(block.T)

        options = {"device": device.index, "channels": device.channels, "latency": _LATENCY_S}
        block_frames = 1 << (device.rate_hz // 100).bit_length()
        try:
            with opened(
                sounddevice.InputStream, device.rate_hz, block_frames, callback=arrive, **options
            ) as stream:
                stream.start()
                self._watch(stream)
        except sounddevice.PortAudioError as error:
            self.error = self.error or (
                f"Could not open {self.name} ({error.args[0]}). Another program may be "
                "using it: close that, or choose another microphone."
            )

    def _watch(self, stream: Any) -> None:
        self.arrived_at = time.monotonic()
        while not self._stopped.wait(0.05):
            if not stream.active or time.monotonic() - self.arrived_at > _STALLED_S:
                self.error = f"No more sound comes from {self.name}. It may have been unplugged."
                return


class FileFeed(Feed):
    def __init__(self, path: Path, info: AudioInfo) -> None:
        super().__init__(path.name, info.rate_hz, info.channels)
        self.path = path

    def _fill(self) -> None:
        size, began = max(round(_FILE_BLOCK_S * self.rate_hz), 1), time.monotonic()
        with open_audio(self.path) as reader:
            for start in range(0, reader.info.frames, size):
                block = reader.read(start, min(size, reader.info.frames - start))
                if self._stopped.wait(began + (start + size) / self.rate_hz - time.monotonic()):
                    return
                self._add(block)
