"""One model's probabilities for a whole collection, as a matrix."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array


class ScoreTable(Mapping[int, Array]):
    """The probabilities (labels,) of each recording that has been scored, by its id."""

    def __init__(self, ids: Iterable[int] = (), labels: int = 0) -> None:
        self.ids = np.sort(np.fromiter(ids, np.int64))
        self.matrix = np.zeros((len(self.ids), labels), np.float32)
        self.scored = np.zeros(len(self.ids), bool)
        self.unfamiliar: set[int] = set()
        """Recordings unlike the model's training data"""
        self._rows = dict(zip(self.ids.tolist(), range(len(self.ids)), strict=True))

    def __getitem__(self, id_: int) -> Array:
        if not self.scored[row := self._rows[id_]]:
            raise KeyError(id_)
        return self.matrix[row]

    def __iter__(self) -> Iterator[int]:
        return iter(self.ids[self.scored].tolist())

    def __len__(self) -> int:
        return int(self.scored.sum())

    def update(self, scores: Mapping[int, Array], unfamiliar: Iterable[int]) -> None:
        for id_ in scores.keys() & self._rows.keys():
            self.matrix[self._rows[id_]], self.scored[self._rows[id_]] = scores[id_], True
        self.unfamiliar.update(unfamiliar)

    def known(self) -> tuple[Array, Array]:
        """The ids of the scored recordings, and a copy of their rows."""
        return self.ids[self.scored], self.matrix[self.scored]

    def pick(self, ids: Array, values: Array, missing: float) -> Array:
        """The entries of `values`, which has one per row of `matrix`, for the recordings `ids`."""
        if not len(self.ids):
            return np.full(len(ids), missing)
        rows = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        return np.where((self.ids[rows] == ids) & self.scored[rows], values[rows], missing)


@dataclass(frozen=True, eq=False)
class Tagging:
    """What a search needs of one model: its labels, their thresholds and its scores."""

    model_id: int
    name: str
    labels: tuple[str, ...]
    thresholds: Array
    scores: ScoreTable
