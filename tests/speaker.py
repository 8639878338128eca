"""A stand-in for `sounddevice`: an 8 kHz stereo output that keeps what it is given, and a
microphone that hears what a test gives it."""

import threading
import time
from types import SimpleNamespace

import numpy as np


class Speaker:
    class PortAudioError(Exception):
        pass

    class CallbackStop(Exception):
        pass

    def __init__(self):
        self.blocks = []
        self.present = True
        self.microphones = ["Test microphone"]
        self.room = np.zeros(1, np.float32)
        """Heard in a loop, at 16 kHz"""
        self.pace = 1
        self.busy = False
        self.inputs = []
        self.loudspeakers = ["Test speaker", "Headphones"]
        self._initialize()

    @property
    def default(self):
        return SimpleNamespace(
            device=(0 if self.microphones else -1, len(self.microphones) if self.present else -1)
        )

    @property
    def open_inputs(self):
        return [stream for stream in self.inputs if not stream.closed]

    def _terminate(self):
        assert not self.open_inputs

    def _initialize(self):
        """As in PortAudio, a loudspeaker is listed only if it was there at this moment."""
        self._listed = list(self.loudspeakers)

    def InputStream(self, rate_hz, block_frames, *, device, channels, latency, callback):
        if self.busy:
            raise self.PortAudioError("Device unavailable")
        self.inputs.append(_Input(self, rate_hz, (block_frames, channels), callback))
        return self.inputs[-1]

    def heard(self):
        """Without the silence that fills in when a busy machine falls behind."""
        return np.concatenate([block for block in self.blocks if block.any()])

    def query_devices(self, kind=None):
        microphones = [(name, 16000.0, 1, 0) for name in self.microphones]
        speakers = [(name, 8000.0, 0, 2) for name in self._listed if self.present]
        keys = ("name", "default_samplerate", "max_input_channels", "max_output_channels")
        listed = [
            {"index": n, "hostapi": 0, **dict(zip(keys, facts, strict=True))}
            for n, facts in enumerate(microphones + speakers)
        ]
        if kind and not self.present:
            raise self.PortAudioError("Error querying device -1")
        return listed[len(microphones)] if kind else listed

    def OutputStream(self, rate_hz, block_frames, device, *, channels, latency, callback):
        self.played_on = self.query_devices()[device]["name"]
        return _Stream(self, rate_hz, (block_frames, channels), callback)


class _Stream(threading.Thread):
    latency = 0.0

    def __init__(self, speaker, rate_hz, shape, callback):
        super().__init__()
        self._speaker, self._rate_hz, self._shape, self._callback = (
            speaker,
            rate_hz,
            shape,
            callback,
        )
        self.active = True

    def run(self):
        timing = SimpleNamespace(outputBufferDacTime=0.0, currentTime=0.0)
        while self.active:
            block = np.empty(self._shape, np.float32)
            try:
                self._callback(block, len(block), timing, None)
            except Speaker.CallbackStop:
                self.active = False
            self._speaker.blocks.append(block)
            time.sleep(len(block) / self._rate_hz)

    def abort(self):
        self.active = False

    def close(self):
        self.join()


class _Input(_Stream):
    closed = False

    def run(self):
        heard, due = 0, time.monotonic()
        while self.active:
            frames = np.arange(heard, heard := heard + self._shape[0])
            time.sleep(
                max(
                    (due := due + len(frames) / self._rate_hz / self._speaker.pace)
                    - time.monotonic(),
                    0,
                )
            )
            room = self._speaker.room
            block = room[frames % len(room), None]
            self._callback(block, len(block), None, SimpleNamespace(input_overflow=False))

    def close(self):
        self.join()
        self.closed = True
