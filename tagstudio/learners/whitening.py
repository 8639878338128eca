"""PCA whitening of standardised features."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from tagstudio.learners.unsupervised import Transformer
from tagstudio.parts import Array
from tagstudio.predictors.network import Projection
from tagstudio.progress import Progress

_LEAST_AUTOMATIC_DAMPING = 0.003


class PcaWhitening(Transformer):
    """Keeps at most `components` axes, and none along which the data does not vary.

    Each is scaled as if its variance were larger by `damping` times the first axis's. So 0 gives
    unit variances, and 1 or more does little but rotate. `None` damps more the fewer rows there
    are per axis: whitening a handful of rows would put them all equally far apart.
    """

    def __init__(self, components: int = 64, damping: float | None = None, seed: int = 0) -> None:
        self.components = components
        self.damping = damping
        self.seed = seed

    def learn(self, vectors: Array, progress: Progress) -> Projection:
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        standard = vectors - mean
        spread = standard.std(axis=0)
        # What varies only by rounding must not be blown up to the size of a real feature.
        gain = 1 / np.where(spread > 1e-5 * np.abs(mean) + 1e-12, spread, np.inf)
        standard *= gain
        progress.advance(0.2)
        count = min(self.components, *standard.shape)
        _, singular, axes = randomized_svd(standard, count, n_iter=4, random_state=self.seed)
        kept = max(int(np.sum(singular > 1e-4 * singular[0])), 1)
        variances = np.square(singular[:kept]) / len(vectors)
        automatic = max((kept / len(vectors)) ** 2, _LEAST_AUTOMATIC_DAMPING)
        self.damping_ = float(automatic if self.damping is None else self.damping)
        deviations = np.sqrt(variances + self.damping_ * variances[0] + 1e-12)
        return Projection(mean, gain[:, None] * axes[:kept].T / deviations)
