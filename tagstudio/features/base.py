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
    rate_hz: int
    """Audio is resampled to this."""

    def frames(self, samples: Array) -> Array:
        """What is cached for one window of mono float32 samples, however few they are."""
        raise NotImplementedError

    def expand(self, frames: Array) -> Array:
        """(frames, values) for the encoder: adds what is quicker to compute than to store."""
        return frames

    def fed_at(self, rate_hz: int) -> Self:
        """For audio at a lower rate, which it hears as if that were played faster."""
        return replace(self, rate_hz=rate_hz)

    def sample(self) -> Array:
        """Expanded frames of the right shape, to try a model out on."""
        return self.expand(self.frames(np.random.default_rng(0).standard_normal(4096, np.float32)))

    def cache_key(self) -> str:
        """Changes whenever `frames` would."""
        return digest(self)


F = TypeVar("F", bound=FrontEnd)


def front_end_at(build: Callable[..., F], rate_hz: int, **options: object) -> F:
    """Low sounds are slow ones, so at the lowest rates frames lengthen and bands narrow."""
    if rate_hz >= 0.8 * LEAST_REAL_TIME_HZ:
        return build(rate_hz, **options)
    return build(LEAST_REAL_TIME_HZ, **options).fed_at(rate_hz)


class Encoder(Part):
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
