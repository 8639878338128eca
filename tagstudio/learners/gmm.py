"""A Gaussian mixture of frames per label, and Bayes' rule.

The mixtures are tied: all have one narrow Gaussian on each word of the dictionary, and differ in
their weights. A frame then belongs to its nearest word, the Gaussians cancel in Bayes' rule, and
a window's histogram is all that the fit and the likelihood need.
"""

import numpy as np

from tagstudio.learners.base import Learner, Task, prior_logits
from tagstudio.parts import Array
from tagstudio.predictors.linear import Linear
from tagstudio.predictors.network import Chain
from tagstudio.predictors.word_models import WordShares
from tagstudio.progress import Progress


class TiedMixtures(Learner):
    """From word counts (rows, words). Nothing is random.

    Each mixture starts with `smoothing` recordings' worth of the mixture of all rows. A window
    counts as `evidence` independent frames: its real ones are so alike that counting them all
    would make every probability 0 or 1.
    """

    def __init__(self, smoothing: float = 1.0, evidence: float = 2.0, seed: int = 0) -> None:
        self.smoothing = smoothing
        self.evidence = evidence
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Chain:
        shares = WordShares().apply(task.vectors)
        having, lacking = task.sides()
        logs = np.log(self.mixture_weights(shares, having))
        if not task.single_label:
            logs -= np.log(self.mixture_weights(shares, lacking))
        progress.advance(1)
        bias = prior_logits(task.soft_targets, single_label=task.single_label)
        return Chain((WordShares(),), Linear(self.evidence * logs, bias, task.single_label))

    def mixture_weights(self, shares: Array, members: Array) -> Array:
        """(words, labels): for each column of `members` (rows, labels), the mixture of its rows."""
        totals = shares.T @ members + self.smoothing * shares.mean(axis=0)[:, None]
        return totals / totals.sum(axis=0)
