"""Fit the weights that choose a tempo and a key, and write them to `resources/`. Needs PyTorch.

    python packaging/train_tempo_key.py LABELS.csv

The table has `file`, `tempo_bpm` and `key`, for clips of about 20 s. A cell lists values with their
shares, as `A minor=0.7;C major=0.3`. `label_tempo_key.py` writes such a table.
"""

import csv
import sys
from pathlib import Path

import numpy as np
import torch

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import ArrayReader
from tagstudio.music.frames import Frames, read_frames
from tagstudio.music.key_finding import key_features
from tagstudio.music.keys import KEYS
from tagstudio.music.scorer import RESOURCE, CandidateScorer
from tagstudio.music.tempo import candidate_bpm, tempo_candidates
from tagstudio.parts import Array, write_archive
from tagstudio.spectra.notes import note_hz

_TEMPO_UNITS = 16
_SYNTHETIC_PER_KEY = 5
_PENALTY = 0.002


def fit_scorers(clips: list[Frames], rows: list[dict[str, str]]) -> dict[str, CandidateScorer]:
    tempi = [_tempo_example(clip, row["tempo_bpm"]) for clip, row in zip(clips, rows, strict=True)]
    keys = [
        (key_features(clip), np.array([_shares(row["key"]).get(key, 0) for key in KEYS]))
        for clip, row in zip(clips, rows, strict=True)
    ]
    rng = np.random.default_rng(0)
    for key in list(range(len(KEYS))) * _SYNTHETIC_PER_KEY:
        keys.append((key_features(_synthetic_chords(rng, key)), np.eye(len(KEYS))[key]))
    return {"tempo": _fit(tempi, _TEMPO_UNITS), "key": _fit(keys, 0)}


def _synthetic_chords(rng: np.random.Generator, key: int) -> Frames:
    """With few partials or none. Real clips alone teach that every note brings its fifth."""
    minor, tonic = divmod(key, 12)
    scale = np.array((0, 2, 3, 5, 7, 8, 10) if minor else (0, 2, 4, 5, 7, 9, 11))
    t = np.arange(8000) / 16000
    lowest, partials, chords = tonic + rng.choice((48, 60)), rng.integers(1, 4), []
    for degree in (0, *rng.choice((0, 1, 3, 3, 4, 4, 5), 4), 3, 4, 0):
        classes = scale[(degree + np.array((0, 2, 4))) % 7]
        classes[1] += minor and degree == 4  # the leading note
        notes = lowest + classes + 12 * (classes < classes[0])
        notes = np.append(notes, notes[0] - 12 * rng.integers(0, 3))
        pitches_hz = np.outer(note_hz(notes), np.arange(1, partials + 1))
        levels = np.arange(1, partials + 1)[:, None] ** -1.5
        chords.append((levels * np.sin(2 * np.pi * pitches_hz[..., None] * t)).sum(axis=(0, 1)))
    return read_frames(ArrayReader(0.1 * np.concatenate(chords), 16000))


def _shares(cell: str) -> dict[str, float]:
    pairs = (item.partition("=") for item in cell.split(";") if item)
    return {value: float(share or 1) for value, _, share in pairs}


def _tempo_example(clip: Frames, cell: str) -> tuple[Array, Array]:
    places, features = tempo_candidates(clip.onsets)
    targets = np.zeros(len(places))
    for tempo_bpm, share in _shares(cell).items():
        targets += share * (np.abs(np.log(candidate_bpm(places) / float(tempo_bpm))) < 0.035)
    return features, targets


def _fit(examples: list[tuple[Array, Array]], units: int) -> CandidateScorer:
    """By cross-entropy. An example is (candidates, features), with each candidate's share."""
    features, targets = (
        torch.tensor(np.array(part)).float() for part in zip(*examples, strict=True)
    )
    torch.manual_seed(0)
    width = features.shape[-1]
    weights = [
        (0.1 * torch.randn(shape)).requires_grad_()
        for shape in ((width,), (width, units), (units,), (units,))
    ]
    direct, hidden, bias, output = weights
    optimiser = torch.optim.LBFGS(weights, max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = features @ direct + torch.relu(features @ hidden + bias) @ output
        size = sum(each.square().sum() for each in (direct, hidden, output))
        total = _PENALTY * size - (scores.log_softmax(1) * targets).sum(1).mean()
        total.backward()
        return total

    optimiser.step(loss)
    return CandidateScorer(*(each.detach().numpy() for each in weights))


def main(table: Path) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    clips = []
    for row in rows:
        with open_audio(table.parent / row["file"]) as reader:
            clips.append(read_frames(reader))
    with (Path(__file__).parent.parent / "resources" / RESOURCE).open("wb") as archive:
        write_archive(archive, fit_scorers(clips, rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
