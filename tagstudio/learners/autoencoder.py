"""The stacked sparse autoencoder: tanh codes, a linear decoder, and L-BFGS."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.learners.lbfgs import minimise
from tagstudio.learners.packing import unpack
from tagstudio.learners.unsupervised import GreedyStack, centre_and_scale, for_raw_inputs
from tagstudio.parts import Array
from tagstudio.predictors.network import Layer
from tagstudio.progress import Progress


@dataclass(frozen=True, eq=False)
class LayerObjective:
    """One layer's loss and gradient, in the precision of `inputs` (rows, features).

    The loss is half the squared error, summed over features and averaged over rows, plus
    `decay` / 2 times the squared weights, plus `sparsity_weight` times the divergence of each
    unit's mean activation, mapped to 0..1, from `sparsity`.
    """

    inputs: Array
    units: int
    decay: float
    sparsity: float
    sparsity_weight: float

    def start(self, rng: np.random.Generator) -> Array:
        """Small random weights, with every unit near its target activation."""
        features = self.inputs.shape[1]
        point = np.zeros((2 * features + 1) * self.units + features, self.inputs.dtype)
        encoder, decoder, code_bias, _ = self._unpack(point)
        encoder[:] = rng.normal(0, (features + self.units) ** -0.5, encoder.shape)
        decoder[:] = encoder.T
        code_bias[:] = np.arctanh(2 * self.sparsity - 1)
        return point

    def encoder(self, point: Array) -> Layer:
        weights, _, bias, _ = self._unpack(point)
        return Layer(weights, bias, "tanh")

    def __call__(self, point: Array) -> tuple[float, Array]:
        rows, features = self.inputs.shape
        _, decoder, _, output_bias = self._unpack(point)
        gradient = np.empty_like(point)
        d_encoder, d_decoder, d_code_bias, d_output_bias = self._unpack(gradient)
        averager = np.full(rows, 1 / rows, point.dtype)

        codes = self.encoder(point).apply(self.inputs)
        mean_code = averager @ codes
        # Decoding centred codes is the same model, since the output bias is free, but it keeps
        # the codes' common offset from dominating the curvature.
        centred = codes - mean_code
        errors = centred @ decoder
        errors += output_bias
        errors -= self.inputs
        active = np.clip((mean_code.astype(np.float64) + 1) / 2, 1e-6, 1 - 1e-6)
        on, off = self.sparsity / active, (1 - self.sparsity) / (1 - active)
        divergence = (self.sparsity * np.log(on) + (1 - self.sparsity) * np.log(off)).sum()
        weights = point[: 2 * features * self.units]
        loss = _sum_of_squares(errors) / (2 * rows) + self.sparsity_weight * float(divergence)
        loss += self.decay / 2 * _sum_of_squares(weights.reshape(-1, self.units))

        np.matmul(centred.T, errors, out=d_decoder)
        np.matmul(averager, errors, out=d_output_bias)
        back = errors @ decoder.T
        back += (self.sparsity_weight / 2 * (off - on)).astype(
            point.dtype
        ) - decoder @ d_output_bias
        np.square(codes, out=codes)
        back *= np.subtract(1, codes, out=codes)
        np.matmul(self.inputs.T, back, out=d_encoder)
        np.matmul(averager, back, out=d_code_bias)
        d_weights = gradient[: len(weights)]
        d_weights /= rows
        d_weights += self.decay * weights
        return loss, gradient

    def solve(self, start: Array, iterations: int, on_step: Callable[[int, float], None]) -> Array:
        """L-BFGS in the inputs' principal axes, where a diagonal scale evens out the curvature.

        An encoder weight's curvature grows with its input's variance, and the variances span
        several orders of magnitude. Turning the inputs changes no term of the loss.
        """
        variances, axes = np.linalg.eigh(self.inputs.T @ self.inputs / len(self.inputs))
        rotated = replace(self, inputs=self.inputs @ axes)
        scale = np.ones_like(start)
        self._unpack(scale)[0][:] = np.sqrt(0.3 / (variances + 0.1))[:, None]

        def scaled(point: Array) -> tuple[float, Array]:
            loss, gradient = rotated(point * scale)
            gradient *= scale
            return loss, gradient

        first = self._rotate(start, axes) / scale
        best = minimise(scaled, first, iterations=iterations, memory=5, on_step=on_step)
        return self._rotate(best * scale, axes.T)

    def _rotate(self, point: Array, axes: Array) -> Array:
        """The same autoencoder, for `inputs @ axes`."""
        encoder, decoder, code_bias, output_bias = self._unpack(point)
        return np.concatenate(
            [axes.T @ encoder, decoder @ axes, code_bias, output_bias @ axes], None
        )

    def _unpack(self, point: Array) -> list[Array]:
        features, units = self.inputs.shape[1], self.units
        return unpack(point, (features, units), (units, features), (units,), (features,))


class SparseAutoencoder(GreedyStack):
    """Each layer sees its inputs centred and scaled to a mean variance of one.

    Without that the penalties outweigh the error in the upper layers, and their codes collapse.
    """

    title = "Autoencoder"

    def __init__(
        self,
        layers: tuple[int, ...] = (300, 100, 30),
        iterations: int = 400,
        decay: float = 0.003,
        sparsity: float = 0.1,
        sparsity_weight: float = 3.0,
        seed: int = 0,
    ) -> None:
        self.layers = layers
        self.iterations = iterations
        self.decay = decay
        self.sparsity = sparsity
        self.sparsity_weight = sparsity_weight
        self.seed = seed

    def objective(self, scaled_inputs: Array, units: int) -> LayerObjective:
        return LayerObjective(scaled_inputs, units, self.decay, self.sparsity, self.sparsity_weight)

    def learn_layer(
        self, inputs: Array, depth: int, rng: np.random.Generator, progress: Progress
    ) -> Layer:
        def report(iteration: int, loss: float) -> None:
            progress.advance(iteration / self.iterations)
            progress.loss(progress.stage, loss)

        mean, scale = centre_and_scale(inputs)
        objective = self.objective((inputs - mean) * scale, self.layers[depth])
        point = objective.solve(objective.start(rng), self.iterations, report)
        return for_raw_inputs(objective.encoder(point), mean, scale)


def _sum_of_squares(matrix: Array) -> float:
    # One float32 sum over everything is too coarse for the line search near the optimum.
    return float(np.vecdot(matrix, matrix).sum(dtype=np.float64))
