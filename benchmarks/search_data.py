"""The few-shot tasks on which search by example is scored.

A label's first five events are its examples, and all that follows the fifth is searched. In each
set, every third label in alphabetical order is held out: no choice of design may look at it.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from call_detector.data import drawn_boxes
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


def picked(tasks: list[Task], count: int) -> list[Task]:
    """Three draws for each label, of examples from its first recording. All else is searched."""
    rng, draws = np.random.default_rng(0), []
    for task in tasks:
        events, home = task.examples + task.truth, task.examples[0][0]
        searched = dict.fromkeys([home, *task.searched], 0.0)
        for _ in range(3):
            rows = sorted(rng.choice(sum(path == home for path, _ in events), count, replace=False))
            rest = [event for row, event in enumerate(events) if row not in rows]
            examples = [events[row] for row in rows]
            draws.append(replace(task, examples=examples, searched=searched, truth=rest))
    return draws


def _in_band(samples: np.ndarray, rate_hz: int, box: Segment) -> np.ndarray:
    hz = np.fft.rfftfreq(len(samples), 1 / rate_hz)
    return np.fft.irfft(
        np.fft.rfft(samples) * ((box.low_hz or 0) <= hz) * (hz <= (box.high_hz or 0)), len(samples)
    )


def _cut(event: Event, rate_hz: int, speed: float) -> tuple[np.ndarray, Segment]:
    """A call and its band, when it is played faster or slower."""
    path, box = event
    own_hz = soundfile.info(path).samplerate
    start, stop = (round(seconds * own_hz) for seconds in (box.start_s, box.end_s))
    samples = soundfile.read(path, start=start, stop=stop, always_2d=True)[0].mean(axis=1)
    box = replace(box, low_hz=(box.low_hz or 0) * speed, high_hz=(box.high_hz or 0) * speed)
    call = _in_band(soxr.resample(samples, own_hz * speed, rate_hz), rate_hz, box)
    steps = np.arange(len(call))
    return call * np.minimum(np.minimum(steps, steps[::-1]) / (0.003 * rate_hz), 1), box


def _mixed(
    calls: list[Event], clips: list[Path], folder: Path, seed: int, shift: float = 0
) -> list[Event]:
    """Two calls in each clip, -5 to +10 dB above what is in their band while they last."""
    rng = np.random.default_rng(seed)
    events: list[Event] = []
    for clip in clips:
        samples, rate_hz = soundfile.read(clip)
        path, half = folder / f"{seed}-{clip.stem}.wav", len(samples) // 2
        for first in 0, half:
            speed = 1 + rng.uniform(-shift, shift) if shift else 1
            call, box = _cut(calls[len(events) % len(calls)], rate_hz, speed)
            start = first + int(rng.integers(half - len(call)))
            there = samples[start : start + len(call)]
            gain = _in_band(there, rate_hz, box).std() / call.std()
            there += call * gain * 10 ** (rng.uniform(-5, 10) / 20)
            box = replace(box, start_s=start / rate_hz, end_s=(start + len(call)) / rate_hz)
            events.append((path, box))
        soundfile.write(path, samples, rate_hz, "FLOAT")
    return events


def chorus(data: Path, folder: Path, *, clean_examples: bool, shift: float = 0) -> list[Task]:
    """Calls of `boxes/` and `finch/`, mixed into the dawn clips and written to `folder`.

    The examples are the first calls of their kind, in their own recording or mixed likewise into
    other clips. The calls to be found are later ones, with their pitch and length changed by up
    to the share `shift`.
    """
    dawn = sorted((data / "soundscapes").glob("*_0[45]*.flac"))
    drawn = defaultdict(list)
    for path, boxes in drawn_boxes(data).items():
        for box in boxes:
            drawn[box.label].append((path, box))
    common = [drawn[label] for label in sorted(drawn) if len(drawn[label]) >= 4]
    kinds = [*enumerate(common), *enumerate(_events(data / "finch").values())]
    tasks = []
    for number, (index, calls) in enumerate(kinds):
        count = min(SHOTS, len(calls) // 2 + 1)
        examples, later = calls[:count], calls[count:]
        if not clean_examples:
            examples = _mixed(examples, dawn[::3], folder, 100 * number)[:SHOTS]
        truth = [
            event
            for turn in (1, 2)
            for event in _mixed(later, dawn[1::3] + dawn[2::3], folder, 100 * number + turn, shift)
        ]
        searched = dict.fromkeys(sorted(_files(truth)), 0.0)
        tasks.append(Task(calls[0][1].label, index % 3 == 2, examples, searched, truth))
    return tasks
