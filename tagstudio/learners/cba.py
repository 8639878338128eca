"""Codeword Bernoulli Average: each label is drawn from one randomly chosen word of a window."""

import numpy as np

from tagstudio.learners.base import Learner, Task, prior_logits
from tagstudio.predictors.base import sigmoid
from tagstudio.predictors.word_models import WordAverage, WordShares
from tagstudio.progress import Progress

_TOLERANCE = 1e-5
_TINY = 1e-12


class CodewordBernoulliAverage(Learner):
    """EM on word counts (rows, words), from each label's frequency.

    Every word starts with `smoothing` recordings' worth of that frequency, so that a rare word
    is never certain. With 0 the result is the maximum of the likelihood. Nothing is random.
    """

    def __init__(self, smoothing: float = 0.03, iterations: int = 100, seed: int = 0) -> None:
        self.smoothing = smoothing
        self.iterations = iterations
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> WordAverage:
        shares = WordShares().apply(task.vectors)
        present, absent = task.sides()
        prior = sigmoid(prior_logits(task.soft_targets, single_label=False))
        chances = np.tile(prior, (shares.shape[1], 1))
        smoothing, previous = self.smoothing + _TINY, np.inf
        for iteration in range(1, self.iterations + 1):
            means = shares @ chances
            if_present, if_absent = np.maximum(means, 1e-7), np.maximum(1 - means, 1e-7)
            # Each word's responsibility for each target, summed over rows without storing it.
            yes = chances * (shares.T @ (present / if_present)) + smoothing * prior
            no = (1 - chances) * (shares.T @ (absent / if_absent)) + smoothing * (1 - prior)
            chances = yes / (yes + no)
            likelihoods = present * np.log(if_present) + absent * np.log(if_absent)
            loss = -float(likelihoods.sum(dtype=np.float64)) / len(shares)
            progress.advance(iteration / self.iterations)
            progress.loss("Codeword Bernoulli Average", loss)
            if abs(previous - loss) <= _TOLERANCE * loss:
                break
            previous = loss
        return WordAverage(chances, task.single_label)
