"""The small network that says of each pixel whether it belongs to a call."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagstudio.calls.pixel_features import above_floor_db
from tagstudio.parts import Array, Part, read_archive

RESOURCE = "call-detector.zip"

_PIXELS_AT_ONCE = 2048
_LEAST_DB = 3.0


@dataclass(frozen=True, eq=False)
class PixelClassifier(Part, kind="call-detector"):
    """A multilayer perceptron from the values of `pixel_features` to one logit."""

    weights: tuple[Array, ...]
    """(units, inputs) for each layer"""
    biases: tuple[Array, ...]
    """(units, 1) for each layer"""
    shadow_logits: float = 0.0
    """The strength of masking: the most that a call loses near a much louder one"""

    def forward(self, features: Array) -> list[Array]:
        """The input (FEATURES, pixels), then each layer's output. The last is (1, pixels)."""
        outputs = [features]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            sums = weights @ outputs[-1]
            sums += bias
            outputs.append(sums if weights is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return outputs

    def logits(self, features: Array) -> Array:
        """float32 (pixels,) from (FEATURES, pixels), in blocks that fit the processor's cache."""
        logits = np.empty(features.shape[1], np.float32)
        for start in range(0, len(logits), _PIXELS_AT_ONCE):
            block = slice(start, start + _PIXELS_AT_ONCE)
            logits[block] = self.forward(features[:, block])[-1]
        return logits

    def image(self, features: Array) -> Array:
        """float32 (bands, frames) of logits from (FEATURES, bands, frames)."""
        # Most pixels lie at the floor, and the network need not be asked about them.
        asked = np.flatnonzero(above_floor_db(features) > _LEAST_DB)
        logits = np.full(features.shape[1:], -np.inf, np.float32)
        logits.put(asked, self.logits(features.reshape(len(features), -1).take(asked, axis=1)))
        return logits


@cache
def default_classifier() -> PixelClassifier:
    with files("tagstudio.resources").joinpath(RESOURCE).open("rb") as file:
        return read_archive(file)
