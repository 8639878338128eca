"""The small network that says of each pixel whether it belongs to a call."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagstudio.calls.pixel_features import WhitenedTile
from tagstudio.parts import Array, Part, read_archive

RESOURCE = "call-detector.zip"
LEAST_DB = 3.0
"""Above the floor. A fainter pixel is no part of a call."""

_PIXELS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class PixelClassifier(Part, kind="call-detector"):
    """A multilayer perceptron from `WhitenedTile.features` to one logit."""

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

    def image(self, tile: WhitenedTile, is_asked: Array, chosen: Array | None = None) -> Array:
        """float32 (bands, frames) of logits. Pixels that are not asked about hold no call.

        Most lie at the floor, so few need be. With `chosen`, only those frames are looked at.
        """
        shape, is_asked = is_asked.shape, is_asked if chosen is None else is_asked[:, chosen]
        logits = np.full(is_asked.shape, -np.inf, np.float32)
        if len(asked := np.flatnonzero(is_asked)):
            logits.put(asked, self.logits(tile.features_at(asked, chosen)))
        if chosen is None:
            return logits
        whole = np.full(shape, -np.inf, np.float32)
        whole[:, chosen] = logits
        return whole


@cache
def default_classifier() -> PixelClassifier:
    with files("tagstudio.resources").joinpath(RESOURCE).open("rb") as file:
        return read_archive(file)
