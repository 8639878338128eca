"""The multi-label perceptron that turns one score per label into probabilities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagstudio.learners.base import Learner, Task, log_loss, prior_logits
from tagstudio.learners.lbfgs import minimise
from tagstudio.learners.packing import unpack
from tagstudio.parts import Array
from tagstudio.predictors.network import Layer, Perceptron
from tagstudio.progress import Progress

# The penalty is a Gaussian prior, so with few rows a label keeps to what is usual: its own
# frequency, and a slope near the one that all labels share.
_USUAL_SLOPE = 2.0
_COMMON_SLOPE_PRECISION = 0.25
_SLOPE_PRECISION = 4.0
_BIAS_PRECISION = 0.25


@dataclass(frozen=True, eq=False)
class MlpObjective:
    """The log-loss and the prior, per row, with their gradient. The prior's centre is zero."""

    task: Task
    units: int
    decay: float

    def start(self, rng: np.random.Generator) -> Array:
        labels = self.task.targets.shape[1]
        point = np.zeros(1 + 2 * labels + (2 * labels + 1) * self.units, self.task.vectors.dtype)
        *_, first, _, _ = self._unpack(point)
        first[:] = rng.normal(0, labels**-0.5, first.shape)
        return point

    def model(self, point: Array) -> Perceptron:
        common, slopes, bias, first, hidden_bias, second = self._unpack(point)
        single_label = self.task.single_label
        return Perceptron(
            _USUAL_SLOPE + common + slopes,
            bias + self._prior,
            Layer(first, hidden_bias, "tanh"),
            second,
            single_label,
        )

    def __call__(self, point: Array) -> tuple[float, Array]:
        scores, model = self.task.vectors, self.model(point)
        activations, logits = model.forward(scores)
        loss, residual = log_loss(logits, self.task.soft_targets, single_label=model.single_label)
        back = residual @ model.weights.T * (1 - np.square(activations))
        d_slopes = np.einsum("ij,ij->j", residual, scores)
        parts = (
            d_slopes.sum(),
            d_slopes,
            residual.sum(axis=0),
            scores.T @ back,
            back.sum(axis=0),
            activations.T @ residual,
        )
        prior_gradient = np.full_like(point, self.decay)
        common, slopes, bias, *_ = self._unpack(prior_gradient)
        common[:], slopes[:], bias[:] = _COMMON_SLOPE_PRECISION, _SLOPE_PRECISION, _BIAS_PRECISION
        prior_gradient *= point / len(scores)
        return loss + float(prior_gradient @ point) / 2, np.concatenate(
            parts, axis=None
        ) + prior_gradient

    @cached_property
    def _prior(self) -> Array:
        return prior_logits(self.task.soft_targets, single_label=self.task.single_label)

    def _unpack(self, point: Array) -> list[Array]:
        labels, units = self.task.targets.shape[1], self.units
        return unpack(point, (1,), (labels,), (labels,), (labels, units), (units,), (units, labels))


class MultiLabelMlp(Learner):
    """Its features are scores, one per label, from a model that did not see their rows.

    `decay` is the precision of the Gaussian prior on the hidden layer's weights.
    """

    def __init__(
        self, hidden_units: int = 32, decay: float = 20.0, iterations: int = 200, seed: int = 0
    ) -> None:
        self.hidden_units = hidden_units
        self.decay = decay
        self.iterations = iterations
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Perceptron:
        def report(iteration: int, loss: float) -> None:
            progress.advance(iteration / self.iterations)
            progress.loss("Probabilities from scores", loss)

        if task.vectors.shape != task.targets.shape:
            raise ValueError(
                f"X must have one score per label, but has shape {task.vectors.shape}."
            )
        objective = MlpObjective(task, self.hidden_units, self.decay)
        point = objective.start(np.random.default_rng(self.seed))
        if len(task.vectors):
            point = minimise(
                objective, point, iterations=self.iterations, tolerance=1e-6, on_step=report
            )
        return objective.model(point)
