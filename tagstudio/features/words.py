"""The bag of audio words: how often a window's frames fall on each entry of a dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import Encoder, FrontEnd
from tagstudio.features.sampling import sample_frames
from tagstudio.learners.kmeans import kmeans, nearest
from tagstudio.parts import Array
from tagstudio.progress import Progress

_LEAST_FRAMES_PER_WORD = 20
_TOLERANCE = 3e-3


@dataclass(frozen=True, eq=False)
class BagOfWords(Encoder, kind="bag-of-words"):
    """Encodes frames as a histogram of their nearest dictionary entries."""

    mean: Array
    spread: Array
    dictionary: Array
    """(words, values), in standardised units"""

    def encode(self, frames: Array) -> Array:
        """Each word's share of the frames, in per cent."""
        words = nearest((frames - self.mean) / self.spread, self.dictionary)
        counts = np.bincount(words, minlength=len(self.dictionary))
        return (counts * (100 / len(frames))).astype(np.float32)


def fit_bag_of_words(
    windows: Sequence[Array],
    _front_end: FrontEnd | None,
    *,
    words: int,
    dictionary_frames: int,
    seed: int,
    progress: Progress,
) -> BagOfWords:
    """Standardise a sample of frames, and cluster it into a dictionary by k-means."""
    sample = sample_frames(windows, dictionary_frames, seed=seed, progress=progress.part(0, 0.15))
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = sample.std(axis=0, dtype=np.float64).astype(np.float32)
    spread[spread < 1e-6] = 1
    count = min(words, max(len(sample) // _LEAST_FRAMES_PER_WORD, 8), len(sample))
    dictionary = kmeans(
        (sample - mean) / spread,
        count,
        seed=seed,
        tolerance=_TOLERANCE,
        progress=progress.part(0.15, 1),
    )
    return BagOfWords(mean, spread, dictionary)
