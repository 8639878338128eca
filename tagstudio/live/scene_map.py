"""A map of a model's scenes, and the place on it of a sound."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.novelty import squared_distances

MOST_SCENES = 24

READY_PLACES = {
    "night": (0.12, 0.12),
    "forest": (0.37, 0.12),
    "river": (0.62, 0.12),
    "beach": (0.87, 0.12),
    "quiet": (0.15, 0.38),
    "street": (0.5, 0.38),
    "rain": (0.85, 0.38),
    "office": (0.15, 0.62),
    "vehicle": (0.5, 0.62),
    "applause": (0.85, 0.62),
    "speech": (0.2, 0.88),
    "cafe": (0.5, 0.88),
    "music": (0.8, 0.88),
}
"""Chosen by hand: nature along the top, water at the right, rooms and voices below"""
_GRID = 24
_ROUNDS = 12
_SOFTENING = 0.7
"""A power of the probabilities, under one so that the runners-up pull visibly"""
_LEASH = 0.28
"""How far a sound strays from the named scene, as a share of the way to its nearest neighbour"""


def lay_out(labels: Sequence[str], resembles: Mapping[str, str]) -> dict[str, Array]:
    """Each scene's place in the unit square, evenly spread by Lloyd's algorithm.

    The ready scenes come first. The others join in turn, so that one more only nudges the rest:
    each beside the ready scene that it `resembles`, or else where there is most room.
    """
    ground = (np.indices((_GRID, _GRID)).reshape(2, -1).T + 0.5) / _GRID
    placed = [label for label in labels if label.casefold() in READY_PLACES] or [labels[0]]
    places = np.array([READY_PLACES.get(label.casefold(), (0.5, 0.5)) for label in placed])
    places = _spread(places, ground)
    for label in [label for label in labels if label not in placed]:
        distances = squared_distances(ground, places)
        room = distances.min(axis=1)
        if (like := resembles.get(label)) in placed:
            room *= distances.argmin(axis=1) == placed.index(like)
        placed.append(label)
        places = _spread(np.vstack([places, ground[room.argmax()]]), ground)
    return dict(zip(placed, places, strict=True))


def place_of_sound(probabilities: Array, places: Array, named: int | None) -> Array:
    """The weighted mean of the places (scenes, 2), but nearest to the scene that is named."""
    weights = (probabilities + 1e-9) ** _SOFTENING
    mean = weights @ places / weights.sum()
    if named is None or len(places) < 2:
        return mean
    home = places[named]
    leash = _LEASH * np.sort(np.linalg.norm(places - home, axis=1))[1]
    return home + (mean - home) * min(leash / (np.linalg.norm(mean - home) + 1e-9), 1)


def _spread(places: Array, ground: Array) -> Array:
    for _ in range(_ROUNDS):
        owned = squared_distances(ground, places).argmin(axis=1) == np.arange(len(places))[:, None]
        areas = owned.sum(axis=1, keepdims=True)
        places = np.where(areas, owned @ ground / np.maximum(areas, 1), places)
    return places
