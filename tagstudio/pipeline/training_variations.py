"""Add varied copies of the recordings to a training set that has few examples of each label."""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import PRESENT
from tagstudio.features.variations import VARIATIONS
from tagstudio.pipeline.corpus import Corpus

_FEW_GROUPS = 20
_MOST_ROWS = 2500
_MOST_SECONDS = 5000
"""Of one variation. More audio would make training several times as long as people expect."""


def with_variations(corpus: Corpus, window_s: float) -> Corpus:
    """The corpus, then a copy for each variation, if its classes are each heard in few groups.

    A part of a recording with several labels may lack some, so such corpora stay as they are.
    """
    if not (corpus.single_label and corpus.inputs[0].is_audio):
        return corpus
    groups = [len(np.unique(corpus.groups[column == PRESENT])) for column in corpus.targets.T]
    windows = sum(len(input_file.spans(window_s)) for input_file in corpus.inputs)
    if (
        not 2 <= np.median(groups) <= _FEW_GROUPS
        or windows * (1 + len(VARIATIONS)) > _MOST_ROWS
        or windows * window_s > _MOST_SECONDS
    ):
        return corpus
    names = ("", *VARIATIONS)
    inputs = [replace(each, variation=name) for name in names for each in corpus.inputs]
    return replace(corpus.at(list(range(len(corpus.inputs))) * len(names)), inputs=inputs)
