"""What a user waits for, each beside its peer or limit.

python -m benchmarks.waits [launch] [song] [pan] [predict] [features] [retrain]

It needs a display. The MP3s are those of `benchmarks.training`.
"""

import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tagstudio
from benchmarks import window_waits
from benchmarks.harness import fresh_home, print_table, run_python
from benchmarks.library import fill
from benchmarks.training import mp3_folder
from benchmarks.window_waits import Row

_RUNS = 7
_LIBROSA = """
import sys, librosa
for file in sys.argv[1:]:
    samples, rate = librosa.load(file)
    librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=13, n_fft=512, hop_length=256, n_mels=40)
"""
FEATURES_SCRIPT = """
import sys; from functools import partial; from pathlib import Path
from tagstudio.dataset import Example
from tagstudio.features.mfcc import delta_mfcc
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import read_inputs
from tagstudio.pipeline.inputs import FrameLoader
from tagstudio.pipeline.training_windows import cache_windows
from tagstudio.progress import SILENT
from tagstudio.running.runner import run_on_files
readable, _ = read_inputs([Example(Path(file), file) for file in sys.argv[1:]], SILENT)
work = partial(cache_windows, [FrameLoader(delta_mfcc(22050), Cache(), SILENT.check)], 300)
assert all(done is True for done in run_on_files(work, [each for _, each in readable], SILENT))
"""


def launch_s(case: str | Path, **variables: str) -> float:
    start = time.time()
    probe = Path(__file__).with_name("launch_probe.py")
    command: list[str | Path] = [sys.executable, "-P", probe, case]
    return float(subprocess.check_output(command, env=os.environ | variables)) - start


def launch() -> Iterator[Row]:
    with fresh_home() as folder:
        cases: list[str | Path] = ["bare", folder / "empty.tagstudio"]
        (folder / "empty.tagstudio").touch()
        for count in (100, 100_000):
            (folder / str(count)).mkdir()
            cases.append(fill(folder / str(count), count))
        runs = [
            [*map(launch_s, cases), launch_s(cases[2], TO_SPECTROGRAM="1")] for _ in range(_RUNS)
        ]
    bare, empty, small, large, drawn = np.median(runs, axis=0).tolist()
    for title, seconds in (
        ("the welcome", empty),
        ("a library of 100, listed", small),
        ("its first spectrogram", drawn),
    ):
        peer = f"a bare PySide6 + pyqtgraph window: {bare:.2f} s"
        yield f"Launch to {title}", f"{seconds:.2f} s", peer, f"{seconds / bare:.2f}x the time"
    title, peer = "Launch to a library of 100,000, listed", f"an empty project: {empty:.2f} s"
    yield title, f"{large:.2f} s", peer, f"{large / empty:.2f}x the time"


def cold_s(*arguments: str | Path) -> float:
    """A whole process with an empty cache."""
    shutil.rmtree(os.environ["TAGSTUDIO_HOME"], ignore_errors=True)
    return run_python(*arguments)[0]


def beside_librosa(title: str, ours: list[str | Path], files: list[Path], runs: int) -> Row:
    pairs = [(cold_s(*ours), cold_s("-c", _LIBROSA, *files)) for _ in range(runs)]
    our_s, peer_s = np.median(pairs, axis=0).tolist()
    return (
        title,
        f"{our_s:.2f} s",
        f"librosa's MFCCs: {peer_s:.2f} s",
        f"{peer_s / our_s:.1f}x as fast",
    )


def predict() -> Iterator[Row]:
    with fresh_home() as folder:
        table, own = mp3_folder(20, 1), folder / "own.tsmodel"
        run_python("-m", "tagstudio", "train", table, "--recipe", "bow-logistic", "--out", own)
        for length, clips in (("20 s", 1), ("4 min", 12)):
            song = mp3_folder(20, clips).with_name("7.mp3")
            for name, model in (("starter-music", "starter-music"), ("bow-logistic", str(own))):
                ours: list[str | Path] = ["-m", "tagstudio", "predict", model, song]
                title = f"`predict` with `{name}`, one MP3 of {length}, whole process"
                yield beside_librosa(
                    title, [*ours, "--overwrite", "--out", folder / "tags.csv"], [song], 5
                )


def features() -> Iterator[Row]:
    """Linux only."""
    files, cores = sorted(mp3_folder(20, 12).parent.glob("*.mp3")), os.sched_getaffinity(0)
    with fresh_home():
        for count, words in ((1, "one core"), (2, "two cores")):
            os.sched_setaffinity(0, sorted(cores)[:count])
            title = f"MFCCs of {len(files)} MP3s of 4 min, decoded and cached, on {words}"
            yield beside_librosa(title, ["-c", FEATURES_SCRIPT, *files], files, 3)
    os.sched_setaffinity(0, cores)


PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    "launch": launch,
    "predict": predict,
    "features": features,
    **{name: partial(window_waits.in_window, part) for name, part in window_waits.PARTS.items()},
}

if __name__ == "__main__":
    compileall.compile_dir(Path(tagstudio.__file__).parent, quiet=1)  # as installing does
    rows = [row for name in sys.argv[1:] or PARTS for row in PARTS[name]()]
    print_table(["Wait", "TagStudio", "Beside", "Ratio"], rows)
