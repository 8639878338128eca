"""The stack of restricted Boltzmann machines, trained by one-step contrastive divergence."""

from dataclasses import dataclass

import numpy as np

from tagstudio.learners.packing import unpack
from tagstudio.learners.unsupervised import GreedyStack, centre_and_scale, for_raw_inputs
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid
from tagstudio.predictors.network import Layer
from tagstudio.progress import Progress

_BATCH_ROWS = 64
_MOMENTUM = 0.9
_UPDATES_PER_REPORT = 20
# Gaussian visible units are unbounded, and overshoot at the rate that suits binary ones. All
# hidden units push on each of them at once, so a wider layer needs a lower rate still.
_GAUSSIAN_SLOWDOWN = 0.2
_WIDEST_AT_FULL_RATE = 300
_LARGEST_GRADIENT_RMS = 0.3


@dataclass(frozen=True, eq=False)
class Rbm:
    """An RBM: binary hidden units over visible ones that are binary, or unit-variance Gaussian."""

    hidden: Layer
    visible_bias: Array
    gaussian: bool

    def reconstruct(self, states: Array) -> Array:
        """(rows, features): the visible units' means, given the hidden states (rows, units)."""
        sums = states @ self.hidden.weights.T + self.visible_bias
        return sums if self.gaussian else sigmoid(sums)

    def contrastive_divergence(self, batch: Array, rng: np.random.Generator) -> tuple[float, Array]:
        """The mean squared reconstruction error, and an estimate of the likelihood's gradient.

        The gradient is flat: the weights, the hidden bias, then the visible bias.
        """
        probabilities = self.hidden.apply(batch)
        states = (rng.random(probabilities.shape, np.float32) < probabilities).astype(np.float32)
        reconstruction = self.reconstruct(states)
        visible, hidden = (
            np.vstack([batch, reconstruction]),
            np.vstack([probabilities, -self.hidden.apply(reconstruction)]),
        )
        errors = batch - reconstruction
        sums = np.concatenate([visible.T @ hidden, hidden.sum(axis=0), errors.sum(axis=0)], None)
        return float(np.square(errors).mean()), sums / len(batch)


class StackedRbm(GreedyStack):
    """Gaussian visible units in the first layer and binary ones above.

    Each layer gets `updates` steps on small random batches, however many rows there are.
    """

    title = "Boltzmann machine"

    def __init__(
        self,
        layers: tuple[int, ...] = (300, 100, 30),
        updates: int = 2000,
        learning_rate: float = 0.05,
        decay: float = 0.003,
        seed: int = 0,
    ) -> None:
        self.layers = layers
        self.updates = updates
        self.learning_rate = learning_rate
        self.decay = decay
        self.seed = seed

    def learn_layer(
        self, inputs: Array, depth: int, rng: np.random.Generator, progress: Progress
    ) -> Layer:
        units = self.layers[depth]
        if depth > 0:
            return self.train(inputs, units, rng, progress, gaussian=False).hidden
        mean, scale = centre_and_scale(inputs)
        machine = self.train((inputs - mean) * scale, units, rng, progress, gaussian=True)
        return for_raw_inputs(machine.hidden, mean, scale)

    def train(
        self,
        inputs: Array,
        units: int,
        rng: np.random.Generator,
        progress: Progress,
        *,
        gaussian: bool,
    ) -> Rbm:
        """One machine on (rows, features). The rate falls to zero over the updates."""
        rows, features = inputs.shape
        point = np.zeros(features * units + units + features, np.float32)
        weights, hidden_bias, visible_bias = unpack(point, (features, units), (units,), (features,))
        weights[:] = rng.normal(0, (features + units) ** -0.5, weights.shape)
        if not gaussian:
            share = np.clip(inputs.mean(axis=0), 1e-3, 1 - 1e-3)
            visible_bias[:] = np.log(share / (1 - share))
        machine = Rbm(Layer(weights, hidden_bias, "sigmoid"), visible_bias, gaussian)
        slowdown = _GAUSSIAN_SLOWDOWN * min(_WIDEST_AT_FULL_RATE / units, 1) if gaussian else 1
        rate = self.learning_rate * slowdown
        longest = _LARGEST_GRADIENT_RMS * len(point) ** 0.5
        velocity, errors = np.zeros_like(point), []
        for update in range(1, self.updates + 1):
            error, gradient = machine.contrastive_divergence(
                inputs[rng.integers(rows, size=_BATCH_ROWS)], rng
            )
            gradient[: weights.size] -= self.decay * weights.ravel()
            velocity *= _MOMENTUM
            velocity += gradient * (longest / max(float(np.linalg.norm(gradient)), longest))
            point += rate * (1 - (update - 1) / self.updates) * velocity
            errors.append(error)
            if update % _UPDATES_PER_REPORT == 0 or update == self.updates:
                progress.advance(update / self.updates)
                progress.loss(progress.stage, float(np.mean(errors[-_UPDATES_PER_REPORT:])))
        return machine
