"""Regularised logistic regression for all labels in one problem.

The objective is the log-loss, summed over labels and averaged over rows, plus `strength` times
the sum of squared (`l2`) or absolute (`l1`) weights. The bias is not penalised.
"""

from collections.abc import Callable

import numpy as np

from tagstudio.errors import SettingError
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.learners.base import Learner, Task, log_loss, prior_logits
from tagstudio.learners.lbfgs import minimise
from tagstudio.parts import Array
from tagstudio.predictors.base import link
from tagstudio.predictors.linear import Linear
from tagstudio.progress import Progress

DEFAULT_STRENGTH = {"none": 0.0, "l2": 0.01, "l1": 0.001}
_SEARCHED_FACTORS = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01)
_STEPS_PER_WORKING_SET = 10
_L1_TOLERANCE = 1e-5

Solver = Callable[[float, Progress], Linear]


class JointLogistic(Learner):
    """One sigmoid per label, or a softmax when each row has exactly one label.

    `strength=None` takes the penalty's default. `tune` chooses it by inner cross-validation.
    """

    def __init__(
        self,
        penalty: str = "l2",
        strength: float | None = None,
        tune: bool = False,
        iterations: int = 1000,
        seed: int = 0,
    ) -> None:
        self.penalty = penalty
        self.strength = strength
        self.tune = tune
        self.iterations = iterations
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Linear:
        if self.penalty not in DEFAULT_STRENGTH:
            raise SettingError(f"penalty must be none, l2 or l1, not {self.penalty!r}.")
        strength = DEFAULT_STRENGTH[self.penalty]
        if self.penalty != "none" and self.tune:
            strength = self._best_strength(task, progress.part(0, 0.8, "Choosing λ"))
            progress = progress.part(0.8, 1)
        elif self.penalty != "none" and self.strength is not None:
            strength = self.strength
        self.chosen_ = {"strength": strength}
        return self._solver(task)(strength, progress)

    def _solver(self, task: Task) -> Solver:
        prepare = _proximal_solver if self.penalty == "l1" else _smooth_solver
        return prepare(task, self.iterations)

    def _best_strength(self, task: Task, progress: Progress) -> float:
        strengths = [DEFAULT_STRENGTH[self.penalty] * factor for factor in _SEARCHED_FACTORS]
        folds = grouped_folds(task.targets, task.groups, count=3, seed=self.seed)
        if folds.max() == 0:
            return DEFAULT_STRENGTH[self.penalty]
        losses = np.zeros(len(strengths))
        for fold in progress.track(range(folds.max() + 1), folds.max() + 1):
            solve, held = self._solver(task.rows(folds != fold)), task.rows(folds == fold)
            for index, strength in enumerate(strengths):
                model = solve(strength, progress.muted())
                logits = held.vectors @ model.weights + model.bias
                loss, _ = log_loss(logits, held.soft_targets, single_label=task.single_label)
                losses[index] += loss * len(logits)
        return strengths[int(losses.argmin())]


def _smooth_solver(task: Task, iterations: int) -> Solver:
    """L-BFGS in the data's principal axes, where a diagonal scale undoes most of the curvature.

    The optimum lies in the span of the rows, so wide data needs no more axes than it has rows.
    """
    mean = task.vectors.mean(axis=0)
    centred = task.vectors - mean
    rows, features = centred.shape
    wide = rows < features
    squares, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = squares > max(squares[-1] * 1e-7, 1e-12)
    squares, axes = squares[kept], axes[:, kept]
    scores = axes * np.sqrt(squares) if wide else centred @ axes
    design = np.hstack([scores, np.ones((rows, 1), np.float32)])
    variances = np.append(squares / rows, np.float32(1))[:, None]
    targets = task.soft_targets
    start_bias = prior_logits(targets, single_label=task.single_label)
    prior = link(start_bias, single_label=task.single_label)

    def solve(strength: float, progress: Progress) -> Linear:
        # A fitted model is surer than the prior, so its curvature is lower by about this much.
        curvature = 0.5 * prior * (1 - prior) * variances
        scale = 1 / np.sqrt(curvature + 2 * (strength or DEFAULT_STRENGTH["l2"]))
        scale[-1] = 1 / np.sqrt(curvature[-1])

        def objective(point: Array) -> tuple[float, Array]:
            weights = point.reshape(scale.shape) * scale
            loss, residual = log_loss(design @ weights, targets, single_label=task.single_label)
            gradient = design.T @ residual
            gradient[:-1] += 2 * strength * weights[:-1]
            penalty = strength * np.square(weights[:-1]).sum(dtype=np.float64)
            return loss + float(penalty), (gradient * scale).ravel()

        start = np.zeros_like(scale)
        start[-1] = start_bias / scale[-1]
        point = minimise(
            objective,
            start.ravel(),
            iterations=iterations,
            tolerance=1e-6,
            first_step=0.5,
            on_step=lambda iteration, loss: _report(progress, iteration / 40, loss),
        )
        solution = point.reshape(scale.shape) * scale
        if wide:
            weights = centred.T @ (axes @ (solution[:-1] / np.sqrt(squares)[:, None]))
        else:
            weights = axes @ solution[:-1]
        return Linear(weights, solution[-1] - mean @ weights, task.single_label)

    return solve


def _proximal_solver(task: Task, iterations: int) -> Solver:
    """Accelerated proximal gradient (FISTA) with restarts. Soft thresholding leaves exact zeros.

    Steps are taken on a working set: the features that have a weight, or would get one.
    """
    mean = task.vectors.mean(axis=0)
    spread = np.maximum(task.vectors.std(axis=0), 1e-6)
    # Columns of unit variance amount to one step size per feature.
    columns = np.ones((len(mean) + 1, len(task.vectors)), np.float32)
    columns[:-1] = ((task.vectors - mean) / spread).T
    all_costs = np.append(1 / spread, np.float32(0))[:, None]
    targets = task.soft_targets

    def smooth(logits: Array) -> tuple[float, Array]:
        return log_loss(logits, targets, single_label=task.single_label)

    def solve(strength: float, progress: Progress) -> Linear:
        active = np.arange(len(columns)) == len(mean)
        point = prior_logits(targets, single_label=task.single_label)[None]
        logits = columns[active].T @ point
        ahead, ahead_logits = point, logits
        step, momentum, previous, checked = 1.0, 0, np.inf, np.inf
        for iteration in range(iterations):
            base, residual = smooth(ahead_logits)
            if iteration % _STEPS_PER_WORKING_SET == 0:
                if abs(checked - previous) <= _L1_TOLERANCE * previous < np.inf:
                    break
                point, ahead, checked = _expand(point, active), _expand(ahead, active), previous
                pulled = np.abs(columns @ residual) >= strength * all_costs
                active = (pulled | (point != 0) | (ahead != 0)).any(axis=1)
                point, ahead = point[active], ahead[active]
                design, costs = columns[active].T, all_costs[active]
            gradient = design.T @ residual
            step *= 1.1
            while True:
                moved, limit = ahead - step * gradient, step * strength * costs
                new = moved - np.clip(moved, -limit, limit)
                new_logits, move = design @ new, new - ahead
                loss, _ = smooth(new_logits)
                bound = base + np.vdot(gradient, move) + np.vdot(move, move) / (2 * step)
                if not loss > bound + 1e-6 * base:
                    break
                step /= 2
            loss += strength * float((costs.T @ np.abs(new)).sum(dtype=np.float64))
            momentum = 0 if loss > previous else momentum + 1
            push = momentum / (momentum + 3)
            ahead = new + push * (new - point)
            ahead_logits = new_logits + push * (new_logits - logits)
            point, logits, previous = new, new_logits, loss
            _report(progress, iteration / 300, loss)
        point = _expand(point, active)
        weights = point[:-1] / spread[:, None]
        return Linear(weights, point[-1] - mean @ weights, task.single_label)

    return solve


def _expand(rows: Array, active: Array) -> Array:
    """(features, labels): `rows` where `active` is true, and zeros elsewhere."""
    whole = np.zeros((len(active), rows.shape[1]), np.float32)
    whole[active] = rows
    return whole


def _report(progress: Progress, typical_runs: float, loss: float) -> None:
    # Nobody knows when a solver will converge, so the bar slows down instead of ending early.
    progress.advance(1 - np.exp(-2 * typical_runs))
    progress.loss("Logistic regression", loss)
