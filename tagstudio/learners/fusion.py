"""The learner of the automatic recipe: kernel ridge on blocks of features, tuned and calibrated."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.block_kernel import compact_kernel, tune_kernel, uniform_kernel
from tagstudio.learners.calibration import fit_calibration
from tagstudio.learners.forest import grow_forest
from tagstudio.learners.metric import with_damping, with_even_lengths
from tagstudio.learners.ridge import exact_ridge, landmark_ridge, ridge_error
from tagstudio.learners.self_training import SelfTraining
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.predictors.forest import Forest
from tagstudio.predictors.fusion import CHUNK_ROWS, BlockKernel, Fusion, RidgeScores
from tagstudio.progress import Progress

_TUNING_ROWS = 1200
_ROWS_FOR_ONE_CORE = 500
_CONTEXT_SHARPNESS = 0.7
_CONTEXT_RIDGE = 3.0
_CONTEXT_SHARE = 0.6
_CONTEXT_HALF_GROUPS = 40
_TAG_POWERS = (1.6,)
_GROUPS_THAT_DILUTE = 100
_TOLERATED_ERROR = 1.01
_MOST_GUESSES = 1000
_TREE_FOLDS = 10
_EVEN_TREE_GROUPS = 100
_LEAST_TREE_GROUPS, _LEAST_TREE_SHARE = 30, 0.15
_MOST_TREE_FEATURES, _MOST_TREE_TARGETS = 2000, 30_000


class KernelFusion(Learner):
    """One Gaussian kernel per block, a second stage across labels, and calibration.

    Up to `landmarks` rows the solution is exact. Past that, it is restricted to so many rows,
    and time and memory grow in proportion to the data. `components` limits each block to so
    many principal axes; 0 keeps it whole, and damps `damped` directions of it. `trees` join in
    where the features are few. `held_out_` is left with each row's probabilities without its group.
    """

    def __init__(
        self,
        landmarks: int = 3000,
        components: int = 0,
        damped: int = 24,
        trees: int = 200,
        seed: int = 0,
    ) -> None:
        self.landmarks = landmarks
        self.components = components
        self.damped = damped
        self.trees = trees
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Fusion:
        # On small matrices, numpy's and SciPy's thread pools only spin against each other.
        with single_threaded_blas() if len(task.vectors) <= _ROWS_FOR_ONE_CORE else nullcontext():
            return self._learn(task, progress)

    def _learn(self, task: Task, progress: Progress) -> Fusion:
        real = task.rows(task.originals) if not task.originals.all() else task
        priors = (real.sides()[0].sum(axis=0) + 0.5) / ((real.targets != UNKNOWN).sum(axis=0) + 1)
        priors = priors.astype(np.float32)
        kernel = self._tuned_kernel(real, priors, progress.part(0, 0.35, "Weighing the features"))
        fitting = progress.part(0.35, 0.6, "Fitting the model")
        used = _helpful_rows(task, kernel, _centred(task, priors), self.ridge_)
        taught = task if used.all() else task.rows(used)
        scores, left_out = self._first_stage(taught, priors, kernel, fitting)
        guessing = progress.part(0.6, 0.7, "Learning from unlabelled recordings")
        scores, left_out = self._with_unlabelled(
            taught, priors, kernel, scores, left_out, guessing
        ) or (scores, left_out)
        left_out = left_out[taught.originals]
        forest, forest_share, left_out = self._with_trees(
            real, priors, left_out, progress.part(0.7, 0.8, "Growing trees")
        )
        # Where there is nothing to learn, leaving a row out tilts its score against its label.
        # The second stage must not read the label back from that.
        informative = (left_out * _centred(real, priors)).sum(axis=0) > 0
        context, second = self._ridge_scores(
            replace(real, vectors=left_out),
            priors,
            uniform_kernel(left_out * informative, (len(priors),), _CONTEXT_SHARPNESS),
            _CONTEXT_RIDGE,
            progress.part(0.8, 0.95, "Relating the labels"),
        )
        shares = _context_shares(real)
        left_out += shares * (second - left_out)
        calibration = fit_calibration(
            left_out,
            np.where(checkable(real), real.soft_targets, UNKNOWN),
            priors,
            single_label=task.single_label,
            progress=progress.part(0.95, 1, "Calibrating"),
        )
        self.held_out_ = np.full(task.targets.shape, np.nan, np.float32)
        self.held_out_[task.originals] = calibration.probabilities(left_out)
        return Fusion(scores, context, shares, calibration, forest, forest_share)

    def _tuned_kernel(self, task: Task, priors: Array, progress: Progress) -> BlockKernel:
        stored = task.vectors[self._landmark_rows(task)]
        kernel = uniform_kernel(stored, task.blocks)
        if self.components:
            kernel = compact_kernel(kernel, stored, self.components)
        elif self.damped:
            kernel = with_even_lengths(kernel, stored)
        order = np.random.default_rng(self.seed).permutation(len(task.vectors))
        sample = task.rows(np.sort(order[:_TUNING_ROWS]))
        kernel, self.ridge_ = tune_kernel(
            kernel,
            sample.vectors,
            _centred(sample, priors),
            checkable(sample),
            sample.groups,
            progress,
            # Among classes a higher power lowers the squared error, but also the accuracy.
            powers=() if task.single_label else _TAG_POWERS,
        )
        return kernel

    def _first_stage(
        self, task: Task, priors: Array, kernel: BlockKernel, progress: Progress
    ) -> tuple[RidgeScores, Array]:
        """The ridge scores, and each row's without its group."""
        if kernel.spreads is None:
            return self._ridge_scores(task, priors, kernel, self.ridge_, progress)
        rows = self._landmark_rows(task)
        damped = with_damping(kernel, task.vectors[rows], task.sides()[0][rows], self.damped)
        scores, left_out = self._ridge_scores(
            task, priors, damped, self.ridge_, progress.part(0, 0.6)
        )
        if len(np.unique(task.groups[rows])) < _GROUPS_THAT_DILUTE:
            # The damping has seen the labels of the rows that are left out, and flatters them.
            _, left_out = self._ridge_scores(
                task, priors, kernel, self.ridge_, progress.part(0.6, 1)
            )
        return scores, left_out

    def _with_unlabelled(
        self,
        task: Task,
        priors: Array,
        kernel: BlockKernel,
        first: RidgeScores,
        left_out: Array,
        progress: Progress,
    ) -> tuple[RidgeScores, Array] | None:
        """As `_first_stage`, after self-training, if that helps on held-out groups."""
        room = min(self.landmarks - len(task.vectors), _MOST_GUESSES, len(task.unlabelled))
        judged = checkable(task) & task.originals[:, None]
        if not (task.single_label and room >= len(priors) and judged.any()):
            return None
        order = np.random.default_rng(self.seed).permutation(len(task.unlabelled))
        vectors = np.vstack([task.vectors, task.unlabelled[order[:room]]])
        checked = np.where(judged, task.soft_targets, UNKNOWN)
        calibration = fit_calibration(
            left_out, checked, priors, single_label=True, progress=progress.muted()
        )
        training = SelfTraining(_centred(task, priors), self.ridge_, calibration)
        folds = grouped_folds(task.targets, task.groups, seed=self.seed)
        held_out = training.left_out(_whole_gram(kernel, vectors), folds, checked, progress)
        if held_out is None:
            return None
        gram = _whole_gram(first.kernel, vectors)
        _, coefficients = training.coefficients(gram, np.ones(len(task.vectors), bool))
        return RidgeScores(first.kernel, first.kernel.standardise(vectors), coefficients), held_out

    def _ridge_scores(
        self, task: Task, priors: Array, kernel: BlockKernel, ridge: float, progress: Progress
    ) -> tuple[RidgeScores, Array]:
        chosen, centred = self._landmark_rows(task), _centred(task, priors)
        known = task.targets != UNKNOWN
        landmarks = kernel.standardise(task.vectors[chosen])
        points = landmarks.astype(np.float32)
        if len(chosen) == len(centred):
            gram = kernel.gram(points, points)  # symmetric, so BLAS computes only half
            solution = exact_ridge(gram, centred, known, task.groups, ridge, progress.part(0.5, 1))
        else:
            gram = _gram(kernel, task.vectors, points, progress.part(0, 0.5))
            folds = grouped_folds(task.targets, task.groups, seed=self.seed)
            solution = landmark_ridge(
                gram, chosen, centred, known, folds, ridge, progress.part(0.5, 1)
            )
        return RidgeScores(kernel, landmarks, solution[0]), solution[1]

    def _landmark_rows(self, task: Task) -> Array:
        order = _rare_labels_first(task.targets == PRESENT, np.random.default_rng(self.seed))
        return np.sort(order[np.argsort(~task.originals[order], kind="stable")][: self.landmarks])

    def _with_trees(
        self, task: Task, priors: Array, left_out: Array, progress: Progress
    ) -> tuple[Forest | None, float, Array]:
        """A forest and its share, if it lowers the held-out error, and the blended scores."""
        (rows, features), groups = task.vectors.shape, len(np.unique(task.groups))
        small = features <= _MOST_TREE_FEATURES and rows * len(priors) <= _MOST_TREE_TARGETS
        if not (self.trees and small and groups >= _LEAST_TREE_GROUPS):
            return None, 0.0, left_out
        centred, scored = _centred(task, priors), checkable(task)
        folds = grouped_folds(task.targets, task.groups, count=_TREE_FOLDS, seed=self.seed)
        wanted = np.where(task.targets == UNKNOWN, priors, task.sides()[0])
        forest, theirs = grow_forest(
            task.vectors,
            wanted,
            -priors,
            folds,
            trees=self.trees,
            seed=self.seed,
            progress=progress,
        )
        step, miss = (theirs - left_out)[scored], (centred - left_out)[scored]
        best = float(np.clip(step @ miss / (step @ step + 1e-9), 0, 1))
        # The kernel was tuned on these rows, so among few groups it looks better than it is.
        share = best + (0.5 - best) * _EVEN_TREE_GROUPS / (groups + _EVEN_TREE_GROUPS)
        if share < _LEAST_TREE_SHARE:
            return None, 0.0, left_out
        return forest, share, left_out + share * (theirs - left_out)


def _centred(task: Task, priors: Array) -> Array:
    return (task.sides()[0] - priors) * (task.targets != UNKNOWN)


def _helpful_rows(task: Task, kernel: BlockKernel, centred: Array, ridge: float) -> Array:
    """Boolean (rows,): without each variation that raises the held-out error of the originals.

    A faster copy misleads, for one, where the classes differ in pitch.
    """
    real = task.originals
    if real.all():
        return real
    gram, scored = _whole_gram(kernel, task.vectors), checkable(task) & real[:, None]

    def error(rows: Array) -> float:
        return ridge_error(
            gram[np.ix_(rows, rows)], centred[rows], scored[rows], task.groups[rows], ridge
        )

    copies = [task.variations == name for name in np.unique(np.asarray(task.variations)[~real])]
    limit = _TOLERATED_ERROR * error(real)
    return np.any([real, *(rows for rows in copies if error(real | rows) < limit)], axis=0)


def _rare_labels_first(present: Array, rng: np.random.Generator) -> Array:
    """A random order of the rows, in which those with a rare label tend to come early."""
    rarity = (present / np.maximum(present.sum(axis=0), 1)).max(axis=1) + 1 / len(present)
    return np.argsort(rng.exponential(size=len(present)) / rarity)


def _whole_gram(kernel: BlockKernel, vectors: Array) -> Array:
    points = kernel.standardise(vectors).astype(np.float32)
    return kernel.gram(points, points)


def _gram(kernel: BlockKernel, vectors: Array, points: Array, progress: Progress) -> Array:
    gram = np.empty((len(vectors), len(points)), np.float32)
    starts = range(0, len(vectors), CHUNK_ROWS)
    for start in progress.track(starts, len(starts)):
        chunk = slice(start, start + CHUNK_ROWS)
        gram[chunk] = kernel.gram(kernel.standardise(vectors[chunk]), points)
    return gram


def _context_shares(task: Task) -> Array:
    """(labels,). Left-out scores of a handful of groups are too unlike final ones to count."""
    groups = len(np.unique(task.groups))
    share = _CONTEXT_SHARE * groups / (groups + _CONTEXT_HALF_GROUPS)
    return np.float32(share) * (_support(task) > 1)


def _support(task: Task) -> Array:
    """(labels,): how many groups have the label, or how many lack it if those are fewer."""
    return np.array(
        [
            min(len(np.unique(task.groups[column == target])) for target in (PRESENT, ABSENT))
            for column in task.targets.T
        ]
    )


def checkable(task: Task) -> Array:
    """Boolean (rows, labels): the targets on which a left-out score is a fair test.

    Leaving out the only group that has a label leaves nothing to learn the label from.
    """
    supported = _support(task) > 1
    if task.single_label:
        rows = (task.targets[:, supported] == PRESENT).any(axis=1, keepdims=True)
        return np.broadcast_to(rows, task.targets.shape)
    return supported & (task.targets != UNKNOWN)
