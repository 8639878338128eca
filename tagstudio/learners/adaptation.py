"""Adapt a trained predictor to a person's corrections, without its training data."""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, hard_targets
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.block_kernel import uniform_kernel
from tagstudio.learners.lbfgs import minimise
from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, logit, sigmoid
from tagstudio.predictors.combined import Adapted, LocalOffsets, above_floors, with_new_labels
from tagstudio.progress import Progress

_MOST_LANDMARKS = 1500
_SHARPNESS = 2.0
_OFFSET_SPREAD = 6.0
"""The prior's deviation in log-odds: enough for one correction to overturn a sure mistake"""
_SCORES_WEIGHT = 0.3
"""The kernel's weight on the base's own scores; the rest is on the features"""
_ANCHOR_WEIGHT, _ALL_ANCHORS_WEIGHT = 0.15, 20.0
_REACH, _REACH_OF_NEW_LABELS = 0.2, 0.5
"""The share of the other recordings that one correction may raise at all"""
_USUAL_FLOOR, _USUAL_FLOOR_ROWS, _HIGHEST_FLOOR = 0.1, 3, 0.8
"""The likeness of unrelated sounds, which stands in where there are few others to measure it on"""
_AMPLE_CONTRARY = 20
"""So many recordings that were judged the other way bound a correction as well as its floor does"""


class Adaptation(Learner):
    """Kernel logistic regression with the base's log-odds as its starting point.

    Targets have the base's labels first. A label without a known target is not touched. A Gaussian
    kernel finds any two sounds somewhat alike, so a correction would move them all. It therefore
    counts only above a floor, which few other recordings reach. A new label has no scores to keep,
    so it falls below its floor, and ranks every recording. `emphasis` has a factor on the weight
    of each group.
    """

    def __init__(self, base: Predictor, emphasis: Array | None = None, seed: int = 0) -> None:
        self.base = base
        self.emphasis = emphasis
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Adapted:
        known = task.targets != UNKNOWN
        # Labels that a table gives for most rows must not drown a few corrections of others.
        common = known.mean(axis=0) > 0.5
        order = np.random.default_rng(self.seed).permutation(len(known))
        order = order[np.argsort(~known[order][:, ~common].any(axis=1), kind="stable")]
        task = task.rows(np.sort(order[:_MOST_LANDMARKS]))
        vectors, count = np.vstack([task.vectors, task.unlabelled]), len(task.vectors)
        base = self.base.probabilities(vectors)
        columns = np.flatnonzero((task.targets != UNKNOWN).any(axis=0))
        start = with_new_labels(base, task.targets.shape[1] - base.shape[1])[:, columns]
        targets = np.full(start.shape, UNKNOWN, np.float32)
        targets[:count] = task.soft_targets[:, columns]

        features = np.hstack([vectors, logit(base)])
        kernel = uniform_kernel(features, (*task.blocks, base.shape[1]), _SHARPNESS)
        shares = [(1 - _SCORES_WEIGHT) / len(task.blocks)] * len(task.blocks)
        kernel = replace(kernel, weights=np.array([*shares, _SCORES_WEIGHT], np.float32))
        points = kernel.standardise(features)
        gram = kernel.gram(points, points[:count])

        weights = _weights(targets, task.groups)
        if self.emphasis is not None:
            weights[:count] *= np.where(
                targets[:count] == UNKNOWN, 1, self.emphasis[task.groups, None]
            )
        is_new = columns >= base.shape[1]
        sets = [chosen for chosen in (common[columns], ~common[columns]) if chosen.any()]
        fits = [
            _offsets(gram, task.groups, start, targets, weights, is_new, chosen, progress)
            for chosen in sets
        ]
        rows, coefficients, floors, powers = zip(*fits, strict=True)
        offsets = LocalOffsets(
            kernel,
            points[np.hstack(rows)],
            np.vstack(coefficients),
            np.hstack(floors),
            np.hstack(powers),
            is_new,
        )
        return Adapted(self.base, base.shape[1], columns, offsets, task.single_label)


def _offsets(
    gram: Array,
    groups: Array,
    start: Array,
    targets: Array,
    weights: Array,
    is_new: Array,
    labels: Array,
    progress: Progress,
) -> tuple[Array, Array, Array, Array]:
    """The landmarks' rows, coefficients, floors and powers for the `labels` of a mask."""
    # Rows without a verdict on these only restrain: as landmarks they could cancel a correction.
    judged = (targets[:, labels] != UNKNOWN).any(axis=1)
    rows, order = np.flatnonzero(judged), np.argsort(~judged, kind="stable")
    gram, start, targets, weights = (
        each[order] for each in (gram[:, rows], start, targets, weights)
    )
    spectrum, axes = np.linalg.eigh(gram[: len(rows)].astype(np.float64))
    whitening = (axes * _OFFSET_SPREAD / np.sqrt(spectrum + 1e-2)).astype(np.float32)

    wanted = np.where(targets == UNKNOWN, start, targets).astype(np.float32)
    reach = _reach(gram, targets[:, labels], groups[rows])
    coefficients = np.zeros((len(rows), len(labels)), np.float32)
    for kind, likeness in zip((~is_new, is_new), above_floors(gram, *reach), strict=True):
        if (chosen := kind & labels).any():
            each = (logit(start)[:, chosen], wanted[:, chosen], weights[:, chosen])
            coefficients[:, chosen] = whitening @ _fit(likeness @ whitening, *each, progress)
    return rows, coefficients, *reach


def _weights(targets: Array, groups: Array) -> Array:
    """(rows, labels). An unknown target holds lightly to what the base says."""
    unknown = targets == UNKNOWN
    light = np.minimum(_ALL_ANCHORS_WEIGHT / np.maximum(unknown.sum(axis=0), 1), _ANCHOR_WEIGHT)
    weights = np.where(unknown, light, 1).astype(np.float32)
    # A long recording has several windows, but is one example.
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    weights[: len(groups)] /= np.sqrt(sizes[member])[:, None]
    return weights


def _reach(gram: Array, targets: Array, groups: Array) -> tuple[Array, Array]:
    """The floors and powers of `LocalOffsets`, from the other recordings not judged alike."""
    said = hard_targets(targets)
    verdicts = np.hstack([said == PRESENT, said == ABSENT]).astype(np.float32)
    judged = verdicts[: len(groups)]
    others = verdicts @ judged.T == 0
    others[: len(groups)] &= groups[:, None] != groups
    contrary = judged @ np.roll(judged, said.shape[1], axis=1).T > 0
    floors = np.full((2, len(groups)), _USUAL_FLOOR, np.float32)
    powers = np.ones(len(groups), np.float32)
    for index in np.flatnonzero(others.any(axis=0)):
        likeness = gram[others[:, index], index]
        measured = np.quantile(likeness, [1 - _REACH, 1 - _REACH_OF_NEW_LABELS])
        trust = len(likeness) / (len(likeness) + _USUAL_FLOOR_ROWS)
        trust /= 1 + len(np.unique(groups[contrary[index]])) / _AMPLE_CONTRARY
        floors[:, index] += trust * (measured - _USUAL_FLOOR)
        powers[index] += trust
    return np.minimum(floors, _HIGHEST_FLOOR), powers


def _fit(design: Array, start: Array, wanted: Array, weights: Array, progress: Progress) -> Array:
    """(columns, labels): least weighted log-loss of `start + design @ x`, with a unit prior."""
    shape = (design.shape[1], start.shape[1])

    def objective(flat: Array) -> tuple[float, Array]:
        progress.check()
        logits = start + design @ flat.reshape(shape)
        loss = (weights * (np.logaddexp(0, logits) - wanted * logits)).sum(dtype=np.float64)
        gradient = design.T @ (weights * (sigmoid(logits) - wanted))
        return float(loss + flat @ flat / 2), gradient.ravel() + flat

    flat = minimise(objective, np.zeros(np.prod(shape), np.float32), iterations=300, tolerance=1e-6)
    return flat.reshape(shape)
