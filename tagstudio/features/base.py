"""The two steps from sound to a vector.

A recording is cut into analysis windows. A `FrontEnd` turns one window into frames; nothing in
it is fitted, so its output is cached by audio content. An `Encoder` turns those frames into one
vector; it may be fitted, without labels, on the training windows. A matrix of ready features
skips the front end and goes to the encoder as it is.
"""

import numpy as np

from tagstudio.parts import Array, Part, digest


class FrontEnd(Part):
    rate_hz: int
    """Audio is resampled to this."""

    def frames(self, samples: Array) -> Array:
        """What is cached for one window of mono float32 samples, however few they are."""
        raise NotImplementedError

    def expand(self, frames: Array) -> Array:
        """(frames, values) for the encoder: adds what is quicker to compute than to store."""
        return frames

    def sample(self) -> Array:
        """Expanded frames of the right shape, to try a model out on."""
        return self.expand(self.frames(np.random.default_rng(0).standard_normal(4096, np.float32)))

    def cache_key(self) -> str:
        """Changes whenever `frames` would."""
        return digest(self)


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
