"""The multi-kernel SVM, with a perceptron that turns its scores into probabilities."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import SettingError
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.hinge import HingeSolver
from tagstudio.learners.kernel_weights import align_kernels
from tagstudio.learners.mlp import MultiLabelMlp
from tagstudio.learners.unsupervised import centre_and_scale
from tagstudio.parts import Array
from tagstudio.predictors.kernels import KERNELS, SvmScores, gram_matrices
from tagstudio.predictors.network import Chain
from tagstudio.progress import SILENT, Progress

FOLDS = 4
_ENOUGH_SCORED_ROWS = 5000


class KernelMachines:
    """Trains SVMs for all labels and folds on one feature map of the mixed kernel.

    Up to `landmarks` rows the features give the kernel exactly. Beyond that they are Nyström's
    approximation from as many random rows, so that memory is linear in the rows.
    """

    def __init__(
        self,
        vectors: Array,
        targets: Array,
        *,
        kernels: tuple[str, ...],
        cost: float,
        landmarks: int,
        seed: int,
        progress: Progress = SILENT,
    ) -> None:
        self.mean, scale = centre_and_scale(vectors)
        self.scale = scale * vectors.shape[1] ** -0.5
        scaled = (vectors - self.mean) * self.scale
        chosen = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:landmarks])
        self.landmarks = scaled[chosen]
        grams = list(gram_matrices(kernels, self.landmarks, self.landmarks))
        self.mix = align_kernels(kernels, grams, targets[chosen])
        progress.advance(0.2)
        values, axes = eigh(self.mix.combine(iter(grams)), overwrite_a=True, driver="evd")
        progress.advance(0.6)
        # The sigmoid kernel has negative eigenvalues, with which the problem is not convex.
        kept = max(int(np.sum(values > 1e-6 * values[-1])), 1)
        roots = np.sqrt(np.maximum(values[-kept:], 1e-6))
        self.to_features = axes[:, -kept:] / roots
        if len(chosen) == len(vectors):
            features = axes[:, -kept:] * roots
        else:
            features = self.mix.project(scaled, self.landmarks, self.to_features)
        progress.advance(0.8)
        self.solver = HingeSolver(features, cost)

    def fit(self, targets: Array, progress: Progress = SILENT) -> SvmScores:
        """One machine for each column of `targets`."""
        weights, bias, _ = self.solver.solve(targets, progress)
        coefficients = self.to_features @ weights
        return SvmScores(self.mean, self.scale, self.mix, self.landmarks, coefficients, bias)

    def out_of_fold(self, task: Task, seed: int, progress: Progress = SILENT) -> Task:
        """The task with each row's scores from machines that did not see its group.

        A machine that saw only one side of its label says nothing about the final one, so
        the targets that it scores become unknown. Of a large task only the first folds are scored.
        """
        folds = grouped_folds(task.targets, task.groups, count=FOLDS, seed=seed)
        count = 1 + int(np.sum(np.bincount(folds).cumsum()[:-1] < _ENOUGH_SCORED_ROWS))
        scores, targets = np.empty(task.targets.shape, np.float32), task.targets.copy()
        for fold in range(count):
            held = folds == fold
            seen = np.where(held[:, None], UNKNOWN, task.targets)
            share = progress.part(fold / count, (fold + 1) / count)
            scores[held] = self.solver.solve(seen, share)[2][held]
            one_sided = ~((seen == PRESENT).any(axis=0) & (seen == ABSENT).any(axis=0))
            targets[np.ix_(held, one_sided & (task.targets == PRESENT).any(axis=0))] = UNKNOWN
        usable = folds < count
        if task.single_label:
            usable &= (targets == PRESENT).any(axis=1)
        return replace(task, vectors=scores, targets=targets, blocks=targets.shape[1:]).rows(usable)


class MultiKernelSvm(Learner):
    """One SVM per label on a learned mix of `kernels`, then a `MultiLabelMlp` on their scores.

    With no hidden units the second step is Platt scaling.
    """

    def __init__(
        self,
        kernels: tuple[str, ...] = tuple(KERNELS),
        cost: float = 0.3,
        landmarks: int = 2000,
        hidden_units: int = 32,
        seed: int = 0,
    ) -> None:
        self.kernels = kernels
        self.cost = cost
        self.landmarks = landmarks
        self.hidden_units = hidden_units
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Chain:
        if not self.kernels or not set(self.kernels) <= set(KERNELS):
            raise SettingError(f"kernels must be among {', '.join(KERNELS)}, not {self.kernels}.")
        machines = KernelMachines(
            task.vectors,
            task.targets,
            kernels=tuple(self.kernels),
            cost=self.cost,
            landmarks=self.landmarks,
            seed=self.seed,
            progress=progress.part(0, 0.3, "Comparing recordings"),
        )
        scores = machines.fit(task.targets, progress.part(0.3, 0.4, "Training the SVMs"))
        held_out = machines.out_of_fold(
            task, self.seed, progress.part(0.4, 0.8, "Scoring held-out recordings")
        )
        mlp = MultiLabelMlp(self.hidden_units, seed=self.seed)
        return Chain((scores,), mlp.learn(held_out, progress.part(0.8, 1, "Fitting probabilities")))


def multikernel_svm(
    *, kernel: str, cost: float, landmarks: int, hidden_units: int, seed: int
) -> MultiKernelSvm:
    """The learner for a recipe's flat settings. `kernel` is one name, or `all`."""
    kernels = tuple(KERNELS) if kernel == "all" else (kernel,)
    return MultiKernelSvm(kernels, cost, landmarks, hidden_units, seed)
