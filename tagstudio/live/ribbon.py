"""The history of live labels, as segments of time."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import groupby, takewhile
from operator import attrgetter

from tagstudio.segments import Segment


class Ribbon:
    """An empty label leaves a gap."""

    def __init__(self) -> None:
        self._segments: list[Segment] = []
        self._cell_s, self._leaders = 0.0, list[str]()

    @property
    def end_s(self) -> float:
        return self._segments[-1].end_s if self._segments else 0.0

    def extend(self, label: str, start_s: float, end_s: float) -> None:
        """Add a window's label, timed at the window's middle."""
        middle_s = (start_s + end_s) / 2
        if middle_s < 0:  # heard before the ribbon was cleared
            return
        if not self._segments:
            self._segments.append(Segment(max(start_s, 0), middle_s, label=label))
        elif middle_s > (last := self._segments[-1]).end_s:
            if label == last.label:
                self._segments[-1] = replace(last, end_s=middle_s)
            else:
                self._segments.append(Segment(last.end_s, middle_s, label=label))

    def between(self, start_s: float, end_s: float) -> list[Segment]:
        """The segments within a time range, with times counted from its start."""
        first = bisect_right(self._segments, start_s, key=attrgetter("end_s"))
        return [
            Segment(max(s.start_s - start_s, 0), min(s.end_s, end_s) - start_s, label=s.label)
            for s in takewhile(lambda s: s.start_s < end_s, self._segments[first:])
            if s.label
        ]

    def summary(self, cell_s: float) -> list[Segment]:
        """All of it in cells of this length, each with the label that held longest there."""
        if cell_s != self._cell_s:
            self._cell_s, self._leaders = cell_s, []
        finished = int(self.end_s // cell_s)
        self._leaders += map(self._leader, range(len(self._leaders), finished))
        segments, start_s = [], 0.0
        for label, cells in groupby([*self._leaders, self._leader(finished)]):
            end_s = min(start_s + cell_s * len(list(cells)), self.end_s)
            if label:
                segments.append(Segment(start_s, end_s, label=label))
            start_s = end_s
        return segments

    def _leader(self, cell: int) -> str:
        seconds = defaultdict[str, float](float)
        for segment in self.between(cell * self._cell_s, (cell + 1) * self._cell_s):
            seconds[segment.label] += segment.seconds
        return max(seconds, key=seconds.__getitem__, default="")
