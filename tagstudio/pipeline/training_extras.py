"""What joins a training set of few examples a class: varied copies, and unlabelled recordings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagstudio.dataset import PRESENT, Example
from tagstudio.features.variations import VARIATIONS
from tagstudio.pipeline.corpus import Corpus

_FEW_EXAMPLES = 12
_UNLABELLED_PER_EXAMPLE = 4
_MOST_ROWS = 2500
_MOST_SECONDS = 5000
"""Of one variation. More audio would make training several times as long as people expect."""


def unlabelled_wanted(labelled: Sequence[Example], most: int) -> int:
    """How many unlabelled recordings are worth analysing for self-training."""
    counts = Counter(label for example in labelled for label in example.labels.present)
    classes = counts and all(len(example.labels.present) == 1 for example in labelled)
    if not classes or np.median(list(counts.values())) > _FEW_EXAMPLES:
        return 0
    return min(most, _UNLABELLED_PER_EXAMPLE * len(labelled))


def with_variations(corpus: Corpus, window_s: float) -> Corpus:
    """The corpus, then a copy for each variation, if its classes have few recordings each.

    A part of a recording with several labels may lack some, so such corpora stay as they are.
    """
    if not (corpus.single_label and corpus.inputs[0].is_audio):
        return corpus
    members = [corpus.groups[column == PRESENT] for column in corpus.targets.T]
    windows = sum(len(input_file.spans(window_s)) for input_file in corpus.inputs)
    if (
        np.median([len(groups) for groups in members]) > _FEW_EXAMPLES
        or np.median([len(set(groups)) for groups in members]) < 2  # nothing could check them
        or windows * (1 + len(VARIATIONS)) > _MOST_ROWS
        or windows * window_s > _MOST_SECONDS
    ):
        return corpus
    names = ("", *VARIATIONS)
    inputs = [replace(each, variation=name) for name in names for each in corpus.inputs]
    return replace(corpus.at(list(range(len(corpus.inputs))) * len(names)), inputs=inputs)
