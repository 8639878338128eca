"""Multi-instance, multi-label learning: a perceptron on each instance, max-pooled per label."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import UNKNOWN
from tagstudio.learners.base import Learner, Task, log_loss, prior_logits
from tagstudio.learners.lbfgs import minimise
from tagstudio.learners.packing import unpack
from tagstudio.parts import Array
from tagstudio.predictors.base import link
from tagstudio.predictors.instances import InstanceNetwork, RankScale, max_pool, unpad
from tagstudio.predictors.network import Layer
from tagstudio.progress import Progress

_TEMPERATURES = (1.0, 0.3, 0.0)
"""Under a hard maximum only the leading instance gets a gradient, so training starts softer."""
_BIAS_PRECISION = 0.25
_SHARE_WITHOUT_CALLS = 0.1
"""How common a label is supposed to be in empty bags, beside its frequency in all"""


@dataclass(frozen=True, eq=False)
class BagObjective:
    """Log-loss and Gaussian prior per bag, with their gradient. No bag is empty."""

    untrained: InstanceNetwork
    """A point holds what is added to its bias, and its other weights."""
    scaled: Array
    """(instances, values), bag after bag"""
    sizes: Array
    targets: Array
    decay: float
    softness: float = 0.0
    """In logits: the temperature of a log-mean-exp over instances. At 0 it is their maximum."""

    def start(self) -> Array:
        network = self.untrained
        parts = (network.hidden.weights, network.hidden.bias, network.weights, 0 * network.bias)
        return np.concatenate(parts, axis=None)

    def model(self, point: Array) -> InstanceNetwork:
        network = self.untrained
        values, units = network.hidden.weights.shape
        shapes = (values, units), (units,), network.weights.shape, network.bias.shape
        first, hidden_bias, second, bias = unpack(point, *shapes)
        hidden = Layer(first, hidden_bias, "tanh")
        return replace(network, hidden=hidden, weights=second, bias=network.bias + bias)

    def __call__(self, point: Array) -> tuple[float, Array]:
        model = self.model(point)
        activations, logits = model.forward(self.scaled)
        pooled = max_pool(logits, self.sizes)
        logits -= np.repeat(pooled, self.sizes, axis=0)
        shares = (
            np.exp(logits / self.softness) if self.softness else (logits == 0).astype(point.dtype)
        )
        totals = np.add.reduceat(shares, np.cumsum(self.sizes) - self.sizes)
        pooled += self.softness * np.log(totals / self.sizes[:, None])
        loss, residual = log_loss(pooled, self.targets, single_label=model.single_label)
        shares *= np.repeat(residual / totals, self.sizes, axis=0)
        back = shares @ model.weights.T * (1 - np.square(activations))
        parts = (self.scaled.T @ back, back.sum(axis=0), activations.T @ shares, shares.sum(axis=0))
        prior_gradient = np.full_like(point, self.decay)
        prior_gradient[-len(model.bias) :] = _BIAS_PRECISION
        prior_gradient *= point / len(self.sizes)
        return loss + float(prior_gradient @ point) / 2, np.concatenate(
            parts, axis=None
        ) + prior_gradient


class MimlMlp(Learner):
    """Each row is a bag, padded with zeros and flattened. Each of its `blocks` is one instance.

    `decay` is the precision of the Gaussian prior on the weights.
    """

    def __init__(
        self, hidden_units: int = 64, decay: float = 5.0, iterations: int = 300, seed: int = 0
    ) -> None:
        self.hidden_units = hidden_units
        self.decay = decay
        self.iterations = iterations
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> InstanceNetwork:
        values, units = task.blocks[0], self.hidden_units
        instances, sizes = unpad(task.vectors, values)
        targets = task.soft_targets
        prior = prior_logits(targets, single_label=task.single_label)
        first = np.random.default_rng(self.seed).standard_normal((values, units), np.float32)
        untrained = InstanceNetwork(
            RankScale.of(instances),
            Layer(first * values**-0.5, np.zeros(units, np.float32), "tanh"),
            np.zeros((units, len(prior)), np.float32),
            prior,
            _empty_logits(targets[sizes == 0], prior, single_label=task.single_label),
            task.single_label,
        )
        if not len(instances):
            return untrained
        filled, scaled = sizes > 0, untrained.scale.apply(instances)
        objective = BagObjective(untrained, scaled, sizes[filled], targets[filled], self.decay)
        point, steps = objective.start(), -(-self.iterations // len(_TEMPERATURES))
        for stage, softness in enumerate(_TEMPERATURES):

            def report(step: int, loss: float, done: int = stage * steps) -> None:
                progress.advance((done + step) / (len(_TEMPERATURES) * steps))
                progress.loss("Labels from segments", loss)

            softened = replace(objective, softness=softness)
            point = minimise(softened, point, iterations=steps, tolerance=1e-5, on_step=report)
        return objective.model(point)


def _empty_logits(targets: Array, prior: Array, *, single_label: bool) -> Array:
    """(labels,) from the targets of the empty bags, of which there may be none."""
    expected = _SHARE_WITHOUT_CALLS * link(prior, single_label=single_label)
    share = (np.maximum(targets, 0).sum(axis=0) + expected) / ((targets != UNKNOWN).sum(axis=0) + 1)
    return np.log(share if single_label else share / (1 - share)).astype(np.float32)
