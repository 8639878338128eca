"""Multi-instance learning: find the witnesses, the instances that explain their bag's label.

The first guess is the instances farthest from all those of the bags without the label. Kernel ridge
is fitted to the guesses, and each bag guesses again by its leave-one-group-out scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.evaluation.curves import curve
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.parts import Array
from tagstudio.predictors.novelty import squared_distances

_RIDGE = 1.0
_GUESSES = (4, 2, 2, 2)
"""The most witnesses in a bag, round by round"""
_FOLDS = 8


@dataclass(frozen=True, eq=False)
class Bags:
    """The bags of instances that have a known target for one label."""

    instances: Sequence[Array]
    """(instances, values) for each bag, none empty"""
    having: Array
    """bool (bags,)"""
    groups: Array

    @property
    def owners(self) -> Array:
        """(instances,): the bag of each instance."""
        return np.repeat(np.arange(len(self.groups)), [len(bag) for bag in self.instances])

    def rows(self, chosen: Array) -> "Bags":
        instances = [self.instances[bag] for bag in np.flatnonzero(chosen).tolist()]
        return Bags(instances, self.having[chosen], self.groups[chosen])


@dataclass(frozen=True, eq=False)
class Witnesses:
    """A kernel ridge model that scores instances as witnesses of one label."""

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
    """Fit the witness model of one label, and its versions without each group."""
    points = np.concatenate(bags.instances)
    return _fit(bags, squared_distances(points, points))


def held_out_scores(bags: Bags) -> Array:
    """(bags, 2): each bag's best and median instance score, by a model without its group."""
    folds = grouped_folds(bags.having[:, None], bags.groups, count=_FOLDS)
    points, owner = np.concatenate(bags.instances), bags.owners
    distances, found = squared_distances(points, points), np.zeros((len(folds), 2))
    for fold in range(folds.max() + 1 if folds.any() else 0):
        to_training = distances.compress(training := folds[owner] != fold, axis=1)
        model = _fit(bags.rows(folds != fold), to_training[training])
        for bag in np.flatnonzero(folds == fold).tolist():
            scores = _kernel(to_training[owner == bag], model.width) @ model.weights
            found[bag] = scores.max(), np.median(scores)
    return found


def _fit(bags: Bags, distances: Array) -> Witnesses:
    """`distances` are squared, between all instances of the bags."""
    # Prediction imports this module, and does without SciPy.
    from scipy.linalg import inv

    from tagstudio.learners.ridge import group_batches, group_blocks, solve_groups

    owner = bags.owners
    width = 2 * float(np.sort(distances, axis=None)[distances.size // 2]) or 1.0
    inverse = inv(_kernel(distances, width) + _RIDGE * np.eye(len(owner), dtype=np.float32))
    batches = group_batches(bags.groups[owner])
    blocks = group_blocks(inverse, batches)
    lacking = ~bags.having[owner]
    # With no bag to compare, what is least like the rest of its own is the best guess.
    scores = distances[lacking].min(axis=0) if lacking.any() else distances.mean(axis=1)
    for count in _GUESSES:
        guessed = np.zeros(len(owner), np.float32)
        for bag in np.flatnonzero(bags.having):
            own = np.flatnonzero(owner == bag)
            best = own[np.argsort(-scores[own])[:count]]
            guessed[best] = scores[best] >= min(scores[best[0]] / 2, scores[best[0]])
        weights = inverse @ guessed
        if len(set(bags.groups[bags.having].tolist())) < 2:
            return Witnesses(bags, width, weights, {})  # no other group could say which they are
        residuals = solve_groups(blocks, weights[:, None], batches)[:, 0]
        scores = guessed - residuals
    without = {
        int(bags.groups[owner[own[0]]]): weights - residuals[own] @ inverse[own]
        for batch in batches
        for own in batch
    }
    return Witnesses(bags, width, weights, without)


def roc_auc(scores: Array, having: Array) -> float:
    """The area under the ROC curve, or one half without both kinds of bag."""
    found = curve(having, scores)
    return found.auc if found else 0.5


def farthest_points(points: Array, count: int) -> Array:
    """Farthest-point sampling: indices of at most `count` rows, from the farthest from zero."""
    chosen = [int(np.square(points).sum(axis=1).argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        gaps = np.minimum(gaps, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _kernel(distances: Array, width: float) -> Array:
    return 1 + np.exp(-distances / width)
