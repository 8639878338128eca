"""What kind of sound a window holds, as a ready model hears it. Kinds are compared by cosine."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import Encoder
from tagstudio.features.pretrained import Pretrained
from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.taught import unit_length

_LEVEL = 0.05
_NETWORK_WEIGHT = 2**0.5
"""A network counts as much as the starter's two parts together."""


@dataclass(frozen=True, eq=False)
class StarterKind(Encoder, kind="starter-kind"):
    """A copy of what follows a starter's front end."""

    encoder: Encoder
    predictor: Predictor
    gist: Encoder
    speech: int
    """Which of the labels that is"""

    def encode(self, frames: Array) -> Array:
        """The probability of speech, and then the kind.

        That is the roots of all the probabilities and the gist, which each have length one.
        """
        (heard,) = self.predictor.probabilities(self.encoder.encode(frames)[None])
        gist = unit_length(self.gist.encode(frames))
        return np.hstack([heard[self.speech], np.sqrt(heard), gist], dtype=np.float32)


@dataclass(frozen=True)
class LevelledNetwork(Pretrained, kind="levelled-network"):
    """A pretrained network that hears each window at one level."""

    def frames(self, samples: Array) -> Array:
        return super().frames(samples * np.float32(_LEVEL / (samples.std() + 1e-12)))


@dataclass(frozen=True)
class NetworkKind(Encoder, kind="network-kind"):
    """The roots of a network's mean scores and mean embedding, which count alike."""

    scores: int

    def encode(self, frames: Array) -> Array:
        mean = frames.mean(axis=0)
        parts = np.split(np.sign(mean) * np.sqrt(np.abs(mean)), [self.scores])
        return _NETWORK_WEIGHT * unit_length(np.concatenate([unit_length(part) for part in parts]))
