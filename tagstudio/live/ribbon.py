"""The history of live labels, as segments of time."""

from dataclasses import replace

from tagstudio.segments import Segment


class Ribbon:
    def __init__(self) -> None:
        self.segments: list[Segment] = []

    def extend(self, label: str, start_s: float, end_s: float) -> None:
        """Add a window's label, timed at the window's middle."""
        middle_s = (start_s + end_s) / 2
        if not self.segments:
            self.segments.append(Segment(start_s, middle_s, label=label))
        elif middle_s > (last := self.segments[-1]).end_s:
            if label == last.label:
                self.segments[-1] = replace(last, end_s=middle_s)
            else:
                self.segments.append(Segment(last.end_s, middle_s, label=label))

    def between(self, start_s: float, end_s: float) -> list[Segment]:
        """The segments within a time range, with times counted from its start."""
        return [
            Segment(max(s.start_s - start_s, 0), min(s.end_s, end_s) - start_s, label=s.label)
            for s in self.segments
            if s.end_s > start_s and s.start_s < end_s
        ]
