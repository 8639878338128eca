"""A small convolutional network, stored in the model, as a front end.

The starters have one that was distilled from larger networks by `packaging/starters/student.py`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagstudio.features.base import FrontEnd
from tagstudio.parts import Array, Part
from tagstudio.spectra.stft import band_power

POWER_FLOOR = 1e-6
"""Relative to the window's mean power"""


@dataclass(frozen=True, eq=False)
class Convolution(Part, kind="convolution"):
    """A rectified convolution over time and bands, with zeros beyond the edges.

    Time is always padded. Bands are too, unless the filters span them all.
    """

    weights: Array
    """float16 (frames, bands, inputs, outputs)"""
    bias: Array
    strides: tuple[int, ...]
    """In frames and in bands"""
    residual: bool
    """Whether its input is added to its output"""

    def apply(self, image: Array) -> Array:
        """(frames, bands, outputs) from (frames, bands, inputs)."""
        frames, bands, inputs, outputs = self.weights.shape
        early, low = frames // 2, bands // 2 if bands < image.shape[1] else 0
        padded = np.zeros((len(image) + 2 * early, image.shape[1] + 2 * low, inputs), np.float32)
        padded[early : early + len(image), low : low + image.shape[1]] = image
        patches = _patches(padded, frames, bands)[:: self.strides[0], :: self.strides[1]].copy()
        sums = patches.view(np.float32).reshape(-1, len(self._matrix)) @ self._matrix
        sums += self.bias
        result = np.maximum(sums, 0, out=sums).reshape(*patches.shape[:2], outputs)
        return result + image if self.residual else result

    @cached_property
    def _matrix(self) -> Array:
        return self.weights.astype(np.float32).reshape(-1, self.weights.shape[-1])


@dataclass(frozen=True, eq=False)
class Distilled(FrontEnd, kind="distilled"):
    """One embedding for each window, whatever its length and gain."""

    rate_hz: int
    hop: int
    filters: Array
    """(bands, bins)"""
    layers: tuple[Convolution, ...]

    def frames(self, samples: Array) -> Array:
        """(1, embedding): the mean of the last layer over time, and then its peak."""
        image = log_spectrogram(band_power(samples, self.filters, self.hop))[..., None]
        for layer in self.layers:
            image = layer.apply(image)
        return np.concatenate([image.mean(axis=(0, 1)), image.max(axis=(0, 1))])[None]


def _patches(image: Array, frames: int, bands: int) -> Array:
    """A view (places in time, places among the bands, frames) of every patch of an image.

    One frame of a patch is a single item of raw bytes, which copies far faster than its values.
    """
    shape = len(image) - frames + 1, image.shape[1] - bands + 1, frames
    frame_bytes, band_bytes = image.shape[1] * image[0, 0].nbytes, image[0, 0].nbytes
    strides = frame_bytes, band_bytes, frame_bytes
    return np.ndarray(shape, f"V{bands * band_bytes}", image, strides=strides)


def log_spectrogram(power: Array) -> Array:
    """The network's input, from about -2 to 3, from power (..., frames, bands)."""
    relative = power / (power.mean(axis=(-2, -1), keepdims=True) + np.float32(1e-30))
    return np.log(relative + np.float32(POWER_FLOOR)) / 4 + 1
