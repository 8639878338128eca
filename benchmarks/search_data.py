"""The few-shot tasks on which search by example is scored.

A label's first five events are its examples, and all that follows the fifth is searched. In each
set, every third label in alphabetical order is held out: no choice of design may look at it.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tagstudio.segments import Segment

SHOTS = 5
Event = tuple[Path, Segment]


@dataclass(frozen=True)
class Task:
    label: str
    held_out: bool
    examples: list[Event]
    searched: dict[Path, float]
    """Each file, and the second from which it counts"""
    truth: list[Event]


def _events(folder: Path) -> dict[str, list[Event]]:
    events = defaultdict(list)
    with (folder / "events.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            band = [float(row[key]) if key in row else None for key in ("low_hz", "high_hz")]
            box = Segment(float(row["start"]), float(row["end"]), band[0], band[1], row["label"])
            events[row["label"]].append((folder / row["file"], box))
    return {
        label: sorted(events[label], key=lambda event: (event[0], event[1].start_s))
        for label in sorted(events)
    }


def _task(index: int, events: list[Event], files: set[Path]) -> Task:
    path, last = events[SHOTS - 1]
    searched = {path: last.end_s} | {later: 0.0 for later in sorted(files) if later > path}
    return Task(last.label, index % 3 == 2, events[:SHOTS], searched, events[SHOTS:])


def _files(events: list[Event]) -> set[Path]:
    return {path for path, _ in events}


def finch(data: Path) -> list[Task]:
    files = set((data / "finch").glob("*.flac"))
    return [_task(i, events, files) for i, events in enumerate(_events(data / "finch").values())]


def bats(data: Path) -> list[Task]:
    """Each species is searched for in its own recording."""
    return [
        _task(i, events, _files(events)) for i, events in enumerate(_events(data / "bats").values())
    ]


def nips4b(data: Path) -> list[Task]:
    """The labels with 30 events in 5 clips, in the clips whose events were timed."""
    labels = _events(data / "nips4b").values()
    files = set().union(*map(_files, labels))
    common = [events for events in labels if len(events) >= 30 and len(_files(events)) >= 5]
    return [_task(i, events, files) for i, events in enumerate(common)]
