"""Let a pretrained network's embeddings join in. The caller runs the network."""

from dataclasses import replace

import numpy as np

from tagstudio.parts import Array
from tagstudio.search.candidates import Candidates
from tagstudio.search.describe import unit
from tagstudio.search.search import Search


def _joined(vectors: Array, embeddings: Array) -> Array:
    mixing = np.random.RandomState(0).standard_normal((embeddings.shape[1], 128))
    return unit(np.hstack([vectors, unit(embeddings @ mixing)])).astype(np.float32)


def with_network(search: Search, network: str, embeddings: Array) -> Search:
    """A search that has had no answers, with the (examples, values) embeddings of its examples."""
    no = np.pad(search.no, ((0, 0), (0, 128)))
    return replace(search, network=network, yes=_joined(search.yes, embeddings), no=no)


def with_embeddings(search: Search, found: Candidates, embeddings: Array) -> Candidates:
    """Candidates from `scan`, scored anew with their (candidates, values) embeddings."""
    if not len(found):
        return found
    return search.rescore(replace(found, vectors=_joined(found.vectors, embeddings)))
