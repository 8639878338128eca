"""A trained model: everything that prediction needs, by value."""

from dataclasses import dataclass, field

import numpy as np

from tagstudio.dataset import PRESENT, UNKNOWN
from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.models.parameters import Settings
from tagstudio.parts import Array, Part
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.site_prior import SitePrior


@dataclass(frozen=True, eq=False)
class TrainingData(Part, kind="training-data"):
    name: str
    fingerprints: Array
    """uint64 (recordings,): a hash of each one's content, to know it again in other data."""
    priors: Array
    """(labels,): the share of recordings that have each label"""

    @property
    def recordings(self) -> int:
        return len(self.fingerprints)


@dataclass(frozen=True, eq=False)
class Model(Part, kind="model"):
    recipe: str
    settings: Settings
    seed: int
    labels: tuple[str, ...]
    single_label: bool
    thresholds: Array
    front_end: FrontEnd | None
    """`None` for a model of ready features"""
    frame_values: int
    window_s: float
    pooling: str
    encoder: Encoder
    predictor: Predictor
    trained_on: TrainingData
    scores: dict[str, float] = field(default_factory=dict)
    """Cross-validated measures, once it has been evaluated"""
    site_prior: SitePrior | None = None

    def pool(self, probabilities: Array, spans: list[tuple[int, int]]) -> Array:
        """(labels,) for a recording, from (windows, labels)."""
        if self.pooling == "max":
            return probabilities.max(axis=0)
        # The last window overlaps the one before, and counts for what it adds.
        weights = np.diff([spans[0][0], *(stop for _start, stop in spans)])
        return np.average(probabilities, axis=0, weights=weights).astype(np.float32)

    def caveat(self, rate_hz: int) -> str:
        """Why audio recorded at this rate may be misjudged; empty if there is no reason."""
        if self.front_end is None or not 0 < rate_hz < 0.9 * self.front_end.rate_hz:
            return ""
        return (
            f"This recording holds nothing above {rate_hz / 2000:g} kHz, but the model listens up "
            f"to {self.front_end.rate_hz / 2000:g} kHz, so its tags are less reliable."
        )


def label_priors(targets: Array) -> Array:
    known = np.maximum((targets != UNKNOWN).sum(axis=0), 1)
    return ((targets == PRESENT).sum(axis=0) / known).astype(np.float32)


def default_thresholds(priors: Array, pooling: str) -> Array:
    """Between each label's prior and one half: a rare label is seldom more likely than not.

    Events get a higher floor, as a scan gives each of hours of windows a chance to be wrong.
    """
    floor = 0.3 if pooling == "max" else 0.05
    return np.clip(np.sqrt(priors / 2), floor, 0.5).round(2).astype(np.float32)
