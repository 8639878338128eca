"""Let a pretrained network's embeddings join in. The caller runs the network."""

from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.arrays import soft_max, unit
from tagstudio.search.candidates import Candidates
from tagstudio.search.lessons import NETWORK
from tagstudio.search.search import Search

_POINTS_PER_COSINE = 40
_NEUTRAL_COSINE = 0.35
"""Or, if that is more, this share of the cosine among examples from different patches:"""
_NEUTRAL_SHARE = 0.7


def _directions(embeddings: Array) -> Array:
    """The root keeps a few large values from deciding the cosine."""
    roots = np.sign(embeddings) * np.sqrt(np.abs(embeddings))
    return unit(roots - roots.mean(axis=1, keepdims=True)).astype(np.float32)


def with_network(search: Search, network: str, embeddings: Array, edition: str = "") -> Search:
    """A search that has had no answers, with the (examples, values) embeddings of its examples."""
    return replace(search, network=network, embeddings=_directions(embeddings), edition=edition)


def with_embeddings(search: Search, found: Candidates, embeddings: Array) -> Candidates:
    """Candidates from `scan`, scored anew with their (candidates, values) embeddings."""
    if not len(found) or (examples := search.embeddings) is None:
        return found
    among = examples @ examples.T
    apart = among[among < 0.95]
    neutral = max(_NEUTRAL_SHARE * apart.mean() if len(apart) else 0, _NEUTRAL_COSINE)
    cosines = soft_max(_directions(embeddings) @ examples.T, 5, np.array(1 / len(examples)))
    vectors = found.vectors.copy()
    vectors[:, NETWORK] = _POINTS_PER_COSINE * (cosines - neutral)
    return search.rescore(replace(found, vectors=vectors))
