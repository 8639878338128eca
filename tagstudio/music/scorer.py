"""The fitted weights that choose among candidate tempi, and among keys."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagstudio.parts import Array, Part, read_archive
from tagstudio.predictors.base import softmax

RESOURCE = "tempo-key.zip"


@dataclass(frozen=True, eq=False)
class CandidateScorer(Part, kind="candidate-scorer"):
    """Gives each candidate a weighted sum of its features and of a hidden layer, if it has one."""

    direct: Array
    """(features,)"""
    hidden: Array
    """(features, units)"""
    bias: Array
    output: Array
    """(units,)"""

    def probabilities(self, features: Array) -> Array:
        """(candidates,), summing to one, from (candidates, features)."""
        units = np.maximum(features @ self.hidden + self.bias, 0)
        return softmax(features @ self.direct + units @ self.output)


@cache
def scorers() -> dict[str, CandidateScorer]:
    """Those named `tempo` and `key`, as `packaging/train_tempo_key.py` fitted them."""
    with files("tagstudio.resources").joinpath(RESOURCE).open("rb") as file:
        return dict(read_archive(file))
