"""The front end that starter-scenes and starter-sounds share: two small networks side by side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.distilled import Distilled
from tagstudio.features.texture import Texture
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels

FARTHEST_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class SoundEmbedding(FrontEnd, kind="sound-embedding"):
    """A convolutional network's embedding, and a rectified layer on the texture's statistics.

    They err on different sounds. Neither depends on the gain.
    """

    rate_hz: int
    network: Distilled
    texture: Texture
    mean: Array
    spread: Array
    weights: Array
    """float16 (statistics, units)"""
    bias: Array
    quiet_db: float | None = None
    """If given, a last value is how many dB the window's level is above this, or zero."""

    def frames(self, samples: Array) -> Array:
        """(1, values): the network's embedding, and then the layer's units."""
        standard = (self.texture.frames(samples) - self.mean) / self.spread
        sums = np.clip(standard, -FARTHEST_DEVIATIONS, FARTHEST_DEVIATIONS) @ self._weights
        values = [self.network.frames(samples), np.maximum(sums + self.bias, 0)]
        if self.quiet_db is not None:
            values.append(np.maximum(decibels(samples.var()[None, None]) - self.quiet_db, 0))
        return np.hstack(values, dtype=np.float32)

    @cached_property
    def _weights(self) -> Array:
        return self.weights.astype(np.float32)


@dataclass(frozen=True, eq=False)
class LinearGist(Encoder, kind="linear-gist"):
    """From an embedding, the main directions of the teacher's outputs, centred on zero."""

    weights: Array
    """float16 (values, directions)"""
    bias: Array

    def encode(self, frames: Array) -> Array:
        return frames[0] @ self.weights + self.bias
