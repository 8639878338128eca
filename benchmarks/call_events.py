"""Bat pulses and finch syllables, with the third of each that no choice of design may look at."""

import csv
from collections import defaultdict
from pathlib import Path

from tagstudio.segments import Segment

Events = dict[Path, list[Segment]]


def bats(data: Path, *, held_out: bool) -> Events:
    """Every third recording by name is held out."""
    items = enumerate(_events(data / "bats").items())
    return {path: events for i, (path, events) in items if (i % 3 == 2) == held_out}


def finch(data: Path, *, held_out: bool) -> Events:
    """The last third of the recording's parts is held out."""
    items = list(_events(data / "finch").items())
    cut = len(items) - len(items) // 3
    return dict(items[cut:] if held_out else items[:cut])


def _events(folder: Path) -> Events:
    events = defaultdict(list)
    with (folder / "events.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            start_s, end_s, low_hz, high_hz = (
                float(row[key]) for key in ("start", "end", "low_hz", "high_hz")
            )
            events[folder / row["file"]].append(Segment(start_s, end_s, low_hz, high_hz))
    return dict(sorted(events.items()))
