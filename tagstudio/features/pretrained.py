"""A pretrained network as a front end, and encoders that pool its outputs over patches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.files import stamp_of
from tagstudio.networks.install import NETWORKS
from tagstudio.networks.network import Network
from tagstudio.parts import Array, digest
from tagstudio.progress import Progress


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

    def with_input_rate(self, rate_hz: int) -> "Pretrained":
        """A network always hears audio at its true speed."""
        return self

    def sample(self) -> Array:
        return np.zeros((1, self.network.scores + self.embedding), np.float32)

    def cache_key(self) -> str:
        return digest((self, stamp_of(self.network.path)))


@dataclass(frozen=True)
class PretrainedLayers(Pretrained, kind="pretrained-layers"):
    """Its frames are the network's embedding and its inner layers, without the scores."""

    def frames(self, samples: Array) -> Array:
        return self.network.outputs_and_layers(samples)[:, self.network.scores :]

    def sample(self) -> Array:
        return np.zeros((1, self.network.embedding + sum(self.network.layers)), np.float32)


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


@dataclass(frozen=True)
class LayerSummary(Encoder, kind="layer-summary"):
    """As features for a learner: the roots of each layer's means and peaks over the patches."""

    widths: tuple[int, ...]

    def encode(self, frames: Array) -> Array:
        pooled = np.concatenate([frames.mean(axis=0), frames.max(axis=0)])
        return np.sign(pooled) * np.sqrt(np.abs(pooled))

    @property
    def blocks(self) -> tuple[int, ...]:
        return 2 * self.widths


def as_features(network: Network) -> tuple[Pretrained, Encoder]:
    """The front end and encoder that make a network's outputs features for a learner.

    Beside inner layers, the scores add nothing.
    """
    if network.layers:
        return PretrainedLayers.of(network), LayerSummary((network.embedding, *network.layers))
    return Pretrained.of(network), PatchSummary(
        0, network.scores, network.scores + network.embedding
    )


def network_front_end(_rate_hz: int, *, network: str) -> Pretrained:
    return as_features(NETWORKS[network])[0]


def fit_network_summary(
    _windows: Sequence[Array], front_end: Pretrained, *, seed: int, progress: Progress
) -> Encoder:
    return as_features(front_end.network)[1]
