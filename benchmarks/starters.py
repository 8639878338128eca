"""The starter models on audio that they were not trained on.

python -m benchmarks.starters MUSIC

MUSIC is a folder of whole songs. For starter-sounds, see also `benchmarks.scenes`.
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.audio.decode import open_audio
from tagstudio.dataset import PRESENT, Dataset, Example, Labels, target_matrix
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.folders import find_recordings
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.predict import Prediction, predict


def heard(model: Model, recordings: Iterable[Path | Example]) -> list[Prediction]:
    return [result for result in predict(model, recordings) if not isinstance(result, FileError)]


def pooled(model: Model, recordings: Iterable[Path | Example]) -> Array:
    return np.array([result.pooled for result in heard(model, recordings)])


def copies(song: Path, stem: Path) -> tuple[Path, Path]:
    """As MP3 at 128 kbit/s, and 12 dB quieter in 16 bits."""
    with open_audio(song) as reader:
        samples, rate_hz = reader.read(0, reader.info.frames)[:2], reader.info.rate_hz
    layout = "stereo" if len(samples) == 2 else "mono"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", layout)
    frame.sample_rate = rate_hz
    with av.open(str(mp3 := stem.with_suffix(".mp3")), "w") as container:
        stream: Any = container.add_stream(
            "libmp3lame", rate_hz, {"compression_level": "7"}, layout=layout
        )
        stream.codec_context.bit_rate = 128_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    soundfile.write(quiet := stem.with_suffix(".wav"), samples.T / 4, rate_hz, "PCM_16")
    return mp3, quiet


def music(songs: Sequence[Path], scratch: Path) -> list[tuple[str, str]]:
    model = ready_model("starter-music")
    results, names = heard(model, songs), np.array(model.labels)
    scores = np.array([result.pooled for result in results])
    changed = list(thread_map(lambda n: copies(songs[n], scratch / str(n)), range(len(songs))))
    rows = [
        (
            f"Of {len(songs)} songs, called unlike its training data",
            str(sum(r.unfamiliar for r in results)),
        )
    ]
    for title, paths in zip(("As MP3", "12 dB quieter"), zip(*changed, strict=True), strict=True):
        other, shares = pooled(model, paths), []
        for prefix in ("", "genre", "mood"):
            columns = np.char.startswith(names, prefix)
            shares.append(np.mean(scores[:, columns].argmax(1) == other[:, columns].argmax(1)))
        rows.append(
            (f"{title}: same top tag / genre / mood", " / ".join(f"{s:.0%}" for s in shares))
        )
    for song, row in zip(songs, scores, strict=True):
        print(song.name, *names[np.argsort(-row)[:4]], sep=" | ", file=sys.stderr)
    others = [
        *sorted((data_folder() / "scenes").iterdir()),
        *sorted((data_folder() / "boxes").glob("*.flac")),
    ]
    flagged = sum(result.unfamiliar for result in heard(model, others))
    return [*rows, (f"Of {len(others)} scenes and bird recordings, called unlike it", str(flagged))]


def corrections(
    name: str, dataset: Dataset, wrong: Sequence[tuple[Example, Labels]]
) -> tuple[str, str]:
    """The worst loss of AUC among the labels that were not corrected."""
    base, taught = ready_model(name), {example.path: labels for example, labels in wrong}
    said = tuple(replace(e, labels=taught.get(e.path, Labels())) for e in dataset.examples)
    model = adapt(base, replace(dataset, examples=said)).model
    rest = [example for example in dataset.examples if example.path not in taught]
    truth = target_matrix([example.labels for example in rest], base.labels) == PRESENT
    corrected = {label for labels in taught.values() for label in labels.present | labels.absent}
    columns = [
        n for n, label in enumerate(base.labels) if label not in corrected and truth[:, n].any()
    ]
    before, after = (
        roc_auc_score(truth[:, columns], pooled(m, rest)[:, columns], average=None)
        for m in (base, model)
    )
    return (
        f"`{name}`, five corrections: worst loss of AUC of another label",
        f"{max((before - after).max(), 0):.4f}",
    )


def contrary(folder: str, name: str) -> tuple[str, str]:
    """Five recordings are given the label of five others, which the model must unlearn for."""
    dataset = read_dataset(data_folder() / folder)
    examples = [example for example in dataset.examples if example.labels.present][::4]
    pairs = zip(examples[:50:10], examples[55:105:10], strict=True)
    wrong = [(one, Labels(frozenset({min(other.labels.present)}))) for one, other in pairs]
    return corrections(name, replace(dataset, examples=tuple(examples)), wrong)


def birds() -> tuple[str, str]:
    model = ready_model("starter-birds")
    scores = pooled(model, (data_folder() / "boxes").glob("*.flac"))
    closest = f"highest {scores.max():.2f}, threshold {model.thresholds.min():.2f}"
    named = f"{(scores >= model.thresholds).sum()} ({closest})"
    return "`starter-birds`: species named in five American recordings", named


def main(folder: Path) -> None:
    with fresh_home() as scratch:
        rows = [
            (f"`starter-music`: {title}", value)
            for title, value in music(list(find_recordings([folder])), scratch)
        ]
        rows += [
            birds(),
            contrary("music-4q", "starter-music"),
            contrary("esc50", "starter-sounds"),
        ]
    print_table(["Check", "Result"], rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
