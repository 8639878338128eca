"""The small network that says of each pixel whether it belongs to a call."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagstudio.parts import Array, Part, read_archive

RESOURCE = "call-detector.zip"

_PIXELS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Detector(Part, kind="call-detector"):
    """Layers of rectified units, and one output. It holds only for the cues of `pixel_cues`."""

    weights: tuple[Array, ...]
    """(units, inputs) for each layer"""
    biases: tuple[Array, ...]
    """(units, 1) for each layer"""

    def forward(self, cues: Array) -> list[Array]:
        """`cues` (CUES, pixels), then each layer's output. The last is the logits, (1, pixels)."""
        outputs = [cues]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            sums = weights @ outputs[-1]
            sums += bias
            outputs.append(sums if weights is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return outputs

    def logits(self, cues: Array) -> Array:
        """float32 (...) from (CUES, ...), in blocks that fit the processor's cache."""
        flat = cues.reshape(len(cues), -1)
        starts = range(0, flat.shape[1], _PIXELS_AT_ONCE)
        blocks = [self.forward(flat[:, i : i + _PIXELS_AT_ONCE])[-1] for i in starts]
        return np.hstack(blocks).reshape(cues.shape[1:])


@cache
def default_detector() -> Detector:
    with files("tagstudio.resources").joinpath(RESOURCE).open("rb") as file:
        return read_archive(file)
