"""Train the detector's network on frames whose pixels are only partly labelled."""

from itertools import pairwise

import numpy as np

from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.pixel_features import FEATURES
from tagstudio.calls.targets import BACKGROUND, BOXED, CALL, TrainingFrames
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid
from tagstudio.progress import SILENT, Progress

_UNITS = (FEATURES, 48, 24, 1)
_BATCH_FRAMES = 128
_CALL_WEIGHT = 0.4
_BACKGROUND_WEIGHT = 0.35
_DECAY = 0.02


def untrained_classifier(rng: np.random.Generator) -> PixelClassifier:
    weights = [rng.normal(0, inputs**-0.5, (units, inputs)) for inputs, units in pairwise(_UNITS)]
    return PixelClassifier(
        tuple(layer.astype(np.float32) for layer in weights),
        tuple(np.zeros((units, 1), np.float32) for units in _UNITS[1:]),
    )


def fit_classifier(
    start: PixelClassifier,
    training: TrainingFrames,
    *,
    steps: int,
    rate: float,
    rng: np.random.Generator,
    progress: Progress = SILENT,
) -> PixelClassifier:
    """Adam from `start`, at a learning rate that falls from `rate` to nothing.

    The result does no masking: the training frames say which faint calls count.
    """
    classifier = PixelClassifier(
        tuple(map(np.copy, start.weights)), tuple(map(np.copy, start.biases))
    )
    arrays = [*classifier.weights, *classifier.biases]
    means, squares = ([np.zeros_like(array) for array in arrays] for _ in range(2))
    with single_threaded_blas():
        for step in range(1, steps + 1):
            batch = rng.integers(len(training.features), size=_BATCH_FRAMES)
            features = training.features[batch].astype(np.float32)
            slopes = gradients(
                classifier, *_informative_pixels(classifier, features, training.targets[batch], rng)
            )
            pace = rate * min(step / 30, 1 - (step - 1) / steps)
            for array, slope, mean, square in zip(arrays, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += max(0.01, 1 / step) * (np.square(slope) - square)
                array -= pace * (mean / (np.sqrt(square) + 1e-8) + _DECAY * array)
            if step % 50 == 0:
                progress.advance(step / steps)
    return classifier


def _informative_pixels(
    classifier: PixelClassifier, features: Array, targets: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The pixels to learn from: their features (FEATURES, pixels), truths and weights.

    A box says only that some pixel of each of its frames is a call, so the likeliest one stands
    for it. The likeliest background pixel is the one that would become a false box. A loud pixel
    drawn at random makes the mask cover the whole call.
    """
    logits = classifier.logits(features.reshape(-1, FEATURES).T).reshape(targets.shape)
    in_box = (targets >= BOXED).any(axis=1)
    picks = (
        (targets >= BOXED, logits, 1.0, 1.0),
        (targets == BACKGROUND, logits, 0.0, np.where(in_box, _BACKGROUND_WEIGHT, 1.0)),
        (targets == CALL, rng.random(targets.shape), 1.0, _CALL_WEIGHT),
    )
    chosen, truths, weights = [], [], []
    for allowed, order, truth, weight in picks:
        rows = np.where(allowed, order, -np.inf).argmax(axis=1)
        chosen.append(features[np.arange(len(features)), rows])
        truths.append(np.full(len(features), truth))
        weights.append(allowed.any(axis=1) * weight / len(features))
    return np.vstack(chosen).T, np.hstack(truths), np.hstack(weights)


def gradients(
    classifier: PixelClassifier, features: Array, truths: Array, weights: Array
) -> list[Array]:
    """Of the weighted log-loss: by each layer's weights, then by each layer's bias."""
    *inputs, logits = classifier.forward(features)
    error = ((sigmoid(logits) - truths) * weights).astype(logits.dtype)
    by_weights, by_bias = [], []
    for layer, values in zip(classifier.weights[::-1], inputs[::-1], strict=True):
        by_weights.append(error @ values.T)
        by_bias.append(error.sum(axis=1, keepdims=True))
        error = layer.T @ error * (values > 0)
    return by_weights[::-1] + by_bias[::-1]
