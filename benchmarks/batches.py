"""How batches use a second core, how soon they stop, and how long `import tagstudio` takes.

python -m benchmarks.batches [features] [predict] [embed] [segment] [scan] [cancel] [import]

Linux only. Each batch is a whole process with an empty cache, on the MP3s of `benchmarks.training`.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

import tagstudio
from benchmarks.harness import fresh_home, print_table, run_python
from benchmarks.training import mp3_folder
from benchmarks.waits import FEATURES_SCRIPT
from tagstudio.errors import Cancelled
from tagstudio.progress import Progress

_SONGS = {"features": 200, "predict": 100, "embed": 100, "segment": 60, "scan": 80}
"""Enough for about ten seconds on one core"""
_SCAN = """
import sys, tagstudio
with tagstudio.open_project(sys.argv[1]) as project:
    project.add(sys.argv[2:])
    project.scan("starter-sounds")
"""


def command(name: str, folder: Path) -> list[str | Path]:
    songs = [mp3_folder(400, 3).with_name(f"{number}.mp3") for number in range(_SONGS[name])]
    if name == "features":
        return ["-c", FEATURES_SCRIPT, *songs]
    if name == "scan":
        return ["-c", _SCAN, folder / "a.tagstudio", *songs]
    model = [] if name == "segment" else ["starter-music"]
    return [
        "-m",
        "tagstudio",
        name,
        *model,
        *songs,
        "--out",
        folder / ("out" + ".npz" * (name == "embed")),
    ]


def on_cores(name: str) -> list[str]:
    cores, seconds = sorted(os.sched_getaffinity(0)), []
    for count in (1, 2):
        os.sched_setaffinity(0, cores[:count])
        with fresh_home() as folder:
            seconds.append(run_python(*command(name, folder))[0])
    os.sched_setaffinity(0, cores)
    one, two = seconds
    return [f"{name}, {_SONGS[name]} MP3s", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"]


def cancel_s() -> Iterator[float]:
    for after_s in (0.1, 0.7, 1.5):
        with fresh_home(), suppress(Cancelled):
            due = time.monotonic() + after_s
            progress = Progress(is_cancelled=lambda due=due: time.monotonic() > due)  # type: ignore[misc]
            tagstudio.predict("starter-music", mp3_folder(400, 3).parent, progress=progress)
        yield time.monotonic() - due


def main(parts: list[str]) -> None:
    if rows := [on_cores(name) for name in parts if name in _SONGS]:
        print_table(["Batch", "One core", "Two cores", "Ratio"], rows)
    if "cancel" in parts:
        print(f"A cancelled batch ends after {1000 * max(cancel_s()):.0f} ms at worst.")
    if "import" in parts:
        runs = [[run_python("-c", code)[0] for code in ("import tagstudio", "")] for _ in range(15)]
        importing_s, bare_s = np.median(runs, axis=0)
        print(f"`import tagstudio` adds {1000 * (importing_s - bare_s):.0f} ms to starting Python.")


if __name__ == "__main__":
    main(sys.argv[1:] or [*_SONGS, "cancel", "import"])
