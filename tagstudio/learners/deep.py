"""The deep recipes' learner: principal components, an unsupervised stack of layers, then SVMs."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagstudio.learners.autoencoder import SparseAutoencoder
from tagstudio.learners.base import Learner, Task
from tagstudio.learners.rbm import StackedRbm
from tagstudio.learners.svm import multikernel_svm
from tagstudio.learners.unsupervised import GreedyStack
from tagstudio.learners.whitening import PcaWhitening
from tagstudio.predictors.network import Chain
from tagstudio.progress import Progress

_MOST_PRETRAINING_ROWS = 10_000


class DeepLearner(Learner):
    """Fits `whitening` and `stack` on labelled and unlabelled rows, and `classifier` on codes."""

    def __init__(
        self, whitening: PcaWhitening, stack: GreedyStack, classifier: Learner, seed: int = 0
    ) -> None:
        self.whitening = whitening
        self.stack = stack
        self.classifier = classifier
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Chain:
        labelled = len(task.vectors)
        order = np.random.default_rng(self.seed).permutation(labelled + len(task.unlabelled))
        chosen = np.sort(order[:_MOST_PRETRAINING_ROWS])
        sample = np.vstack(
            [
                task.vectors[chosen[chosen < labelled]],
                task.unlabelled[chosen[chosen >= labelled] - labelled],
            ]
        )
        projection = self.whitening.learn(
            sample, progress.part(0, 0.05, "Finding principal components")
        )
        self.chosen_ = {"damping": self.whitening.damping_}
        stack = self.stack.learn(projection.apply(sample), progress.part(0.05, 0.7))
        codes = stack.apply(projection.apply(task.vectors))
        coded = replace(task, vectors=codes, unlabelled=codes[:0], blocks=(codes.shape[1],))
        return Chain((projection, stack), self.classifier.learn(coded, progress.part(0.7, 1)))


def autoencoder_svm(**settings: Any) -> DeepLearner:
    return _assemble(SparseAutoencoder, **settings)


def rbm_svm(**settings: Any) -> DeepLearner:
    return _assemble(StackedRbm, **settings)


def _assemble(
    stack: type[SparseAutoencoder | StackedRbm],
    *,
    components: int,
    damping: float | None,
    layer_1: int,
    layer_2: int,
    layer_3: int,
    kernel: str,
    cost: float,
    landmarks: int,
    hidden_units: int,
    seed: int,
    **stack_settings: Any,
) -> DeepLearner:
    """The pipeline for a recipe's flat settings. A layer of no units is left out."""
    layers = tuple(units for units in (layer_1, layer_2, layer_3) if units)
    return DeepLearner(
        PcaWhitening(components, damping, seed),
        stack(layers, seed=seed, **stack_settings),
        multikernel_svm(
            kernel=kernel, cost=cost, landmarks=landmarks, hidden_units=hidden_units, seed=seed
        ),
        seed,
    )
