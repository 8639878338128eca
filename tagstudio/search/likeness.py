"""How like the examples a box is, in points. About 10 is a copy, and under -6 is something else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.search.arrays import distances, soft_max
from tagstudio.search.describe import Views, stack, weighted

PITCHES = 1.045 ** np.array([0, -1, 1, -2, 2])
"""The examples are also described at these multiples of their frequencies."""
_PITCH_WEIGHTS = np.array([1, 0.3, 0.3, 0.15, 0.15], np.float32)

_CALL = {"fit": 11, "shape": 6, "texture": 20, "grain": 2.5, "length": 4.5}
_PASSAGE = {"fit": 11, "shape": 2, "texture": 22, "grain": 5, "length": 2, "timbre": 14}
_SETTING = {"context": 7.5, "context grain": 2.5, "background": 8}
_PROMINENCE = np.array([4.5, 2.0])
_AGAINST = {"shape": 8, "texture": 20, "grain": 3, "length": 2, "level": 2, "prominence": 3.0}
_UNRELATED_SETTING = -6.5
_RIVALS_LEAD = 0.3


@dataclass(frozen=True, eq=False)
class Likeness(Part, kind="search-likeness"):
    examples: Views
    """One row for each example at each of `PITCHES`"""
    is_passage: bool
    others: Array | None = None
    """Sounds that are not wanted, from `as_others`"""
    ceded: Array | None = None
    """bool: the rows of `examples` whose pitch has made them another label's sound"""
    bar: float = 0.0
    """The points that a match needs"""
    setting_share: float = 0.0
    """How far the setting counts towards the bar. Otherwise it only orders either side of it."""

    def sound(self, views: Views, fits: Array, left_out: Array | None = None) -> Array:
        """The points for the box itself. `left_out` is bool (boxes, examples)."""
        weights = dict(_PASSAGE if self.is_passage else _CALL)
        points = weights.pop("fit") * soft_max(fits, 8, self._shares(left_out))
        if not self.is_passage:
            points = points + views["prominence"] @ _PROMINENCE
        return points + self._nearness(views, weights, left_out)

    def setting(self, views: Views, left_out: Array | None = None) -> Array:
        """The points for the sounds around the box and the background."""
        return self._nearness(views, _SETTING, left_out) - _UNRELATED_SETTING

    def margins(self, views: Views, sound: Array) -> Array:
        """Above zero for a match: over the bar, and nearer to an example than to the others."""
        setting = self.setting(views)
        over = sound + self.setting_share * setting - self.bar
        is_match = over > 0
        if self.others is not None:
            vectors = as_others(views)
            ours = -distances(vectors, as_others(self.examples))
            weights = np.resize(_PITCH_WEIGHTS, ours.shape[1])
            lead = soft_max(ours, 2, weights if self.ceded is None else weights * ~self.ceded)
            lead -= soft_max(-distances(vectors, self.others), 2, np.ones(1)) + _RIVALS_LEAD
            is_match &= lead > 0
            over = (over + np.minimum(over, 2 * lead)) / 2
        # A hyperbola keeps the order that the setting gives, and each box on its own side of zero.
        order = over + setting
        return (order + np.where(is_match, 1, -1) * np.hypot(order, 3)) / 2

    def ceded_to(self, rivals: Sequence[Views]) -> Array | None:
        """The examples at other pitches that are nearer to a rival than to any real example."""
        if not rivals:
            return None
        ours = as_others(self.examples)
        to_own = distances(ours, ours[:: len(PITCHES)]).min(axis=1)
        return distances(ours, as_others(stack(list(rivals)))).min(axis=1) < to_own - 0.01

    def _shares(self, left_out: Array | None) -> Array:
        count = len(self.examples["shape"]) // len(PITCHES)
        if left_out is None or count == 1:
            return np.full((1, count), 1 / count, np.float32)
        return ~left_out / np.maximum((~left_out).sum(axis=1, keepdims=True), 1)

    def _nearness(self, views: Views, weights: dict[str, float], left_out: Array | None) -> Array:
        shares, total = self._shares(left_out), np.zeros(len(views["shape"]))
        for name, weight in weights.items():
            apart = distances(views[name], self.examples[name])
            if name.endswith("grain"):
                apart = np.sqrt(2 * apart + 0.01)
            sharpness = 3 if name == "length" else 8
            by_pitch = apart.reshape(len(apart), shares.shape[1], len(PITCHES))
            nearest = (by_pitch - np.log(_PITCH_WEIGHTS) / 16).min(axis=2)
            total += weight * soft_max(-nearest, sharpness, shares)
        return total


def as_others(views: Views) -> Array:
    return weighted(views, _AGAINST)
