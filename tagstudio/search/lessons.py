"""A candidate's vector, and the corrections to its score that answers have taught."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.search.arrays import distances, unit
from tagstudio.search.describe import Views, weighted

MARGIN, NETWORK = 0, 1
"""The columns that hold the points from the sound and from a network"""
_SETTING = {"context grain": 5.7, "background": 1.4}
_SOUND = {"outline": 0.25, "texture": 1.7, "grain": 0.2, "length": 0.27, "level": 0.45}
_PARTS = slice(2, 59), slice(59, None)
_SPREAD = 6.0
_MOST_CENTRES = 96


def vectors_of(margins: Array, views: Views, is_passage: bool) -> Array:
    """float32 (boxes, values): the points, then the setting, then the sound."""
    outline = views["shape"].reshape(len(margins), 4, 2, 12, 2).sum(axis=(2, 4))
    views = views | {"outline": unit(outline.reshape(len(margins), 48))}
    sound = _SOUND | ({"timbre": 1.5} if is_passage else {"prominence": 1.3})
    parts = margins, np.zeros_like(margins), weighted(views, _SETTING), weighted(views, sound)
    return np.column_stack(parts).astype(np.float32)


def kinship(vectors: Array, others: Array) -> tuple[Array, Array]:
    """(vectors, others) from 0 to 1: how alike their settings are, and how alike their sounds."""
    setting, sound = (-distances(vectors[:, part], others[:, part]) for part in _PARTS)
    return np.exp(setting, out=setting), np.exp(sound, out=sound)


@dataclass(frozen=True, eq=False)
class Lesson(Part, kind="search-lesson"):
    """A Gaussian process over candidates' vectors."""

    centres: Array
    weights: Array

    def corrections(self, vectors: Array) -> Array:
        """To add to the logit of each score"""
        setting, sound = kinship(vectors, self.centres)
        return setting @ self.weights + sound @ self.weights


def fit_lesson(vectors: Array, wanted: Array) -> tuple[Lesson, float]:
    """The lesson and the constant that together give about the `wanted` corrections.

    Only the greatest corrections become centres, so that scoring stays quick after any number.
    """
    rows = np.argsort(-np.abs(wanted), kind="stable")[:_MOST_CENTRES]
    kernel = _SPREAD * np.add(*kinship(vectors, vectors[rows]), dtype=float)
    design = np.column_stack([kernel, np.ones(len(vectors))])
    penalty = np.diag(np.append(np.full(len(rows), 1e-3), 1 / 1.5))
    penalty[:-1, :-1] += kernel[rows]
    *weights, constant = np.linalg.solve(design.T @ design + penalty, design.T @ wanted)
    return Lesson(vectors[rows], _SPREAD * np.array(weights, np.float32)), float(constant)
