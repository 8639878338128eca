"""Predictors of scenes that were taught from a take each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, sigmoid
from tagstudio.predictors.nearest import probabilities_by_distance
from tagstudio.predictors.network import Projection
from tagstudio.predictors.novelty import NoveltyDetector, squared_distances

BASS_BANDS, FIRST_TREBLE_BAND = 6, 11
"""Of the floor's bands: those below about 150 Hz, and the first above about 300 Hz"""

_OTHER_BASS_DB = 14
_TREBLE_SCALE = 1.15
"""Makes up for the bands that a distance in the treble lacks"""
_SAME_PLACE, _SAME_PLACE_KIND = 70.0, 0.15
"""Two moments of one place are usually this near, by their floors and by their kinds."""
_FARTHEST_KIND = 0.8
_LEAST_SEPARATION = 0.41
_PLACE_IN_KIND = 0.15
_PLACE_MARGIN, _KIND_MARGIN = 0.34, 0.05
"""By which the nearest scene must lead, in the logarithm of the distance"""
_PLACE_CREDIT, _KIND_CREDIT = 0.2, 0.12
"""Taken off the first margin for being near by each measure"""
_BESIDE_STEEPNESS = 12
_ALIKE, _AKIN = 0.15, 0.45
"""Beside the ready scenes, a take names what is within the first of these distances in kind, and
what is within the second if the starter gives both the same name."""


class Comparison(NamedTuple):
    distances: Array
    """(rows, takes), by place or by kind, whichever decides"""
    doubt: Array
    """(rows,): above one where neither does"""
    remoteness: Array
    """(rows,): under one where it may be the very place of a take, whatever the rivals"""
    kind: Array
    """(rows, takes): the distances in kind"""


@dataclass(frozen=True, eq=False)
class TaughtScenes(Predictor, kind="taught-scenes"):
    """Knows the very place by its noise floor, and other places by their kind.

    It goes by kind only if the scenes are of clearly different kinds: whoever teaches two rooms
    does not want a third to be called one of them.
    """

    whitening: Projection
    treble: Projection
    """A whitening without the bass, for audio that came through a small loudspeaker"""
    floors: Array
    """(takes, bands)"""
    kinds: Array
    """(takes, values), of length one"""
    separations: Array
    """(takes,): the geometric mean of two distances in kind, from its scene to the nearest
    other, and between the closest two scenes"""
    scenes: Array
    """(takes,): equal for takes with equal targets"""
    targets: Array
    """int8 (takes, labels)"""
    single_label: bool

    def probabilities(self, vectors: Array) -> Array:
        distances = self.compare(vectors).distances
        return probabilities_by_distance(distances, self.targets, single_label=self.single_label)

    def compare(self, vectors: Array) -> Comparison:
        floors, speech, kinds = split_scene_vectors(vectors, self.floors.shape[1])
        place, kind = self._place_distances(floors), kind_distances(kinds, self.kinds)
        trust = np.square(1 - speech)  # a voice changes the kind, but not the floor
        by_kind = kind * place**_PLACE_IN_KIND
        nearness = np.log(_SAME_PLACE / place.min(axis=1))
        likeness = np.log(_SAME_PLACE_KIND / kind[np.arange(len(kind)), place.argmin(axis=1)])
        credit = _PLACE_CREDIT * nearness.clip(0, 1) + _KIND_CREDIT * trust * likeness.clip(-1, 1)
        place_doubt = np.exp(np.maximum(_PLACE_MARGIN - credit, 0.1) - self._margins(place))
        kind_doubt = np.max(
            [
                _LEAST_SEPARATION / self.separations[by_kind.argmin(axis=1)],
                kind.min(axis=1) / _FARTHEST_KIND,
                np.exp(_KIND_MARGIN - self._margins(by_kind)),
            ],
            axis=0,
        )
        goes_by_place = (kind_doubt > 1) | ((place_doubt <= 1) & (nearness > 0))
        return Comparison(
            np.where(goes_by_place[:, None], place, by_kind),
            np.minimum(place_doubt, kind_doubt),
            np.exp(-nearness - trust * np.minimum(likeness, 0)),
            kind,
        )

    def _place_distances(self, floors: Array) -> Array:
        whole, treble = (
            squared_distances(each.apply(floors), each.apply(self.floors)) + 1e-3
            for each in (self.whitening, self.treble)
        )
        change_db = _bass_db(floors) - _bass_db(self.floors)[treble.argmin(axis=1)]
        return np.where(np.abs(change_db[:, None]) > _OTHER_BASS_DB, _TREBLE_SCALE * treble, whole)

    def _margins(self, distances: Array) -> Array:
        others = self.scenes != self.scenes[distances.argmin(axis=1), None]
        return np.log(np.where(others, distances, 1e9).min(axis=1) / distances.min(axis=1))


@dataclass(frozen=True, eq=False)
class SceneDoubt(NoveltyDetector, kind="scene-doubt"):
    """Gives the doubt of taught scenes as their novelty."""

    taught: TaughtScenes

    @classmethod
    def of(cls, taught: TaughtScenes) -> "SceneDoubt":
        return cls(taught.whitening, taught.floors, 1.0, taught)

    def novelty(self, vectors: Array) -> Array:
        return self.taught.compare(vectors).doubt / self.limit

    def with_examples(self, vectors: Array, labels: Array) -> "SceneDoubt":
        return self


@dataclass(frozen=True, eq=False)
class BesideReady(Predictor, kind="beside-ready"):
    """Names a taught scene where one is near, and elsewhere the ready scene.

    The ready scenes are the first labels, and a kind begins with the roots of their probabilities.
    """

    taught: TaughtScenes
    ready: int
    """How many ready scenes there are"""
    places: Array
    """(taught labels, labels), with a one in each row. A taught scene may have a ready name."""

    def probabilities(self, vectors: Array) -> Array:
        distances, doubt, remoteness, kind = self.taught.compare(vectors)
        _floors, _speech, kinds = split_scene_vectors(vectors, self.taught.floors.shape[1])
        ready = np.square(kinds[:, : self.ready])
        of_takes = np.square(unit_length(self.taught.kinds[:, : self.ready]))
        agreement = ready @ (of_takes > 0.5).T
        reach = np.where(agreement > 0.5, _AKIN, _ALIKE)
        # Likeness to one scene is no reason to name another.
        of_named = self.taught.scenes == self.taught.scenes[distances.argmin(axis=1), None]
        unlike = np.where(of_named, kind / reach, np.inf).min(axis=1)
        far = np.maximum(doubt, np.minimum(remoteness, unlike))
        share = sigmoid(-_BESIDE_STEEPNESS * np.log(far, dtype=np.float32))[:, None]
        result = share * self.taught.probabilities(vectors) @ self.places
        result[:, : self.ready] += (1 - share) * ready
        return result

    def resemblances(self) -> dict[int, int]:
        """For the label of each taught scene, that of the ready scene which is most like it."""
        likeness = self.taught.targets.T @ self.taught.kinds[:, : self.ready]
        pairs = zip(self.places.argmax(axis=1), likeness.argmax(axis=1), strict=True)
        return {int(own): int(ready) for own, ready in pairs}


def split_scene_vectors(vectors: Array, bands: int) -> tuple[Array, Array, Array]:
    """The floors, the probabilities of speech, and the kinds."""
    return vectors[:, :bands], vectors[:, bands], vectors[:, bands + 1 :]


def unit_length(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-12))


def kind_distances(kinds: Array, known: Array) -> Array:
    """(kinds, known): one less the cosine, and never quite zero. `known` have length one."""
    return np.maximum(1 - unit_length(kinds) @ known.T, 0) + np.float32(1e-3)


def _bass_db(floors: Array) -> Array:
    return floors[:, :BASS_BANDS].mean(axis=1) - floors[:, FIRST_TREBLE_BAND:].mean(axis=1)
