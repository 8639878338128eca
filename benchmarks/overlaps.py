"""How often an excerpt is found in its source, and how often unrelated recordings are joined.

python -m benchmarks.overlaps SET...
"""

import sys
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.evaluation.splits import linked_groups
from tagstudio.formats.datasets import read_dataset
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import identify
from tagstudio.pipeline.overlaps import overlapping_pairs
from tagstudio.progress import SILENT

_RECORDINGS = 400
_EXCERPTS = 40
_KINDS = ("WAV", "22 kHz, 12 dB quieter", "MP3")


def _excerpt(source: Path, kind: str, path: Path, rng: np.random.Generator) -> Path | None:
    """Two seconds from anywhere. None if the recording is too short, or mostly silent there."""
    with open_audio(source) as reader:
        rate_hz, frames = reader.info.rate_hz, reader.info.frames
        if frames < 3 * rate_hz:
            return None
        start = int(rng.integers(frames - 2 * rate_hz))
        samples = read_mono(reader, start, start + 2 * rate_hz, rate_hz)
    if np.mean(np.abs(samples) > 1e-4) < 0.5:
        return None
    if kind == _KINDS[1]:
        samples, rate_hz = soxr.resample(samples / 4, rate_hz, 22_050), 22_050
    soundfile.write(path := path.with_suffix(".mp3" if kind == "MP3" else ".wav"), samples, rate_hz)
    return path


def _row(name: str, folder: Path) -> list[object]:
    examples = read_dataset(data_folder() / name / "labels.csv").examples[:_RECORDINGS]
    paths, rng = [example.path for example in examples], np.random.default_rng(0)
    cuts = [
        (kind, source, path)
        for number, source in enumerate(rng.permutation(len(paths))[: len(_KINDS) * _EXCERPTS])
        for kind in [_KINDS[number % len(_KINDS)]]
        if (path := _excerpt(paths[source], kind, folder / f"{name}-{number}", rng))
    ]
    inputs = [identify(path, Cache()) for path in paths + [path for _, _, path in cuts]]
    start = time.perf_counter()
    pairs = overlapping_pairs(inputs, np.arange(len(inputs)), SILENT)
    seconds = time.perf_counter() - start
    linked = {frozenset(pair) for pair in pairs}
    found = [(k, {s, len(paths) + n} in linked) for n, (k, s, _) in enumerate(cuts)]
    shares = [[hit for its, hit in found if its == kind] for kind in _KINDS]
    given = linked_groups([example.group for example in examples])
    others = [(a, b) for a, b in pairs if b < len(paths) and given[a] != given[b]]
    for one, other in others:
        print(f"Joined: {paths[one].name} and {paths[other].name}")
    hours = sum(each.seconds for each in inputs) / 3600
    counts = [f"{sum(hits)} of {len(hits)}" for hits in shares]
    return [name, *counts, f"{len(others)} among {len(paths)}", f"{seconds / hours:.1f} s"]


if __name__ == "__main__":
    with fresh_home() as scratch:
        rows = [_row(name, scratch) for name in sys.argv[1:]]
    print_table(["Set", *_KINDS, "Other pairs joined", "For an hour"], rows)
