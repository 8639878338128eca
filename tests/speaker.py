"""A stand-in for `sounddevice`, with one 8 kHz stereo output that keeps what it is given."""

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

    def heard(self):
        """Without the silence that fills in when a busy machine falls behind."""
        return np.concatenate([block for block in self.blocks if block.any()])

    def query_devices(self, kind):
        if not self.present:
            raise self.PortAudioError("Error querying device -1")
        return {"name": "Test speaker", "default_samplerate": 8000.0, "max_output_channels": 2}

    def OutputStream(self, rate_hz, block_frames, *, channels, latency, callback):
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
