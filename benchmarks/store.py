"""What an edit costs, and adding many recordings beside another checkout.

python -m benchmarks.store edits
python -m benchmarks.store adding RELEASED [RECORDINGS]        RELEASED is a checkout of 0.1.0
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.harness import fresh_home, print_table, timed
from benchmarks.library import fill
from tagstudio.dataset import PRESENT
from tagstudio.project import boxes, labels, recordings, scans
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection

_EDITS = 200
_ADD = """
import sys; from pathlib import Path
from tagstudio.project.store import Project
with Project(Path(sys.argv[1])) as project:
"""
_NOW = """
    from tagstudio.workflows import adding, audio_files
    adding.add_paths(project, [Path(sys.argv[2])])
    audio_files.read_files(project, 1)
"""
_RELEASED = """
    from tagstudio.project.recordings import list_recordings
    from tagstudio.workflows import library
    library.open_paths(project, [Path(sys.argv[2])])
    library.read_files(project, list_recordings(project, 1))
"""


def edits() -> None:
    """In a project of 100,000 recordings and 1,000,000 detections."""
    with fresh_home() as folder, Project(fill(folder, 100_000)) as project:
        scan = scans.ensure_scan(project, 1, "scan", 1, 3)
        windows = [Detection(0, 3 * n, 3 * n + 3, f"species {n}", 0.5) for n in range(100)]
        scans.set_detections(project, scan.id, ((id_, windows) for id_ in range(1, 10_001)))
        kinds: dict[str, Callable[[int], object]] = {
            "Give a label": lambda n: labels.give_labels(project, [n], ["wren"], PRESENT),
            "Draw a box": lambda n: boxes.change_boxes(project, [], [(n, Segment(0, 1))]),
            "Give a verdict": lambda n: scans.add_verdicts(
                project, [Detection(n, 0, 3, "owl", None, 1)]
            ),
            "Undo": lambda _n: project.undo(),
        }

        def times(edit: Callable[[int], object]) -> str:
            seconds = []
            for number in range(1, _EDITS + 1):
                seconds.append(timed(partial(edit, number))[0])
                time.sleep(0.005)
            return " / ".join(f"{1000 * s:.1f}" for s in np.percentile(seconds, (50, 99, 100)))

        alone, stop = [times(edit) for edit in kinds.values()], threading.Event()

        def read() -> None:
            while not stop.is_set():
                recordings.list_recordings(project, 1)

        sys.setswitchinterval(0.0001)  # as in the window
        gc.disable()  # there, too, no job's thread collects garbage
        (reader := threading.Thread(target=read)).start()
        busy = [times(edit) for edit in list(kinds.values())[1:]]
        stop.set()
        reader.join()
    header = ["Median / 99th percentile / worst, ms", "Alone", "While the library is read"]
    print_table(header, list(zip(kinds, alone, ["", *busy], strict=True)))


def adding(released: Path, count: int) -> None:
    """Whole processes, by turns. The files are 3 s of noise each, as WAV."""
    with fresh_home() as folder:
        noise = np.random.default_rng(0).integers(-3000, 3000, 48_000 + count, np.int16)
        for number in range(count):
            (site := folder / "audio" / str(number // 1000)).mkdir(parents=True, exist_ok=True)
            soundfile.write(site / f"{number}.wav", noise[number : number + 48_000], 16_000)
        os.sync()
        seconds: dict[str, list[float]] = {_RELEASED: [], _NOW: []}
        for turn, (code, root) in enumerate([(_RELEASED, released), (_NOW, Path.cwd())] * 2):
            command = [sys.executable, "-c", _ADD + code, f"{folder}/{turn}.tagstudio"]
            run = partial(subprocess.run, [*command, f"{folder}/audio"], cwd=root, check=True)
            seconds[code].append(timed(run)[0])
    before, now = map(min, seconds.values())
    row = [f"{count:,} recordings", f"{now:.1f} s", f"{before:.1f} s", f"{now / before:.2f}"]
    print_table(["Add and read", "Now", "0.1.0", "Ratio"], [row])


if __name__ == "__main__":
    if sys.argv[1] == "edits":
        edits()
    else:
        adding(Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 100_000)
