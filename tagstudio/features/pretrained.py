"""A pretrained network as a front end, and two encoders that pool its outputs over patches."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.files import stamp_of
from tagstudio.networks.install import NETWORKS
from tagstudio.networks.network import Network
from tagstudio.parts import Array, digest


@dataclass(frozen=True)
class Pretrained(FrontEnd, kind="pretrained"):
    """A front end that runs a network. It stores only the name, as weights may be restricted."""

    name: str
    rate_hz: int
    embeds: bool = False
    """Models of format 1 lack this, and have YAMNet's scores without its embedding."""

    @classmethod
    def of(cls, network: Network) -> "Pretrained":
        return cls(network.name, network.rate_hz, embeds=True)

    @property
    def network(self) -> Network:
        return NETWORKS[self.name]

    @property
    def embedding(self) -> int:
        """How many values follow the scores in a frame"""
        return self.network.embedding if self.embeds or self.name != "yamnet" else 0

    def frames(self, samples: Array) -> Array:
        return self.network.outputs(samples)[:, : self.network.scores + self.embedding]

    def sample(self) -> Array:
        return np.zeros((1, self.network.scores + self.embedding), np.float32)

    def cache_key(self) -> str:
        return digest((self, stamp_of(self.network.path)))


@dataclass(frozen=True)
class PatchScores(Encoder, kind="patch-scores"):
    """The network's own scores, then its embedding, pooled over a window's patches."""

    pooling: str

    def encode(self, frames: Array) -> Array:
        return frames.max(axis=0) if self.pooling == "max" else frames.mean(axis=0)


@dataclass(frozen=True)
class PatchSummary(Encoder, kind="patch-summary"):
    """As features for a learner: the mean and the peak of each value over the patches."""

    first: int
    """Values before this one are left out."""
    scores: int
    """Values before this one are probabilities, whose roots spread the small ones."""
    values: int

    def encode(self, frames: Array) -> Array:
        scores, embedding = np.sqrt(frames[:, self.first : self.scores]), frames[:, self.scores :]
        pooled = [pool(part, axis=0) for part in (scores, embedding) for pool in (np.mean, np.max)]
        return np.concatenate(pooled)

    @property
    def blocks(self) -> tuple[int, ...]:
        widths = (self.scores - self.first, self.values - self.scores)
        return tuple(width for width in widths for _pool in range(2) if width)


def as_features(network: Network) -> tuple[Pretrained, PatchSummary]:
    """The front end and encoder that make a network's outputs features for a learner.

    Scores are left out where they far outnumber the embedding that they were computed from.
    """
    first = network.scores if 0 < 4 * network.embedding < network.scores else 0
    summary = PatchSummary(first, network.scores, network.scores + network.embedding)
    return Pretrained.of(network), summary
