"""The annotated recordings that the call detector is trained and scored on."""

import csv
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from tagstudio.formats.annotations.files import read_annotations
from tagstudio.segments import Segment

TRAINING_FOLDS = ("1", "2", "3", "4")
TEST_FOLD = "5"

_WEATHER = ("wind", "rain", "thunderstorm", "sea_waves", "crackling_fire", "airplane", "engine")


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def nips4b_events(data: Path, folds: Collection[str]) -> dict[Path, list[Segment]]:
    """The clips that have timed events, or no species. The others hold calls at unknown times."""
    events = defaultdict(list)
    for row in _table(data / "nips4b/events.csv"):
        events[row["file"]].append(
            Segment(float(row["start"]), float(row["end"]), label=row["label"])
        )
    return {
        data / "nips4b" / row["file"]: events[row["file"]]
        for row in _table(data / "nips4b/labels.csv")
        if row["fold"] in folds and (events[row["file"]] or not row["labels"])
    }


def weather_clips(data: Path, folds: Collection[str]) -> list[Path]:
    """ESC-50's recordings of what a field recorder hears besides animals."""
    return [
        data / "esc50" / row["file"]
        for row in _table(data / "esc50/labels.csv")
        if row["labels"] in _WEATHER and row["fold"] in folds
    ]


def drawn_boxes(data: Path) -> dict[Path, list[Segment]]:
    return {
        path: list(read_annotations(path.with_suffix(".Table.1.selections.txt"))[0].segments)
        for path in sorted((data / "boxes").glob("*.flac"))
    }
