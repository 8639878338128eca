"""Whole processes, from audio files and an empty cache to a trained model.

python -m benchmarks.training [mp3] [headerless] [auto] [scale] [ours] [joblib]

`mp3` and `headerless` are 400 one-minute MP3s, with and without the header that gives their
length. `ours` leaves the peer out. `joblib` adds a peer that reads its files on every core.
"""

import csv
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
import soxr

from benchmarks.harness import INPUTS, data_folder, fresh_home, print_table, run_python
from tagstudio.features.mfcc import delta_mfcc
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import load_model
from tagstudio.parallel import CORES, thread_map

PEER = Path(__file__).with_name("peer_script.py")


def write_table(folder: Path, rows: Iterable[Sequence[str]]) -> Path:
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "labels", "group"), *rows])
    return folder / "labels.csv"


def mp3_folder(songs: int, clips_each: int) -> Path:
    """44.1 kHz stereo MP3s at 192 kbit/s, each some of music-4q's 20 s clips end to end."""
    folder = INPUTS / f"mp3-{songs}x{clips_each}"
    if (folder / "labels.csv").exists():
        return folder / "labels.csv"
    folder.mkdir(parents=True, exist_ok=True)
    examples = read_dataset(data_folder() / "music-4q").examples

    def write(song: int) -> tuple[str, ...]:
        parts = [examples[(song + n * songs) % len(examples)] for n in range(clips_each)]
        mono = np.concatenate([soundfile.read(part.path, dtype="float32")[0] for part in parts])
        mono = soxr.resample(mono, soundfile.info(parts[0].path).samplerate, 44100)
        frame = av.AudioFrame.from_ndarray(np.stack([mono, np.roll(mono, 300)]), "fltp", "stereo")
        frame.sample_rate = 44100
        with av.open(str(folder / f"{song}.mp3"), "w") as container:
            stream: Any = container.add_stream("libmp3lame", 44100, {"compression_level": "9"})
            stream.codec_context.bit_rate = 192_000
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return f"{song}.mp3", ";".join(parts[0].labels.present), ""

    return write_table(folder, list(thread_map(write, range(songs))))


def without_length_headers(table: Path) -> Path:
    """Copies of a table's MP3s without the Xing frame, as many older encoders write them."""
    folder = table.parent.with_name(f"{table.parent.name}-headerless")
    if not (folder / table.name).exists():
        folder.mkdir(exist_ok=True)
        for path in table.parent.glob("*.mp3"):
            with av.open(str(path)) as container:
                first_audio_byte = next(container.demux()).pos
            (folder / path.name).write_bytes(path.read_bytes()[first_audio_byte:])
        shutil.copy(table, folder)
    return folder / table.name


def ours(table: Path, recipe: str) -> tuple[float, float, int]:
    """Seconds, megabytes, and the rate in Hz at which the model analyses audio."""
    with fresh_home() as folder:
        model = folder / "model.tsmodel"
        cost = run_python("-m", "tagstudio", "train", table, "--recipe", recipe, "--out", model)
        return *cost, round(2 * load_model(model).top_hz)


def compare(name: str, table: Path, recipe: str, peers: list[int]) -> list[str]:
    """One row of the table. `peers` holds the number of processes of each run of the peer."""
    our_s, our_mb, rate_hz = ours(table, recipe)
    row = [name, f"`{recipe}`", f"{our_s:.1f} s, {our_mb:.0f} MB"]
    for processes in peers:
        settings = (rate_hz, 2 * delta_mfcc(rate_hz).hop, processes)
        peer_s, peer_mb = run_python(PEER, table, *map(str, settings))
        row.append(f"{peer_s:.1f} s, {peer_mb:.0f} MB: {peer_s / our_s:.1f}x")
    return row


def scaling() -> None:
    """ESC-50's clips, each also at nine other speeds, so that no two recordings are the same."""
    examples = read_dataset(data_folder() / "esc50").examples

    def write(number: int) -> tuple[str, ...]:
        example, name = examples[number % len(examples)], f"{number}.wav"
        samples, rate_hz = soundfile.read(example.path, dtype="float32")
        faster = soxr.resample(samples, rate_hz * (1 + 0.01 * (number // len(examples))), rate_hz)
        soundfile.write(Path(folder, name), faster, rate_hz)
        return name, ";".join(example.labels.present), example.group

    with tempfile.TemporaryDirectory() as folder:
        rows = list(thread_map(write, range(10 * len(examples))))
        small, large = (
            ours(write_table(Path(folder), rows[:n]), "auto")[:2] for n in (2000, 20_000)
        )
    print_table(
        ["`auto`, cold", "2,000 clips", "20,000 clips", "Growth"],
        [
            [title, f"{one:.0f} {unit}", f"{ten:.0f} {unit}", f"{ten / one:.1f}x"]
            for title, unit, one, ten in zip(
                ("Time", "Memory"), ("s", "MB"), small, large, strict=True
            )
        ],
    )


def main(parts: list[str]) -> None:
    # librosa compiles on its first use after installation, which a person pays for only once.
    warm_up = "import librosa, numpy as n; librosa.feature.mfcc(y=n.ones(9999)); librosa.load"
    run_python("-c", warm_up)
    peers = [] if "ours" in parts else [1, CORES] if "joblib" in parts else [1]
    rows = []
    if "mp3" in parts:
        rows.append(compare("400 MP3s of 1 min", mp3_folder(400, 3), "bow-logistic", peers))
    if "headerless" in parts:
        table = without_length_headers(mp3_folder(400, 3))
        rows.append(compare("The same, headerless", table, "bow-logistic", peers))
    if "auto" in parts:
        rows.append(compare("ESC-50", data_folder() / "esc50/labels.csv", "auto", peers))
    if rows:
        titles = (f"librosa + scikit-learn, `n_jobs={processes}`" for processes in peers)
        print_table(["Input", "Recipe", "TagStudio", *titles], rows)
    if "scale" in parts:
        scaling()


if __name__ == "__main__":
    main(sys.argv[1:] or ["mp3", "headerless", "auto", "scale"])
