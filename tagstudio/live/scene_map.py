"""A map of a model's scenes, and the place on it of a sound."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagstudio.parts import Array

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
_GRID = 40
_ROUNDS = 12
_SOFTENING = 0.7
"""A power of the probabilities, under one so that the runners-up pull visibly"""


def lay_out(labels: Sequence[str], resembles: Mapping[str, str]) -> Array:
    """(labels, 2) in the unit square, evenly spread by Lloyd's algorithm.

    A scene starts beside the ready scene that it `resembles`, or else on a spiral.
    """
    numbers = np.arange(len(labels))
    angles = numbers * np.pi * (3 - np.sqrt(5))
    around = np.column_stack([np.cos(angles), np.sin(angles)])
    places = 0.5 + 0.4 * np.sqrt((numbers[:, None] + 0.5) / len(labels)) * around
    for number, label in enumerate(labels):
        if label.casefold() in READY_PLACES:
            places[number] = READY_PLACES[label.casefold()]
        elif (like := resembles.get(label, "")) in READY_PLACES:
            places[number] = READY_PLACES[like] + 0.06 * around[number]
    ground = (np.indices((_GRID, _GRID)).reshape(2, -1).T + 0.5) / _GRID
    for _ in range(_ROUNDS):
        owners = np.square(ground[:, None] - places).sum(axis=2).argmin(axis=1)
        for owner in np.unique(owners):
            places[owner] = ground[owners == owner].mean(axis=0)
    return places


def pulls(probabilities: Array) -> Array:
    """(labels,) that sum to one: a sound lies at this weighted mean of the scenes' places."""
    weights = (probabilities + 1e-9) ** _SOFTENING
    return weights / weights.sum()
