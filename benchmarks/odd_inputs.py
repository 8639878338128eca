"""The inputs of `benchmarks.commands`, in shapes that the other benchmarks do not have.

python -m benchmarks.odd_inputs FOLDER TIMES

All are real audio, cut, repeated and encoded anew. `TIMES` scales each one's size.
"""

import shutil
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
import soxr

from benchmarks.harness import data_folder
from benchmarks.scale import boxed_project
from benchmarks.training import write_table
from tagstudio.formats.datasets import read_dataset
from tagstudio.parts import Array


def repeated(paths: list[Path], seconds: float, rate_hz: int) -> Array:
    """float32 (frames, channels): the files end to end, as often as it takes."""
    read = (soundfile.read(path, dtype="float32", always_2d=True) for path in sorted(paths))
    once = np.concatenate([soxr.resample(samples, hz, rate_hz) for samples, hz in read])
    return np.resize(0.8 * once, (round(seconds * rate_hz), once.shape[1]))


def encode(path: Path, codec: str, samples: Array, rate_hz: int) -> None:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", "stereo")
    frame.sample_rate = rate_hz
    with av.open(str(path), "w") as container:
        stream: Any = container.add_stream(codec, rate_hz, {"aac_coder": "fast"})
        container.mux([*stream.encode(frame), *stream.encode(None)])


def songs(folder: Path, seconds: float) -> None:
    """One piece of music in four formats."""
    pieces = list((data_folder() / "songs").glob("*.ogg"))
    soundfile.write(folder / "studio.wav", repeated(pieces, seconds, 96_000), 96_000, "PCM_24")
    samples = repeated(pieces, seconds, 44_100)
    soundfile.write(folder / "song.flac", samples, 44_100)
    encode(folder / "song.m4a", "aac", samples, 44_100)
    with soundfile.SoundFile(folder / "song.ogg", "w", 44_100, 2) as file:
        for block in np.array_split(samples, round(seconds)):  # libsndfile crashes on long ones
            file.write(block)


def clips(folder: Path, count: int) -> None:
    """One-second WAV files, five folders deep, and tables of five classes or of many tags."""
    examples, rows = read_dataset(data_folder() / "esc50").examples, []
    for number in range(count):
        example = examples[number * 7 % len(examples)]
        samples, rate_hz = soundfile.read(example.path, 16_000, dtype="float32")
        path = folder.joinpath("clips", *f"{number % 243:05o}", f"{number}.wav")
        path.parent.mkdir(parents=True, exist_ok=True)
        hiss = np.random.default_rng(number).normal(0, 1e-3, 22_050)  # or some would be silent
        soundfile.write(path, 0.8 * soxr.resample(samples, rate_hz, 22_050) + hiss, 22_050)
        rows.append((f"../{path.relative_to(folder).as_posix()}", *example.labels.present))
    classes = sorted({label for _, label in rows})
    for name in ("classes", "others", "tags"):
        (folder / name).mkdir()
    few = [(file, f"class {classes.index(label) % 5}", "") for file, label in rows]
    write_table(folder / "classes", few[: count // 4])
    write_table(folder / "others", few[-count // 4 :])
    many = [(file, f"tag {n % (count // 10)};{label}", "") for n, (file, label) in enumerate(rows)]
    write_table(folder / "tags", many)


def cards(folder: Path, seconds: float) -> None:
    """Three sites with one long FLAC file each, named as a recorder would."""
    forest = repeated(list((data_folder() / "soundscapes").glob("S4A*")), seconds, 32_000)
    (folder / "calls.csv").write_text(
        "file,start,end,low_hz,high_hz,label\n"
        + "".join(
            f"cards/site 0/20240501_050000.flac,{11 + n},{11.4 + n},2000,7000,call {n % 3}\n"
            for n in range(9)
        )
    )
    for site in range(3):
        started = datetime(2024, 5, 1, 5) + timedelta(site)
        path = folder / "cards" / f"site {site}" / f"{started:%Y%m%d_%H%M%S}.flac"
        path.parent.mkdir(parents=True)
        soundfile.write(path, np.roll(forest, site * 100_000, axis=0), 32_000)


def main(folder: Path, times: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("boxes", "detections"):
        (folder / name).mkdir(parents=True)
        boxed_project(folder / name, 20_000 * times, 100, detections=name == "detections")
    with (folder / "boxes.txt").open("w") as table:
        table.writelines(
            f"{n / 3:.6f}\t{n / 3 + 0.2:.6f}\tspecies {n % 300}\n" for n in range(10_000 * times)
        )
    shutil.copyfile(data_folder() / "pretrained/yamnet.tflite", folder / "yamnet.tflite")
    songs(folder, 30 * times)
    clips(folder, 200 * times)
    cards(folder, 30 * times)
    (folder / "done").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
