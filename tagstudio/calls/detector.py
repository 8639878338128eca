"""The small network that says of each pixel whether it belongs to a call."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagstudio.calls.cues import above_floor_db
from tagstudio.parts import Array, Part, read_archive

RESOURCE = "call-detector.zip"

_PIXELS_AT_ONCE = 2048
_LEAST_DB = 3.0


@dataclass(frozen=True, eq=False)
class Detector(Part, kind="call-detector"):
    """Layers of rectified units, and one output. It holds only for the cues of `pixel_cues`."""

    weights: tuple[Array, ...]
    """(units, inputs) for each layer"""
    biases: tuple[Array, ...]
    """(units, 1) for each layer"""
    shadow_logits: float = 0.0
    """The most that a call's score loses for being near a much clearer call"""

    def forward(self, cues: Array) -> list[Array]:
        """`cues` (CUES, pixels), then each layer's output. The last is the logits, (1, pixels)."""
        outputs = [cues]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            sums = weights @ outputs[-1]
            sums += bias
            outputs.append(sums if weights is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return outputs

    def logits(self, cues: Array) -> Array:
        """float32 (pixels,) from (CUES, pixels), in blocks that fit the processor's cache."""
        logits = np.empty(cues.shape[1], np.float32)
        for start in range(0, len(logits), _PIXELS_AT_ONCE):
            block = slice(start, start + _PIXELS_AT_ONCE)
            logits[block] = self.forward(cues[:, block])[-1]
        return logits

    def picture(self, cues: Array) -> Array:
        """float32 (bands, frames) of logits from (CUES, bands, frames)."""
        # Most pixels lie at the floor, and the network need not be asked about them.
        asked = np.flatnonzero(above_floor_db(cues) > _LEAST_DB)
        logits = np.full(cues.shape[1:], -np.inf, np.float32)
        logits.put(asked, self.logits(cues.reshape(len(cues), -1).take(asked, axis=1)))
        return logits


@cache
def default_detector() -> Detector:
    with files("tagstudio.resources").joinpath(RESOURCE).open("rb") as file:
        return read_archive(file)
