"""The two steps from sound to a vector.

A recording is cut into analysis windows. A `FrontEnd` turns one window into frames; nothing in
it is fitted, so its output is cached by audio content. An `Encoder` turns those frames into one
vector; it may be fitted, without labels, on the training windows. A matrix of ready features
skips the front end and goes to the encoder as it is.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Self, TypeVar

import numpy as np

from tagstudio.parts import Array, Part, digest

LEAST_REAL_TIME_HZ = 8000


class FrontEnd(Part):
    """Turns mono samples into frames of features. Nothing in it is fitted."""

    rate_hz: int
    """Audio is resampled to this."""

    def frames(self, samples: Array) -> Array:
        """Compute the (frames, values) that are cached for a window of mono float32 samples."""
        raise NotImplementedError

    def expand(self, frames: Array) -> Array:
        """(frames, values) for the encoder: adds what is quicker to compute than to store."""
        return frames

    def with_input_rate(self, rate_hz: int) -> Self:
        """A copy that takes audio at a lower rate, and treats it as if it were played faster."""
        return replace(self, rate_hz=rate_hz)

    def sample(self) -> Array:
        """Expanded frames of the right shape, to try a model out on."""
        return self.expand(self.frames(np.random.default_rng(0).standard_normal(4096, np.float32)))

    def cache_key(self) -> str:
        """Changes whenever `frames` would."""
        return digest(self)


F = TypeVar("F", bound=FrontEnd)


def front_end_at(build: Callable[..., F], rate_hz: int, **options: object) -> F:
    """Build a front end for a rate. Below 6.4 kHz its frames lengthen and its bands narrow."""
    if rate_hz >= 0.8 * LEAST_REAL_TIME_HZ:
        return build(rate_hz, **options)
    return build(LEAST_REAL_TIME_HZ, **options).with_input_rate(rate_hz)


class Encoder(Part):
    """Turns the frames of one window into one feature vector."""

    def encode(self, frames: Array) -> Array:
        """float32 (features,) from (frames, values), for one frame or more."""
        raise NotImplementedError

    def views(self, frames: Array) -> Array:
        """(views, features) to train on: `encode(frames)` first, then any augmented versions."""
        return self.encode(frames)[None]

    @property
    def blocks(self) -> tuple[int, ...]:
        """Widths of the runs of features that belong together; empty if all do."""
        return ()
