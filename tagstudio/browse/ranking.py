"""Rank a recording's tags, and rank recordings by similarity or for labelling."""

import numpy as np

from tagstudio.dataset import UNKNOWN
from tagstudio.parts import Array

DIVERSITY = 1.25
_MOST_CANDIDATES = 1000
_QUEUE_LENGTH = 30


def distinctiveness(probabilities: Array, priors: Array) -> Array:
    """How far each tag's probability lies above its weighted prior."""
    return probabilities - DIVERSITY * priors


def cosine_similarity(profiles: Array, example: Array) -> Array:
    """(rows,) from -1 to 1: the correlation of tag profiles, about the collection's mean.

    Square roots give rare tags more weight, and the mean removes what all recordings share.
    """
    roots = np.sqrt(profiles)
    mean = roots.mean(axis=0) if len(roots) > 2 else 0
    centred, wanted = roots - mean, np.sqrt(example) - mean
    return centred @ wanted / (np.linalg.norm(centred, axis=1) * np.linalg.norm(wanted) + 1e-9)


def labelling_queue(profiles: Array, targets: Array, familiar: Array) -> list[int]:
    """The rows to label next, from (rows, labels) probabilities and the labels that people gave.

    Rows that have any label are left out. Those that are not `familiar` to the model count half.
    """
    unlabelled = (targets == UNKNOWN).all(axis=1, keepdims=True)
    return most_informative(profiles, unlabelled * (0.5 + 0.5 * familiar[:, None]), _QUEUE_LENGTH)


def most_informative(profiles: Array, unjudged: Array, count: int) -> list[int]:
    """Up to `count` rows, chosen by the model's uncertainty and for diversity."""
    doubt = (profiles * (1 - profiles) * unjudged).sum(axis=1)
    rows = np.argsort(-doubt, kind="stable")[:_MOST_CANDIDATES]
    rows = rows[doubt[rows] > 0]
    worth, chosen = doubt[rows].astype(float), []
    for _ in range(min(count, len(rows))):
        chosen.append(best := int(worth.argmax()))
        alike = np.maximum(cosine_similarity(profiles[rows], profiles[rows[best]]), 0)
        worth *= 1 - 0.7 * alike**2
        worth[chosen] = -1
    return rows[chosen].tolist()
