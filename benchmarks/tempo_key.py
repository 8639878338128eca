"""Tempo and key: how often they are right, and how quickly they come, beside Essentia.

python -m benchmarks.tempo_key accuracy [PYTHON]
python -m benchmarks.tempo_key refusals
python -m benchmarks.tempo_key titles
python -m benchmarks.tempo_key speed PYTHON

PYTHON has `essentia`.
"""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.harness import data_folder, fresh_home, print_table, timed
from benchmarks.training import mp3_folder
from tagstudio.formats.datasets import read_dataset
from tagstudio.music.analysis import analyse, estimate_tempo_and_key, frames_of
from tagstudio.music.keys import key_in_title, parse_key
from tagstudio.parallel import single_threaded_blas, using_cores

PEER = Path(__file__).with_name("tempo_key_peer.py")


def accuracy(python: str = "") -> None:
    """Every third clip was set aside while the method was designed."""
    with (
        (folder := data_folder() / "tempo-key").joinpath("truth.csv").open(encoding="utf-8") as file
    ):
        truth = list(csv.DictReader(file))
    paths = [folder / row["file"] for row in truth]
    ours = [estimate_tempo_and_key(frames_of(path))._asdict() for path in paths]
    rows = [
        ["TagStudio", *_scores(truth, ours)],
        ["TagStudio, the third set aside", *_scores(truth[2::3], ours[2::3])],
        ["TagStudio, or its runner-up", *_scores(truth, ours, prefixes=("", "other_"))],
        ["TagStudio, where it shows no doubt", *_scores(truth, ours, in_doubt=False)],
        ["TagStudio, where it shows doubt", *_scores(truth, ours, in_doubt=True)],
    ]
    if python:
        with fresh_home() as scratch:
            theirs = _output(python, PEER, "44100", *(_as_wav(path, scratch) for path in paths))
        rows.append(["Essentia", *_scores(truth, theirs)])
        rows.append(["Essentia, the third set aside", *_scores(truth[2::3], theirs[2::3])])
    print_table(["", "Tempo within 4%", "Key exactly"], rows)


def _as_wav(path: Path, folder: Path) -> Path:
    """Essentia's wheel cannot decode Opus."""
    soundfile.write(copy := folder / f"{path.stem}.wav", *soundfile.read(path))
    return copy


def _scores(
    truth: Sequence[dict[str, str]],
    found: Sequence[dict[str, Any]],
    prefixes: Sequence[str] = ("",),
    in_doubt: bool | None = None,
) -> list[str]:
    tempi, keys = [], []
    for true, each in zip(truth, found, strict=True):
        if true["tempo_bpm"] and in_doubt in (None, each.get("tempo_in_doubt")):
            ratios = (each[f"{prefix}tempo_bpm"] / float(true["tempo_bpm"]) for prefix in prefixes)
            tempi.append(any(abs(ratio - 1) <= 0.04 for ratio in ratios))
        if true["key"] and in_doubt in (None, each.get("key_in_doubt")):
            keys.append(parse_key(true["key"]) in (parse_key(each[f"{p}key"]) for p in prefixes))
    return [f"{np.mean(right):.2f} ({sum(right)} of {len(right)})" for right in (tempi, keys)]


def refusals() -> None:
    """How many clips are given a tempo, and a key."""
    rows = []
    for name, every in (("music-4q", 9), ("magnatune", 3), ("places", 3), ("nips4b", 7)):
        examples = read_dataset(data_folder() / name).examples[1::every]
        found = [estimate_tempo_and_key(frames_of(example.path)) for example in examples]
        given = (sum(bool(e.tempo_bpm) for e in found), sum(bool(e.key) for e in found))
        rows.append([name, len(found), *given])
    print_table(["Clips of", "Tried", "Given a tempo", "Given a key"], rows)


def titles() -> None:
    """Which artists' clips are taken to be at baroque pitch, of those whose title names a key."""
    counts: dict[str, list[bool]] = {}
    for example in read_dataset(data_folder() / "magnatune").examples:
        if key_in_title(title := example.details["title"]):
            found = estimate_tempo_and_key(frames_of(example.path), title)
            counts.setdefault(example.group, []).append(found.baroque_by_title)
    rows = [[artist, len(each), sum(each)] for artist, each in counts.items()]
    print_table(["Artist", "Clips", "At A = 415 Hz"], rows)


def speed(python: str) -> None:
    """The best of three, on a 4 min MP3. Both decode it, and only TagStudio finds sections."""
    song = mp3_folder(1, 12).with_name("0.mp3")
    with fresh_home():
        inside_s, _ = timed(partial(analyse, song), 3)
        with using_cores(1), single_threaded_blas():
            used_s, _ = timed(partial(analyse, song), 3, time.process_time)
        command = ("-m", "tagstudio", "info", "--json", "--music", song)
        whole_s, _ = timed(partial(_output, sys.executable, *command), 3)
    rows = [["TagStudio", f"{used_s:.2f} s", f"{inside_s:.2f} s", f"{whole_s:.2f} s"]]
    for rate in ("44100", "22050"):
        runs = _output(python, PEER, rate, *[song] * 3)
        their_used_s, inner_s = (min(run[k] for run in runs) for k in ("processor_s", "seconds"))
        outer_s, _ = timed(partial(_output, python, PEER, rate, song), 3)
        pairs = ((their_used_s, used_s), (inner_s, inside_s), (outer_s, whole_s))
        cells = (f"{theirs:.2f} s, {theirs / ours:.1f}x" for theirs, ours in pairs)
        rows.append([f"Essentia at {rate} Hz", *cells])
    print_table(["", "Processor time, once loaded", "Once loaded", "Whole process"], rows)


def _output(*command: str | Path) -> list[dict[str, Any]]:
    return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


if __name__ == "__main__":
    tasks: dict[str, Any] = {task.__name__: task for task in (accuracy, refusals, titles, speed)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
