"""Places that may match, as arrays, and a pool that keeps the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from tagstudio.parts import Array, Part
from tagstudio.segments import Segment


@dataclass(frozen=True, eq=False)
class Candidates(Part, kind="search-candidates"):
    """Every array has one row for each candidate."""

    start_s: Array
    end_s: Array
    low_hz: Array
    high_hz: Array
    scores: Array
    """From 0 to 1"""
    vectors: Array
    """All that a search needs to score them again"""
    sources: Array
    """The number that each one's recording was given in `Pool.add`"""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Array | slice) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))

    def best(self, count: int | None = None) -> "Candidates":
        """Best first. Equal scores go by source and time."""
        return self[np.lexsort((self.start_s, self.sources, -self.scores))[:count]]

    def segments(self, label: str, channel: int | None = None) -> list[Segment]:
        boxes = np.column_stack([self.start_s, self.end_s, self.low_hz, self.high_hz]).tolist()
        return [Segment(start, end, low, high, label, channel) for start, end, low, high in boxes]


def join(blocks: Sequence[Candidates]) -> Candidates:
    if not (filled := [block for block in blocks if len(block)]):
        none = np.zeros(0)
        return Candidates(none, none, none, none, none, np.zeros((0, 0)), np.zeros(0, int))
    return Candidates(
        *(np.concatenate([getattr(b, field.name) for b in filled]) for field in fields(Candidates))
    )


class Pool:
    """The best `size` candidates of one search, whatever the order in which they come."""

    def __init__(self, size: int = 50_000) -> None:
        self.size = size
        self._blocks: list[Candidates] = []
        self._count = 0
        self._least_score = 0.0

    def add(self, found: Candidates, source: int = 0) -> None:
        found = replace(found, sources=np.full(len(found), source))
        if len(found := found[found.scores >= self._least_score]):
            self._blocks.append(found)
            self._count += len(found)
        if self._count > 1.25 * self.size:
            self.candidates()

    def candidates(self) -> Candidates:
        """Best first. Later additions do not change the result."""
        kept = join(self._blocks).best(self.size)
        self._blocks, self._count = [kept], len(kept)
        if len(kept) == self.size > 0:
            self._least_score = kept.scores[-1]
        return kept
