"""A trained model: everything that prediction needs, by value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tagstudio.dataset import UNKNOWN, split_category
from tagstudio.errors import DataError
from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.pretrained import PatchScores, Pretrained
from tagstudio.features.searches import SearchScores
from tagstudio.features.signature import SIGNATURE_BYTES
from tagstudio.models.parameters import Settings
from tagstudio.parts import Array, Part
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.encrypted_sites import EncryptedSitePrior
from tagstudio.predictors.novelty import NoveltyDetector
from tagstudio.predictors.site_prior import SitePrior
from tagstudio.search.search import Search

_NAMES_OF_SILENCE = ("quiet", "silence")
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class TrainingData(Part, kind="training-data"):
    name: str
    fingerprints: Array
    """uint64 (recordings,): a hash of each one's content, to know it again in other data."""
    priors: Array
    """(labels,): the share of recordings that have each label"""
    origins: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """uint64: the same hash of the recordings that its clips were cut from"""
    signatures: Array = field(default_factory=lambda: np.zeros((0, SIGNATURE_BYTES), np.uint8))
    """To know the recordings in another encoding"""
    corrections: tuple[Array, ...] = ()
    """The fingerprints of the recordings of each round of corrections, the latest last"""
    uncorrected: "TrainingData | None" = None
    """As it was before the latest round, without its name. Format 1 does not say."""

    @property
    def recordings(self) -> int:
        return len(self.fingerprints)


@dataclass(frozen=True)
class Card(Part, kind="card"):
    """A ready model's model card: its subject, credit, terms and limits. Adapted models keep it."""

    subject: str
    """music, sounds or birds"""
    summary: str
    credit: str
    terms: str
    limits: str
    readings: dict[str, str] = field(default_factory=dict)
    """How to show labels whose own names would mislead"""


@dataclass(frozen=True, eq=False)
class Stream(Part, kind="stream"):
    """One stream of features: a front end and an encoder, which give a part of the vector."""

    front_end: FrontEnd | None
    encoder: Encoder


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
    site_prior: EncryptedSitePrior | SitePrior | None = None
    """Only a model of format 1 has the readable kind, until it is saved again."""
    networks: tuple[Stream, ...] = ()
    """Pretrained networks, whose features follow the recipe's own"""
    familiar: NoveltyDetector | None = None
    gist: Encoder | None = None
    """What `familiar` judges, if not the whole vector. A histogram of words, for one, looks much
    the same however ill the words fit."""
    card: Card | None = None
    sparse: Array | None = None
    """bool (labels,), if long recordings were searched: the labels that hold in few windows.
    A window may then be of no class, even where a recording has exactly one."""

    @property
    def has_style_tags(self) -> bool:
        """Whether several labels describe a recording as a whole, as genres and moods do."""
        return not self.single_label and self.pooling == "mean"

    @property
    def exclusive(self) -> bool:
        """Whether the probabilities of each window sum to one."""
        return self.single_label and self.sparse is None

    @property
    def top_hz(self) -> float:
        """The highest frequency that it listens to; zero for ready features."""
        if isinstance(self.front_end, Pretrained):
            return self.front_end.network.top_hz
        if searches := self.searches:
            return max(search.high_hz for search in searches)
        return self.front_end.rate_hz / 2 if self.front_end else 0

    @property
    def searches(self) -> tuple[Search, ...]:
        """Those of a saved search, with this model's labels and thresholds. Others have none."""
        if not isinstance(self.front_end, SearchScores):
            return ()
        each = zip(self.front_end.searches, self.labels, self.thresholds.tolist(), strict=True)
        return tuple(replace(search, label=label, threshold=least) for search, label, least in each)

    @property
    def network_names(self) -> tuple[str, ...]:
        if searches := self.searches:
            return tuple({search.network: None for search in searches if search.network})
        streams = self.networks if isinstance(self.encoder, PatchScores) else self.streams
        return tuple(s.front_end.name for s in streams if isinstance(s.front_end, Pretrained))

    @property
    def method(self) -> str:
        """Such as `auto+yamnet`"""
        return "+".join((self.recipe, *self.network_names))

    @property
    def streams(self) -> tuple[Stream, ...]:
        return Stream(self.front_end, self.encoder), *self.networks

    @property
    def categories(self) -> tuple[str, ...]:
        """In the order of the labels, after the empty one of labels that have none"""
        return tuple(dict.fromkeys(["", *(split_category(label)[0] for label in self.labels)]))

    def display_name(self, label: str) -> str:
        """A label as it is shown beside its category."""
        return (self.card.readings.get(label) if self.card else None) or split_category(label)[1]

    def vector(self, frames: Sequence[Array]) -> Array:
        """(features,) of one window, from the frames of each of `streams`."""
        pairs = zip(self.streams, frames, strict=True)
        return np.concatenate([stream.encoder.encode(each) for stream, each in pairs])

    def describe(self, frames: Sequence[Array]) -> tuple[Array, Array]:
        """One window's vector and its gist, from the frames of each of `streams`."""
        vector = self.vector(frames)
        return vector, self.gist.encode(frames[0]) if self.gist else vector

    def score(self, described: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Probabilities (windows, labels), and each window's novelty; see `NoveltyDetector`."""
        vectors, gists = map(np.stack, zip(*described, strict=True))
        probabilities = self.predictor.probabilities(vectors)
        novelty = np.zeros(len(vectors), np.float32)
        if self.familiar:
            probabilities, novelty = self.familiar.damp(
                probabilities, gists, single_label=self.exclusive
            )
        if not (are_probabilities(probabilities) and (novelty >= 0).all()):
            raise DataError(
                "The model gives no probabilities for this input. Unless the input has huge "
                "values, the model is damaged: copy or train it again."
            )
        return probabilities.astype(np.float32), novelty

    @property
    def of_silence(self) -> Array:
        """(labels,) for a window of digital silence, which holds nothing but silence."""
        return np.array([label.casefold() in _NAMES_OF_SILENCE for label in self.labels], "f4")

    def decide(self, probabilities: Array) -> Array:
        """bool (rows, labels): each row's most probable class, or the tags at their thresholds."""
        if self.single_label:
            return np.asarray(probabilities.argmax(axis=1)[:, None] == np.arange(len(self.labels)))
        return np.asarray(probabilities >= self.thresholds)

    def pool(self, probabilities: Array, spans: list[tuple[int, int]], audible: Array) -> Array:
        """Pool probabilities (windows, labels) into (labels,), over the `audible` windows."""
        if not audible.any():
            nothing = self.of_silence
            return _as_classes(nothing) if self.single_label else nothing
        # The last window overlaps the one before, and counts for what it adds.
        weights = np.diff([spans[0][0], *(stop for _start, stop in spans)])[audible]
        peak = probabilities[audible].max(axis=0)
        mean = np.average(probabilities[audible], axis=0, weights=weights).astype(np.float32)
        if self.sparse is None:
            return peak if self.pooling == "max" else mean
        if not self.single_label:
            return np.where(self.sparse, peak, mean)
        rest = (1 - peak[self.sparse].max(initial=0)) * mean / (mean[~self.sparse].sum() + 1e-9)
        return _as_classes(np.where(self.sparse, peak, rest))

    def caveat(self, rate_hz: int, unfamiliar: bool = False) -> str:
        """Why audio recorded at this rate may be misjudged; empty if there is no reason."""
        if unfamiliar:
            return "This is unlike what the model was trained on, so its tags are only guesses."
        if not 0 < rate_hz < 1.8 * self.top_hz:
            return ""
        return (
            f"This recording holds nothing above {rate_hz / 2000:g} kHz, but the model listens up "
            f"to {self.top_hz / 1000:g} kHz, so its tags are less reliable."
        )


def are_probabilities(values: Array) -> bool:
    """Whether all lie from 0 to 1, but for rounding. NaN does not."""
    return bool(((values >= -_ROUNDING) & (values <= 1 + _ROUNDING)).all())


def _as_classes(weights: Array) -> Array:
    weights = weights + np.float32(1e-12)
    return (weights / weights.sum()).astype(np.float32)


def label_priors(targets: Array) -> Array:
    known = np.maximum((targets != UNKNOWN).sum(axis=0), 1)
    return (np.maximum(targets, 0).sum(axis=0) / known).astype(np.float32)


def default_thresholds(priors: Array, pooling: str) -> Array:
    """Between each label's prior and one half: a rare label is seldom more likely than not.

    Events get a higher floor, as a scan gives each of hours of windows a chance to be wrong.
    """
    floor = 0.3 if pooling == "max" else 0.05
    return np.clip(np.sqrt(priors / 2), floor, 0.5).round(2).astype(np.float32)
