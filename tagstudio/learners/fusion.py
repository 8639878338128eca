"""The learner of the automatic recipe: kernel ridge on blocks of features, tuned and calibrated."""

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.block_kernel import compact_kernel, tune_kernel, uniform_kernel
from tagstudio.learners.calibration import fit_calibration
from tagstudio.learners.ridge import exact_ridge, landmark_ridge
from tagstudio.parts import Array
from tagstudio.predictors.fusion import CHUNK_ROWS, BlockKernel, Fusion, RidgeScores
from tagstudio.progress import Progress

_TUNING_ROWS = 1200
_CONTEXT_SHARPNESS = 0.7
_CONTEXT_RIDGE = 3.0
_CONTEXT_SHARE = 0.6
_CONTEXT_HALF_GROUPS = 40


class KernelFusion(Learner):
    """One Gaussian kernel per block, a second stage across labels, and calibration.

    Up to `landmarks` rows the solution is exact. Past that, it is restricted to so many rows,
    and time and memory grow in proportion to the data. `components` limits each block to so
    many principal axes; 0 keeps it whole.
    """

    def __init__(self, landmarks: int = 3000, components: int = 0, seed: int = 0) -> None:
        self.landmarks = landmarks
        self.components = components
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Fusion:
        known, present = task.targets != UNKNOWN, task.targets == PRESENT
        wanted, _ = task.sides()
        priors = ((wanted.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)).astype(np.float32)
        centred = (wanted - priors) * known
        rng = np.random.default_rng(self.seed)
        sample = np.sort(rng.permutation(len(centred))[:_TUNING_ROWS])
        chosen = np.sort(_rare_labels_first(present, rng)[: self.landmarks])

        def ridge_scores(
            kernel: BlockKernel, vectors: Array, ridge: float, progress: Progress
        ) -> tuple[RidgeScores, Array]:
            landmarks = kernel.standardise(vectors[chosen])
            points = landmarks.astype(np.float32)
            if len(chosen) == len(vectors):
                gram = kernel.gram(points, points)  # symmetric, so BLAS computes only half
                solution = exact_ridge(
                    gram, centred, known, task.groups, ridge, progress.part(0.5, 1)
                )
            else:
                gram = _gram(kernel, vectors, points, progress.part(0, 0.5))
                folds = grouped_folds(task.targets, task.groups, seed=self.seed)
                solution = landmark_ridge(
                    gram, chosen, centred, known, folds, ridge, progress.part(0.5, 1)
                )
            return RidgeScores(kernel, landmarks, solution[0]), solution[1]

        kernel = uniform_kernel(task.vectors[chosen], task.blocks)
        if self.components:
            kernel = compact_kernel(kernel, task.vectors[chosen], self.components)
        kernel, self.ridge_ = tune_kernel(
            kernel,
            task.vectors[sample],
            centred[sample],
            _checkable(task.rows(sample)),
            task.groups[sample],
            progress.part(0, 0.4, "Weighing the features"),
        )
        scores, left_out = ridge_scores(
            kernel, task.vectors, self.ridge_, progress.part(0.4, 0.8, "Fitting the model")
        )
        # Where there is nothing to learn, leaving a row out tilts its score against its label.
        # The second stage must not read the label back from that.
        informative = (left_out * centred).sum(axis=0) > 0
        context, second = ridge_scores(
            uniform_kernel(left_out * informative, (len(priors),), _CONTEXT_SHARPNESS),
            left_out,
            _CONTEXT_RIDGE,
            progress.part(0.8, 0.95, "Relating the labels"),
        )
        shares = _context_shares(task)
        calibration = fit_calibration(
            left_out + shares * (second - left_out),
            np.where(_checkable(task), task.soft_targets, UNKNOWN),
            priors,
            single_label=task.single_label,
            progress=progress.part(0.95, 1, "Calibrating"),
        )
        return Fusion(scores, context, shares, calibration)


def _rare_labels_first(present: Array, rng: np.random.Generator) -> Array:
    """A random order of the rows, in which those with a rare label tend to come early."""
    rarity = (present / np.maximum(present.sum(axis=0), 1)).max(axis=1) + 1 / len(present)
    return np.argsort(rng.exponential(size=len(present)) / rarity)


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


def _checkable(task: Task) -> Array:
    """Boolean (rows, labels): the targets on which a left-out score is a fair test.

    Leaving out the only group that has a label leaves nothing to learn the label from.
    """
    supported = _support(task) > 1
    if task.single_label:
        rows = (task.targets[:, supported] == PRESENT).any(axis=1, keepdims=True)
        return np.broadcast_to(rows, task.targets.shape)
    return supported & (task.targets != UNKNOWN)
