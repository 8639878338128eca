"""Multi-instance learning: which instances of a bag explain its label.

The first guess is those least like anything in the bags without the label. Kernel ridge then
learns from the guesses, and each bag guesses anew by what the other groups taught.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.evaluation.splits import grouped_folds
from tagstudio.parts import Array
from tagstudio.predictors.familiarity import squared_distances

_RIDGE = 1.0
_GUESSES = (4, 2, 2, 2)
"""The most witnesses in a bag, round by round"""
_FOLDS = 8


@dataclass(frozen=True, eq=False)
class Bags:
    """Those judged for one label."""

    instances: Sequence[Array]
    """(instances, values) for each bag, none empty"""
    having: Array
    """bool (bags,)"""
    groups: Array

    def rows(self, chosen: Array) -> "Bags":
        instances = [self.instances[bag] for bag in np.flatnonzero(chosen).tolist()]
        return Bags(instances, self.having[chosen], self.groups[chosen])


@dataclass(frozen=True, eq=False)
class Witnesses:
    bags: Bags
    width: float
    weights: Array
    """(instances,)"""
    weights_without: dict[int, Array]
    """For each group, as if it had not been there"""

    def scores(self, points: Array, group: int = -1) -> Array:
        """(points,): near one for what explains the label, and near zero for the rest."""
        distances = squared_distances(points, np.concatenate(self.bags.instances))
        return _kernel(distances, self.width) @ self.weights_without.get(group, self.weights)


def find_witnesses(bags: Bags) -> Witnesses:
    points = np.concatenate(bags.instances)
    owner = np.repeat(np.arange(len(bags.groups)), [len(bag) for bag in bags.instances])
    distances = squared_distances(points, points)
    width = 2 * float(np.median(distances)) or 1.0
    gram = _kernel(distances, width).astype(float)
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
    members = {int(g): np.flatnonzero(bags.groups[owner] == g) for g in np.unique(bags.groups)}
    lacking = ~bags.having[owner]
    # With no bag to compare, what is least like the rest of its own is the best guess.
    scores = distances[:, lacking].min(axis=1) if lacking.any() else distances.mean(axis=1)
    for count in _GUESSES:
        guessed = np.zeros(len(points))
        for bag in np.flatnonzero(bags.having):
            own = np.flatnonzero(owner == bag)
            best = own[np.argsort(-scores[own])[:count]]
            guessed[best] = scores[best] >= min(scores[best[0]] / 2, scores[best[0]])
        weights, without = inverse @ guessed, {}
        if len(set(bags.groups[bags.having].tolist())) < 2:
            break  # no other group could say which they are
        for group, own in members.items():
            residuals = np.linalg.solve(inverse[np.ix_(own, own)], weights[own])
            scores[own] = guessed[own] - residuals
            without[group] = (weights - inverse[:, own] @ residuals).astype(np.float32)
    return Witnesses(bags, width, weights.astype(np.float32), without)


def held_out_scores(bags: Bags) -> Array:
    """(bags, 2): each one's best and median score, by witnesses found without its group."""
    folds = grouped_folds(bags.having[:, None], bags.groups, count=_FOLDS)
    found = np.zeros((len(folds), 2))
    for fold in range(folds.max() + 1 if folds.any() else 0):
        witnesses = find_witnesses(bags.rows(folds != fold))
        for bag in np.flatnonzero(folds == fold).tolist():
            found[bag] = np.quantile(witnesses.scores(bags.instances[bag]), (1, 0.5))
    return found


def separation(scores: Array, having: Array) -> float:
    """The area under the ROC curve."""
    return float(1 + np.sign(scores[having][:, None] - scores[~having]).mean()) / 2


def most_unlike(points: Array, count: int) -> Array:
    """Indices of at most `count` rows: the farthest from zero, then from all those before."""
    chosen = [int(np.square(points).sum(axis=1).argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        gaps = np.minimum(gaps, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _kernel(distances: Array, width: float) -> Array:
    return 1 + np.exp(-distances / width)
