"""The pretrained networks, which must be installed: as features, and beside Essentia.

python -m benchmarks.networks accuracy
python -m benchmarks.networks speed PYTHON GRAPH.pb

PYTHON has `essentia-tensorflow`, and GRAPH.pb is msd-musicnn-1 for TensorFlow.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder, fresh_home, print_table, run_python, timed
from benchmarks.training import mp3_folder
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.evaluation.measures import measures
from tagstudio.formats.datasets import read_dataset
from tagstudio.networks.musicnn import MUSICNN
from tagstudio.parallel import thread_map
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan

PEER = Path(__file__).with_name("essentia_peer.py")
SONGS = 20


def accuracy() -> None:
    rows = []
    for folder, network, measure in (
        ("music-4q", "musicnn", "macro_auc"),
        ("esc50", "yamnet", "accuracy"),
        ("nips4b", "birdnet", "micro_auc"),
    ):
        found = cross_validate(read_dataset(data_folder() / folder), Plan(networks=(network,)))
        rows.append([folder, network, measure, f"{measures(found.evaluation)[measure]:.3f}"])
    esc50 = read_dataset(data_folder() / "esc50")
    few: list[float] = []
    for networks in ((), ("yamnet",)):
        classes = sorted({name for e in esc50.examples for name in e.labels.present})[:5]
        of_class = [[e for e in esc50.examples if name in e.labels.present] for name in classes]
        taught = [
            e
            for each in of_class
            for e in list({e.group: e for e in each if e.fold == "1"}.values())[:4]
        ]
        tested = [replace(e, fold="test") for each in of_class for e in each if e.fold != "1"]
        found = cross_validate(replace(esc50, examples=(*taught, *tested)), Plan(networks=networks))
        few.append(measures(found.evaluation)["accuracy"] or 0)
    rows.append(
        [
            f"esc50, {len(taught)} clips of its first 5 classes",
            "yamnet",
            "accuracy",
            f"{few[1]:.3f} ({few[0]:.3f} without)",
        ]
    )
    print_table(["Dataset", "`auto --with`", "Measure", "Score"], rows)


def speed(python: str, graph: str) -> None:
    def peer(*arguments: str | Path) -> str:
        return subprocess.run(
            [python, PEER, graph, *arguments], capture_output=True, check=True, text=True
        ).stdout

    files = sorted(mp3_folder(100, 12).parent.glob("*.mp3"))[:SONGS]
    with open_audio(files[0]) as reader:
        samples = read_mono(reader, 0, reader.info.frames, MUSICNN.rate_hz)
    count = len(samples) // MUSICNN.patch_samples
    patches = np.split(samples[: count * MUSICNN.patch_samples], count)
    pairs = {
        f"`musicnn`, {count} patches of decoded audio": (
            timed(lambda: list(thread_map(MUSICNN.outputs, patches)), 4)[0],
            float(peer("patches", files[0])),
        )
    }
    with fresh_home() as folder:
        our_s, _ = run_python(
            "-m", "tagstudio", "predict", "starter-music", *files, "--out", folder / "tags.csv"
        )
    pairs[f"`predict starter-music`, {SONGS} MP3s of 4 min, whole process"] = (
        our_s,
        timed(lambda: peer("tag", *files))[0],
    )
    rows = [
        [title, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x"]
        for title, (ours, theirs) in pairs.items()
    ]
    print_table(["Work", "TagStudio", "Essentia's musicnn", "Ratio"], rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["accuracy"]:
            accuracy()
        case ["speed", python, graph]:
            speed(python, graph)
        case _:
            sys.exit(__doc__)
